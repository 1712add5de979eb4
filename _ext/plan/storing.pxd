from libc.stdint cimport int64_t, uint64_t

from ..graph.nodes cimport Storage


cdef struct Policy:
    uint64_t plan, round  # Serial numbers, under which marks are made.
    uint64_t root  # That of the value being evaluated.
    bint stores_reused
    bint is_outdated  # Whether a value has been stored after some region had fused it.


cdef inline bint is_stored(Policy* policy, Storage node) noexcept:
    return node.marks.stored_in == policy.plan


cdef inline int64_t computed_of(Policy* policy, Storage node) noexcept:
    """How many of its elements the regions so far compute, repeats included."""
    return node.marks.computed if node.marks.counted_in == policy.round else 0


cdef inline bint is_reused(Policy* policy, Storage node) noexcept:
    """Whether an earlier evaluation computed it without keeping it."""
    return policy.stores_reused and node.fused_into != 0 and node.fused_into != policy.root


cdef void store(Policy* policy, Storage node) noexcept
cdef bint is_worth_storing(
    Policy* policy, Storage node, int64_t computed, int64_t wanted, int joins
) noexcept
cdef bint follows_fold(Policy* policy, Storage node, int depth) noexcept
