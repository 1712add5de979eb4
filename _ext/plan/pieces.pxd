from libc.stdint cimport int64_t

from ..graph.layout cimport Ints
from ..graph.nodes cimport Storage
from .boxes cimport Division
from .structure cimport Affine

cdef int place_in_join(
    Ints& shape, Affine& flat, Storage join, const int64_t* starts, Affine& at, Division& division
) noexcept
cdef int place_in_patch(
    Ints& shape, Affine& flat, Storage patch, Affine& at, Division& division
) noexcept
