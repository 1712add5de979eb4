# Shapes, byte strides and the stretches of memory that they cover.

from libc.stdint cimport int64_t


cdef extern from "graph/ints.h" namespace "lt" nogil:
    """
    // For `a[i] if c else 1`, Cython keeps a pointer to a temporary. This makes that an error.
    template <> class __Pyx_FakeReference<int64_t>;
    """
    cdef cppclass Ints:
        bint operator==(Ints&)
        bint operator!=(Ints&)
        int64_t& operator[](int)
        int size()
        int64_t& back()
        int64_t* begin()
        int64_t* end()
        void assign(Ints&)
        void resize(int)
        void fill(int, int64_t)
        void push_back(int64_t)
        void insert(int, int64_t)
        void erase(int)
        void reverse()


cdef enum:
    MAX_AXES = 64


cdef cppclass Layout:
    Ints shape, strides
    int64_t offset


cdef cppclass Window:
    # Part of a C-ordered array of shape `whole`: along each axis, a range with a step.
    Ints whole, starts, counts, steps


cdef struct Span:
    int64_t low, high


cdef inline void copy_layout(Layout& to, Layout& source) noexcept nogil:
    to.shape.assign(source.shape)
    to.strides.assign(source.strides)
    to.offset = source.offset


cdef inline bint overlap(Span a, Span b) noexcept nogil:
    return max(a.low, b.low) < min(a.high, b.high)


cdef inline bint contains(Span outer, Span inner) noexcept nogil:
    return outer.low <= inner.low and inner.high <= outer.high


cdef inline Span shifted(Span span, int64_t by) noexcept nogil:
    span.low += by
    span.high += by
    return span


cdef inline int64_t magnitude(int64_t value) noexcept nogil:
    return -value if value < 0 else value


cdef inline int64_t ceil_divide(int64_t dividend, int64_t divisor) noexcept nogil:
    return (dividend + divisor - 1) // divisor


cdef inline int64_t product_of(Ints& values, int first, int end) noexcept nogil:
    cdef int64_t result = 1
    cdef int index
    for index in range(first, end):
        result *= values[index]
    return result


cdef inline int64_t size_of(Ints& shape) noexcept nogil:
    return product_of(shape, 0, shape.size())


cdef inline int64_t distinct_in(Ints& shape, Ints& strides) noexcept nogil:
    """The number of elements, leaving out those that a broadcast repeats."""
    cdef int64_t count = 1
    cdef int axis
    for axis in range(shape.size()):
        if strides[axis] or not shape[axis]:
            count *= shape[axis]
    return count


cdef inline Span span_of(Ints& shape, Ints& strides, int64_t offset, int64_t size) noexcept nogil:
    """From the lowest element to the end of the highest. Empty if there are none."""
    cdef Span span
    cdef int axis
    span.low, span.high = offset, offset + size
    for axis in range(shape.size()):
        if shape[axis] == 0:
            span.low = span.high = offset
            break
        if strides[axis] < 0:
            span.low += strides[axis] * (shape[axis] - 1)
        else:
            span.high += strides[axis] * (shape[axis] - 1)
    return span


cdef inline void make_dense(Ints& shape, int64_t size, Ints& strides) noexcept nogil:
    cdef int axis
    strides.resize(shape.size())
    for axis in reversed(range(shape.size())):
        strides[axis] = size
        size *= max(shape[axis], 1)


cdef inline bint is_dense(Layout& layout, int64_t size, bint fortran) noexcept nogil:
    cdef int axis, i, rank = layout.shape.size()
    for i in range(rank):
        axis = i if fortran else rank - 1 - i
        if layout.shape[axis] != 1:
            if layout.strides[axis] != size:
                return size_of(layout.shape) == 0
            size *= layout.shape[axis]
    return True


cdef inline bint is_same_window(Window& a, Window& b) noexcept:
    return (
        a.whole == b.whole and a.starts == b.starts and a.counts == b.counts and a.steps == b.steps
    )


cdef int64_t FARTHEST

cdef tuple tuple_of(Ints& values)
cdef int unpack(tuple values, Ints& into) except -1
cdef int refuse_size(Ints& shape, dtype) except -1
cdef int checked_span(Layout& layout, int64_t itemsize, Span* span) except -1
cdef void order_by_stride(Ints& strides, Ints& axes) noexcept nogil
cdef bint find_window(Layout& layout, int64_t itemsize, int64_t size, Window& window) noexcept
cdef bint broadcast_strides(Layout& layout, Ints& shape, Ints& strides) noexcept
cdef void copy_box(
    Ints& shape, char* to, Ints& to_strides, const char* source, Ints& strides, int64_t cell
) noexcept


cdef extern from * nogil:
    bint add_overflows "__builtin_add_overflow"(int64_t, int64_t, int64_t*)
    bint subtract_overflows "__builtin_sub_overflow"(int64_t, int64_t, int64_t*)
    bint multiply_overflows "__builtin_mul_overflow"(int64_t, int64_t, int64_t*)


cdef inline int64_t checked_bytes(Ints& shape, int64_t itemsize, dtype) except -1:
    cdef int64_t size = max(itemsize, 1)
    cdef bint is_empty = False
    cdef int axis
    for axis in range(shape.size()):
        if not shape[axis]:
            is_empty = True
        elif multiply_overflows(size, shape[axis], &size):
            return refuse_size(shape, dtype)
    return 0 if is_empty else size
