cimport cython


@cython.final
cdef class Traits:
    cdef str name
    cdef object implementation
    cdef tuple parameters  # The positional ones.
    cdef Py_ssize_t harmless  # So many arguments can neither be written nor ask for an order.
    cdef bint gives_read_only_views, keeps_order, needs_writeable

    cdef set written_arguments(self, function, tuple args, dict kwargs)
    cdef bint asks_for_fortran_order(self, tuple args, dict kwargs) except -1


cdef Traits traits_of(function)
