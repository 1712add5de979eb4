cimport cython
from cpython.ref cimport PyObject
from libc.stdint cimport int64_t, uint64_t
from libcpp.vector cimport vector

from ..graph.elements cimport Element
from ..graph.layout cimport Ints
from ..graph.nodes cimport Read, Storage
from .boxes cimport Division
from .storing cimport Policy
from .structure cimport Affine, Box, Formula, Plan, Value


cdef cppclass Goal:
    # A value that some pass has to write to memory.
    PyObject* root  # The storage that is read: for a fold, the fold itself.
    PyObject* target  # The storage that is written.
    Element element
    Box whole  # For a fold, its terms.
    bint is_fold
    bint is_whole  # Whether it is all of the root, so that storing the root would gain nothing.
    bint is_asked  # Whether the caller wants it, rather than another pass.


cdef enum Outcome:
    FUSED
    DIVIDED  # See the division and the culprit.
    AGAIN  # A value that it had fused is now to be stored.
    OVERFULL  # Only while the walk unwinds, looking for a value to store.
    REFUSED  # These boxes cannot share a pass.


cdef enum Mode:
    PIECE  # One box of several.
    WHOLE  # The one box of a goal.
    PIECES  # Several boxes of one goal at once.
    GOALS  # Several goals at once. What is stored has been decided.


cdef cppclass Visit:
    PyObject* node
    Affine flat
    int value, previous


cdef struct Traits:
    int box  # The first to need the value.
    bint is_full  # Whether it differs along every axis.


@cython.final
cdef class Fuser:
    cdef Plan plan
    cdef Policy policy
    cdef vector[Goal] goals
    cdef vector[Box] boxes  # Of one shape.
    cdef Mode mode
    # What a walk found:
    cdef Formula formula
    cdef Outcome outcome
    cdef Division division
    cdef PyObject* culprit
    cdef bint is_shared  # Whether two boxes have a value in common.
    cdef bint folds
    cdef uint64_t folded  # A mask of axes.
    # Its working state:
    cdef uint64_t walk
    cdef Ints* shape
    cdef int64_t size, wanted  # The elements of a box, and of its goal.
    cdef int box, first_place, first_immediate, first_use, steps, joins
    cdef vector[Traits] traits
    cdef vector[int] source_values, immediate_values
    cdef vector[Visit] visits
    cdef vector[int] kept_totals  # Visits.
    cdef PyObject* heaviest
    cdef float heaviest_load
    cdef vector[int64_t] starts
    cdef vector[int64_t] key

    cdef int fuse(self, Mode mode) except -1
    cdef int commit(self) except -1
    cdef void discard(self) noexcept
    cdef int goal_value(self, Box* box) except -2
    cdef int read_value(self, Read read, Affine& at, bint is_operand) except -2
    cdef int stored_value(
        self, Storage storage, Element element, Affine& at, bint is_table=*
    ) except -2
    cdef int immediate_value(self, Element element, const char* bytes) except -2
    cdef int pending_value(
        self, Storage node, Element element, Affine& at, bint is_operand, bint may_store
    ) except -2
    cdef int new_value(self, Storage node, Affine& flat, bint is_operand, bint may_store) except -2
    cdef int step_value(self, Storage node, Affine& flat) except -2
    cdef int add_table(self, Read read, Value* gather) except -2
    cdef int piece_value(self, Storage node, Affine& flat, bint is_operand) except -2
    cdef const int64_t* starts_of(self, Storage join) except NULL
    cdef int total_value(self, Storage node, Affine& flat) except -2
    cdef int folded_value(self, Storage node, Affine& terms) except -2
    cdef int numbered(self, Value* value) except -2
    cdef int added(self, Value* value, bint is_full) except -2
    cdef int found(self, int value) noexcept
    cdef int add_witness(self, Storage node, int value) except -1
    cdef int stop(self, Outcome outcome, Storage culprit) noexcept
    cdef int store_instead(self, Storage node, bint was_fused) noexcept
    cdef int add_place(self, PyObject* storage, Element element, Affine& at) except -1
