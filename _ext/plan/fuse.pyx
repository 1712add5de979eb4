"""Pushes a box down through pending values to memory, and lists the values met on the way.

Equal values are merged as they are found. The methods that give a value's number give STOPPED
instead if the walk cannot go on, and STORED if the node is to be read from memory after all.
"""

cimport cython
from libc.string cimport memcmp, memcpy

from ..graph.elements cimport is_same, native
from ..graph.layout cimport distinct_in, is_dense, product_of, size_of
from ..graph.nodes cimport View
from ..graph.operations cimport FOLD, JOIN
from ..kernels.api cimport kI8, kOpaque, kU1
from .boxes cimport compose, find_piece, unflatten
from .phases cimport is_copy, program_for, start_value
from .storing cimport computed_of, follows_fold, is_stored, is_worth_storing, store
from .structure cimport (
    FIELD, IMMEDIATE, SOURCE, STEP, TOTAL, Part, Place, Program, Sink, Use, Witness, next_serial,
)
from .totals cimport fits_in_cache, place_terms, repeating_axes
from .tuning cimport MAX_FOLDS, MAX_SINKS, counts, tuning

cdef enum:
    STOPPED = -1
    STORED = -3
    MOST_THIN_STEPS = 8


cdef inline bint is_equal(Affine& a, Affine& b) noexcept:
    return a.offset == b.offset and a.strides == b.strides


cdef inline int64_t in_elements(int64_t offset, int size) noexcept:
    return offset >> 2 if size == 4 else offset >> 3 if size == 8 else offset // size


