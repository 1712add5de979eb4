"""Decides which pending values are computed and kept first, instead of being fused."""

from cpython.ref cimport PyObject

from ..graph.layout cimport distinct_in, size_of
from ..graph.nodes cimport Read, View
from ..graph.operations cimport FOLD, JOIN, PATCH, has_pieces
from .totals cimport repeating_axes
from .tuning cimport DEEPEST_JOIN, DEEPEST_SMALL_JOIN, SMALL_BROADCAST, SMALL_JOIN, tuning

cdef enum:
    MOST_READERS = 16
    MOST_PRICED = 64  # Nodes to look at for one cost. Joins are free, and can be many.
    MOST_THIN_STEPS = 8


cdef void store(Policy* policy, Storage node) noexcept:
    cdef Marks* marks = marks_of(policy, node)
    policy.is_outdated |= computed_of(policy, marks) > 0
    policy.pricing += not marks.is_stored
    marks.is_stored = True


cdef inline Storage input_of(Storage node, Py_ssize_t number):
    return (<Read>node.reads[number]).view.storage


cdef int cost_of(Policy* policy, Storage node, int enough, int* visits_left) noexcept:
    """The register steps that an element takes from memory on, counted until there are enough."""
    if not node.is_pending or is_stored(policy, node) or node.operation.kind == FOLD:
        return 0
    cdef int number, cost = node.operation.cost
    for number in range(node.operation.reads_table, len(node.reads)):
        visits_left[0] -= 1
        if cost >= enough or visits_left[0] < 0:
            break
        if has_pieces(node.operation):  # From the last, since what lies under a patch can be long.
            piece = input_of(node, len(node.reads) - 1 - number)
            cost = max(cost, cost_of(policy, piece, enough, visits_left))
        elif not (number and input_of(node, number) is input_of(node, 0)):
            cost += cost_of(policy, input_of(node, number), enough - cost, visits_left)
    return cost


cdef inline bint costs(Policy* policy, Storage node, int steps) noexcept:
    cdef int visits_left = MOST_PRICED
    return cost_of(policy, node, steps, &visits_left) >= steps


cdef bint is_costly(Policy* policy, Storage node, Marks* marks) noexcept:
    if marks.is_costly == NOT_ASKED or marks.priced_in != policy.pricing:
        marks.is_costly = YES if costs(policy, node, tuning.costly) else NO
        marks.priced_in = policy.pricing
    return marks.is_costly == YES


cdef bint follows_fold(Policy* policy, Storage node, int depth) noexcept:
    """Whether it is a few steps on totals that may yet be folded within the pass."""
    if not node.is_pending or is_stored(policy, node) or has_pieces(node.operation):
        return False
    if node.operation.kind == FOLD:
        return True
    for number in range(len(node.reads) if depth else 0):
        if size_of(input_of(node, number).layout.shape) == size_of(node.layout.shape):
            if follows_fold(policy, input_of(node, number), depth - 1):
                return True
    return False


cdef bint is_thin(Policy* policy, Storage node, Affine& flat) noexcept:
    """Whether a phase would compute it once for each total, however often the box repeats it."""
    return repeating_axes(flat) and follows_fold(policy, node, MOST_THIN_STEPS)


cdef bint feeds_stencil(Storage node, int64_t size) noexcept:
    """Whether its readers take it at several shifts. Then no walk need find that out."""
    cdef PyObject* views[MOST_READERS]
    cdef PyObject* read = node.first_reader
    cdef int count = 0, other
    cdef int64_t elements = 0
    for _ in range(MOST_READERS if node.read_view_count > 2 else 0):
        if not read:
            break
        view, read = (<Read>read).view, (<Read>read).next
        for other in range(count):
            if (<View>views[other]).layout.offset == view.layout.offset:
                break
        else:
            views[count], count = <PyObject*>view, count + 1
            elements += distinct_in(view.layout.shape, view.layout.strides)
    return elements > 2.5 * size


cdef bint is_worth_storing(Policy* policy, Candidate* candidate, int64_t computed) noexcept:
    """Fusing would compute so many of its elements."""
    cdef Storage node = <Storage>candidate.node
    cdef Marks* marks = candidate.marks
    cdef int64_t size = size_of(node.layout.shape)
    if node.operation.kind == JOIN:  # Each piece is sought through every level.
        if candidate.joins > (DEEPEST_SMALL_JOIN if node.size <= SMALL_JOIN else DEEPEST_JOIN):
            return True
    if policy.goal_size >= size // 2:
        if marks.feeds_stencil == NOT_ASKED:
            marks.feeds_stencil = YES if feeds_stencil(node, size) else NO
        if marks.feeds_stencil == YES and is_costly(policy, node, marks):
            return True
    if computed < size // 2 or node.operation.kind == PATCH:  # Its pieces can be stored instead.
        return False
    if size <= SMALL_BROADCAST and computed >= max(16 * size, SMALL_BROADCAST):
        return costs(policy, node, 1)
    if is_reused(policy, node):
        return is_costly(policy, node, marks)
    if computed <= 1.5 * size:
        return False
    # A cheap step between views of one value passes the repeats on, and that value can be
    # stored instead. So `y = y[1:] + y[:-1]` gets several rounds into each pass.
    if len(node.reads) == 2 and input_of(node, 0) is input_of(node, 1):
        if node.operation.cost == 1 and computed <= 4.5 * size:
            return False
    return is_costly(policy, node, marks)


cdef bint should_fuse(Policy* policy, Candidate* candidate, Affine& flat) noexcept:
    """Decides on the way down, before the walk has seen the candidate's inputs."""
    cdef Storage node = <Storage>candidate.node
    cdef Marks* marks = candidate.marks
    cdef int64_t computed = computed_of(policy, marks) + policy.box_size * marks.visits
    if node.operation.kind == FOLD:  # It is folded once, and whole.
        return not computed and not policy.is_cut
    candidate.must_stay_thin = (
        candidate.may_store and not policy.is_settled
        and is_worth_storing(policy, candidate, computed + policy.box_size)
    )
    return not candidate.must_stay_thin or is_thin(policy, node, flat)


cdef PyObject* value_to_shed(Policy* policy, Candidate* last) noexcept:
    """What to store when a pass is overloaded. It should take a good share of the load away."""
    if policy.heaviest_load >= 0.25:
        return policy.heaviest
    if last.fallback:
        return last.fallback
    return last.node if last.may_store else policy.heaviest
