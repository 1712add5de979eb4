from libc.stdint cimport int64_t

from ..graph.layout cimport Ints, Layout
from ..graph.stl cimport vector
from .structure cimport Affine, Box


cdef enum DivisionKind:
    FACTOR  # The box must see one axis as two, the faster of length `inner`.
    CUT  # The box must be cut into several, before each of `points` on one axis.
    SEAM  # A cut where the pieces of a join meet.


cdef cppclass Division:
    DivisionKind kind
    int axis
    int64_t inner
    Ints points


cdef void collapse(Ints& shape, Ints** layouts, int count) noexcept
cdef bint unflatten(
    Ints& shape, Affine& flat, Ints& dims, Ints& weights, Affine& result, Division& division
) noexcept
cdef bint compose(
    Ints& shape, Affine& flat, Ints& whole, Layout& layout, Affine& result, Division& division
) noexcept
cdef void factor(Box& box, int axis, int64_t inner) noexcept
cdef int cut(Box& box, Division& division, vector[Box]& pieces) except -1
cdef bint align(vector[Box]& boxes) noexcept
