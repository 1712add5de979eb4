"""A write straight to an array cannot be seen coming, so a large view is sampled when recorded."""

cimport cython
from libc.string cimport memcmp, memcpy

from .layout cimport MAX_AXES

cdef enum:
    FEW_SAMPLES = 16

cdef uint64_t GOLDEN_RATIO = <uint64_t>0x9E3779B97F4A7C15
cdef bint hashes_whole = False
cdef uint32_t fractions[MAX_AXES][MOST_SAMPLES]  # How far along each axis a sample lies, of 2**32.
cdef uint32_t spread[2][MOST_SAMPLES]  # The same but in even strata, for few samples and for many.

# The operands of a step mostly have one layout, and so do the checks that follow.
cdef object lock = object()
cdef Layout last  # Its offset stays 0.
cdef int last_count = 0
cdef int64_t last_offsets[MOST_SAMPLES]


cdef void scatter() noexcept:
    cdef uint64_t scattered, sample
    for sample in range(MOST_SAMPLES):
        scattered = 0
        for axis in range(MAX_AXES):
            scattered = (scattered + sample) * GOLDEN_RATIO
            fractions[axis][sample] = scattered >> 32
        spread[0][sample] = (sample << 32 | fractions[0][sample]) // FEW_SAMPLES
        spread[1][sample] = (sample << 32 | fractions[0][sample]) // MOST_SAMPLES


scatter()


def check_whole_sources(bint whole):
    global hashes_whole
    hashes_whole = whole


cdef inline uint64_t mix(uint64_t digest, const char* element, size_t size) noexcept:
    cdef uint64_t word
    cdef size_t at
    for at in range(0, size, 8):
        word = 0
        memcpy(&word, element + at, min(size - at, 8))
        digest = (digest ^ word) * GOLDEN_RATIO
        digest ^= digest >> 32
    return digest


cdef uint64_t hash_from(
    uint64_t digest, const char* at, Layout& layout, int size, int axis
) noexcept:
    if axis == layout.shape.size():
        return mix(digest, at, size)
    for index in range(layout.shape[axis] if layout.strides[axis] else 1):
        digest = hash_from(digest, at + index * layout.strides[axis], layout, size, axis + 1)
    return digest


cdef inline void locate(Layout& layout, int count, int64_t* offsets) noexcept:
    """The first element, the last, and others spread evenly over the first long axis.

    Which ones depends on the shape alone, so a copy gives the same samples.
    """
    cdef uint64_t extent
    cdef int64_t stride
    cdef uint32_t* along
    cdef int sample
    cdef bint is_spread = False
    for sample in range(count):
        offsets[sample] = layout.offset
    for axis in range(layout.shape.size()):
        extent, stride, along = layout.shape[axis], layout.strides[axis], fractions[axis]
        offsets[count - 1] += (<int64_t>extent - 1) * stride
        if not is_spread and extent >= <uint64_t>count:
            along, is_spread = spread[count == MOST_SAMPLES], True
        while extent >> 32:
            extent, stride = extent // 2, stride * 2
        for sample in range(1, count - 1):
            offsets[sample] += <int64_t>(along[sample] * extent >> 32) * stride


cdef inline uint32_t sample_at(const char* element, size_t size) noexcept:
    cdef uint64_t word = 0
    memcpy(&word, element, size)
    return word if size <= 4 else word * GOLDEN_RATIO >> 32


cdef inline void read_each(
    const char* data, int64_t* offsets, int count, size_t size, uint32_t* samples
) noexcept:
    cdef Py_ssize_t k
    for k in range(0, count, 4):
        samples[k] = sample_at(data + offsets[k], size)
        samples[k + 1] = sample_at(data + offsets[k + 1], size)
        samples[k + 2] = sample_at(data + offsets[k + 2], size)
        samples[k + 3] = sample_at(data + offsets[k + 3], size)


cdef void locate_afresh(Layout& layout, int count) noexcept:
    global last_count
    last.shape.assign(layout.shape)
    last.strides.assign(layout.strides)
    last_count = count
    locate(last, count, last_offsets)


cdef void sample(const char* data, Layout& layout, int size, int count, uint32_t* samples) noexcept:
    with cython.critical_section(lock):
        if count != last_count or layout.shape != last.shape or layout.strides != last.strides:
            locate_afresh(layout, count)
        read_samples(data + layout.offset, last_offsets, size, count, samples)


cdef inline void read_samples(
    const char* data, int64_t* offsets, int size, int count, uint32_t* samples
) noexcept:
    # With a constant size, the loop is a few instructions for each sample.
    if size == 1:
        read_each(data, offsets, count, 1, samples)
    elif size == 4:
        read_each(data, offsets, count, 4, samples)
    elif size == 8:
        read_each(data, offsets, count, 8, samples)
    else:
        for k in range(count):
            samples[k] = mix(0, data + offsets[k], min(size, 64))


cdef void take(Fingerprint* taken, const char* data, Layout& layout, int size, bint many) noexcept:
    taken.is_taken = True
    taken.count = 0 if hashes_whole else MOST_SAMPLES if many else FEW_SAMPLES
    if hashes_whole:
        taken.digest = hash_from(0, data + layout.offset, layout, size, 0)
    else:
        sample(data, layout, size, taken.count, taken.samples)


cdef bint matches(Fingerprint* taken, const char* data, Layout& layout, int size) noexcept:
    cdef uint32_t samples[MOST_SAMPLES]
    if not taken.count:
        return taken.digest == hash_from(0, data + layout.offset, layout, size, 0)
    sample(data, layout, size, taken.count, samples)
    return memcmp(samples, taken.samples, taken.count * sizeof(uint32_t)) == 0


cdef list changes(Fingerprint* taken, const char* data, Layout& layout, int size):
    """The offsets of the sampled elements that have changed. None stands for "somewhere"."""
    cdef uint32_t samples[MOST_SAMPLES]
    cdef int64_t offsets[MOST_SAMPLES]
    if not taken.count:
        return [] if matches(taken, data, layout, size) else [None]
    locate(layout, taken.count, offsets)
    sample(data, layout, size, taken.count, samples)
    return [offsets[k] for k in range(taken.count) if samples[k] != taken.samples[k]]
