"""Records an operation, and does at once whatever cannot safely wait."""

cimport numpy as cnp

from ..graph.capture cimport broadcast_shapes, capture_inputs, inputs_in
from ..graph.elements cimport Element, element_of
from ..graph.layout cimport Ints, add_overflows
from ..graph.nodes cimport (
    Read, Storage, address_of, blank_like, constant, copy_of_view, distinct_bytes, is_whole,
)
from ..graph.operations cimport JOIN, PATCH, fold_of, is_elementwise, join, op_named, selection
from ..graph.piles cimport is_too_deep, makes_a_crowd, piled_up, smaller_than_their_steps
from ..kernels.api cimport Type, kAdd, kLongestSort, kOperations
from ..run.evaluate cimport compute, compute_early
from ..run.snapshots cimport snapshot
from ..run.staleness cimport watch_sources
from ..runtime._lazytensor_engine cimport current_kernels

import numpy as np

from ..graph.operations import look_up, scan, search, term_by_term

cnp.import_array()

cdef enum:
    THIN_PIECE = 4  # Fewer terms than this in each piece of a join are not worth a partial total.
    MOST_CHANNELS = 8
    MOST_TERMS = 256
    MOST_SEARCHED = 32

cdef str UNWRAPPED = "an ndarray that was not wrapped is read on its own line"


cpdef View record(Operation operation, tuple inputs):
    """A pending value, whose inputs are broadcast together."""
    return record_inputs(operation, inputs_in(inputs))


cdef View record_inputs(Operation operation, Inputs inputs):
    cdef Ints shape
    broadcast_shapes(inputs, shape)
    return record_with_shape(operation, inputs, shape)


cdef inline View record_shaped(Operation operation, tuple inputs, Ints& shape):
    return record_with_shape(operation, inputs_in(inputs), shape)


cdef View record_with_shape(Operation operation, Inputs inputs, Ints& shape):
    cdef list results = piled_up()
    if results:
        compute_early(results, "pending values were keeping much memory alive")
    cdef View value = capture_inputs(operation, inputs, shape, False)
    cdef Storage storage = value.storage
    if is_too_deep(storage):
        for index in range(inputs.count):
            view = <View>inputs.views[index]
            compute(view.storage, "the chain of pending steps had grown long")
    for read in storage.reads:
        if is_unwrapped(<Read>read):
            read_now(storage)
            break
    watch_sources(storage)
    if storage.is_pending and makes_a_crowd(storage):
        compute_early(smaller_than_their_steps(storage), "very many steps were pending")
    return value


cdef inline bint is_unwrapped(Read read) except -1:
    if not read.needs_watch or read.view.storage.is_opted_in:
        return False
    cdef Storage storage = read.view.storage
    return storage.is_exposed and not (storage.lender is not None and storage.is_mapped_file)


cdef inline bint has_same_elements(View a, View b) noexcept:
    return (
        address_of(a) == address_of(b) and a.dtype is b.dtype
        and a.layout.shape == b.layout.shape and a.layout.strides == b.layout.strides
    )


cdef int read_now(Storage value) except -1:
    """Copies the ndarrays that were not wrapped, or computes the value if that is no larger."""
    for read in value.reads:
        if is_unwrapped(<Read>read) and value.size <= distinct_bytes((<Read>read).view):
            return compute_now(value)
    cdef list reads = [read for read in value.reads if is_unwrapped(<Read>read)]
    cdef list views = [(<Read>read).view for read in reads]
    cdef int64_t size = 0
    cdef View view, copy
    # The operands of one step may be the same elements. Looking far back would be quadratic.
    cdef list twins = [
        next_twin(views, number, max(0, number - 3)) for number in range(len(views))
    ]
    for number in range(len(views)):
        size += distinct_bytes(views[number]) if twins[number] == number else 0
    if value.size <= size:
        return compute_now(value)
    copies = []
    for number, view in enumerate(views):
        if twins[number] != number:
            copy = copies[twins[number]]
        else:
            copy = snapshot(view, UNWRAPPED)
            copy.storage.unwrapped = copy.storage.size
        copies.append(copy)
        (<Read>reads[number]).redirect(view, copy)
    return 0


cdef int compute_now(Storage value) except -1:
    compute(value, UNWRAPPED)
    value.unwrapped = 0
    return 0


cdef Py_ssize_t next_twin(list views, Py_ssize_t number, Py_ssize_t start) noexcept:
    while not has_same_elements(<View>views[start], <View>views[number]):
        start += 1
    return start


def looked_up(View table not None, View indices not None):
    """Elements of a dense, non-empty table of one axis, by indices that lie within it."""
    if table.layout.shape.size() != 1 or not 0 < distinct_bytes(table) < 1 << 31:
        raise ValueError(f"there is no gather from a table of shape {table.shape}")
    cdef Operation operation = look_up(table.dtype.char, indices.dtype.char)
    return record_shaped(operation, (table, indices), indices.layout.shape)


def searched(View table not None, View values not None, bint from_right, bint is_even):
    """Where each value would go in a table that `operations.search` takes."""
    if table.layout.shape.size() != 1 or not 0 < distinct_bytes(table) < 1 << 31:
        raise ValueError(f"there is no search in a table of shape {table.shape}")
    cdef Operation operation = search(table.dtype.char, from_right, is_even)
    return record_shaped(operation, (table, values), values.layout.shape)


