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
    MOST_SAMPLES = 64

cdef cnp.dtype NO_BYTES = np.dtype([])
cdef uintptr_t ORIGIN = <uintptr_t>1 << 62  # A phantom's pointer at offset 0.


cdef struct Span:
    int64_t low, high


cdef inline bint overlap(Span a, Span b) noexcept:
    return max(a.low, b.low) < min(a.high, b.high)


cdef inline bint contains(Span outer, Span inner) noexcept:
    return outer.low <= inner.low and inner.high <= outer.high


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
