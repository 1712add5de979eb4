from cpython.ref cimport PyObject
from libc.stdint cimport int64_t

from .elements cimport Element
from .layout cimport Ints
from .nodes cimport View
from .operations cimport Operation


cdef struct Inputs:
    # Views that the caller keeps alive. An operator has no time to put its own in a tuple.
    PyObject** views
    Py_ssize_t count


cdef View frozen_copy(View view)
cdef View frozen_number(Element element, const void* bytes)
cdef Inputs inputs_in(tuple views) except *
cdef int broadcast_shapes(Inputs inputs, Ints& shape) except -1
cdef View capture_inputs(Operation operation, Inputs inputs, Ints& shape, bint is_urgent)
cdef View capture(Operation operation, tuple inputs, Ints& shape, bint is_urgent)
