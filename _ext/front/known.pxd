cimport cython


cpdef enum Kind:
    # What a callee is known to do with its arguments.
    UNKNOWN  # A Python function is followed, and anything else is a barrier.
    HARMLESS  # It sees no element and changes nothing.
    CHECKS_TYPE
    VIEWS  # The same for its first argument, if that is an ndarray. It reads the others.
    MEASURES  # The same for every ndarray among its arguments.
    READS
    WRITES_FIRST  # It writes to its first argument, and reads them all.
    ITERATES
    LOOKS_UP  # A container's method, which reads its arguments and hands out what it holds.
    MUTATES  # The same, but it changes the container.
    APPENDS
    EXTENDS
    CALLS_METHOD  # Of its first argument, by the name that is its second.
    RELEASES  # It is not to be skipped, so the barrier before it is not interrupted.
    MATERIALIZES  # The method of a tensor.
    HAS_GATE  # Its `handler` is a gate that takes its place.


@cython.final
cdef class Known:
    cdef object callee, handler
    cdef Kind kind
    cdef bint is_numpys  # Then any Python code that it runs is NumPy's, and needs no barrier.
    cdef bint is_elementwise, gives_fortran
    cdef bint makes  # Whether its result can be large though its arguments are not.
    cdef Py_ssize_t inputs, order_at


cdef Known known_of(callee)
cdef Known reader(bint is_numpys)