@cython.final
cdef class Fuser:
    cdef int fuse(self, Mode mode) except -1:
        """Walks `boxes`, and returns the outcome. The caller commits or discards what was found."""
        cdef Goal* goal
        cdef Visit* visit
        cdef Affine at
        cdef int value
        counts.walks += 1
        self.walk, self.mode, self.outcome = next_serial(), mode, FUSED
        self.shape = &self.boxes[0].shape
        self.size = size_of(self.shape[0])
        self.wanted = size_of(self.goals[self.boxes[0].goal].whole.shape)
        self.first_place, self.first_use = self.plan.places.size(), self.plan.uses.size()
        self.first_immediate = self.plan.immediates.size()
        self.steps = self.joins = self.heaviest_load = self.folded = 0
        self.folds = self.is_shared = False
        self.formula.values.clear()
        self.formula.sinks.clear()
        self.traits.clear()
        self.source_values.clear()
        self.immediate_values.clear()
        self.visits.clear()
        self.kept_totals.clear()

        for box in range(self.boxes.size()):
            goal = &self.goals[self.boxes[box].goal]
            if mode == GOALS and goal.root == goal.target:
                (<Storage>goal.root).marks.member_in = self.walk
            if goal.is_fold:
                if self.folds and self.folded != repeating_axes(self.boxes[box].out):
                    return REFUSED
                self.folds, self.folded = True, repeating_axes(self.boxes[box].out)
        for box in range(self.boxes.size()):
            self.box = box
            value = self.goal_value(&self.boxes[box])
            if self.outcome == OVERFULL:
                self.store_instead(<Storage>self.culprit, True)
            if value == STOPPED:
                return self.outcome
            self.formula.sinks.push_back(Sink(value, self.goals[self.boxes[box].goal].is_fold))

        self.formula.source_count = self.source_values.size()
        self.formula.immediate_count = self.immediate_values.size()
        for box in range(self.boxes.size()):
            goal = &self.goals[self.boxes[box].goal]
            self.add_place(goal.target, goal.element, self.boxes[box].out)
        for index in self.kept_totals:  # A reduction is computed whole, and kept.
            visit = &self.visits[index]
            if (<Storage>visit.node).marks.member_in != self.walk:
                at = visit.flat
                for axis in range(at.strides.size()):
                    at.strides[axis] *= (<Storage>visit.node).element.size
                self.add_place(visit.node, (<Storage>visit.node).element, at)
                self.formula.sinks.push_back(Sink(visit.value, True))
        if self.formula.sinks.size() > MAX_SINKS:
            return REFUSED
        if self.kept_totals.size() and not fits_in_cache(
            self.shape[0], self.folded, &self.plan.places[self.first_place], self.formula
        ):
            for index in self.kept_totals:
                self.store_instead(<Storage>self.visits[index].node, True)
        return self.outcome

    cdef int add_place(self, PyObject* storage, Element element, Affine& at) except -1:
        self.plan.places.resize(self.plan.places.size() + 1)
        cdef Place* place = &self.plan.places.back()
        place.storage, place.element, place.is_table = storage, element, False
        place.was_pending, place.serial = (<Storage>storage).is_pending, (<Storage>storage).serial
        place.at = at
        return 0

    cdef void discard(self) noexcept:
        self.plan.places.resize(self.first_place)
        self.plan.uses.resize(self.first_use)
        self.plan.immediates.resize(self.first_immediate)

    cdef int commit(self) except -1:
        """Adds the walk to the plan as a part, with its program."""
        cdef Plan plan = self.plan
        cdef Storage node
        cdef int64_t before, half
        cdef Ints* strides
        for index in range(self.visits.size()):
            node = <Storage>self.visits[index].node
            before, half = computed_of(&self.policy, node), (size_of(node.layout.shape) + 1) // 2
            node.marks.counted_in, node.marks.computed = self.policy.round, before + self.size
            if before < half <= before + self.size:
                plan.covered.push_back(<PyObject*>node)
            self.add_witness(node, self.visits[index].value)
        for box in range(self.boxes.size()):
            if self.goals[self.boxes[box].goal].is_fold:
                node = <Storage>self.goals[self.boxes[box].goal].root
                self.add_witness(node, self.formula.sinks[box].value)
        for source in range(self.source_values.size() if self.folded else 0):
            strides = &plan.places[self.first_place + source].at.strides
            self.formula.values[self.source_values[source]].is_thin = not any_along(
                strides[0], self.folded
            )

        cdef Program program = program_for(self.formula, self.key, plan.references)
        plan.keep(program)
        plan.parts.push_back(
            Part(
                self.first_place, plan.boxes.size(), self.boxes.size(), self.first_immediate,
                <PyObject*>program, NULL, 0, 0, 0,
            )
        )
        plan.boxes.insert(plan.boxes.end(), self.boxes.begin(), self.boxes.end())
        return 0

    cdef int add_witness(self, Storage node, int value) except -1:
        if node.line is not None and node.operation.warn:
            self.plan.keep(node.line)
            self.plan.witnesses.push_back(
                Witness(
                    <PyObject*>node.line, <PyObject*>node.operation, self.plan.parts.size(), value
                )
            )
        return 0

    cdef int stop(self, Outcome outcome, Storage culprit) noexcept:
        self.outcome, self.culprit = outcome, <PyObject*>culprit
        return STOPPED

    cdef int store_instead(self, Storage node, bint was_fused) noexcept:
        if self.mode == GOALS:
            return self.stop(REFUSED, node)
        store(&self.policy, node)
        return self.stop(AGAIN, node) if was_fused else STORED

    cdef int goal_value(self, Box* box) except -2:
        cdef Goal* goal = &self.goals[box.goal]
        cdef Storage root = <Storage>goal.root
        cdef int value = STORED
        if goal.is_fold:
            return self.folded_value(root, box.root)
        if root.is_pending:
            value = self.pending_value(root, goal.element, box.root, False, not goal.is_whole)
        return self.stored_value(root, goal.element, box.root) if value == STORED else value

    cdef int read_value(self, Read read, Affine& at, bint is_operand) except -2:
        """The elements at some bytes of what `read` looks at. An operand is one of arithmetic."""
        cdef View view = read.view
        cdef Storage storage = view.storage
        cdef int value = STORED, use = self.plan.uses.size()
        self.plan.uses.push_back(Use(<PyObject*>read, <PyObject*>view, -1, self.plan.parts.size()))
        if storage.is_pending:
            value = self.pending_value(storage, view.element, at, is_operand, True)
        elif (
            is_operand and view.element.size <= 8 and view.element.type != kOpaque
            and distinct_in(self.shape[0], at.strides) == 1
            and read.watch is None and storage.lender is None
        ):
            value = self.immediate_value(view.element, storage.data + at.offset)
        if value == STORED:
            value = self.stored_value(storage, view.element, at)
            self.plan.uses[use].place = self.first_place + self.formula.values[value].index
        return value

    cdef int stored_value(
        self, Storage storage, Element element, Affine& at, bint is_table=False
    ) except -2:
        cdef Place* place
        cdef Value value
        cdef int count = self.source_values.size()
        for source in range(count):
            place = &self.plan.places[self.first_place + source]
            if place.storage == <PyObject*>storage and is_equal(place.at, at):
                if is_same(place.element, element) and place.is_table == is_table:
                    return self.found(self.source_values[source])
        self.add_place(<PyObject*>storage, element, at)
        self.plan.places.back().is_table = is_table
        start_value(&value, SOURCE, native(kU1) if is_table else element, count)
        self.source_values.push_back(self.formula.values.size())
        return self.added(&value, distinct_in(self.shape[0], at.strides) == self.size)

    cdef int immediate_value(self, Element element, const char* bytes) except -2:
        cdef uint64_t bits = 0
        cdef Value value
        cdef int count = self.immediate_values.size()
        memcpy(&bits, bytes, element.size)
        for number in range(count):
            if self.plan.immediates[self.first_immediate + number] == bits:
                if is_same(self.formula.values[self.immediate_values[number]].element, element):
                    return self.immediate_values[number]
        self.plan.immediates.push_back(bits)
        start_value(&value, IMMEDIATE, element, count)
        value.is_thin = True
        self.immediate_values.push_back(self.formula.values.size())
        return self.added(&value, False)

    cdef int pending_value(
        self, Storage node, Element element, Affine& at, bint is_operand, bint may_store
    ) except -2:
        cdef bint is_member = node.marks.member_in == self.walk
        if may_store and not is_member and is_stored(&self.policy, node):
            return STORED
        cdef Affine flat
        cdef Value field
        cdef int size = node.element.size, value, visit
        flat.strides.resize(at.strides.size())
        for axis in range(at.strides.size()):
            flat.strides[axis] = in_elements(at.strides[axis], size)
        flat.offset = in_elements(at.offset, size)
        if node.marks.walked_in != self.walk:
            node.marks.walked_in, node.marks.last_visit, node.marks.visits = self.walk, -1, 0
        visit = node.marks.last_visit
        while visit >= 0 and not is_equal(self.visits[visit].flat, flat):
            visit = self.visits[visit].previous

        if visit >= 0:
            value = self.found(self.visits[visit].value)
        elif node.marks.visits and is_member:
            return self.stop(REFUSED, node)
        else:
            value = self.new_value(node, flat, is_operand, may_store)
        if value < 0 or is_same(element, node.element):
            return value
        start_value(&field, FIELD, element, at.offset - flat.offset * size)
        field.arg_count, field.args[0] = 1, value
        return self.numbered(&field)

    cdef int new_value(self, Storage node, Affine& flat, bint is_operand, bint may_store) except -2:
        """Elements of a node that this walk has not met yet."""
        cdef int64_t computed = computed_of(&self.policy, node) + self.size * node.marks.visits
        cdef float before = load_of(self), load
        cdef int value
        cdef bint is_too_costly = (
            may_store and self.mode != GOALS and node.operation.kind != FOLD
            and is_worth_storing(&self.policy, node, computed + self.size, self.wanted, self.joins)
        )
        if node.operation.kind == FOLD:
            value = STORED if computed else self.total_value(node, flat)
        elif is_too_costly and not is_thin(self, node, flat):
            value = STORED
        elif node.operation.kind == JOIN:
            value = self.piece_value(node, flat, is_operand)
        else:
            value = self.step_value(node, flat)
            if value != STOPPED and is_too_costly and not is_thin(self, node, flat):
                return self.store_instead(node, True)
        if value == STORED:
            return self.store_instead(node, node.marks.visits)

        # Too much for one pass. What is stored should take a good share of it away.
        load = load_of(self)
        if value != STOPPED and load > 1 and (may_store or self.heaviest_load):
            if self.mode == PIECES or self.mode == GOALS:
                return self.stop(REFUSED, node)
            if self.heaviest_load >= 0.25:
                return self.store_instead(<Storage>self.heaviest, True)
            value = self.stop(OVERFULL, node if may_store else <Storage>self.heaviest)
        if value == STOPPED:
            if self.outcome == OVERFULL and may_store and before <= 0.75:
                self.store_instead(node, True)
            return STOPPED
        if may_store and load - before > self.heaviest_load:
            self.heaviest, self.heaviest_load = <PyObject*>node, load - before

        if node.operation.kind == FOLD:
            self.kept_totals.push_back(self.visits.size())
        self.visits.resize(self.visits.size() + 1)
        cdef Visit* visit = &self.visits.back()
        visit.node, visit.value, visit.previous = <PyObject*>node, value, node.marks.last_visit
        visit.flat = flat
        node.marks.last_visit = self.visits.size() - 1
        node.marks.visits += 1
        return value

    cdef int step_value(self, Storage node, Affine& flat) except -2:
        cdef Value value
        cdef Affine at
        cdef Read read
        cdef int number
        start_value(&value, STEP, node.element, 0)
        value.operation, value.arg_count = <PyObject*>node.operation, len(node.reads)
        for number in range(node.operation.reads_table, value.arg_count):
            read = <Read>node.reads[number]
            if not compose(
                self.shape[0], flat, node.layout.shape, read.view.layout, at, self.division
            ):
                return self.stop(DIVIDED, node)
            value.args[number] = self.read_value(read, at, True)
            if value.args[number] == STOPPED:
                return STOPPED
        if node.operation.reads_table:
            if self.add_table(<Read>node.reads[0], &value) == STOPPED:
                return STOPPED
        elif is_copy(node.operation, self.formula.values[value.args[0]].element):
            return value.args[0]
        return self.numbered(&value)

    cdef int add_table(self, Read read, Value* gather) except -2:
        """To the plan a table is one large element, and to its loop a byte and a last index."""
        cdef View view = read.view
        cdef Storage storage = view.storage
        cdef int64_t last = size_of(view.layout.shape) - 1
        cdef Affine at
        if not is_dense(view.layout, view.element.size, False):
            raise SystemError("lazytensor recorded a gather from a table that is not dense")
        if storage.is_pending and storage.marks.member_in == self.walk:
            return self.stop(REFUSED, storage)
        if storage.is_pending and not is_stored(&self.policy, storage):
            was_fused = storage.marks.walked_in == self.walk and storage.marks.visits
            if self.store_instead(storage, was_fused) == STOPPED:
                return STOPPED
        at.strides.fill(self.shape.size(), 0)
        at.offset = view.layout.offset
        whole = Element((last + 1) * view.element.size, kOpaque, False, -1)
        gather.args[0] = self.stored_value(storage, whole, at, True)
        gather.args[2], gather.arg_count = self.immediate_value(native(kI8), <char*>&last), 3
        place = self.first_place + self.formula.values[gather.args[0]].index
        self.plan.uses.push_back(
            Use(<PyObject*>read, <PyObject*>view, place, self.plan.parts.size())
        )
        return 0

    cdef int piece_value(self, Storage node, Affine& flat, bint is_operand) except -2:
        """The value of the one piece of a join that holds the box."""
        cdef Ints dims, weights
        cdef Affine index, within
        cdef int axis = node.operation.axis, piece, value
        cdef int64_t inner = product_of(node.layout.shape, axis + 1, node.layout.shape.size())
        cdef const int64_t* starts = self.starts_of(node)
        # With no axis before it, each piece is one stretch of the join, whatever the box's axes.
        index = flat
        if product_of(node.layout.shape, 0, axis) > 1:
            dims.push_back(product_of(node.layout.shape, 0, axis))
            dims.push_back(node.layout.shape[axis])
            dims.push_back(inner)
            weights.fill(3, 0)
            weights[1] = inner
            if not unflatten(self.shape[0], flat, dims, weights, index, self.division):
                return self.stop(DIVIDED, node)
        piece = find_piece(self.shape[0], index, starts, len(node.reads), self.division)
        if piece < 0:
            return self.stop(DIVIDED, node)
        within = flat
        if dims.size():
            weights[0], weights[2] = starts[piece + 1] - starts[piece], 1
            unflatten(self.shape[0], flat, dims, weights, within, self.division)
        within.offset -= starts[piece]
        cdef Read read = <Read>node.reads[piece]
        if not compose(
            self.shape[0], within, read.view.layout.shape, read.view.layout, index, self.division
        ):
            return self.stop(DIVIDED, node)
        self.joins += 1
        value = self.read_value(read, index, is_operand)
        self.joins -= 1
        return value

    cdef const int64_t* starts_of(self, Storage join) except NULL:
        """Where each piece starts, in elements from the joined axis inwards, and the last ends."""
        cdef int64_t start = 0
        cdef Ints* shape
        cdef size_t first = self.starts.size()
        if join.marks.seams_in == self.policy.plan:
            return &self.starts[join.marks.first_seam]
        self.starts.push_back(0)
        for read in join.reads:
            shape = &(<Read>read).view.layout.shape
            start += product_of(shape[0], join.operation.axis, shape.size())
            self.starts.push_back(start)
        join.marks.seams_in, join.marks.first_seam = self.policy.plan, first
        return &self.starts[first]

    cdef int total_value(self, Storage node, Affine& flat) except -2:
        """A reduction whose terms are the box's own elements, to be folded in an earlier phase."""
        cdef uint64_t folded = repeating_axes(flat)
        cdef Affine terms
        if self.mode == PIECE or self.mode == PIECES or self.kept_totals.size() >= MAX_FOLDS:
            return STORED
        if self.folds and self.folded != folded:
            return STORED
        cdef int placed = place_terms(self.shape[0], flat, node, terms, self.division)
        if placed <= 0:
            return self.stop(DIVIDED, node) if placed < 0 else STORED
        self.folds, self.folded = True, folded
        return self.folded_value(node, terms)

    cdef int folded_value(self, Storage node, Affine& terms) except -2:
        cdef Value value
        start_value(&value, TOTAL, node.element, 0)
        value.operation, value.arg_count, value.is_thin = <PyObject*>node.operation, 1, True
        value.args[0] = self.read_value(<Read>node.reads[0], terms, False)
        return STOPPED if value.args[0] == STOPPED else self.numbered(&value)

    cdef int numbered(self, Value* value) except -2:
        """The number of an equal value, which can only come after the arguments, or a new one."""
        cdef int last = 0, index
        cdef bint is_full = False
        for index in range(value.arg_count):
            last = max(last, value.args[index])
            is_full |= self.traits[value.args[index]].is_full
        for index in range(last + 1, self.formula.values.size()):
            if self.formula.values[index].operation == value.operation:
                if not memcmp(&self.formula.values[index], value, sizeof(Value)):
                    return self.found(index)
        self.steps += 1
        return self.added(value, is_full)

    cdef int added(self, Value* value, bint is_full) except -2:
        self.formula.values.push_back(value[0])
        self.traits.push_back(Traits(self.box, is_full))
        return self.traits.size() - 1

    cdef int found(self, int value) noexcept:
        self.is_shared |= self.traits[value].is_full and self.traits[value].box != self.box
        return value


cdef inline bint is_thin(Fuser fuser, Storage node, Affine& flat) noexcept:
    """Whether a phase would compute it once for each total, however often the box repeats it."""
    return repeating_axes(flat) and follows_fold(&fuser.policy, node, MOST_THIN_STEPS)


cdef inline float load_of(Fuser fuser) noexcept:
    """How much of what one pass can take has been used."""
    return max(
        <float>fuser.steps / tuning.most_steps,
        <float>fuser.source_values.size() / tuning.most_sources,
    )


cdef inline bint any_along(Ints& strides, uint64_t axes) noexcept:
    for axis in range(strides.size()):
        if axes >> axis & 1 and strides[axis]:
            return True
    return False
