"""The planner's constants, of which tests can change some, and counts of its work."""

tuning = Tuning(
    l1=32 << 10, l2=512 << 10, l3=16 << 20, parallel_bytes=256 << 10, costly=8,
    most_sources=MAX_SOURCES, most_steps=MAX_STEPS, most_cuts=16, most_seams=512, seams_per_piece=4,
    least_effort=4000, few_elements=256, least_fused=1 << 16,
    least_slabbed=4 << 20, cache_bytes=8 << 20,
)
counts = Counts(0, 0, 0, 0, 0)


def current():
    return tuning


def update(**values):
    """The caller empties the caches."""
    global tuning
    if unknown := values.keys() - current().keys():
        raise TypeError(f"no such constants: {', '.join(unknown)}")
    tuning = current() | values
    tuning.most_sources = max(1, min(tuning.most_sources, MAX_SOURCES))
    tuning.most_steps = max(1, min(tuning.most_steps, MAX_STEPS))


def work_done():
    return counts
