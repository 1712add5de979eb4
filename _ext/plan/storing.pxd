from cpython.ref cimport PyObject
from libc.stdint cimport int64_t, uint64_t

from ..graph.nodes cimport Storage
from ..graph.operations cimport JOIN, is_never_fused
from .structure cimport Affine


cdef extern from "plan/notes.h" namespace "lt":
    cdef cppclass Notes[Note]:
        void clear()
        Note* on(void*)


cdef enum Answer:
    NOT_ASKED, NO, YES


cdef struct Marks:
    # What one plan knows of a pending value. Some hold only while their serial number is current.
    bint is_stored, has_seams
    Answer feeds_stencil, is_costly
    uint64_t counted_in, walked_in, member_in, goal_in, priced_in
    int64_t computed
    int last_visit, visits, goal, first_seam, in_outline


# A *load* is the share that has been used of what one pass can take, in steps or in sources.

cdef cppclass Policy:
    Notes[Marks] marks
    uint64_t round  # A serial number.
    uint64_t pricing  # It grows when a value is stored, which makes those above it cheaper.
    uint64_t root  # That of the value being evaluated.
    bint stores_reused
    bint is_outdated  # Whether a value has been stored after some region had fused it.
    # For the walk that is under way:
    bint is_cut  # Whether its boxes are pieces of a goal.
    bint is_settled  # Whether they are goals that may share a pass, so nothing more is stored.
    int64_t box_size, goal_size
    PyObject* heaviest  # Of the values fused so far, the one that added the most load.
    float heaviest_load


cdef struct Candidate:
    # A pending value that a walk has reached.
    PyObject* node
    Marks* marks
    bint may_store  # Not if it is the goal itself.
    bint must_stay_thin  # Whether it is only cheap while the totals that it reads are fused too.
    int joins  # On the way down to it, itself included.
    float load_before
    PyObject* fallback  # The last on that way to be reached with a good share of the load to come.


cdef inline Marks* marks_of(Policy* policy, Storage node) noexcept:
    return policy.marks.on(<void*>node)


cdef inline bint is_stored(Policy* policy, Storage node) noexcept:
    return is_never_fused(node.operation) or marks_of(policy, node).is_stored


cdef inline int64_t computed_of(Policy* policy, Marks* marks) noexcept:
    """How many of its elements the regions so far compute, repeats included."""
    return marks.computed if marks.counted_in == policy.round else 0


cdef inline bint is_reused(Policy* policy, Storage node) noexcept:
    """Whether an earlier evaluation computed it without keeping it."""
    return policy.stores_reused and node.fused_into != 0 and node.fused_into != policy.root


cdef inline void consider_reuse(Policy* policy, Storage root, bint is_whole) noexcept:
    """What lies beneath a reused goal was computed for its sake, so keeping it is enough."""
    policy.stores_reused = True
    policy.stores_reused = not (is_whole and is_reused(policy, root))


cdef inline void nominate(
    Candidate* candidate, Candidate* reader, Storage node, bint may_store, float load
) noexcept:
    candidate.node, candidate.may_store, candidate.load_before = <PyObject*>node, may_store, load
    candidate.must_stay_thin = False
    candidate.joins = reader.joins + (node.operation.kind == JOIN)
    candidate.fallback = candidate.node if may_store and load <= 0.75 else reader.fallback


cdef inline bint is_overloaded(Policy* policy, Candidate* last, float load) noexcept:
    """Whether the pass has too much in it, and there is a value that could be stored."""
    return load > 1 and (last.may_store or policy.heaviest_load > 0)


cdef inline void weigh(Policy* policy, Candidate* fused, float load) noexcept:
    if fused.may_store and load - fused.load_before > policy.heaviest_load:
        policy.heaviest, policy.heaviest_load = fused.node, load - fused.load_before


cdef void store(Policy* policy, Storage node) noexcept
cdef bint should_fuse(Policy* policy, Candidate* candidate, Affine& flat) noexcept
cdef bint is_thin(Policy* policy, Storage node, Affine& flat) noexcept
cdef PyObject* value_to_shed(Policy* policy, Candidate* last) noexcept
