# cython: always_allow_keywords=False
"""Shortcuts for the usual conversions, views, casts and choices. Each may give NotImplemented."""

cimport numpy as cnp
from libc.string cimport memcpy

from ..graph.elements cimport NUMBERS, dtype_numbered, element_of, is_integer, kind_of
from ..graph.errstate cimport MUST_RUN_NOW, warning_flags
from ..graph.handle cimport Handle, derived_from, tensor_of, view_in
from ..graph.layout cimport Ints, is_dense, tuple_of
from ..graph.nodes cimport View, adopt, blank_like, copy_of_view, count_of, is_whole, wrap
from ..graph.operations cimport Operation, cast
from ..graph.operations cimport where as where_operation
from ..record.recording cimport record
from ..run.evaluate cimport compute, evaluate
from ..run.readers cimport materialize, share
from ..run.writes cimport assign
from ..runtime.buffers cimport new_array
from .operands cimport (
    KINDS, UNUSUAL, Operand, array_in, classify, described, is_rounded_twice, view_of,
)
from .ufuncs cimport Recipes, apply, recipes_of

import numpy as np

from .numpy_names import CLIP

cnp.import_array()

cdef Recipes CLIPS = recipes_of(CLIP)
cdef dict choices = {}  # The operation of `where`, for each pair of kinds.
cdef object make_dtype = np.dtype


def asarray(obj):
    return tensor_of(wrap(<cnp.ndarray>obj)) if cnp.PyArray_CheckExact(obj) else NotImplemented


def values_of(tensor):
    cdef View view = array_in(tensor)
    return NotImplemented if view is None else materialize(view)


def memory_of(tensor):
    cdef View view = array_in(tensor)
    return NotImplemented if view is None or not count_of(view) else share(view)


def to_array(tensor, /, dtype=None, copy=None):
    """`__array__`, as NumPy calls it to assign a tensor to an ndarray or to list several."""
    cdef Operand operand
    cdef Ints no_axes
    if not isinstance(tensor, Handle) or classify(tensor, &operand) == UNUSUAL or copy is False:
        return NotImplemented
    if dtype is not None and dtype is not dtype_numbered(operand.kind):
        return NotImplemented
    if not (<Handle>tensor)._is_scalar:
        return memory_of(tensor) if copy is None else evaluate((<Handle>tensor).held)
    if not operand.is_known and is_whole((<Handle>tensor).held):
        compute((<Handle>tensor).held.storage)
    if not operand.is_known:
        return evaluate((<Handle>tensor).held)
    cdef cnp.ndarray array = new_array(no_axes, dtype_numbered(operand.kind))
    memcpy(cnp.PyArray_DATA(array), &operand.value, operand.element.size)
    return array


def materialize_into(tensor, /, out=None, *rest, **others):
    cdef View view = array_in(tensor), target
    if rest or others or view is None:
        return NotImplemented
    if not cnp.PyArray_CheckExact(out) or view.element.number < 0:
        return NotImplemented
    target = wrap(<cnp.ndarray>out)
    if target.element.number != view.element.number or target.layout.shape != view.layout.shape:
        return NotImplemented
    assign(view, target)
    return out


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


def permute(a, /, axes=None, *rest, **others):
    return NotImplemented if rest or others else transpose(a, axes)


def reshape_to(a, /, shape=None, *rest, **others):
    return NotImplemented if rest or others or shape is None else reshape(a, shape)


def ravel(a, /, *rest, **others):
    cdef View view = None if rest or others else array_in(a)
    if view is None or not count_of(view) or not is_dense(view.layout, view.element.size, False):
        return NotImplemented
    cdef View flat = blank_like(view)
    flat.layout.shape.push_back(count_of(view))
    flat.layout.strides.push_back(view.element.size)
    return tensor_of(flat)


def swapaxes(a, /, *axes, **others):
    cdef View view = None if others or len(axes) != 2 else array_in(a)
    if view is None:
        return NotImplemented
    return tensor_of(view.with_phantom(view.make_phantom().swapaxes(*axes)))


def squeeze(a, /, axis=None, *rest, **others):
    cdef View view = None if rest or others else array_in(a)
    if view is None:
        return NotImplemented
    return tensor_of(view.with_phantom(view.make_phantom().squeeze(axis)))


cdef part_of(a, int number):
    cdef View view = array_in(a)
    if view is None or view.element.number < 0 or kind_of(view.element) != c"c":
        return NotImplemented
    view = copy_of_view(view)
    view.dtype = dtype_numbered(cnp.NPY_FLOAT if view.element.size == 8 else cnp.NPY_DOUBLE)
    view.element = element_of(view.dtype)
    view.layout.offset += number * view.element.size if count_of(view) else 0
    return tensor_of(view)


def real(val, /, *rest, **others):
    return NotImplemented if rest or others else part_of(val, 0)


def imag(val, /, *rest, **others):
    return NotImplemented if rest or others else part_of(val, 1)


cdef made_like(make, str name, a):
    cdef View view = array_in(a)
    if view is None or view.element.number < 0:
        return NotImplemented
    return tensor_of(adopt(make(tuple_of(view.layout.shape), view.dtype), name))


def empty_like(a, /, *rest, **others):
    return NotImplemented if rest or others else made_like(np.empty, "np.empty_like", a)


def zeros_like(a, /, *rest, **others):
    return NotImplemented if rest or others else made_like(np.zeros, "np.zeros_like", a)


def ones_like(a, /, *rest, **others):
    return NotImplemented if rest or others else made_like(np.ones, "np.ones_like", a)


def flip(m, /, axis=None, *rest, **others):
    cdef View view = None if rest or others else array_in(m)
    if view is None or not count_of(view):
        return NotImplemented
    cdef int number, rank = view.layout.shape.size()
    if not (rank if axis is None else type(axis) is int and -rank <= axis < rank):
        return NotImplemented
    view = copy_of_view(view)
    for number in range(rank):
        if axis is None or number == (<int>axis + rank) % rank:
            view.layout.offset += view.layout.strides[number] * (view.layout.shape[number] - 1)
            view.layout.strides[number] *= -1
    return tensor_of(view)


def clip(a, /, low=None, high=None, *rest, **others):
    cdef Operand operand
    if rest or others or low is None or high is None:
        return NotImplemented
    # NumPy drops a Python int that no element exceeds, which shows if the lower bound is higher.
    if type(high) is int and type(low) is not int:
        if 0 <= classify(a, &operand) < NUMBERS and is_integer(operand.element):
            return NotImplemented
    result = apply(CLIPS, a, low, high)
    return NotImplemented if result is None else result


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
