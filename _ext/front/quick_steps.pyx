"""Records the commonest calls that are not ufuncs, in their usual forms, without a Python frame.

Each gives NotImplemented for anything else, which goes to its recorder in `_fuse/`.
"""

cimport numpy as cnp

from ..eager.operands cimport Operand, classify, is_rounded_twice, view_of
from ..graph.capture cimport frozen_number
from ..graph.elements cimport Element, Number, element_of
from ..graph.layout cimport Ints, tuple_of
from ..graph.nodes cimport View, blank_like
from .orders cimport order_like, order_of_loop

from ..eager import arrays
from .steps import blank_array, can_wait, is_worth_making, new_array, tensors, written

cnp.import_array()

# From here on the system gives fresh pages, whose zeros cost nothing until they are touched.
FRESH_BYTES = 32 << 20


cdef inline bint is_plain_array(value) noexcept:
    return (
        cnp.PyArray_CheckExact(value) and (<cnp.ndarray>value).ndim
        and element_of((<cnp.ndarray>value).descr).number >= 0
    )


cdef inline bint is_number(value) noexcept:
    return type(value) is float or type(value) is int


cdef View repeated(View cell, cnp.ndarray like):
    cdef View view = blank_like(cell)
    for axis in range(like.ndim):
        view.layout.shape.push_back(like.shape[axis])
    view.layout.strides.fill(like.ndim, 0)
    view.writeable = False
    return view


cdef View spread(number, cnp.ndarray like):
    """None if the number does not simply fit the dtype."""
    cdef Operand operand
    cdef Element element = element_of(like.descr)
    if classify(number, &operand) < 0 or is_rounded_twice(&operand, element):
        return None
    cdef View cell = view_of(&operand, element, False)
    return None if cell is None else repeated(cell, like)


def like(fill, *args, **options):
    """`np.empty_like`, with a fill of None, `np.zeros_like` and `np.ones_like`."""
    cdef Ints order
    cdef Number zero
    if options or len(args) != 1 or not is_plain_array(args[0]):
        return NotImplemented
    cdef cnp.ndarray array = args[0]
    if cnp.PyArray_NBYTES(array) > FRESH_BYTES or not is_worth_making(cnp.PyArray_SIZE(array)):
        return NotImplemented
    order_like(array, order)
    if fill is None:  # A blank is known by its storage, so it shares that with no other zero.
        zero.words[0] = zero.words[1] = 0
        value = repeated(frozen_number(element_of(array.descr), &zero), array)
        return blank_array(value, tuple_of(order), None)
    value = spread(fill, array) if is_number(fill) else None
    return NotImplemented if value is None else new_array(value, tuple_of(order))


def assign(target, number, casting=None):
    """`target[...] = number`."""
    if not (is_number(number) and is_plain_array(target)):
        return NotImplemented
    if not (cnp.PyArray_ISWRITEABLE(<cnp.ndarray>target) and can_wait(target)):
        return NotImplemented
    value = spread(number, target)
    return NotImplemented if value is None else written(value, target, None)


def where(*operands, **options):
    cdef Ints order
    cdef list found = [operand for operand in operands if not is_number(operand)]
    if options or len(operands) != 3 or not is_plain_array(operands[0]):
        return NotImplemented
    cdef int rank = 0
    for operand in found:
        if not is_plain_array(operand):
            return NotImplemented
        rank = max(rank, (<cnp.ndarray>operand).ndim)
    if (value := arrays.where(*tensors(operands))) is NotImplemented:
        return NotImplemented
    order_of_loop(found, rank, order)
    return new_array(value, tuple_of(order))


cdef new_like(value, cnp.ndarray array):
    """In the order of a copy."""
    cdef Ints order
    order_like(array, order)
    return value if value is NotImplemented else new_array(value, tuple_of(order))


def astype(*args, **options):
    if options or len(args) != 2 or not is_plain_array(args[0]):
        return NotImplemented
    return new_like(arrays.astype(tensors(args[0]), args[1]), args[0])


def copy(array, /):
    return new_array(tensors(array)) if is_plain_array(array) else NotImplemented


def asarray(array, /):
    return array if is_plain_array(array) else NotImplemented


def ascontiguousarray(array, /):
    is_already = is_plain_array(array) and cnp.PyArray_IS_C_CONTIGUOUS(<cnp.ndarray>array)
    return array if is_already else copy(array)


def clip(*args, out=None, **options):
    """Between two numbers."""
    cdef Ints order
    if options or out is not None or len(args) != 3 or not is_plain_array(args[0]):
        return NotImplemented
    array, low, high = args
    if not (is_number(low) and is_number(high)):
        return NotImplemented
    if (value := arrays.clip(tensors(array), low, high)) is NotImplemented:
        return NotImplemented
    order_of_loop([array], array.ndim, order)
    return new_array(value, tuple_of(order))
