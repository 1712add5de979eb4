from libc.stdint cimport int64_t

from .structure cimport Code, Part, Phase, Plan, Program, Schedule


cdef inline int64_t first_tile(Schedule schedule, int64_t unit) noexcept nogil:
    if schedule.folded_tiles == 1:
        return unit
    return (
        unit // schedule.segments * schedule.folded_tiles
        + unit % schedule.segments * schedule.segment_tiles
    )


cdef int verify_code(Program program, Phase* phase, Code* code) except -1
cdef int verify_schedule(Schedule schedule) except -1
cdef int verify_placement(Plan plan, Part* part) except -1
