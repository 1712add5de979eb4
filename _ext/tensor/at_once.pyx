"""Runs a step on a few elements at once, by NumPy's own loop: that costs less than recording it.

A write never waits. Other steps come here only within a fused function that will return arrays,
where nobody can ask what is pending. One that has a warning to give is recorded after all.
"""

cimport numpy as cnp
from cpython.contextvars cimport get_value
from libc.stdint cimport int64_t, intptr_t, uintptr_t
from libc.string cimport memcpy, memset

from ..graph.elements cimport Element, Number, kind_of
from ..graph.handle cimport scalar_of, tensor_of
from ..graph.layout cimport Ints, copy_box, magnitude, make_dense, size_of
from ..graph.nodes cimport Storage, address_of, addresses_of, count_of, new_pending
from ..graph.operations cimport join
from ..kernels.api cimport Type, as_numpy_flags, kAdd, kCacheLine, kNoOp, take_float_flags
from ..plan.tuning cimport tuning
from ..run.job cimport scratch_memory
from ..run.overlap cimport overlaps_itself
from ..run.profiling cimport recorders
from ..run.small_jobs cimport is_small, run_directly
from ..run.writes cimport detach_cheaply
from ..runtime._lazytensor_engine cimport cast_loop_for
from ..runtime.buffers cimport new_array
from .operands cimport convert

from ..run.rebinding import FOR_ARRAYS, is_fusing

cnp.import_array()

cdef enum:
    SCATTERED = 32  # A step on elements that each have a cache line may be so many times larger.
    MOST_TOTALS = 64
    SHALLOW = 3

cdef object fusing = is_fusing, for_arrays = FOR_ARRAYS


cdef struct Source:
    char* data
    int rank
    int64_t* shape
    int64_t* strides
    Element element
    Number scalar


cdef bint may_run_at_once() except -1:
    # A profile describes passes by their plans.
    return not recorders and get_value(fusing) is for_arrays


cdef inline int64_t few_bytes() noexcept:
    """The operands of a step this large stay in the first-level cache."""
    return tuning.l1 // 4


cdef bint settle(View view) except -1:
    """Whether it is in memory, after computing a few steps on a few elements if that is all."""
    cdef Storage value = view.storage
    if value.is_pending and value.depth <= SHALLOW and 0 < value.size <= few_bytes():
        if is_small(value):
            out = new_array(value.layout.shape, value.dtype)
            if run_directly(value, cnp.PyArray_BYTES(out), value.layout.strides):
                value.publish(out)
    return not value.is_pending and value.lender is None


cdef bint are_few(items) except -1:
    """Whether the arrays among these arguments are small and in memory, and may be read now."""
    if not may_run_at_once():
        return False
    for item in items:
        if isinstance(item, Handle):
            view = (<Handle>item).held
            if view is not None and not (
                count_of(view) * view.element.size <= few_bytes() and settle(view)
            ):
                return False
        elif cnp.PyArray_CheckExact(item):
            if cnp.PyArray_NBYTES(<cnp.ndarray>item) > few_bytes():
                return False
        elif not (item is None or type(item) in (int, float, bool, str, type)):
            return False
    return True


cdef inline void look_at(View view, Source* source) noexcept:
    source.data, source.element = address_of(view), view.element
    source.rank = view.layout.shape.size()
    source.shape, source.strides = view.layout.shape.begin(), view.layout.strides.begin()


cdef inline bint find_source(Operand* operand, Element to, bint settles, Source* source) except -1:
    if operand.is_known:
        source.data, source.element, source.rank = <char*>&source.scalar, to, 0
        return convert(operand, to, &source.scalar)
    obj = <object>operand.object
    if isinstance(obj, Handle):
        view = (<Handle>obj).held
        if view.storage.is_pending and not (settles and settle(view)):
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


cdef inline bint is_scattered(Source* source, int64_t count) noexcept:
    """Then fusing saves nothing, and each value that shares the step would fetch them again."""
    for axis in range(source.rank):
        if source.shape[axis] > 1 and magnitude(source.strides[axis]) < kCacheLine:
            return False
        count //= source.shape[axis]
    return count == 1


cdef int64_t prepare(
    Operation operation, Operand* operands, bint settles, Source* sources, Ints& shape
) except -1:
    """Returns the room that any operand needs in the scratch, or 0 if the step is to wait."""
    cdef int k, rank = 0, widest = operation.result.size
    cdef double count = 1
    for k in range(operation.input_count):
        if not find_source(&operands[k], operation.elements[k], settles, &sources[k]):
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
        if not settles or count * widest > SCATTERED * few_bytes():
            return 0
        for k in range(operation.input_count):
            if is_scattered(&sources[k], <int64_t>count):
                break
        else:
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


