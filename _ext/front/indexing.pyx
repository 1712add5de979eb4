"""Reads and writes by the usual keys. None or False leaves the rest to the general path."""

cimport numpy as cnp
from cpython.long cimport PyLong_AsLongLongAndOverflow
from cpython.ref cimport PyObject
from cpython.slice cimport PySlice_AdjustIndices, PySlice_Unpack
from libc.stdint cimport int64_t, uintptr_t
from libc.string cimport memcpy

from ..eager.gathers cimport gather_few, is_large_gather
from ..eager.masking cimport get_masked, set_masked
from ..eager.operands cimport UNUSUAL, Operand, classify, convert
from ..eager.scalars cimport as_index
from ..graph.capture cimport capture, frozen_number
from ..graph.elements cimport NUMBERS, Element, Number, is_integer, kind_of
from ..graph.errstate cimport MUST_RUN_NOW, warning_flags
from ..graph.handle cimport scalar_of, tensor_of
from ..graph.layout cimport MAX_AXES, Layout, Span, broadcast_strides, size_of
from ..graph.nodes cimport Storage, View, blank_like, constant
from ..graph.operations cimport cast
from ..run.evaluate cimport compute, compute_early, evaluate
from ..run.readers cimport detach_cheaply
from ..run.writes cimport assign, may_defer
from .fallback cimport run_in_numpy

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
    return 0 <= classify(item, &operand) < NUMBERS and is_integer(operand.element)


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


cdef inline char* element_at(View view, key) noexcept:
    """Where integers point in computed memory of a plain dtype; else null."""
    cdef PyObject* only = <PyObject*>key
    cdef PyObject** items = PySequence_Fast_ITEMS(key) if type(key) is tuple else &only
    cdef int count = len(<tuple>key) if type(key) is tuple else 1, overflow = 0
    cdef int64_t index, offset = view.layout.offset
    if count != view.layout.shape.size() or view.element.number < 0:
        return NULL
    for axis in range(count):
        if type(<object>items[axis]) is int:
            index = PyLong_AsLongLongAndOverflow(<object>items[axis], &overflow)
        elif type(<object>items[axis]) is slice or not as_index(<object>items[axis], &index):
            return NULL
        index += view.layout.shape[axis] * (index < 0)
        if overflow or not 0 <= index < view.layout.shape[axis]:
            return NULL
        offset += index * view.layout.strides[axis]
    if view.storage.is_pending or view.storage.is_closed():
        return NULL
    return view.storage.data + offset


cdef bint set_element(Handle tensor, key, value) except -1:
    """The commonest assignment: a number of the right type, to memory that nothing reads."""
    cdef Operand operand
    cdef Number number
    if tensor._is_scalar or tensor.held is None or not tensor.held.writeable:
        return False
    cdef char* address = element_at(tensor.held, key)
    cdef Element element = tensor.held.element
    if not address or classify(value, &operand) == UNUSUAL or not operand.is_known:
        return False
    return convert(&operand, element, &number) and put(tensor.held, address, &number)


cdef bint put(View view, char* address, Number* number) except -1:
    cdef int size = view.element.size
    if not detach_cheaply(Span(<uintptr_t>address, <uintptr_t>address + size)):
        return False
    if view.storage.lender is not None:
        view.storage.require_open()
    memcpy(address, number, size)
    return True


cdef inline View with_layout(View view, Layout& layout):
    cdef View made = blank_like(view)
    made.layout = layout
    return made


cdef object get_items(Handle tensor, key):
    if tensor._is_scalar or tensor.held is None:
        return None
    cdef char* address = element_at(tensor.held, key)
    return scalar_of(tensor.held.element, address) if address else get_others(tensor, key)


cdef object get_others(Handle tensor, key):
    cdef Layout layout
    cdef View view = tensor.held
    cdef int picked = pick(view.layout, key, layout)
    if picked == VIEW:
        return tensor_of(with_layout(view, layout))
    if picked == ADVANCED:
        found = gather_few(view, key)
        if found is None:
            found = get_masked(view, key)
        if found is not None or is_large_gather(view, key):
            return found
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


cpdef int set_by_arrays(View view, key, value) except -1:
    """Assigns to a writeable view by a key that is not basic."""
    if not set_masked(view, key, value):
        run_in_numpy(setitem, (tensor_of(view), key, value), None, FIRST, None)
    view.storage.origin = "assignment by a mask or an index array"
    return 0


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
        set_by_arrays(view, key, value)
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
    return put(view, view.storage.data + layout.offset, &number)


cdef bint fill(View target, View source) except -1:
    cdef View spread
    cdef int warn
    if source.layout.shape != target.layout.shape:
        spread = blank_like(source)
        if not broadcast_strides(source.layout, target.layout.shape, spread.layout.strides):
            return False
        spread.layout.shape.assign(target.layout.shape)
        source = spread
    if source.element.type != target.element.type:
        warn = warning_flags()
        if warn == MUST_RUN_NOW or kind_of(source.element) == c"c":
            return False
        source = capture(cast(target.dtype, warn), (source,), target.layout.shape, True)
    elif source.storage is target.storage and source.layout.offset == target.layout.offset:
        if source.layout.strides == target.layout.strides:
            return True  # The last step of `t[i] += v`.
    assign(source, target)
    return True
