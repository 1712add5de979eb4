"""Walks boxes down through pending values to memory, and drafts the values met on the way.

The way down is a list of frames, so that a deep graph takes none of the thread's stack. `storing`
decides what is fused. A method returns False at an obstacle, which `backtrack` deals with.
"""

cimport cython

from ..graph.elements cimport is_same
from ..graph.layout cimport Ints, distinct_in, product_of, size_of
from ..graph.nodes cimport View
from ..graph.operations cimport FOLD, JOIN, PATCH, has_pieces, is_never_fused
from ..kernels.api cimport kOpaque
from .boxes cimport compose
from .draft cimport add_use, copy_affine, is_equal
from .phases cimport is_copy, start_value
from .pieces cimport place_in_join, place_in_patch
from .storing cimport (
    Marks, computed_of, is_overloaded, is_stored, is_thin, marks_of, nominate, should_fuse, store,
    value_to_shed, weigh,
)
from .structure cimport FIELD, STEP, TOTAL, Sink, next_serial
from .totals cimport (
    PLACED, PLACED_ONCE_FACTORED, UNPLACEABLE, fits_in_cache, place_terms, repeating_axes,
)
from .tuning cimport MAX_FOLDS, MAX_SINKS, WALK_EFFORT, counts


@cython.final
cdef class Fuser:
    def __cinit__(self):
        self.draft = Draft()
        self.frames.resize(16)

    cdef bint fuse(self) except -1:
        """Drafts one part for `boxes`. The caller commits it, or discards the draft."""
        if not self.start():
            return False
        for box in range(self.boxes.size()):
            self.draft.box = box
            if not self.walk(&self.boxes[box]):
                return False
        return self.place_sinks()

    cdef bint start(self) except -1:
        cdef Goal* goal = &self.goals[self.boxes[0].goal]
        counts.walks += 1
        self.effort += WALK_EFFORT
        self.serial, self.folds, self.folded, self.folds_entered = next_serial(), False, 0, 0
        self.draft.start(&self.boxes[0].shape)
        self.policy.box_size, self.policy.goal_size = self.draft.size, size_of(goal.whole.shape)
        self.policy.heaviest_load, self.visit_count = 0, 0
        self.kept_totals.clear()
        self.culprits.clear()
        for box in range(self.boxes.size()):
            goal = &self.goals[self.boxes[box].goal]
            if self.policy.is_settled and goal.root == goal.target:
                marks_of(&self.policy, <Storage>goal.root).member_in = self.serial
            if goal.is_fold:
                if self.folds and self.folded != repeating_axes(self.boxes[box].out):
                    return self.stop(CANNOT_SHARE, goal.root)
                self.folds, self.folded = True, repeating_axes(self.boxes[box].out)
        return True

    cdef bint walk(self, Box* box) except -1:
        cdef Goal* goal = &self.goals[box.goal]
        cdef Storage root = <Storage>goal.root
        cdef Frame* sink = &self.frames[0]
        cdef bint goes_on
        sink.inputs_done, sink.feeds_arithmetic, sink.candidate.joins = 0, False, 0
        sink.candidate.fallback = NULL
        self.top = sink
        if goal.is_fold:
            start_total(&sink.value, root)
            goes_on = self.enter_read(<Read>root.reads[0], box.root)
        elif root.is_pending:
            goes_on = self.enter(root, goal.element, box.root, NULL, not goal.is_whole)
        else:
            goes_on = self.give(self.draft.source(root, goal.element, box.root, NULL))

        while goes_on and self.top != sink:
            if self.top == &self.frames.back():
                self.add_frames()
                sink = &self.frames[0]
            if self.top.inputs_done < self.top.value.arg_count:
                goes_on = self.enter_next_input(self.top)
            else:
                goes_on = self.leave(self.top)

        if goes_on:
            value = self.draft.step(&sink.value) if goal.is_fold else sink.value.args[0]
            self.draft.formula.sinks.push_back(Sink(value, goal.is_fold))
        return goes_on

    cdef int add_frames(self) except -1:
        """It moves them all, so it is called between steps of the walk."""
        cdef size_t count = self.frames.size()
        self.frames.resize(2 * count)
        self.top = &self.frames[count - 1]
        return 0

    # The way down. Each of these gives the top frame an argument, or puts a frame above it.

    cdef inline bint enter_next_input(self, Frame* frame) except -1:
        cdef Storage node = <Storage>frame.candidate.node
        cdef Ints* shape = self.draft.shape
        cdef int number = frame.inputs_done
        cdef bint is_strided = True  # The terms of a fold have been placed already.
        if node.operation.kind == JOIN:
            number = place_in_join(
                shape[0], frame.flat, node, self.starts_of(node), frame.in_input, self.division
            )
        elif node.operation.kind == PATCH:
            number = place_in_patch(shape[0], frame.flat, node, frame.in_input, self.division)
        elif node.operation.kind != FOLD:
            is_strided = compose(
                shape[0], frame.flat, node.layout.shape, (<Read>node.reads[number]).view.layout,
                frame.in_input, self.division,
            )
        if number < 0 or not is_strided:
            return self.stop(MUST_DIVIDE, <PyObject*>node)
        return self.enter_read(<Read>node.reads[number], frame.in_input)

    cdef bint enter_read(self, Read read, Affine& at) except -1:
        cdef View view = read.view
        cdef Storage storage = view.storage
        cdef Use* use = add_use(self.draft.plan, read)
        if storage.is_pending:
            return self.enter(storage, view.element, at, use, True)
        if (
            self.top.feeds_arithmetic
            and view.element.size <= 8 and view.element.type != kOpaque
            and distinct_in(self.draft.shape[0], at.strides) == 1
            and read.watch is None and storage.lender is None
        ):
            return self.give(self.draft.immediate(view.element, storage.data + at.offset))
        return self.give(self.draft.source(storage, view.element, at, use))

    cdef bint enter(
        self, Storage node, Element element, Affine& at, Use* use, bint may_store
    ) except -1:
        """Goes into a pending value, unless it is stored or these elements have been fused."""
        cdef Marks* marks = marks_of(&self.policy, node)
        cdef bint is_member = marks.member_in == self.serial
        self.effort += 1
        if may_store and (marks.is_stored and not is_member or is_never_fused(node.operation)):
            return self.give(self.draft.source(node, element, at, use))
        cdef Frame* frame = self.top + 1
        aim(frame, node, element, at)
        frame.candidate.marks = marks

        if marks.walked_in != self.serial:
            marks.walked_in, marks.visits = self.serial, 0
        cdef int visit = marks.last_visit
        for _ in range(marks.visits):
            if is_equal(self.visits[visit].flat, frame.flat):
                return self.give_wanted(frame, self.draft.found(self.visits[visit].value))
            visit = self.visits[visit].previous
        if marks.visits and is_member:  # One goal reads another at other elements.
            return self.stop(CANNOT_SHARE, <PyObject*>node)

        nominate(&frame.candidate, &self.top.candidate, node, may_store, self.draft.load)
        cdef bint is_fused = should_fuse(&self.policy, &frame.candidate, frame.flat)
        if is_fused and node.operation.kind == FOLD:
            placement = self.place_fold(frame)
            if placement == PLACED_ONCE_FACTORED:
                return self.stop(MUST_DIVIDE, <PyObject*>node)
            is_fused = placement == PLACED
        if not is_fused:
            return self.store_now(node) and self.give(self.draft.source(node, element, at, use))
        open_frame(frame, self.top, node)
        self.top = frame
        return True

    cdef Placement place_fold(self, Frame* frame) noexcept:
        """A reduction is fused if its terms are the box's own elements, for an earlier phase."""
        cdef uint64_t folded = repeating_axes(frame.flat)
        if self.folds_entered == MAX_FOLDS or self.folds and self.folded != folded:
            return UNPLACEABLE
        cdef Placement placement = place_terms(
            self.draft.shape[0], frame.flat, <Storage>frame.candidate.node, frame.in_input,
            self.division,
        )
        if placement == PLACED:
            self.folds, self.folded = True, folded
            self.folds_entered += 1
        return placement

    cdef bint store_now(self, Storage node) except -1:
        """The walk can go on, unless it has already fused some of the node."""
        cdef Marks* marks = marks_of(&self.policy, node)
        if self.policy.is_settled or marks.walked_in == self.serial and marks.visits:
            return self.stop(MUST_STORE, <PyObject*>node)
        store(&self.policy, node)
        return True

    # The way back up.

    cdef inline bint leave(self, Frame* frame) except -1:
        """Drafts the top frame's value, now that it has its arguments."""
        cdef Candidate* candidate = &frame.candidate
        cdef Storage node = <Storage>candidate.node, table
        cdef int value = frame.value.args[0]
        if node.operation.reads_table:
            table = (<Read>node.reads[0]).view.storage
            if table.is_pending and marks_of(&self.policy, table).member_in == self.serial:
                return self.stop(CANNOT_SHARE, <PyObject*>table)
            if table.is_pending and not (is_stored(&self.policy, table) or self.store_now(table)):
                return False
            self.draft.add_table(<Read>node.reads[0], &frame.value)
            value = self.draft.step(&frame.value)
        elif not has_pieces(node.operation) and not is_copy(
            node.operation, self.draft.formula.values[value].element
        ):
            value = self.draft.step(&frame.value)

        if candidate.must_stay_thin and not is_thin(&self.policy, node, frame.flat):
            return self.stop(MUST_STORE, candidate.node)
        if is_overloaded(&self.policy, candidate, self.draft.load):
            if self.boxes.size() > 1:
                return self.stop(CANNOT_SHARE, candidate.node)
            return self.stop(MUST_STORE, value_to_shed(&self.policy, candidate))
        weigh(&self.policy, candidate, self.draft.load)
        self.add_visit(frame, value)
        self.top -= 1
        return self.give_wanted(frame, value)

    cdef inline int add_visit(self, Frame* frame, int value) except -1:
        cdef Storage node = <Storage>frame.candidate.node
        if node.operation.kind == FOLD:
            self.kept_totals.push_back(self.visit_count)
        if self.visit_count == self.visits.size():
            self.visits.resize(self.visit_count + 1)
        cdef Visit* visit = &self.visits[self.visit_count]
        cdef Marks* marks = frame.candidate.marks
        visit.node, visit.value, visit.previous = <PyObject*>node, value, marks.last_visit
        copy_affine(visit.flat, frame.flat)
        marks.last_visit = self.visit_count
        marks.visits += 1
        self.visit_count += 1
        return 0

    cdef inline bint give_wanted(self, Frame* frame, int value) except -1:
        """Gives a frame's value to its reader, or the field of it that the reader wants."""
        cdef Value field
        if is_same(frame.wanted, (<Storage>frame.candidate.node).element):
            return self.give(value)
        start_value(&field, FIELD, frame.wanted, frame.field_offset)
        field.arg_count, field.args[0] = 1, value
        return self.give(self.draft.step(&field))

    cdef inline bint give(self, int value) noexcept:
        self.top.value.args[self.top.inputs_done] = value
        self.top.inputs_done += 1
        return True

    cdef bint stop(self, Obstacle obstacle, PyObject* culprit) except -1:
        self.obstacle = obstacle
        self.culprits.push_back(culprit)
        return False

    cdef const int64_t* starts_of(self, Storage join) except NULL:
        """Where each piece starts, in elements from the joined axis inwards, and the last ends."""
        cdef int64_t start = 0
        cdef Ints* shape
        cdef size_t first = self.starts.size()
        cdef Marks* marks = marks_of(&self.policy, join)
        if marks.has_seams:
            return &self.starts[marks.first_seam]
        self.starts.push_back(0)
        for read in join.reads:
            shape = &(<Read>read).view.layout.shape
            start += product_of(shape[0], join.operation.axis, shape.size())
            self.starts.push_back(start)
        marks.has_seams, marks.first_seam = True, first
        return &self.starts[first]

    # After the last box.

    cdef bint place_sinks(self) except -1:
        cdef Draft draft = self.draft
        cdef Goal* goal
        cdef Visit* visit
        cdef Affine at
        for box in range(self.boxes.size()):
            goal = &self.goals[self.boxes[box].goal]
            draft.add_place(goal.target, goal.element, self.boxes[box].out)
        for index in self.kept_totals:  # A reduction is computed whole, and kept.
            visit = &self.visits[index]
            if marks_of(&self.policy, <Storage>visit.node).member_in != self.serial:
                copy_affine(at, visit.flat)
                for axis in range(at.strides.size()):
                    at.strides[axis] *= (<Storage>visit.node).element.size
                draft.add_place(visit.node, (<Storage>visit.node).element, at)
                draft.formula.sinks.push_back(Sink(visit.value, True))
        if draft.formula.sinks.size() > MAX_SINKS:
            return self.stop(CANNOT_SHARE, goal.root)
        if self.kept_totals.empty() or fits_in_cache(
            draft.shape[0], self.folded, &draft.plan.places[draft.first_place], draft.formula
        ):
            return True
        for index in self.kept_totals:
            self.stop(MUST_STORE, self.visits[index].node)
        return False

    cdef int commit(self) except -1:
        """Adds the draft to the plan, and counts the elements that it computes."""
        cdef Draft draft = self.draft
        cdef Storage node
        cdef Marks* marks
        cdef int64_t before, half
        for index in range(self.visit_count):
            node = <Storage>self.visits[index].node
            marks = marks_of(&self.policy, node)
            before, half = computed_of(&self.policy, marks), (size_of(node.layout.shape) + 1) // 2
            marks.counted_in, marks.computed = self.policy.round, before + draft.size
            if before < half <= before + draft.size:
                draft.plan.covered.push_back(<PyObject*>node)
            draft.add_witness(node, self.visits[index].value)
        for box in range(self.boxes.size()):
            if self.goals[self.boxes[box].goal].is_fold:
                node = <Storage>self.goals[self.boxes[box].goal].root
                draft.add_witness(node, draft.formula.sinks[box].value)
        return draft.commit(self.boxes, self.folded)


