# cython: always_allow_keywords=False
"""Shortcuts for the usual views, casts, choices and joins. Each may give NotImplemented."""

cimport numpy as cnp
from libc.stdint cimport int64_t

from ..graph.capture cimport frozen_number
from ..graph.elements cimport NUMBERS, Element, Number, element_of, kind_of
from ..graph.errstate cimport MUST_RUN_NOW, warning_flags
from ..graph.handle cimport Handle, derived_from, tensor_of, view_in
from ..graph.layout cimport MAX_AXES, Ints
from ..graph.nodes cimport View, adopt, copy_of_view, count_of, wrap
from ..graph.operations cimport Operation, cast
from ..graph.operations cimport where as where_operation
from ..run.evaluate cimport evaluate
from ..run.record cimport extended, joined, record
from ..run.writes cimport is_own_memory, share_cheaply, write_cheaply
from .operands cimport (
    KINDS, UNUSUAL, WEAK_INT, Operand, array_view, classify, convert, described, view_of,
)
from .ufuncs cimport Recipes, apply, recipes_of

import numpy as np

from lazytensor._record.loops import CLIP

cnp.import_array()

cdef Recipes CLIPS = recipes_of(CLIP)
cdef dict choices = {}  # The operation of `where`, for each pair of kinds.
cdef object make_dtype = np.dtype


cdef inline View array_in(obj):
    """The view of a tensor that is no scalar."""
    return (<Handle>obj).held if isinstance(obj, Handle) and not (<Handle>obj)._is_scalar else None


def asarray(obj):
    return tensor_of(wrap(<cnp.ndarray>obj)) if cnp.PyArray_CheckExact(obj) else NotImplemented


def values_of(tensor):
    cdef View view = array_in(tensor)
    if view is None:
        return NotImplemented
    array = share_cheaply(view) if is_own_memory(view, "C") else evaluate(view)
    return NotImplemented if array is None else array


def materialize_into(tensor, /, out=None, *rest, **others):
    cdef View view = array_in(tensor), target
    if rest or others or view is None:
        return NotImplemented
    if not cnp.PyArray_CheckExact(out) or view.element.number < 0:
        return NotImplemented
    target = wrap(<cnp.ndarray>out)
    if target.element.number != view.element.number or target.layout.shape != view.layout.shape:
        return NotImplemented
    return out if write_cheaply(view, target) else NotImplemented


def copy(tensor):
    cdef View view = array_in(tensor)
    return NotImplemented if view is None else tensor_of(adopt(evaluate(view)))


def astype(tensor, /, dtype=None, *rest, **others):
    if rest or others or dtype is None or not isinstance(tensor, Handle):
        return NotImplemented
    cdef View view = view_in(<Handle>tensor)
    cdef cnp.dtype target = make_dtype(dtype)
    cdef int warn = warning_flags()
    if view.element.number < 0 or element_of(target).number < 0 or warn == MUST_RUN_NOW:
        return NotImplemented
    if kind_of(view.element) == c"c":
        return NotImplemented
    return derived_from(tensor, record(cast(target, warn), (view,)))


def transpose(tensor, /, *axes, **others):
    cdef View view = None if others else array_in(tensor)
    if view is None:
        return NotImplemented
    return tensor_of(view.with_phantom(view.make_phantom().transpose(*axes)))


def reshape(tensor, /, *shape, **others):
    cdef View view = None if others or not shape else array_in(tensor)
    if view is None:
        return NotImplemented
    try:
        phantom = view.make_phantom().reshape(*shape, copy=False)
    except ValueError:
        return NotImplemented
    return tensor_of(view.with_phantom(phantom))


def clip(a, /, low=None, high=None, *rest, **others):
    if rest or others or low is None or high is None:
        return NotImplemented
    result = apply(CLIPS, a, low, high)
    return NotImplemented if result is None else result


cdef bint is_rounded_twice(Operand* operand, Element to) noexcept:
    """`convert` takes an integer to a float by way of a double, as ufuncs do and others do not."""
    return (
        operand.kind == WEAK_INT and kind_of(to) == c"f"
        and not -(<int64_t>1 << 53) <= <int64_t>operand.value.words[0] <= <int64_t>1 << 53
    )


