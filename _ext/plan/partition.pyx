"""Divides the work of an evaluation into passes.

Each value that must reach memory is a *goal*. Fusing one finds the values that it needs stored, and
those become goals in turn. Goals that read the same elements then share a pass.
"""

cimport cython
from cpython.ref cimport Py_XINCREF, PyObject
from libc.stdint cimport uint64_t

from ..graph.layout cimport Ints, Layout, product_of
from ..graph.nodes cimport Read, Storage, is_whole
from ..graph.operations cimport FOLD, SCAN, SELECTION
from ..graph.piles cimport PyGC_Disable, PyGC_Enable
from ..graph.stl cimport vector
from .backtrack cimport Backtracker
from .boxes cimport collapse
from .fuse cimport Fuser, Goal
from .lessons cimport Student
from .resources cimport schedule_pass
from .sharing cimport Group, Grouper
from .storing cimport Marks, is_stored, marks_of, store
from .structure cimport Box, Part, Range, next_serial, places_of, sources_in
from .tuning cimport counts


cdef extern from *:
    """
    template <class Work> static int guarded(Work work, void* context) { return work(context); }
    """
    int guarded(int (*)(void*) except -1, void*) except +*  # Turns bad_alloc into MemoryError.


cdef enum:
    MOST_ROUNDS = 3  # Later ones only save some steps from being computed twice.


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
        partitioner, spare = Partitioner() if spare is None else spare, None
        partitioner.plan = partitioner.fuser.draft.plan = plan
        guarded(run_partitioner, <void*>partitioner)
        partitioner.plan = partitioner.fuser.draft.plan = None
        if partitioner.fuser.goals.size() + partitioner.fuser.starts.size() < 4096:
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
    box.shape.assign(root.shape)
    box.root.strides.assign(root.strides)
    box.out.strides.assign(out.strides)
    box.root.offset, box.out.offset = root.offset, out.offset
    if is_pending:
        put_in_memory_order(box)
    layouts[0], layouts[1] = &box.root.strides, &box.out.strides
    collapse(box.shape, layouts, 2)


cdef void fill_scanned_box(Box& box, Layout& own, int axis) noexcept:
    """The axes before the scanned one, that one, and those after it."""
    cdef int first = 0
    box.shape.resize(0)
    box.root.strides.resize(0)
    for end in (axis, axis + 1, own.shape.size()):
        if product_of(own.shape, first, end) > 1:
            box.shape.push_back(product_of(own.shape, first, end))
            box.root.strides.push_back(own.strides[end - 1])
        first = end
    box.root.offset = 0
    box.out = box.root


cdef inline bint is_selection(Goal* goal) noexcept:
    cdef Storage root = <Storage>goal.root
    return goal.root == goal.target and root.is_pending and root.operation.kind == SELECTION