cdef inline int64_t in_elements(int64_t offset, int size) noexcept:
    return offset >> 2 if size == 4 else offset >> 3 if size == 8 else offset // size


cdef inline void aim(Frame* frame, Storage node, Element wanted, Affine& at) noexcept:
    """Points a spare frame at some bytes of a node."""
    cdef int size = node.element.size
    frame.candidate.node, frame.wanted = <PyObject*>node, wanted
    frame.flat.strides.resize(at.strides.size())
    for axis in range(at.strides.size()):
        frame.flat.strides[axis] = in_elements(at.strides[axis], size)
    frame.flat.offset = in_elements(at.offset, size)
    frame.field_offset = at.offset - frame.flat.offset * size


cdef inline void open_frame(Frame* frame, Frame* reader, Storage node) noexcept:
    frame.inputs_done = node.operation.reads_table  # A table is not walked.
    if node.operation.kind == FOLD:
        start_total(&frame.value, node)
        frame.feeds_arithmetic = False
    elif has_pieces(node.operation):  # Its value is that of one piece.
        frame.value.arg_count, frame.feeds_arithmetic = 1, reader.feeds_arithmetic
    else:
        start_value(&frame.value, STEP, node.element, 0)
        frame.value.operation, frame.value.arg_count = <PyObject*>node.operation, len(node.reads)
        frame.feeds_arithmetic = True


cdef inline void start_total(Value* value, Storage fold) noexcept:
    start_value(value, TOTAL, fold.element, 0)
    value.operation, value.arg_count, value.is_thin = <PyObject*>fold.operation, 1, True
