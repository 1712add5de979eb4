cimport cython
from cpython.ref cimport PyObject
from libc.stdint cimport int64_t, uint64_t

from ..graph.elements cimport Element
from ..graph.nodes cimport Read, Storage
from ..graph.stl cimport vector
from .boxes cimport Division
from .draft cimport Draft
from .storing cimport Candidate, Policy
from .structure cimport Affine, Box, Pass, Range, Use, Value
from .totals cimport Placement


cdef cppclass Goal:
    # A value that some pass has to write to memory.
    PyObject* root  # The storage that is read: for a fold, the fold itself.
    PyObject* target  # The storage that is written.
    Element element
    Box whole  # For a fold, its terms.
    bint is_fold
    bint is_whole  # Whether it is all of the root, so that storing the root would gain nothing.
    int64_t scanned  # If it is a scan: the stride of that axis, which no box may divide. Else 0.
    bint is_asked  # Whether the caller wants it, rather than another pass.
    # Once it has been fused:
    Pass alone
    PyObject* first_cut  # The first value that needed its box cut, if any did.
    Range needs  # The goals that it reads, in the partitioner's list.


cdef enum Obstacle:
    MUST_DIVIDE  # The culprit cannot be reached by strides until the boxes get the division.
    MUST_STORE  # The culprits are to be read from memory, which the walk is too late to do.
    CANNOT_SHARE  # These boxes do not go in one pass.


cdef cppclass Frame:
    # A pending value on the way from the goal down to where the walk is.
    Candidate candidate
    Affine flat  # Which of its elements the box takes, counted in C order.
    Element wanted  # What its reader takes of each: all of it, or a field...
    int field_offset  # ...that starts here.
    Value value  # Its arguments are filled in as the walk comes back from them.
    int inputs_done
    Affine in_input  # Where the box lies in the next input, in bytes.
    bint feeds_arithmetic  # Whether that input can be an immediate.


cdef cppclass Visit:
    # Elements of a pending value that have been fused.
    PyObject* node
    Affine flat
    int value, previous  # The node's marks lead to its last visit, and each to the one before.


@cython.final
cdef class Fuser:
    cdef Policy policy
    cdef vector[Goal] goals
    cdef vector[Box] boxes  # Of one shape.
    # What a walk found:
    cdef Draft draft
    cdef Obstacle obstacle
    cdef vector[PyObject*] culprits
    cdef Division division
    cdef int64_t effort  # Of all walks so far, in the values that they have met.
    # Its working state:
    cdef uint64_t serial
    cdef vector[Frame] frames  # The first stands for the sink. Those past `top` are spare.
    cdef Frame* top
    cdef vector[Visit] visits  # Likewise, past their count.
    cdef int visit_count
    cdef bint folds
    cdef uint64_t folded  # A mask of axes.
    cdef int folds_entered  # The walk has not left them all, since one can lie within another.
    cdef vector[int] kept_totals  # The visits of those that it has.
    cdef vector[int64_t] starts  # Of the pieces of every join in the plan.

    cdef bint fuse(self) except -1
    cdef bint start(self) except -1
    cdef bint walk(self, Box* box) except -1
    cdef int add_frames(self) except -1
    cdef inline bint enter_next_input(self, Frame* frame) except -1
    cdef bint enter_read(self, Read read, Affine& at) except -1
    cdef bint enter(
        self, Storage node, Element element, Affine& at, Use* use, bint may_store
    ) except -1
    cdef Placement place_fold(self, Frame* frame) noexcept
    cdef bint store_now(self, Storage node) except -1
    cdef inline bint leave(self, Frame* frame) except -1
    cdef inline int add_visit(self, Frame* frame, int value) except -1
    cdef inline bint give_wanted(self, Frame* frame, int value) except -1
    cdef inline bint give(self, int value) noexcept
    cdef bint stop(self, Obstacle obstacle, PyObject* culprit) except -1
    cdef const int64_t* starts_of(self, Storage join) except NULL
    cdef bint place_sinks(self) except -1
    cdef int commit(self) except -1
