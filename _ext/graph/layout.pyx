"""Shapes, byte strides and the stretches of memory that they cover."""

from libc.string cimport memcpy

FARTHEST = <int64_t>1 << 61


cdef tuple tuple_of(Ints& values):
    return tuple([values[index] for index in range(values.size())])


cdef int unpack(tuple values, Ints& into) except -1:
    if len(values) > MAX_AXES:
        raise ValueError(f"an array has at most {MAX_AXES} axes, not {len(values)}")
    into.resize(len(values))
    for index in range(len(values)):
        into[index] = values[index]
    return 0


cdef int refuse_size(Ints& shape, dtype) except -1:
    raise ValueError(f"array is too big: shape {tuple_of(shape)} of {dtype}")


cdef int checked_span(Layout& layout, int64_t itemsize, Span* span) except -1:
    """`span_of`, for strides that a user chose."""
    cdef int64_t reach, total = magnitude(layout.offset)
    for axis in range(layout.shape.size() if size_of(layout.shape) else 0):
        if (
            multiply_overflows(layout.strides[axis], layout.shape[axis] - 1, &reach)
            or reach < -FARTHEST
            or add_overflows(total, magnitude(reach), &total)
            or total >= 2 * FARTHEST
        ):
            raise ValueError(f"strides {tuple_of(layout.strides)} overflow the address space")
    span[0] = span_of(layout.shape, layout.strides, layout.offset, itemsize)
    return 0


cdef void order_by_stride(Ints& strides, Ints& axes) noexcept nogil:
    """Lists the axes whose stride is not 0, nearest in memory first."""
    cdef int axis, at
    axes.resize(0)
    for axis in range(strides.size()):
        if strides[axis]:
            at = axes.size()
            while at and magnitude(strides[axes[at - 1]]) > magnitude(strides[axis]):
                at -= 1
            axes.insert(at, axis)


cdef bint broadcast_strides(Layout& layout, Ints& shape, Ints& strides) noexcept:
    """The strides of a layout that is broadcast to `shape`. False if it cannot be."""
    cdef int axis, lead = shape.size() - layout.shape.size()
    if lead < 0:
        return False
    strides.fill(shape.size(), 0)
    for axis in range(layout.shape.size()):
        if layout.shape[axis] != 1:
            if layout.shape[axis] != shape[lead + axis]:
                return False
            strides[lead + axis] = layout.strides[axis]
    return True


cdef inline void copy_row(
    int64_t count, char* to, int64_t to_stride, const char* source, int64_t stride, size_t cell
) noexcept:
    for index in range(count):
        memcpy(to + index * to_stride, source + index * stride, cell)


cdef void copy_axes(
    Ints& shape, int axis, int last, char* to, Ints& to_strides, const char* source, Ints& strides,
    int64_t cell,
) noexcept:
    cdef int64_t count = shape[axis], step = to_strides[axis], stride = strides[axis]
    if axis < last:
        for index in range(count):
            copy_axes(
                shape, axis + 1, last, to + index * step, to_strides, source + index * stride,
                strides, cell,
            )
    # With a constant size, each copy is one instruction.
    elif cell == 1:
        copy_row(count, to, step, source, stride, 1)
    elif cell == 2:
        copy_row(count, to, step, source, stride, 2)
    elif cell == 4:
        copy_row(count, to, step, source, stride, 4)
    elif cell == 8:
        copy_row(count, to, step, source, stride, 8)
    else:
        copy_row(count, to, step, source, stride, cell)


cdef void copy_box(
    Ints& shape, char* to, Ints& to_strides, const char* source, Ints& strides, int64_t cell
) noexcept:
    """A plain copy between separate memory, for boxes too small to repay a plan."""
    cdef int last = shape.size() - 1
    while last >= 0 and (shape[last] == 1 or strides[last] == cell == to_strides[last]):
        cell *= shape[last]
        last -= 1
    if last < 0:
        memcpy(to, source, cell)
    else:
        copy_axes(shape, 0, last, to, to_strides, source, strides, cell)
