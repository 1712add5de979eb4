"""Runs a write of a few elements at once, by NumPy's own loop, which costs less than recording it.

One that has a warning to give is recorded after all.
"""

cimport numpy as cnp
from libc.stdint cimport int64_t, intptr_t, uintptr_t

from ..graph.elements cimport Element, Number, kind_of
from ..graph.handle cimport Handle
from ..graph.layout cimport Ints, copy_box, make_dense, size_of
from ..graph.nodes cimport address_of, addresses_of, count_of
from ..kernels.api cimport Type, as_numpy_flags, kCacheLine, kNoOp, take_float_flags
from ..plan.tuning cimport tuning
from ..run.job cimport scratch_memory
from ..run.overlap cimport overlaps_itself
from ..run.profiling cimport clock, note, recorders
from ..run.readers cimport detach_cheaply
from ..runtime._lazytensor_engine cimport cast_loop_for
from .operands cimport convert

from ..run.writes import WRITING

cnp.import_array()


cdef struct Source:
    char* data
    int rank
    int64_t* shape
    int64_t* strides
    Element element
    Number scalar


cdef inline int64_t few_bytes() noexcept:
    """The operands of a step this large stay in the first-level cache."""
    return tuning.l1 // 4


cdef inline void look_at(View view, Source* source) noexcept:
    source.data, source.element = address_of(view), view.element
    source.rank = view.layout.shape.size()
    source.shape, source.strides = view.layout.shape.begin(), view.layout.strides.begin()


cdef inline bint find_source(Operand* operand, Element to, Source* source) except -1:
    if operand.is_known:
        source.data, source.element, source.rank = <char*>&source.scalar, to, 0
        return convert(operand, to, &source.scalar)
    obj = <object>operand.object
    if isinstance(obj, Handle):
        view = (<Handle>obj).held
        if view.storage.is_pending:
            return False
        look_at(view, source)
        return view.storage.lender is None
    source.data, source.element = cnp.PyArray_BYTES(<cnp.ndarray>obj), operand.element
    source.rank = cnp.PyArray_NDIM(<cnp.ndarray>obj)
    source.shape = <int64_t*>cnp.PyArray_DIMS(<cnp.ndarray>obj)
    source.strides = <int64_t*>cnp.PyArray_STRIDES(<cnp.ndarray>obj)
    base = cnp.PyArray_BASE(<cnp.ndarray>obj)  # Any other owner may have been closed.
    return not base or cnp.PyArray_Check(<object>base) and not cnp.PyArray_BASE(<cnp.ndarray>base)


cdef inline bint broadcast(Source* source, Ints& shape) noexcept:
    cdef int axis, lead = shape.size() - source.rank
    for axis in range(source.rank):
        if shape[lead + axis] == 1:
            shape[lead + axis] = source.shape[axis]
        elif source.shape[axis] != 1 and source.shape[axis] != shape[lead + axis]:
            return False
    return True


