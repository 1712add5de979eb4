"""Divides the work of an evaluation into passes.

Each value that must reach memory is a *goal*. Fusing one finds the values that it needs stored, and
those become goals in turn. Goals that read the same elements then share a pass.
"""

cimport cython
from cpython.ref cimport Py_XINCREF, PyObject
from libc.stdint cimport int64_t, uint64_t
from libcpp.vector cimport vector

from ..graph.layout cimport Ints, Layout, magnitude, size_of
from ..graph.nodes cimport Read, Storage, is_whole
from ..graph.operations cimport FOLD
from ..graph.piles cimport PyGC_Disable, PyGC_Enable
from ..kernels.api cimport kOpaque
from .boxes cimport FACTOR, SEAM, align, collapse, cut, factor
from .fuse cimport (
    AGAIN, DIVIDED, FUSED, GOALS, PIECE, PIECES, WHOLE, Fuser, Goal, Mode,
)
from .resources cimport schedule_pass
from .storing cimport is_reused, store
from .structure cimport (
    Box, Part, Pass, Place, Range, next_serial, operands_in, places_of, shape_of, sources_in,
)
from .tuning cimport MAX_SINKS, counts, tuning


cdef extern from *:
    """
    template <class Work> static int guarded(Work work, void* context) { return work(context); }
    """
    int guarded(int (*)(void*) except -1, void*) except +*  # Turns bad_alloc into MemoryError.


cdef enum:
    MOST_ROUNDS = 3  # Later ones only save some steps from being computed twice.
    GROUPS_TRIED = 4


cdef struct Progress:
    Pass alone
    Range needs  # The goals that it reads.
    int group  # -1 until it has one.
    PyObject* first_cut


cdef struct Divisions:
    int64_t cuts, seams


cdef cppclass Group:
    Ints members
    Pass together


cdef object lock = object()
cdef Partitioner spare = None


cdef int want(Plan plan, View root, View target) except -1:
    """Asks for a view to be written to `target`, or without one for its storage to be computed."""
    plan.keep(root)
    plan.keep(target)
    plan.roots.push_back(<PyObject*>root)
    plan.targets.push_back(<PyObject*>NULL if target is None else <PyObject*>target)
    return 0


cdef int partition(Plan plan) except -1:
    """It runs no Python code, so it sees one state of the graph."""
    global spare
    cdef Partitioner partitioner
    cdef bint was_collecting = PyGC_Disable()
    try:
        with cython.critical_section(lock):
            partitioner, spare = Partitioner() if spare is None else spare, None
            partitioner.plan = partitioner.fuser.plan = plan
            guarded(run_partitioner, <void*>partitioner)
            partitioner.plan = partitioner.fuser.plan = None
            if partitioner.progress.size() + partitioner.fuser.starts.size() < 4096:
                spare = partitioner
    finally:
        if was_collecting:
            PyGC_Enable()
    return 0


cdef int run_partitioner(void* partitioner) except -1:
    return (<Partitioner>partitioner).run()


cdef void put_in_memory_order(Box& box) noexcept:
    """Orders the axes as they lie in a pending value, so that its views have boxes alike."""
    cdef int axis, at
    for axis in range(box.shape.size()):
        if box.root.strides[axis] < 0:
            box.root.offset += box.root.strides[axis] * (box.shape[axis] - 1)
            box.out.offset += box.out.strides[axis] * (box.shape[axis] - 1)
            box.root.strides[axis] *= -1
            box.out.strides[axis] *= -1
        at = axis
        while at and box.root.strides[at - 1] < box.root.strides[at]:
            swap_with_previous(box.shape, at)
            swap_with_previous(box.root.strides, at)
            swap_with_previous(box.out.strides, at)
            at -= 1


cdef inline void swap_with_previous(Ints& values, int at) noexcept:
    values[at - 1], values[at] = values[at], values[at - 1]


cdef void fill_box(Box& box, Layout& root, Layout& out, bint is_pending) noexcept:
    cdef Ints* layouts[2]
    box.shape = root.shape
    box.root.strides = root.strides
    box.out.strides = out.strides
    box.root.offset, box.out.offset = root.offset, out.offset
    if is_pending:
        put_in_memory_order(box)
    layouts[0], layouts[1] = &box.root.strides, &box.out.strides
    collapse(box.shape, layouts, 2)