def has_scan(str name, cnp.dtype dtype not None, int64_t length):
    """Whether there is a kernel to accumulate by this ufunc, or to "sort", lines so long."""
    cdef Element element = element_of(dtype)
    return element.number >= 0 and length > 1 and (name != "sort" or length <= kLongestSort) and (
        current_kernels().find_scan(op_named(name), <Type>element.type) != NULL
    )


def scanned(str name, View view not None, int axis, cnp.dtype dtype not None, int warn):
    if not (0 <= axis < view.ndim and view.size and has_scan(name, dtype, view.shape[axis])):
        raise ValueError(f"there is no {name} of {dtype} along axis {axis} of shape {view.shape}")
    return record(scan(name, dtype.char, axis, warn), (view,))


cdef View fold_over(Op op, View view, uint64_t axes, cnp.dtype dtype, int warn):
    """The axes stay, with length 1."""
    cdef Ints shape = view.layout.shape
    for axis in range(shape.size()):
        if axes == <uint64_t>1 << axis and has_thin_pieces(view, axis):
            return fold_term_by_term(op, view, axis, dtype, warn)
        if axes >> axis & 1:
            shape[axis] = 1
    return record_shaped(fold_of(op, dtype, axes, warn), (view,), shape)


cdef bint has_thin_pieces(View view, int axis) except -1:
    """Whether it is a few steps on a stack along this axis, or on channels that were written."""
    cdef int64_t terms = view.layout.shape[axis]
    if not (view.storage.is_pending and 1 < terms <= MOST_TERMS and is_whole(view)):
        return False
    cdef list found = [view]
    cdef View each
    cdef Storage step
    for each in found:
        step = each.storage
        if not (step.is_pending and each.layout.shape == view.layout.shape and is_whole(each)):
            continue
        if step.operation.kind == PATCH:
            if terms <= MOST_CHANNELS and axis + 1 == view.layout.shape.size():
                return True
        elif step.layout.shape != view.layout.shape:
            continue
        elif step.operation.kind == JOIN:
            if step.operation.axis == axis and terms < THIN_PIECE * len(step.reads):
                return True
        elif is_elementwise(step.operation) and len(found) < MOST_SEARCHED:
            found.extend([(<Read>read).view for read in step.reads])
    return False


cdef View fold_term_by_term(Op op, View view, int axis, cnp.dtype dtype, int warn):
    """Each term lies in one piece, so nothing has to be cut."""
    cdef Operation operation = term_by_term(kOperations[<int>op].name.decode(), dtype.char, warn)
    cdef View term, total = constant(np.zeros((), dtype)) if op == kAdd else None
    for index in range(view.layout.shape[axis]):
        term = copy_of_view(view)
        term.layout.shape[axis] = 1
        term.layout.offset += index * view.layout.strides[axis]
        total = term if total is None else record(operation, (total, term))
    return total


def folded(ufunc, View view not None, tuple axes, cnp.dtype dtype not None, int warn):
    """`fold_over`, by add, multiply, maximum or minimum."""
    return fold_over(op_named(ufunc.__name__), view, sum([1 << axis for axis in axes]), dtype, warn)


cpdef View joined(tuple pieces, int axis, cnp.dtype dtype):
    """Non-empty pieces of this movable dtype, whose shapes differ only along an axis, from 0."""
    cdef Ints shape = (<View?>pieces[0]).layout.shape
    shape[axis] = 0
    for piece in pieces:
        if add_overflows(shape[axis], (<View?>piece).layout.shape[axis], &shape[axis]):
            raise ValueError("array is too big: the joined axis overflows")
    return record_shaped(join(dtype, axis), pieces, shape)


def selected(View view not None, View mask not None, int64_t count):
    """What a mask in memory picks along the leading axes, given how many of its flags are set."""
    cdef Ints shape = view.layout.shape
    cdef int rank = mask.layout.shape.size()
    if mask.storage.is_pending or mask.dtype != bool or not (rank and count > 0):
        raise ValueError("a selection needs a mask in memory, which picks something")
    if mask.shape != view.shape[:rank]:
        raise ValueError(f"a mask of shape {mask.shape} does not fit shape {view.shape}")
    for _ in range(rank - 1):
        shape.erase(0)
    shape[0] = count
    return record_shaped(selection(view.dtype), (view, mask), shape)


def for_line_of(Storage step not None, View value not None):
    """A new value that stands in for a step of a fused function, and gives its warnings."""
    value.storage.line = step.line
    return value


cdef View margin(View value, View view, int axis, int64_t width):
    cdef View made = blank_like(value)
    made.layout.shape = view.layout.shape
    made.layout.shape[axis] = width
    made.layout.strides.fill(made.layout.shape.size(), 0)
    return made


cpdef View extended(View view, int axis, int64_t before, int64_t after, View first, View last):
    """A non-empty view between repeats of two elements of its dtype."""
    cdef tuple pieces = (view,)
    if before:
        pieces = (margin(first, view, axis, before), view)
    if after:
        pieces += (margin(last, view, axis, after),)
    return joined(pieces, axis, view.dtype) if before or after else view
