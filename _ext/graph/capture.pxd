from libc.stdint cimport int64_t

from .elements cimport Element
from .layout cimport Ints
from .nodes cimport View
from .operations cimport Operation

cdef View frozen_copy(View view)
cdef View frozen_number(Element element, const void* bytes)
cdef int broadcast_shapes(tuple views, Ints& shape) except -1
cdef View capture(Operation operation, tuple inputs, Ints& shape, bint is_urgent)
