cimport cython

from .elements cimport Element, Number
from .nodes cimport View


@cython.no_gc
cdef class Handle:
    cdef View held  # None for a scalar whose value is `number`, until a view of it is needed.
    cdef readonly bint _is_scalar  # Stands for a NumPy scalar: 0-d, and aliased by nothing.
    cdef readonly bint _is_record  # Stands for an `np.void`: the one scalar that can be aliased.
    cdef object __weakref__
    cdef Element element
    cdef Number number
    cdef str origin  # The NumPy call that gave the number, for `explain`.


cdef View view_in(Handle tensor)
cpdef Handle tensor_of(View view, bint is_scalar=*)
cpdef Handle result_of(View view)
cpdef Handle derived_from(source, View view)
cdef Handle scalar_of(Element element, const void* bytes)
