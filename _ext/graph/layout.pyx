"""Shapes, byte strides and the stretches of memory that they cover."""

from libc.string cimport memcpy


cdef extern from "<numeric>" nogil:
    int64_t gcd "std::gcd"(int64_t, int64_t)


cdef enum:
    LONGEST_STEP = 4  # Of a window. The planner cuts out each element between two of it.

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


cdef bint find_window(Layout& layout, int64_t itemsize, int64_t size, Window& window) noexcept:
    """Gives `size` bytes a shape in which the layout is a window. False if none is found."""
    cdef Ints axes, extents, strides
    cdef int64_t pitch = size, inner, stride
    cdef int64_t position = span_of(layout.shape, layout.strides, layout.offset, 0).low
    cdef int axis
    if not 0 < distinct_in(layout.shape, layout.strides) == size_of(layout.shape):
        return False
    order_by_stride(layout.strides, axes)
    for axis in axes:
        stride = magnitude(layout.strides[axis])
        if layout.shape[axis] == 1:
            continue
        if extents.size() and stride == strides.back() * extents.back():
            extents[extents.size() - 1] = extents.back() * layout.shape[axis]
        else:
            extents.push_back(layout.shape[axis])
            strides.push_back(stride)
    for axis in reversed(range(extents.size())):
        inner = gcd(strides[axis], pitch)
        add_range(window, pitch // inner, position // inner, extents[axis], strides[axis] // inner)
        if inner % itemsize or window.steps.back() > LONGEST_STEP:
            return False
        if window.starts.back() + (extents[axis] - 1) * window.steps.back() >= window.whole.back():
            return False
        pitch, position = inner, position % inner
    if pitch > itemsize or not extents.size():
        add_range(window, pitch // itemsize, position // itemsize, 1, 1)
    return position % itemsize == 0


cdef inline void add_range(
    Window& window, int64_t whole, int64_t start, int64_t count, int64_t step
) noexcept:
    window.whole.push_back(whole)
    window.starts.push_back(start)
    window.counts.push_back(count)
    window.steps.push_back(step)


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
