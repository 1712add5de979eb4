"""Lets a write to a pending value wait: the storage takes on a new definition.

Its tensors then see the new values, and what was recorded before is pointed at the old definition.
"""

from cpython.ref cimport PyObject

from ..graph.capture cimport capture
from ..graph.elements cimport is_same
from ..graph.layout cimport Ints, magnitude, order_by_stride
from ..graph.nodes cimport (
    Read, Storage, blank_like, count_of, list_as_waiting, new_pending, reads_of,
)
from ..graph.operations cimport cast
from .staleness cimport watch_sources


cdef extern from *:
    """
    static thread_local int calls_on_this_thread = 0;
    """
    int calls_on_this_thread


cdef int* fused_calls() noexcept:
    """Where this thread counts the fused functions that it is in."""
    return &calls_on_this_thread


def is_fusing():
    return calls_on_this_thread > 0


cpdef bint may_defer(View target) except -1:
    return calls_on_this_thread and covers_pending(target)


cdef bint covers_pending(View target) noexcept:
    """Whether the target is a whole pending value, in some order."""
    cdef Storage storage = target.storage
    cdef Ints axes
    cdef Py_ssize_t run = target.element.size
    if not (storage.is_pending and target.writeable and storage.size):
        return False
    if not is_same(target.element, storage.element) or count_of(target) * run != storage.size:
        return False
    order_by_stride(target.layout.strides, axes)
    for axis in axes:
        if target.layout.shape[axis] > 1 and magnitude(target.layout.strides[axis]) != run:
            return False
        run *= target.layout.shape[axis]
    return run == storage.size


cdef View in_storage_order(View target, View value):
    """The view of `value` that lists its elements as they lie in the target's storage."""
    cdef View ordered = blank_like(value)
    cdef Ints axes
    cdef Py_ssize_t stride
    order_by_stride(target.layout.strides, axes)
    axes.reverse()
    for axis in axes:
        stride = value.layout.strides[axis]
        if target.layout.strides[axis] < 0:
            ordered.layout.offset += stride * (value.layout.shape[axis] - 1)
            stride = -stride
        ordered.layout.shape.push_back(value.layout.shape[axis])
        ordered.layout.strides.push_back(stride)
    return ordered


cdef void take_definition(Storage storage, Storage source) noexcept:
    storage.operation, storage.reads, storage.depth = source.operation, source.reads, source.depth
    storage.fused_into, storage.serial = source.fused_into, source.serial
    storage.layout, storage.line = source.layout, source.line
    for read in storage.reads:
        (<Read>read).reader = <PyObject*>storage
    source.reads = ()


cpdef int rebind(View target, View value) except -1:
    """Assigns a value of the same shape and dtype. False if the target has been computed since."""
    cdef Storage storage = target.storage
    cdef View ordered = in_storage_order(target, value), moved
    cdef View new = capture(cast(storage.dtype), (ordered,), ordered.layout.shape, False)
    watch_sources(new.storage)
    cdef View old = new_pending(storage.operation, storage.layout.shape)
    cdef list readers = reads_of(storage)
    cdef Read read
    if not storage.is_pending:
        return False
    take_definition(old.storage, storage)
    list_as_waiting(old.storage)
    for read in readers:
        moved = old.storage.whole()
        moved.dtype, moved.element = read.view.dtype, read.view.element
        moved.layout = read.view.layout
        read.redirect(read.view, moved)
    take_definition(storage, new.storage)
    return True