cdef inline View computed(Operation operation, Ints& shape, cnp.ndarray values):
    cdef View view = new_pending(operation, shape)
    view.storage.publish(values)
    return view


cdef Handle step_at_once(Operation operation, Operand* operands):
    """None if it is to be recorded."""
    cdef Source sources[3]
    cdef Ints shape
    cdef Number number
    cdef int64_t room = prepare(operation, operands, True, sources, shape)
    cdef char* spare = scratch_memory(6 * room) if room else NULL
    if not spare:
        return None
    if not shape.size():
        is_done = run(operation, sources, shape, spare, room, <char*>&number)
        return scalar_of(operation.result, &number) if is_done else None
    cdef cnp.ndarray out = new_array(shape, operation.dtype)
    if not run(operation, sources, shape, spare, room, cnp.PyArray_BYTES(out)):
        return None
    return tensor_of(computed(operation, shape, out))


cdef bint step_into(View target, Operation operation, Operand* operands) except -1:
    """Writes to a writeable view of the result's type. If False, nothing has been written."""
    cdef Source sources[3]
    cdef Ints shape, dense
    if recorders or target.storage.is_pending or target.storage.lender is not None:
        return False
    if count_of(target) * target.element.size > SCATTERED * few_bytes() or overlaps_itself(target):
        return False
    cdef int64_t room = prepare(operation, operands, may_run_at_once(), sources, shape)
    if not room or shape != target.layout.shape or not detach_cheaply(addresses_of(target)):
        return False
    cdef char* spare = scratch_memory(7 * room)
    # By way of the scratch, so that neither an overlap nor a warning can spoil a source.
    if not spare or not run(operation, sources, shape, spare + room, room, spare):
        return False
    make_dense(shape, target.element.size, dense)
    copy_box(shape, address_of(target), target.layout.strides, spare, dense, target.element.size)
    return True


cdef View fold_at_once(Operation fold, Operation pair, View view):
    """`pair` is the fold's ufunc on two of its results. None if it is to be recorded."""
    cdef int size = fold.result.size, axis
    cdef int64_t room = count_of(view) * max(size, view.element.size)
    if room > few_bytes() or not settle(view):
        return None
    # With the folded axes last, each total has one row of terms, which NumPy adds pairwise.
    cdef Ints totals = view.layout.shape, shape, strides
    cdef Source source
    for is_folded in range(2):
        for axis in range(totals.size()):
            if fold.axes >> axis & 1 == is_folded:
                shape.push_back(view.layout.shape[axis])
                strides.push_back(view.layout.strides[axis])
                if is_folded:
                    totals[axis] = 1
    look_at(view, &source)
    source.shape, source.strides = shape.begin(), strides.begin()
    room = (room // kCacheLine + 2) * kCacheLine
    cdef char* spare = scratch_memory(2 * room) if size_of(totals) <= MOST_TOTALS else NULL
    if not spare:
        return None
    cdef cnp.ndarray out = new_array(totals, fold.dtype)
    cdef char* args[3]
    cdef intptr_t steps[3]
    cdef int64_t length = count_of(view) // size_of(totals), skipped = fold.op != kAdd
    cdef intptr_t count = length - skipped
    take_float_flags()
    cdef char* terms = as_row(&source, shape, fold.result, False, spare, room, &steps[1])
    steps[0] = steps[2] = 0
    for total in range(size_of(totals)):
        args[0] = args[2] = cnp.PyArray_BYTES(out) + total * size
        args[1] = terms + (total * length + skipped) * size
        if skipped:
            memcpy(args[0], args[1] - size, size)
        else:
            memset(args[0], 0, size)
        if count:
            pair.loop(args, &count, steps, pair.loop_data)
    return None if as_numpy_flags(take_float_flags()) & fold.warn else computed(fold, totals, out)


cdef View join_at_once(list pieces, int axis):
    """Non-empty pieces of one dtype that fit together. None if it is to be recorded."""
    cdef View piece = pieces[0]
    cdef Ints shape = piece.layout.shape, strides
    cdef int64_t size = 0
    shape[axis] = 0
    for piece in pieces:
        if count_of(piece) * piece.element.size > few_bytes() - size or not settle(piece):
            return None
        size += count_of(piece) * piece.element.size
        shape[axis] += piece.layout.shape[axis]
    cdef cnp.ndarray out = new_array(shape, piece.dtype)
    cdef char* to = cnp.PyArray_BYTES(out)
    make_dense(shape, piece.element.size, strides)
    for piece in pieces:
        copy_box(
            piece.layout.shape, to, strides, address_of(piece), piece.layout.strides,
            piece.element.size,
        )
        to += piece.layout.shape[axis] * strides[axis]
    return computed(join(piece.dtype, axis), shape, out)