@cython.final
cdef class Partitioner:
    cdef Plan plan
    cdef Fuser fuser
    cdef vector[Progress] progress  # For each goal.
    cdef vector[int] needs
    cdef vector[Group] groups
    cdef vector[Box] todo, pieces
    cdef uint64_t round

    def __cinit__(self):
        self.fuser = Fuser()

    cdef int run(self) except -1:
        cdef Storage root = (<View>self.plan.roots[0]).storage
        cdef int rounds = 0
        counts.plans += 1
        self.fuser.starts.clear()
        self.fuser.policy.plan, self.fuser.policy.root = next_serial(), root.serial
        while True:
            self.find_goals()
            rounds += 1
            if self.fuser.policy.is_outdated and rounds < MOST_ROUNDS:
                continue
            self.group_goals()
            if self.schedule():
                break
        for index in range(self.plan.passes.size()):
            for use in range(self.plan.passes[index].uses.first, self.plan.passes[index].uses.end):
                Py_XINCREF(self.plan.uses[use].read)
                Py_XINCREF(self.plan.uses[use].view)
        self.plan.holds_uses = True
        return 0

    cdef int find_goals(self) except -1:
        cdef Plan plan = self.plan
        cdef size_t goal = 0
        self.round = self.fuser.policy.round = next_serial()
        self.fuser.policy.is_outdated = False
        self.fuser.goals.clear()
        self.progress.clear()
        self.needs.clear()
        for index in range(plan.roots.size()):
            if plan.targets[index]:
                self.add_write(<View>plan.roots[index], <View>plan.targets[index])
            else:
                self.fuser.goals[self.goal_for((<View>plan.roots[index]).storage)].is_asked = True
        while goal < self.progress.size():
            self.cover(goal)
            goal += 1
        return 0

    cdef Goal* add_goal(self, Storage root, Storage target) except NULL:
        cdef Progress progress
        progress.group = -1
        progress.first_cut = NULL
        self.progress.push_back(progress)
        self.fuser.goals.resize(self.progress.size())
        cdef Goal* goal = &self.fuser.goals.back()
        goal.root, goal.target = <PyObject*>root, <PyObject*>target
        goal.whole.goal = self.progress.size() - 1
        goal.is_fold = goal.is_asked = False
        return goal

    cdef int add_write(self, View root, View target) except -1:
        cdef Goal* goal = self.add_goal(root.storage, target.storage)
        fill_box(goal.whole, root.layout, target.layout, root.storage.is_pending)
        goal.element, goal.is_asked = root.element, True
        goal.is_whole = (
            root.storage.is_pending and root.storage.operation.kind != FOLD and is_whole(root)
        )
        return 0

    cdef int goal_for(self, Storage node) except -1:
        """The goal that computes a pending value into its own storage."""
        if node.marks.goal_in == self.round:
            return node.marks.goal
        cdef Goal* goal = self.add_goal(node, node)
        cdef Layout totals
        cdef View terms
        node.marks.goal_in, node.marks.goal = self.round, goal.whole.goal
        node.marks.stored_in = self.fuser.policy.plan
        goal.element, goal.is_whole, goal.is_fold = node.element, True, node.operation.kind == FOLD
        if goal.is_fold:
            terms, totals = (<Read>node.reads[0]).view, node.layout
            for axis in range(totals.shape.size()):
                totals.strides[axis] *= totals.shape[axis] > 1
            fill_box(goal.whole, terms.layout, totals, terms.storage.is_pending)
        else:
            fill_box(goal.whole, node.layout, node.layout, False)
        return node.marks.goal

    cdef inline void open_pass(self, Pass* made) noexcept:
        made.parts.first, made.uses.first = self.plan.parts.size(), self.plan.uses.size()
        made.covered.first = self.plan.covered.size()

    cdef inline void close_pass(self, Pass* made) noexcept:
        made.parts.end, made.uses.end = self.plan.parts.size(), self.plan.uses.size()
        made.covered.end = self.plan.covered.size()

    cdef int fuse(self, Mode mode) except -1:
        """Walks the fuser's boxes until they are fused, refused, or have to be cut."""
        cdef Fuser fuser = self.fuser
        while True:
            outcome = fuser.fuse(mode)
            if outcome == FUSED:
                return outcome
            fuser.discard()
            if outcome == DIVIDED and fuser.division.kind == FACTOR:
                for box in range(fuser.boxes.size()):
                    factor(fuser.boxes[box], fuser.division.axis, fuser.division.inner)
            elif outcome != AGAIN:
                return outcome

    cdef int cover(self, int number) except -1:
        """Fuses a goal in as few regions as its reshapes and joins allow."""
        cdef Fuser fuser = self.fuser
        cdef Goal* goal = &fuser.goals[number]
        cdef Pass made
        cdef Mode mode = WHOLE
        cdef Divisions divisions = Divisions(0, 0)
        self.consider_reuse(goal)
        self.open_pass(&made)
        self.todo.clear()
        fuser.boxes.assign(1, goal.whole)
        while True:
            if self.fuse(mode) == FUSED:
                fuser.commit()
            elif self.may_cut(goal, &divisions):
                if not self.progress[number].first_cut:
                    self.progress[number].first_cut = fuser.culprit
                mode = PIECE
                self.divide(goal)
            else:
                store(&fuser.policy, <Storage>fuser.culprit)
                fuser.policy.is_outdated |= mode == PIECE
                continue
            if self.todo.empty():
                break
            fuser.boxes.assign(1, self.todo.back())
            self.todo.pop_back()
        self.close_pass(&made)
        self.progress[number].alone = made
        return self.note_needs(number)

    cdef void consider_reuse(self, Goal* goal) noexcept:
        """What lies beneath a reused goal was computed for its sake, so keeping it is enough."""
        self.fuser.policy.stores_reused = True
        if goal.is_whole and is_reused(&self.fuser.policy, <Storage>goal.root):
            self.fuser.policy.stores_reused = False

    cdef bint may_cut(self, Goal* goal, Divisions* made) noexcept:
        """False if it is better, or necessary, to store the node that needs the fuser's box cut."""
        cdef Fuser fuser = self.fuser
        cdef int64_t size = size_of(goal.whole.shape)
        cdef int64_t most = max(tuning.most_cuts, size if size <= tuning.few_elements else 0)
        if goal.is_fold and not fuser.boxes[0].out.strides[fuser.division.axis]:
            return False  # The parts of one total cannot be added.
        if goal.is_whole and fuser.culprit == goal.root:
            return True
        if fuser.division.kind != SEAM:
            made.cuts += 1
            return made.cuts <= most
        made.seams += 1
        most = max(most, tuning.most_seams) + tuning.seams_per_piece * fuser.starts.size()
        return made.seams <= most

    cdef int divide(self, Goal* goal) except -1:
        """Cuts the fuser's box. Pieces that interleave, or share steps, are fused together."""
        cdef Fuser fuser = self.fuser
        cdef Box* box = &fuser.boxes[0]
        cdef int axis = fuser.division.axis
        cdef bint is_woven = True, are_alike = fuser.division.kind == SEAM and not goal.is_fold
        for other in range(box.shape.size()):
            is_woven &= magnitude(box.out.strides[axis]) <= magnitude(box.out.strides[other])
        cut(box[0], fuser.division, self.pieces)
        is_woven &= self.pieces[0].shape.size() < box.shape.size()
        are_alike &= self.pieces.size() <= MAX_SINKS and goal.element.type != kOpaque
        for piece in range(1, self.pieces.size() if are_alike else 0):
            are_alike &= self.pieces[piece].shape == self.pieces[0].shape
        if are_alike and (is_woven or has_pending_piece(<Storage>fuser.culprit)):
            fuser.boxes = self.pieces
            if self.fuse(PIECES) == FUSED:
                if is_woven or fuser.is_shared:
                    return fuser.commit()
                fuser.discard()
        self.todo.insert(self.todo.end(), self.pieces.rbegin(), self.pieces.rend())
        return 0

    cdef int note_needs(self, int number) except -1:
        cdef Range parts = self.progress[number].alone.parts
        cdef Part* part
        cdef Storage storage
        self.progress[number].needs.first = self.needs.size()
        for index in range(parts.first, parts.end):
            part = &self.plan.parts[index]
            for source in range(sources_in(part)):
                storage = <Storage>places_of(self.plan, part)[source].storage
                if storage.is_pending:
                    self.needs.push_back(self.goal_for(storage))
        self.progress[number].needs.end = self.needs.size()
        return 0

    cdef int group_goals(self) except -1:
        self.groups.clear()
        for goal in range(self.progress.size()):
            self.place(goal)
        if self.groups.size() < self.progress.size():
            self.drop_inner_goals()
        return 0

    cdef int place(self, int goal) except -1:
        """Gives a goal a group, after those of the goals that it reads."""
        cdef int earliest = 0, group
        if self.progress[goal].group >= 0:
            return 0
        for need in range(self.progress[goal].needs.first, self.progress[goal].needs.end):
            self.place(self.needs[need])
            earliest = max(earliest, self.progress[self.needs[need]].group)
        earliest = max(earliest, <int>self.groups.size() - GROUPS_TRIED)
        for group in reversed(range(earliest, <int>self.groups.size())):
            if self.may_join(group, goal):
                self.groups[group].members.push_back(goal)
                if self.fuse_together(self.groups[group], True):
                    self.progress[goal].group = group
                    return 0
                self.groups[group].members.resize(self.groups[group].members.size() - 1)
        self.progress[goal].group = self.groups.size()
        self.groups.resize(self.groups.size() + 1)
        self.groups[self.groups.size() - 1].members.push_back(goal)
        self.groups[self.groups.size() - 1].together = self.progress[goal].alone
        return 0

    cdef bint may_join(self, int group, int goal) noexcept:
        """A quick look: one region each, of one size, and an operand in common."""
        cdef Pass* ours = &self.groups[group].together
        cdef Pass* theirs = &self.progress[goal].alone
        if not (self.can_share(self.groups[group].members[0]) and self.can_share(goal)):
            return False
        cdef Part* a = &self.plan.parts[ours.parts.first]
        cdef Part* b = &self.plan.parts[theirs.parts.first]
        cdef Place* first = places_of(self.plan, a)
        cdef Place* second = places_of(self.plan, b)
        if size_of(shape_of(self.plan, a)[0]) != size_of(shape_of(self.plan, b)[0]):
            return False
        for i in range(operands_in(a)):
            for k in range(sources_in(b)):
                if first[i].storage == second[k].storage:
                    if first[i].at.offset == second[k].at.offset:
                        return True
        return False

    cdef inline bint can_share(self, int number) noexcept:
        """Not a write to the user's memory, which has to wait for the checks on its overlap."""
        cdef Goal* goal = &self.fuser.goals[number]
        return (
            not self.progress[number].first_cut
            and goal.element.type != kOpaque
            and (goal.root == goal.target or self.plan.roots.size() > 1)
        )

    cdef bint fuse_together(self, Group& group, bint must_share) except -1:
        cdef Fuser fuser = self.fuser
        cdef Pass made
        fuser.boxes.clear()
        for member in group.members:
            fuser.boxes.push_back(fuser.goals[member].whole)
        fuser.policy.round = next_serial()
        self.open_pass(&made)
        if not align(fuser.boxes) or self.fuse(GOALS) != FUSED:
            return False
        if must_share and not fuser.is_shared:
            fuser.discard()
            return False
        fuser.commit()
        self.close_pass(&made)
        group.together = made
        return True

    cdef int drop_inner_goals(self) except -1:
        """A value that only its own pass reads has no need to be stored after all."""
        cdef vector[char] is_needed = vector[char](self.progress.size())
        cdef Group fewer
        cdef Goal* goal
        self.consider_reuse(&self.fuser.goals[0])
        for number in range(self.progress.size()):
            goal = &self.fuser.goals[number]
            is_needed[number] |= (
                goal.is_asked or goal.is_fold or is_reused(&self.fuser.policy, <Storage>goal.root)
            )
            for need in range(self.progress[number].needs.first, self.progress[number].needs.end):
                if self.progress[self.needs[need]].group != self.progress[number].group:
                    is_needed[self.needs[need]] = True
        for group in range(self.groups.size()):
            fewer.members.resize(0)
            for member in self.groups[group].members:
                if is_needed[member]:
                    fewer.members.push_back(member)
                else:
                    (<Storage>self.fuser.goals[member].root).marks.stored_in = 0
            if fewer.members.size() not in (0, self.groups[group].members.size()):
                if self.fuse_together(fewer, False):
                    self.groups[group] = fewer
        return 0

    cdef bint schedule(self) except -1:
        """False if a value has to be stored first."""
        self.plan.passes.clear()
        for group in range(self.groups.size()):
            self.plan.passes.push_back(self.groups[group].together)
            if not schedule_pass(self.plan, &self.plan.passes.back()):
                culprit = self.progress[self.groups[group].members[0]].first_cut
                store(&self.fuser.policy, <Storage>culprit)
                return False
        return True


cdef bint has_pending_piece(Storage join) noexcept:
    for read in join.reads:
        if (<Read>read).view.storage.is_pending:
            return True
    return False
