cimport cython

from ..graph.layout cimport Ints
from ..graph.stl cimport vector
from .backtrack cimport Backtracker
from .fuse cimport Fuser
from .structure cimport Pass


cdef cppclass Group:
    Ints members
    Pass together


cdef struct Seat:
    bint is_taken
    int group
    int needs_seen


@cython.final
cdef class Grouper:
    cdef Backtracker backtracker
    cdef Fuser fuser
    cdef vector[Group] groups  # In the order in which they run.
    cdef vector[Seat] seats  # For each goal.
    cdef vector[int] path  # Goals, each of which waits for the next to be placed.

    cdef int group_goals(self, vector[int]& needs) except -1
    cdef int place(self, int goal, vector[int]& needs) except -1
    cdef bint may_join(self, int group, int goal) noexcept
    cdef bint can_share(self, int number) noexcept
    cdef int drop_inner_goals(self, vector[int]& needs) except -1
