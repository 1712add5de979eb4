# A write straight to an array cannot be seen coming. So a small view is copied when it is
# recorded, and a large one is sampled.

SMALL_VIEW_BYTES = 4096
cdef int64_t small_view_bytes = SMALL_VIEW_BYTES
cdef uint64_t GOLDEN_RATIO = <uint64_t>0x9E3779B97F4A7C15
cdef bint checks_whole = False


def check_whole_sources(bint whole):
    global checks_whole
    checks_whole = whole


cdef int64_t distinct_bytes(View view) noexcept:
    cdef int64_t size = cnp.PyDataType_ELSIZE(view.dtype)
    for axis in range(view.layout.ndim):
        if view.layout.strides[axis] or not view.layout.shape[axis]:
            size *= view.layout.shape[axis]
    return size


cdef char* pack(char* to, const char* at, cnp.ndarray layout, int axis, size_t size) noexcept:
    if axis == layout.ndim:
        memcpy(to, at, size)
        return to + size
    for index in range(layout.shape[axis] if layout.strides[axis] else 1):
        to = pack(to, at + index * layout.strides[axis], layout, axis + 1, size)
    return to


cdef View small_copy(View view):
    """The same copy for as long as the elements stay the same, so that a pass reads it once."""
    cdef cnp.ndarray layout = view.layout, elements
    cdef cnp.npy_intp strides[MAX_AXES]
    cdef int64_t itemsize = cnp.PyDataType_ELSIZE(view.dtype), offset = 0
    cdef Span span = span_of(layout, itemsize)
    cdef cnp.npy_intp size = span.high - span.low
    cdef View copy = view.last_copy
    if size <= small_view_bytes:
        elements = cnp.PyArray_EMPTY(1, &size, cnp.NPY_UINT8, 0)
        memcpy(cnp.PyArray_DATA(elements), view.storage.data + span.low, size)
        memcpy(strides, layout.strides, layout.ndim * sizeof(cnp.npy_intp))
        offset = offset_of(layout) - span.low
    else:
        size = itemsize
        for axis in reversed(range(layout.ndim)):
            strides[axis] = size if layout.strides[axis] else 0
            size *= layout.shape[axis] if layout.strides[axis] else 1
        elements = cnp.PyArray_EMPTY(1, &size, cnp.NPY_UINT8, 0)
        pack(<char*>cnp.PyArray_DATA(elements), view.storage.data + offset_of(layout), layout, 0,
             itemsize)
    if copy is None or memcmp(copy.storage.data, cnp.PyArray_DATA(elements), size):
        layout = make_array(NO_BYTES, layout.ndim, layout.shape, strides, ORIGIN + offset, False)
        copy = make_view((<View>constant(elements)).storage, layout, view.dtype)
        # Whether a closed source is an error should not depend on its size.
        copy.storage.lender, copy.storage.needed = view.storage.lender, view.storage.needed
        copy.storage.origin = view.storage.origin
        view.last_copy = copy
    return copy


cdef inline uint64_t mix(uint64_t digest, const char* element, size_t size) noexcept:
    cdef uint64_t word
    cdef size_t at
    for at in range(0, size, 8):
        word = 0
        memcpy(&word, element + at, min(size - at, 8))
        digest = (digest ^ word) * GOLDEN_RATIO
        digest ^= digest >> 32
    return digest


cdef uint64_t hash_from(uint64_t digest, const char* at, View view, int axis) noexcept:
    cdef cnp.ndarray layout = view.layout
    if axis == layout.ndim:
        return mix(digest, at, cnp.PyDataType_ELSIZE(view.dtype))
    for index in range(layout.shape[axis] if layout.strides[axis] else 1):
        digest = hash_from(digest, at + index * layout.strides[axis], view, axis + 1)
    return digest


cdef inline uint64_t hash_whole(View view) noexcept:
    return hash_from(0, view.storage.data + offset_of(view.layout), view, 0)


cdef int64_t sample_offset(cnp.ndarray layout, int sample, int count) noexcept:
    """The first element, the last, and others spread evenly over the first long axis.

    Which ones depends on the shape alone, so a copy gives the same samples.
    """
    cdef int64_t offset = offset_of(layout), index
    cdef uint64_t scattered = 0
    cdef double fraction
    cdef bint is_spread = False
    for axis in range(layout.ndim):
        scattered = (scattered + sample) * GOLDEN_RATIO
        fraction = (scattered >> 12) * (0.5 ** 52)
        if not is_spread and layout.shape[axis] >= count:
            fraction, is_spread = (sample + fraction) / count, True
        index = <int64_t>(fraction * layout.shape[axis])
        if sample == count - 1 or index >= layout.shape[axis]:
            index = layout.shape[axis] - 1
        offset += index * layout.strides[axis]
    return offset


cdef inline uint32_t hash_at(View view, int64_t offset) noexcept:
    return mix(0, view.storage.data + offset, min(cnp.PyDataType_ELSIZE(view.dtype), 64))


cdef void take_fingerprint(Read read) noexcept:
    cdef View view = read.view
    # Each sample of a mapped file can be a trip to the disk.
    cdef bint takes_many = distinct_bytes(view) >= 1 << 18 and view.storage.owner_bytes > 0
    read.is_hashed = checks_whole
    if checks_whole:
        read.digest = hash_whole(view)
        return
    read.sample_count = MOST_SAMPLES if takes_many else MOST_SAMPLES // 4
    for sample in range(read.sample_count):
        read.samples[sample] = hash_at(view, sample_offset(view.layout, sample, read.sample_count))


cdef list changes_to(Read read):
    """The offsets of the sampled elements that have changed, None for "somewhere"; or None."""
    cdef list changed = None
    if read.is_hashed and read.digest != hash_whole(read.view):
        return [None]
    for sample in range(read.sample_count):
        offset = sample_offset(read.view.layout, sample, read.sample_count)
        if read.samples[sample] != hash_at(read.view, offset):
            changed = (changed or []) + [offset]
    return changed
