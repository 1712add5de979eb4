# Layouts are phantom arrays: their elements have no bytes, so nothing ever follows their pointers.

cdef extern from "numpy/arrayobject.h":
    PyObject PyArray_Type
    object PyArray_NewFromDescr(
        void*, cnp.dtype, int, const cnp.npy_intp*, const cnp.npy_intp*, void*, int, void*
    )
    bint multiply_overflows "__builtin_mul_overflow"(int64_t, int64_t, int64_t*) nogil
    bint add_overflows "__builtin_add_overflow"(int64_t, int64_t, int64_t*) nogil

cdef enum:
    MAX_AXES = 64

cdef cnp.dtype NO_BYTES = np.dtype([])
cdef uintptr_t ORIGIN = <uintptr_t>1 << 62  # A phantom's pointer at offset 0.


cdef struct Span:
    int64_t low, high


cdef cnp.ndarray make_array(
    cnp.dtype dtype, int ndim, cnp.npy_intp* shape, cnp.npy_intp* strides, uintptr_t address,
    bint writeable,
):
    cdef int flags = cnp.NPY_ARRAY_WRITEABLE if writeable else 0
    Py_INCREF(dtype)
    return PyArray_NewFromDescr(
        &PyArray_Type, dtype, ndim, shape, strides, <void*>address, flags, NULL
    )


cdef inline int64_t offset_of(cnp.ndarray layout) noexcept:
    return <int64_t>(<uintptr_t>cnp.PyArray_DATA(layout) - ORIGIN)


cdef inline tuple tuple_of(int ndim, cnp.npy_intp* values):
    return tuple([values[axis] for axis in range(ndim)])


cdef int unpack(tuple values, cnp.npy_intp* into) except -1:
    if len(values) > MAX_AXES:
        raise ValueError(f"an array has at most {MAX_AXES} axes, not {len(values)}")
    for axis in range(len(values)):
        into[axis] = values[axis]
    return len(values)


cdef int64_t bytes_in(int ndim, cnp.npy_intp* shape, cnp.dtype dtype) except -1:
    cdef int64_t size = max(cnp.PyDataType_ELSIZE(dtype), 1)
    cdef bint is_empty = False
    for axis in range(ndim):
        is_empty |= shape[axis] == 0
        if shape[axis] and multiply_overflows(size, shape[axis], &size):
            raise ValueError(f"array is too big: shape {tuple_of(ndim, shape)} of {dtype}")
    return 0 if is_empty else size


cdef cnp.ndarray dense_layout(int ndim, cnp.npy_intp* shape, cnp.dtype dtype):
    cdef cnp.npy_intp strides[MAX_AXES]
    cdef int64_t stride = cnp.PyDataType_ELSIZE(dtype)
    for axis in reversed(range(ndim)):
        strides[axis] = stride
        stride *= max(shape[axis], 1)
    return make_array(NO_BYTES, ndim, shape, strides, ORIGIN, True)


cdef Span span_of(cnp.ndarray layout, int64_t itemsize) except *:
    """The bytes from the lowest element to the end of the highest. Empty if there are none."""
    cdef int64_t offset = offset_of(layout), reach
    cdef Span span = Span(offset, offset + itemsize)
    cdef int64_t* end
    if cnp.PyArray_SIZE(layout) == 0:
        return Span(offset, offset)
    for axis in range(layout.ndim):
        end = &span.low if layout.strides[axis] < 0 else &span.high
        if multiply_overflows(layout.strides[axis], layout.shape[axis] - 1, &reach) or (
            add_overflows(end[0], reach, end) or abs(end[0] // 2) >= <int64_t>(ORIGIN // 2)
        ):
            raise ValueError(
                f"strides {tuple_of(layout.ndim, layout.strides)} overflow the address space"
            )
    return span


cdef bint is_dense(cnp.ndarray layout, int64_t itemsize, bint fortran) noexcept:
    cdef int axis, i
    if cnp.PyArray_SIZE(layout) == 0:
        return True
    for i in range(layout.ndim):
        axis = i if fortran else layout.ndim - 1 - i
        if layout.shape[axis] != 1:
            if layout.strides[axis] != itemsize:
                return False
            itemsize *= layout.shape[axis]
    return True


cdef int broadcast_shapes(tuple views, cnp.npy_intp* shape) except -1:
    cdef int ndim = 0, axis, lead
    cdef View view
    for view in views:
        ndim = max(ndim, view.layout.ndim)
    for axis in range(ndim):
        shape[axis] = 1
    for view in views:
        lead = ndim - view.layout.ndim
        for axis in range(view.layout.ndim):
            if shape[lead + axis] == 1:
                shape[lead + axis] = view.layout.shape[axis]
            elif view.layout.shape[axis] != 1 and view.layout.shape[axis] != shape[lead + axis]:
                shapes = " ".join([str(view.shape).replace(" ", "") for view in views])
                raise ValueError(f"operands could not be broadcast together with shapes {shapes}")
    return ndim


cdef uint64_t fingerprint_of(const char* data, cnp.ndarray layout, size_t itemsize) noexcept:
    """Hashes a few elements. Which ones depends on the shape alone, so a copy hashes the same."""
    cdef uint64_t digest = 0, word, fraction
    cdef int64_t size = cnp.PyArray_SIZE(layout), sample, index, offset
    cdef int64_t samples = min(size, 16)
    cdef size_t at
    cdef int axis
    for sample in range(samples):
        offset = offset_of(layout)
        index = sample
        fraction = 0
        for axis in range(layout.ndim):
            if size == samples:
                offset += index % layout.shape[axis] * layout.strides[axis]
                index //= layout.shape[axis]
            else:  # The first element, the last, and others scattered by the golden ratio.
                fraction = (fraction + sample) * <uint64_t>0x9E3779B97F4A7C15
                index = <int64_t>((fraction >> 12) * (0.5 ** 52) * layout.shape[axis])
                if sample == 1 or index >= layout.shape[axis]:
                    index = layout.shape[axis] - 1
                offset += index * layout.strides[axis]
        for at in range(0, min(itemsize, 64), 8):
            word = 0
            if itemsize == 4:
                memcpy(&word, data + offset, 4)
            else:
                memcpy(&word, data + offset + at, min(itemsize - at, 8))
            digest = (digest ^ word) * <uint64_t>0x9E3779B97F4A7C15
            digest ^= digest >> 32
    return digest
