"""Makes a pending value, and holds on to what its inputs are at that moment.

A small view that others can write to is copied, and a large one is marked to be watched.
"""

cimport numpy as cnp
from cpython.ref cimport PyObject, Py_INCREF
from cpython.tuple cimport PyTuple_New, PyTuple_SET_ITEM
from libc.string cimport memcmp, memcpy

from .elements cimport dtype_numbered
from .layout cimport Span, copy_box, copy_layout, make_dense, span_of, unpack
from .nodes cimport (
    SMALL_VIEW, Read, Storage, address_of, count_of, distinct_bytes, new_frozen, new_pending,
    new_read,
)

cnp.import_array()


cdef extern from "Python.h":
    PyObject** PySequence_Fast_ITEMS(object)


cdef View frozen_number(Element element, const void* bytes):
    cdef View view = new_frozen(dtype_numbered(element.number), element, element.size)
    memcpy(view.storage.data, bytes, element.size)
    return view


cdef View frozen_copy(View view):
    """A private copy of the distinct elements of some memory, made without a plan."""
    cdef Span span = span_of(view.layout.shape, view.layout.strides, 0, view.element.size)
    cdef int64_t size = distinct_bytes(view)
    # Memory from elsewhere can have holes, but none smaller than a page.
    if span.high - span.low <= SMALL_VIEW or view.storage.is_frozen or cnp.PyArray_Check(
        <object>view.storage.ownership.owner
    ):
        size = min(size, span.high - span.low)
    cdef View copy = new_frozen(view.dtype, view.element, size)
    cdef Ints distinct
    copy.layout.shape.assign(view.layout.shape)
    if size == span.high - span.low:
        memcpy(copy.storage.data, address_of(view) + span.low, size)
        copy.layout.strides.assign(view.layout.strides)
        copy.layout.offset = -span.low
    else:
        for axis in range(view.layout.shape.size()):
            distinct.push_back(view.layout.shape[axis] if view.layout.strides[axis] else 1)
        make_dense(distinct, view.element.size, copy.layout.strides)
        copy_box(
            distinct, copy.storage.data, copy.layout.strides, address_of(view),
            view.layout.strides, view.element.size,
        )
        for axis in range(distinct.size()):
            copy.layout.strides[axis] *= distinct[axis] > 1
    copy_layout(copy.storage.layout, copy.layout)
    return copy


cdef View small_copy(View view):
    """The same copy for as long as the elements stay the same, so that a pass reads it once."""
    cdef View copy = frozen_copy(view), last = view.last_copy
    if last is not None and not memcmp(last.storage.data, copy.storage.data, copy.storage.size):
        return last
    # Whether a closed source is an error should not depend on its size.
    copy.storage.lender, copy.storage.lent = view.storage.lender, view.storage.lent
    copy.storage.origin = view.storage.origin
    view.last_copy = copy
    return copy


cdef Read read_of(View view, Storage reader, bint is_urgent):
    cdef Storage storage = view.storage
    if storage.lender is not None:
        storage.require_open()
    if is_urgent or not storage.is_exposed or not storage.is_reachable() or not count_of(view):
        return new_read(view, reader, is_urgent)
    cdef int64_t size = distinct_bytes(view)
    if size <= SMALL_VIEW:
        return new_read(small_copy(view), reader, False)
    cdef Read read = new_read(view, reader, False)
    read.needs_watch = not storage.is_promised
    return read


cdef Inputs inputs_in(tuple views) except *:
    for view in views:
        if type(view) is not View:
            raise TypeError(f"an input must be a View, not {type(view).__name__}")
    return Inputs(PySequence_Fast_ITEMS(views), len(views))


cdef tuple reads_for(Storage reader, Inputs inputs, bint is_urgent):
    cdef tuple reads = PyTuple_New(inputs.count)
    cdef Read read
    for index in range(inputs.count):
        read = read_of(<View>inputs.views[index], reader, is_urgent)
        reader.depth = max(reader.depth, read.view.storage.depth + 1)
        Py_INCREF(read)
        PyTuple_SET_ITEM(reads, index, read)
    return reads


cdef int broadcast_shapes(Inputs inputs, Ints& shape) except -1:
    cdef Ints* each
    shape.resize(0)
    for index in range(inputs.count):
        each = &(<View>inputs.views[index]).layout.shape
        if not shape.size():
            shape.assign(each[0])
        elif each.size() and each[0] != shape:
            return broadcast_unlike(inputs, shape)
    return 0


cdef int broadcast_unlike(Inputs inputs, Ints& shape) except -1:
    cdef int rank = 0, lead
    cdef View view
    for index in range(inputs.count):
        rank = max(rank, (<View>inputs.views[index]).layout.shape.size())
    shape.fill(rank, 1)
    for index in range(inputs.count):
        view = <View>inputs.views[index]
        lead = rank - view.layout.shape.size()
        for axis in range(view.layout.shape.size()):
            if shape[lead + axis] == 1:
                shape[lead + axis] = view.layout.shape[axis]
            elif view.layout.shape[axis] != 1 and view.layout.shape[axis] != shape[lead + axis]:
                views = [<View>inputs.views[k] for k in range(inputs.count)]
                shapes = " ".join([str(each.shape).replace(" ", "") for each in views])
                raise ValueError(f"operands could not be broadcast together with shapes {shapes}")
    return 0


cdef View capture_inputs(Operation operation, Inputs inputs, Ints& shape, bint is_urgent):
    """An urgent value is computed before anything else can happen, and then dropped."""
    cdef View value = new_pending(operation, shape)
    value.storage.reads = reads_for(value.storage, inputs, is_urgent)
    return value


cdef View capture(Operation operation, tuple inputs, Ints& shape, bint is_urgent):
    return capture_inputs(operation, inputs_in(inputs), shape, is_urgent)


def pending(Operation operation not None, tuple inputs not None, tuple shape not None):
    """A pending value, with none of the work that recording may do at once."""
    cdef Ints extents
    unpack(shape, extents)
    return capture(operation, inputs, extents, False)


def splice(Storage joined not None, Read read not None, View original not None, tuple pieces):
    """Has a join read several pieces in place of one. False if another thread was first."""
    cdef tuple added = reads_for(joined, inputs_in(pieces), False)
    cdef tuple before = joined.reads
    if read not in before:
        return False
    at = before.index(read)
    after = before[:at] + added + before[at + 1:]
    # Making tuples can start a collection, whose finalizers may have changed the join.
    if joined.reads is not before or read.reader != <PyObject*>joined or read.view is not original:
        return False
    joined.reads = after
    read.reader = NULL
    # A plan that holds the old read must see that it is out of date.
    return read.redirect(original, joined.whole())
