from libc.stdint cimport uint64_t

from ..graph.layout cimport Ints
from ..graph.nodes cimport Storage
from .boxes cimport Division
from .structure cimport Affine, Formula, Place


cdef enum Placement:
    PLACED
    PLACED_ONCE_FACTORED  # The division says how.
    UNPLACEABLE


cdef uint64_t repeating_axes(Affine& position) noexcept
cdef Placement place_terms(
    Ints& shape, Affine& flat, Storage fold, Affine& terms, Division& division
) noexcept
cdef bint fits_in_cache(Ints& shape, uint64_t folded, Place* sources, Formula& formula) noexcept
