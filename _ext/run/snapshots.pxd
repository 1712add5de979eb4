from ..graph.nodes cimport View


cdef enum:
    CHEAP_COPY = 64 << 10  # Up to here, copying takes less time than choosing something better.


cdef str PROTECTING

cpdef list snapshots(list views, str reason=*)
cpdef View copy_of(View view, str reason=*)
cdef View snapshot(View view, str reason)