def where(condition, /, x=None, y=None, *rest, **others):
    cdef Operand mask, first, second
    if rest or others or UNUSUAL in (classify(x, &first), classify(y, &second)):
        return NotImplemented
    if not 0 <= classify(condition, &mask) < NUMBERS:
        return NotImplemented
    cdef Operation operation = choices.get(first.kind * KINDS + second.kind)
    if operation is None:
        # Python's scalars have a say in promotion by their type alone.
        kinds = [described(kind) for kind in (first.kind, second.kind)]
        dtype = np.result_type(*[kind() if isinstance(kind, type) else kind for kind in kinds])
        operation = choices[first.kind * KINDS + second.kind] = where_operation(dtype)
    if is_rounded_twice(&first, operation.result) or is_rounded_twice(&second, operation.result):
        return NotImplemented
    cdef View yes = view_of(&first, operation.result, False)
    cdef View no = view_of(&second, operation.result, False)
    if yes is None or no is None:
        return NotImplemented
    return tensor_of(record(operation, (view_of(&mask, mask.element, False), yes, no)))


cdef list pieces_of(arrays):
    """At least two, none of them empty, and all of one plain dtype and one rank."""
    cdef View piece, first
    cdef list pieces = []
    if type(arrays) is not list and type(arrays) is not tuple or len(arrays) < 2:
        return None
    for item in arrays:
        if not isinstance(item, Handle) and not cnp.PyArray_CheckExact(item):
            return None
        piece = view_in(<Handle>item) if isinstance(item, Handle) else array_view(item)
        first = pieces[0] if pieces else piece
        if not 0 <= piece.element.number == first.element.number or not count_of(piece):
            return None
        if piece.layout.shape.size() != first.layout.shape.size():
            return None
        pieces.append(piece)
    return pieces


cdef join(list pieces, axis, bint adds_axis):
    if pieces is None or type(axis) is not int:
        return NotImplemented
    cdef View piece, first = pieces[0]
    cdef int rank = first.layout.shape.size() + adds_axis
    if not -rank <= axis < rank or rank > MAX_AXES:
        return NotImplemented
    cdef int along = <int>axis + rank * (<int>axis < 0)
    for number in range(len(pieces)):
        piece = pieces[number]
        for other in range(rank - adds_axis):
            if piece.layout.shape[other] != first.layout.shape[other]:
                if adds_axis or other != along:
                    return NotImplemented
        if adds_axis:
            pieces[number] = piece = copy_of_view(piece)
            piece.layout.shape.insert(along, 1)
            piece.layout.strides.insert(along, 0)
    return tensor_of(joined(tuple(pieces), along, first.dtype))


def concatenate(arrays, /, axis=0, *rest, **others):
    return NotImplemented if rest or others else join(pieces_of(arrays), axis, False)


def stack(arrays, /, axis=0, *rest, **others):
    return NotImplemented if rest or others else join(pieces_of(arrays), axis, True)


cdef bint add_widths(pair, Ints& widths) except -1:
    if type(pair) is not tuple and type(pair) is not list or len(pair) != 2:
        return False
    for width in pair:
        if type(width) is not int or not 0 <= width < 1 << 31:
            return False
        widths.push_back(width)
    return True


def pad(array, /, pad_width=None, *rest, constant_values=0, **others):
    cdef View view = None if rest or others else array_in(array), padded = view, fill
    cdef Operand operand
    cdef Number value
    cdef Ints widths
    if view is None or view.element.number < 0 or not count_of(view):
        return NotImplemented
    if classify(constant_values, &operand) < NUMBERS or not convert(&operand, view.element, &value):
        return NotImplemented
    if is_rounded_twice(&operand, view.element):
        return NotImplemented
    cdef int rank = view.layout.shape.size()
    pair = (pad_width, pad_width) if type(pad_width) is int else pad_width
    if not add_widths(pair, widths):
        widths.resize(0)
        if type(pair) is not tuple and type(pair) is not list or len(pair) != rank:
            return NotImplemented
        for item in pair:
            if not add_widths(item, widths):
                return NotImplemented
    fill = frozen_number(view.element, &value)
    # Inner axes first, so that the margins of the outer ones are single long runs.
    for axis in reversed(range(rank)):
        at = 2 * axis % widths.size()
        padded = extended(padded, axis, widths[at], widths[at + 1], fill, fill)
    return NotImplemented if padded is view else tensor_of(padded)
