"""Shortcuts for the usual joins and constant borders. Each may give NotImplemented."""

cimport numpy as cnp

from ..graph.capture cimport frozen_number
from ..graph.elements cimport NUMBERS, Number
from ..graph.handle cimport Handle, tensor_of, view_in
from ..graph.layout cimport MAX_AXES, Ints
from ..graph.nodes cimport View, copy_of_view, count_of
from ..run.record cimport extended, joined
from .operands cimport Operand, array_in, array_view, classify, convert, is_rounded_twice

cnp.import_array()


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


def hstack(arrays, /, *rest, **others):
    cdef list pieces = None if rest or others else pieces_of(arrays)
    has_rows = pieces is not None and (<View>pieces[0]).layout.shape.size() > 1
    return join(pieces, 1 if has_rows else 0, False)


def vstack(arrays, /, *rest, **others):
    cdef list pieces = None if rest or others else pieces_of(arrays)
    return join(pieces, 0, pieces is not None and (<View>pieces[0]).layout.shape.size() == 1)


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
