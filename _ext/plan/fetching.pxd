from ..graph.layout cimport Ints
from .structure cimport Phase, Routine, Schedule


cdef int plan_fetches(Schedule schedule, Routine* routine, int number, Ints& extents) except -1
cdef bint wants_short_blocks(Schedule schedule, Phase* phase) noexcept
