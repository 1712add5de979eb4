"""Shortcuts for the usual joins. Each may give NotImplemented."""

cimport numpy as cnp

from ..graph.handle cimport Handle, tensor_of, view_in
from ..graph.layout cimport MAX_AXES
from ..graph.nodes cimport View, copy_of_view, count_of
from ..record.recording cimport joined
from .operands cimport array_view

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
