cimport cython
from libc.stdint cimport int64_t

from ..graph.layout cimport Ints
from ..graph.stl cimport vector
from .fuse cimport Fuser, Goal
from .structure cimport Box, Pass


@cython.final
cdef class Backtracker:
    cdef Fuser fuser
    # For the goal that is being cut:
    cdef vector[Box] todo, pieces
    cdef int64_t cuts, seams, layers, effort_before

    cdef int fuse_alone(self, Goal* goal) except -1
    cdef bint fuse_together(self, Ints& goals, bint must_share, Pass* made) except -1
    cdef bint fuse_uncut(self) except -1
    cdef bint is_misfactored(self, Goal* goal) noexcept
    cdef int start_from_own_axes(self, Goal* goal) except -1
    cdef int commit(self, Goal* goal) except -1
    cdef int put_off(self, vector[Box]& boxes, bint are_woven) except -1
    cdef bint may_cut(self, Goal* goal) noexcept
    cdef int cut_boxes(self, Goal* goal) except -1
    cdef int cut_box(self, Goal* goal) except -1
