"""Reads and writes by the usual keys. None or False leaves the rest to the general path."""

cimport numpy as cnp
from cpython.long cimport PyLong_AsLongLongAndOverflow
from cpython.ref cimport PyObject
from cpython.slice cimport PySlice_AdjustIndices, PySlice_Unpack
from libc.stdint cimport int64_t, uintptr_t
from libc.string cimport memcpy

from ..graph.capture cimport capture, frozen_number
from ..graph.elements cimport Number, is_integer, kind_of
from ..graph.errstate cimport MUST_RUN_NOW, warning_flags
from ..graph.handle cimport scalar_of, tensor_of
from ..graph.layout cimport MAX_AXES, Layout, Span, broadcast_strides, size_of
from ..graph.nodes cimport Storage, View, blank_like, constant
from ..graph.operations cimport cast
from ..run.evaluate cimport compute, compute_early, evaluate
from ..run.rebinding cimport may_defer
from ..run.writes cimport detach_cheaply, write_cheaply
from .fallback cimport run_in_numpy
from .operands cimport UNUSUAL, Operand, classify, convert

import operator

cnp.import_array()


cdef extern from "Python.h":
    PyObject** PySequence_Fast_ITEMS(object)


cdef enum Picked:
    ELEMENT, VIEW, ADVANCED, UNKNOWN


cdef object getitem = operator.getitem, setitem = operator.setitem
cdef tuple NOTHING = (), FIRST = (0,)


cdef inline bint is_array(item) noexcept:
    return cnp.PyArray_CheckExact(item) or type(item) is list or (
        isinstance(item, Handle) and not (<Handle>item)._is_scalar
    )


cdef bint is_integer_scalar(item) except -1:
    cdef Operand operand
    return (
        type(item) is not bool and type(item) is not float and type(item) is not int
        and classify(item, &operand) != UNUSUAL and is_integer(operand.element)
    )


cdef int pick(Layout& layout, key, Layout& picked) except -1:
    """Applies a basic key. One that NumPy would refuse is UNKNOWN."""
    cdef PyObject* only = <PyObject*>key
    cdef PyObject** items = PySequence_Fast_ITEMS(key) if type(key) is tuple else &only
    cdef int count = len(<tuple>key) if type(key) is tuple else 1, rank = layout.shape.size()
    cdef int axis = 0, used = 0, integers = 0, ellipses = 0, overflow
    cdef Py_ssize_t start, stop, step, length
    if count > MAX_AXES:
        return UNKNOWN
    for k in range(count):
        item = <object>items[k]
        if type(item) is int:
            integers += 1
        elif type(item) is slice:
            used += 1
        elif item is Ellipsis:
            ellipses += 1
        elif is_array(item):
            return ADVANCED
        elif item is not None:
            if not is_integer_scalar(item):
                return UNKNOWN
            integers += 1
    used += integers
    if used > rank or ellipses > 1 or rank + count - used - ellipses > MAX_AXES:
        return UNKNOWN
    picked.offset = layout.offset
    for k in range(count + 1):
        item = <object>items[k] if k < count else Ellipsis
        if item is Ellipsis:
            for _ in range(rank - used if k < count else rank - axis):
                picked.shape.push_back(layout.shape[axis])
                picked.strides.push_back(layout.strides[axis])
                axis += 1
        elif item is None:
            picked.shape.push_back(1)
            picked.strides.push_back(0)
        elif type(item) is slice:
            PySlice_Unpack(item, &start, &stop, &step)
            length = PySlice_AdjustIndices(layout.shape[axis], &start, &stop, step)
            picked.offset += start * layout.strides[axis]
            picked.shape.push_back(length)
            picked.strides.push_back(layout.strides[axis] * (step if length > 1 else 1))
            axis += 1
        else:
            start = PyLong_AsLongLongAndOverflow(item, &overflow)
            if overflow or not -layout.shape[axis] <= start < layout.shape[axis]:
                return UNKNOWN
            picked.offset += (start + layout.shape[axis] * (start < 0)) * layout.strides[axis]
            axis += 1
    if integers == count == rank:
        return ELEMENT
    if not size_of(picked.shape):
        picked.offset = 0
    return VIEW


cdef inline View with_layout(View view, Layout& layout):
    cdef View made = blank_like(view)
    made.layout = layout
    return made


cdef object get_items(Handle tensor, key):
    cdef Layout layout
    if tensor._is_scalar or tensor.held is None:
        return None
    cdef View view = tensor.held
    cdef int picked = pick(view.layout, key, layout)
    if picked == VIEW:
        return tensor_of(with_layout(view, layout))
    if picked == ADVANCED:
        return run_in_numpy(getitem, (tensor, key), None, NOTHING, "indexing")
    if picked == UNKNOWN or view.element.number < 0:
        return None
    cdef Storage storage = view.storage
    if storage.is_pending:
        # Once the plans for single elements have cost as much as the whole would, compute that.
        storage.elements_asked += 1
        if storage.elements_asked == 8 + (storage.size >> 13):
            compute_early([storage], "many of its elements were read")
    if storage.is_pending:
        values = evaluate(with_layout(view, layout))
        return scalar_of(view.element, cnp.PyArray_DATA(values))
    if storage.lender is not None:
        storage.require_open()
    return scalar_of(view.element, storage.data + layout.offset)


cdef bint set_items(Handle tensor, key, value) except -1:
    cdef Layout layout
    cdef Operand operand
    cdef Number number
    if tensor._is_scalar or tensor.held is None:
        return False
    cdef View view = tensor.held, source
    if not view.writeable or view.element.number < 0:
        return False
    cdef int picked = pick(view.layout, key, layout)
    if view.storage.is_pending and picked != ELEMENT and may_defer(view):
        return False
    if picked == ADVANCED:
        run_in_numpy(setitem, (tensor, key, value), None, FIRST, None)
        return True
    if picked == UNKNOWN or classify(value, &operand) == UNUSUAL:
        return False
    if isinstance(value, Handle) and (<Handle>value)._is_scalar and not operand.is_known:
        compute((<Handle>value).held.storage)
        classify(value, &operand)
        if not operand.is_known:
            return False
    if not operand.is_known:
        source = (<Handle>value).held if isinstance(value, Handle) else constant(value)
        return picked == VIEW and fill(with_layout(view, layout), source)
    if not convert(&operand, view.element, &number):
        return False
    if picked == VIEW:
        return fill(with_layout(view, layout), frozen_number(view.element, &number))
    compute(view.storage)
    cdef int64_t address = <uintptr_t>view.storage.data + layout.offset
    if not detach_cheaply(Span(address, address + view.element.size)):
        return False
    view.storage.require_open()
    memcpy(<char*>address, &number, view.element.size)
    return True


cdef bint fill(View target, View source) except -1:
    cdef View spread
    cdef int warn
    if source.layout.shape != target.layout.shape:
        spread = blank_like(source)
        if not broadcast_strides(source.layout, target.layout.shape, spread.layout.strides):
            return False
        spread.layout.shape = target.layout.shape
        source = spread
    if source.element.type != target.element.type:
        warn = warning_flags()
        if warn == MUST_RUN_NOW or kind_of(source.element) == c"c":
            return False
        source = capture(cast(target.dtype, warn), (source,), target.layout.shape, True)
    elif source.storage is target.storage and source.layout.offset == target.layout.offset:
        if source.layout.strides == target.layout.strides:
            return True  # The last step of `t[i] += v`.
    return write_cheaply(source, target)
