"""How NumPy lays a new array out. An order lists the axes, the slowest in memory first."""

cimport numpy as cnp
from libc.stdint cimport int64_t

from ..graph.layout cimport magnitude, tuple_of

cnp.import_array()

cdef enum Verdict:
    UNDECIDED, STAYS, PASSES


cdef inline void count_up(int rank, Ints& order) noexcept:
    order.resize(rank)
    for axis in range(rank):
        order[axis] = axis


cdef bint is_c_order(Ints& order) noexcept:
    for axis in range(order.size()):
        if order[axis] != axis:
            return False
    return True


cdef Verdict compare(list arrays, int rank, int axis, int other, bint is_loop) noexcept:
    """Whether `axis` belongs before `other`. One array that says no is enough."""
    cdef Verdict verdict = UNDECIDED
    cdef int64_t own, theirs
    cdef int lead
    cdef cnp.ndarray array
    for item in arrays:
        array = <cnp.ndarray>item
        lead = rank - array.ndim
        if min(axis, other) < lead or 1 in (array.shape[axis - lead], array.shape[other - lead]):
            continue
        own, theirs = magnitude(array.strides[axis - lead]), magnitude(array.strides[other - lead])
        if is_loop and not (own and theirs):
            continue
        if theirs <= own if is_loop else own <= theirs:
            return STAYS
        verdict = PASSES
    return verdict


cdef void sort_axes(list arrays, Ints& order, bint is_loop) noexcept:
    """An insertion sort, which looks past the axes about which no array has anything to say."""
    cdef int at, place, axis
    for at in range(1, order.size()):
        place, axis = at, order[at]
        for before in reversed(range(at)):
            verdict = compare(arrays, order.size(), axis, order[before], is_loop)
            if verdict == STAYS:
                break
            if verdict == PASSES:
                place = before
        order.erase(at)
        order.insert(place, axis)


cdef void order_of_loop(list arrays, int rank, Ints& order) noexcept:
    """That of a ufunc's result."""
    count_up(rank, order)
    if rank > 1:
        order.reverse()
        if not are_all_fortran(arrays, rank):
            sort_axes(arrays, order, True)
            order.reverse()


cdef bint are_all_fortran(list arrays, int rank) noexcept:
    """Then NumPy runs one flat loop, and gives even the axes of length 1 Fortran's strides."""
    cdef cnp.ndarray array, first = None
    for item in arrays:
        array = <cnp.ndarray>item
        if array.ndim:
            first = array if first is None else first
            if array.ndim != rank or not cnp.PyArray_ISFORTRAN(array):
                return False
            if not cnp.PyArray_SAMESHAPE(array, first):
                return False
    return first is not None


cdef void order_like(cnp.ndarray array, Ints& order) noexcept:
    """That of a copy in order "K"."""
    count_up(array.ndim, order)
    if cnp.PyArray_IS_C_CONTIGUOUS(array):
        return
    if cnp.PyArray_IS_F_CONTIGUOUS(array):
        order.reverse()
        return
    for axis in range(array.ndim):
        at = axis
        while at and magnitude(array.strides[order[at - 1]]) < magnitude(array.strides[axis]):
            at -= 1
        order.erase(axis)
        order.insert(at, axis)


cdef list arrays_among(items):
    return [item for item in items if cnp.PyArray_Check(item)]


def of_loop(operands):
    cdef Ints order
    cdef list arrays = arrays_among(operands)
    order_of_loop(arrays, max([array.ndim for array in arrays], default=0), order)
    return tuple_of(order)


def of_copy(cnp.ndarray array not None):
    cdef Ints order
    order_like(array, order)
    return tuple_of(order)


def of_join(pieces):
    """That of `np.concatenate`."""
    cdef Ints order
    cdef list arrays = arrays_among(pieces)
    count_up(max([array.ndim for array in arrays], default=0), order)
    sort_axes(arrays, order, False)
    return tuple_of(order)