cdef int64_t prepare(
    Operation operation, Operand* operands, Source* sources, Ints& shape
) except -1:
    """Returns the room that any operand needs in the scratch, or 0 if the step is to wait."""
    cdef int k, rank = 0, widest = operation.result.size
    cdef double count = 1
    for k in range(operation.input_count):
        if not find_source(&operands[k], operation.elements[k], &sources[k]):
            return 0
        rank = max(rank, sources[k].rank)
        widest = max(widest, sources[k].element.size, operation.elements[k].size)
    shape.fill(rank, 1)
    for k in range(operation.input_count):
        if not broadcast(&sources[k], shape):
            return 0
    for k in range(rank):
        count *= shape[k]
    if count * widest > few_bytes():
        return 0
    # Some of NumPy's loops take neighbours that touch for an overlap.
    return (<int64_t>count * widest // kCacheLine + 2) * kCacheLine if count else 0


cdef inline int64_t stride_along(Source* source, int axis, int rank) noexcept:
    axis -= rank - source.rank
    return source.strides[axis] if axis >= 0 and source.shape[axis] != 1 else 0


cdef inline bint is_one_row(Source* source, Ints& shape, intptr_t* stride) noexcept:
    cdef int64_t run = 1, own
    cdef int axis
    stride[0] = source.element.size if source.rank else 0
    for axis in reversed(range(shape.size() if source.rank else 0)):
        if shape[axis] > 1:
            own = stride_along(source, axis, shape.size())
            if run == 1:
                stride[0] = own
            elif own != stride[0] * run:
                return False
            run *= shape[axis]
    return not (<uintptr_t>source.data | stride[0]) & (min(source.element.size, 8) - 1)


cdef char* as_row(
    Source* source, Ints& shape, Element to, bint any_stride, char* spare, int64_t room,
    intptr_t* stride,
) noexcept:
    """The elements in C order and of type `to`, one stride apart. It may fill two rooms."""
    cdef char* args[2]
    cdef intptr_t steps[2]
    cdef intptr_t count
    cdef Ints strides, dense
    cdef bint is_cast = source.element.type != to.type
    args[0], args[1] = source.data, spare + room
    if not is_one_row(source, shape, stride) or not (
        any_stride or is_cast or not source.rank or stride[0] == to.size
    ):
        for axis in range(shape.size()):
            strides.push_back(stride_along(source, axis, shape.size()))
        make_dense(shape, source.element.size, dense)
        copy_box(shape, spare, dense, source.data, strides, source.element.size)
        args[0], stride[0] = spare, source.element.size
    if is_cast:
        count = size_of(shape) if source.rank else 1
        steps[0], steps[1], stride[0] = stride[0], to.size, to.size if source.rank else 0
        cast_loop_for(<Type>source.element.type, <Type>to.type)(args, &count, steps, NULL)
    return args[is_cast]


cdef bint run(
    Operation operation, Source* sources, Ints& shape, char* spare, int64_t room, char* out
) noexcept:
    """Fills dense memory. False if there is a warning to give."""
    cdef char* args[4]
    cdef intptr_t strides[4]
    cdef intptr_t count = size_of(shape)
    cdef int k, flags = 0, inputs = operation.input_count
    # The last bit of NumPy's other loops can depend on the strides.
    cdef bint any_stride = operation.op != kNoOp and kind_of(operation.elements[0]) != c"c"
    take_float_flags()
    for k in range(inputs):
        args[k] = as_row(
            &sources[k], shape, operation.elements[k], any_stride, spare + 2 * k * room, room,
            &strides[k],
        )
        if sources[k].element.type != operation.elements[k].type:
            flags |= take_float_flags()  # Some of NumPy's loops would clear them.
    args[inputs], strides[inputs] = out, operation.result.size
    operation.loop(args, &count, strides, operation.loop_data)
    return not as_numpy_flags(flags | take_float_flags()) & operation.warn


cdef bint step_into(View target, Operation operation, Operand* operands) except -1:
    """Writes to a writeable view of the result's type. If False, nothing has been written."""
    cdef Source sources[3]
    cdef Ints shape, dense
    if target.storage.is_pending or target.storage.lender is not None:
        return False
    if count_of(target) * target.element.size > few_bytes() or overlaps_itself(target):
        return False
    cdef int64_t room = prepare(operation, operands, sources, shape)
    if not room or shape != target.layout.shape or not detach_cheaply(addresses_of(target)):
        return False
    cdef double started = clock() if recorders else 0
    cdef char* spare = scratch_memory(7 * room)
    # By way of the scratch, so that neither an overlap nor a warning can spoil a source.
    if not spare or not run(operation, sources, shape, spare + room, room, spare):
        return False
    make_dense(shape, target.element.size, dense)
    copy_box(shape, address_of(target), target.layout.strides, spare, dense, target.element.size)
    if started:
        size = (operation.input_count + 1) * count_of(target) * target.element.size
        note("pass", ([operation.name],), WRITING, started, size)
    return True