@cython.final
cdef class Partitioner:
    cdef Plan plan
    cdef Fuser fuser
    cdef Backtracker backtracker
    cdef Grouper grouper
    cdef Student student
    cdef vector[int] needs  # Goals. Each goal has a range of them, which it reads.
    cdef uint64_t round

    def __cinit__(self):
        self.backtracker = Backtracker()
        self.fuser, self.grouper = self.backtracker.fuser, Grouper(self.backtracker)
        self.student = Student()
        self.student.policy = &self.fuser.policy

    cdef int run(self) except -1:
        cdef Storage root = (<View>self.plan.roots[0]).storage
        counts.plans += 1
        self.fuser.starts.clear()
        self.fuser.policy.marks.clear()
        self.fuser.policy.root = root.serial
        cdef bint is_taught = self.student.recall(self.plan)
        cdef int rounds = MOST_ROUNDS if is_taught else 0
        while True:
            if rounds and not is_taught:
                self.student.take_note(self.plan)
            self.find_goals()
            if not self.plan.selections.empty():
                return 0
            rounds += 1
            if self.fuser.policy.is_outdated and rounds < MOST_ROUNDS:
                continue
            self.grouper.group_goals(self.needs)
            if self.schedule():
                break
        self.student.remember(self.plan)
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
        self.needs.clear()
        for index in range(plan.roots.size()):
            if plan.targets[index]:
                self.add_write(<View>plan.roots[index], <View>plan.targets[index])
            else:
                self.fuser.goals[self.goal_for((<View>plan.roots[index]).storage)].is_asked = True
        while goal < self.fuser.goals.size():
            if is_selection(&self.fuser.goals[goal]):
                plan.selections.push_back(self.fuser.goals[goal].root)
            else:
                self.backtracker.fuse_alone(&self.fuser.goals[goal])
                self.note_needs(goal)
            goal += 1
        return 0

    cdef Goal* add_goal(self, Storage root, Storage target) except NULL:
        self.fuser.goals.resize(self.fuser.goals.size() + 1)
        cdef Goal* goal = &self.fuser.goals.back()
        goal.root, goal.target = <PyObject*>root, <PyObject*>target
        goal.whole.goal, goal.whole.layer, goal.whole.followers = self.fuser.goals.size() - 1, 0, 0
        goal.is_fold = goal.is_asked = False
        goal.first_cut = NULL
        goal.scanned = 0
        return goal

    cdef int add_write(self, View root, View target) except -1:
        cdef Goal* goal = self.add_goal(root.storage, target.storage)
        fill_box(goal.whole, root.layout, target.layout, root.storage.is_pending)
        goal.element, goal.is_asked = root.element, True
        goal.is_whole = (
            root.storage.is_pending and root.storage.operation.kind != FOLD and is_whole(root)
            and not is_stored(&self.fuser.policy, root.storage)
        )
        return 0

    cdef int goal_for(self, Storage node) except -1:
        """The goal that computes a pending value into its own storage."""
        cdef Marks* marks = marks_of(&self.fuser.policy, node)
        if marks.goal_in == self.round:
            return marks.goal
        cdef Goal* goal = self.add_goal(node, node)
        cdef Layout totals
        cdef View terms
        marks.goal_in, marks.goal, marks.is_stored = self.round, goal.whole.goal, True
        goal.element, goal.is_whole, goal.is_fold = node.element, True, node.operation.kind == FOLD
        if goal.is_fold:
            terms, totals = (<Read>node.reads[0]).view, node.layout
            for axis in range(totals.shape.size()):
                totals.strides[axis] *= totals.shape[axis] > 1
            fill_box(goal.whole, terms.layout, totals, terms.storage.is_pending)
        elif node.operation.kind == SCAN:
            goal.scanned = node.layout.strides[node.operation.axis]
            fill_scanned_box(goal.whole, node.layout, node.operation.axis)
        else:
            fill_box(goal.whole, node.layout, node.layout, False)
        return marks.goal

    cdef int note_needs(self, int number) except -1:
        """Makes a goal of each pending value that this one reads from memory."""
        cdef Range parts = self.fuser.goals[number].alone.parts
        cdef Part* part
        cdef Storage storage
        self.fuser.goals[number].needs.first = self.needs.size()
        for index in range(parts.first, parts.end):
            part = &self.plan.parts[index]
            for source in range(sources_in(part)):
                storage = <Storage>places_of(self.plan, part)[source].storage
                if storage.is_pending:
                    self.needs.push_back(self.goal_for(storage))
        self.fuser.goals[number].needs.end = self.needs.size()
        return 0

    cdef bint schedule(self) except -1:
        """False if a value has to be stored first."""
        cdef Group* group
        self.plan.passes.clear()
        for number in range(self.grouper.groups.size()):
            group = &self.grouper.groups[number]
            self.plan.passes.push_back(group.together)
            if not schedule_pass(self.plan, &self.plan.passes.back()):
                store(&self.fuser.policy, <Storage>self.fuser.goals[group.members[0]].first_cut)
                return False
        return True
