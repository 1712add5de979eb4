"""The part of a plan that one walk draws up: its values, and where its operands lie.

A method that is given a value returns its number, which is that of an equal value if there is one.
"""

cimport cython
from libc.string cimport memcmp, memcpy

from ..graph.elements cimport is_same, native
from ..graph.layout cimport distinct_in, is_dense, size_of
from ..graph.nodes cimport View
from ..kernels.api cimport kI8, kOpaque, kU1
from .phases cimport program_for, start_value
from .structure cimport IMMEDIATE, SOURCE, Part, Place, Program, Witness
from .tuning cimport tuning


@cython.final
cdef class Draft:
    cdef void start(self, Ints* shape) noexcept:
        self.shape, self.size = shape, size_of(shape[0])
        self.first_place, self.first_use = self.plan.places.size(), self.plan.uses.size()
        self.first_immediate = self.plan.immediates.size()
        self.steps, self.load, self.is_shared = 0, 0, False
        self.formula.values.clear()
        self.formula.sinks.clear()
        self.formula.source_count = self.formula.immediate_count = 0
        self.traits.clear()
        self.source_values.clear()
        self.immediate_values.clear()

    cdef int source(
        self, Storage storage, Element element, Affine& at, Use* use, bint is_table=False
    ) except -1:
        """Elements that are read from memory. `use` is null if they are the goal's own."""
        cdef Value value
        cdef int number = 0, count = self.formula.source_count
        while number < count and not is_place_of(
            &self.plan.places[self.first_place + number], storage, element, at, is_table
        ):
            number += 1
        if use:
            use.place = self.first_place + number
        if number < count:
            return self.found(self.source_values[number])
        self.add_place(<PyObject*>storage, element, at)
        self.plan.places.back().is_table = is_table
        start_value(&value, SOURCE, native(kU1) if is_table else element, count)
        self.source_values.push_back(self.formula.values.size())
        self.formula.source_count += 1
        self.load = max(self.load, <float>self.formula.source_count / tuning.most_sources)
        return self.added(&value, distinct_in(self.shape[0], at.strides) == self.size)

    cdef int immediate(self, Element element, const char* bytes) except -1:
        cdef uint64_t bits = 0
        cdef Value value
        memcpy(&bits, bytes, element.size)
        for number in range(self.formula.immediate_count):
            if self.plan.immediates[self.first_immediate + number] == bits:
                if is_same(self.formula.values[self.immediate_values[number]].element, element):
                    return self.immediate_values[number]
        self.plan.immediates.push_back(bits)
        start_value(&value, IMMEDIATE, element, self.formula.immediate_count)
        value.is_thin = True
        self.immediate_values.push_back(self.formula.values.size())
        self.formula.immediate_count += 1
        return self.added(&value, False)

    cdef int step(self, Value* value) except -1:
        """Anything that is computed from other values. An equal one can only come after those."""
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
        self.load = max(self.load, <float>self.steps / tuning.most_steps)
        return self.added(value, is_full)

    cdef int add_table(self, Read read, Value* gather) except -1:
        """To the plan a table is one large element, and to its loop a byte and a last index."""
        cdef View view = read.view
        cdef int64_t last = size_of(view.layout.shape) - 1
        cdef Affine at
        if not is_dense(view.layout, view.element.size, False):
            raise SystemError("lazytensor recorded a gather from a table that is not dense")
        at.strides.fill(self.shape.size(), 0)
        at.offset = view.layout.offset
        whole = Element((last + 1) * view.element.size, kOpaque, False, -1)
        gather.args[0] = self.source(view.storage, whole, at, add_use(self.plan, read), True)
        gather.args[2], gather.arg_count = self.immediate(native(kI8), <char*>&last), 3
        return 0

    cdef int added(self, Value* value, bint is_full) except -1:
        self.formula.values.push_back(value[0])
        self.traits.push_back(Traits(self.box, is_full))
        return self.traits.size() - 1

    cdef int found(self, int value) noexcept:
        self.is_shared |= self.traits[value].is_full and self.traits[value].box != self.box
        return value

    cdef int add_place(self, PyObject* storage, Element element, Affine& at) except -1:
        self.plan.places.resize(self.plan.places.size() + 1)
        cdef Place* place = &self.plan.places.back()
        place.storage, place.element, place.is_table = storage, element, False
        place.was_pending, place.serial = (<Storage>storage).is_pending, (<Storage>storage).serial
        copy_affine(place.at, at)
        return 0

    cdef int add_witness(self, Storage node, int value) except -1:
        """So that a warning from this value can name the line of a fused function."""
        if node.line is not None and node.operation.warn:
            self.plan.keep(node.line)
            self.plan.witnesses.push_back(
                Witness(
                    <PyObject*>node.line, <PyObject*>node.operation, self.plan.parts.size(), value
                )
            )
        return 0

    cdef int commit(self, vector[Box]& boxes, uint64_t folded) except -1:
        """Adds it to the plan as a part, with its program."""
        cdef Plan plan = self.plan
        cdef Ints* strides
        for source in range(self.formula.source_count if folded else 0):
            strides = &plan.places[self.first_place + source].at.strides
            self.formula.values[self.source_values[source]].is_thin = not any_along(
                strides[0], folded
            )
        cdef Program program = program_for(self.formula, self.key, plan.references)
        plan.keep(program)
        plan.parts.push_back(
            Part(
                self.first_place, plan.boxes.size(), boxes.size(), self.first_immediate,
                <PyObject*>program, NULL, 0, 0, 0, 0,
            )
        )
        plan.boxes.insert(plan.boxes.end(), boxes.begin(), boxes.end())
        return 0

    cdef void discard(self) noexcept:
        self.plan.places.resize(self.first_place)
        self.plan.uses.resize(self.first_use)
        self.plan.immediates.resize(self.first_immediate)


cdef inline bint is_place_of(
    Place* place, Storage storage, Element element, Affine& at, bint is_table
) noexcept:
    return (
        place.storage == <PyObject*>storage and is_equal(place.at, at)
        and is_same(place.element, element) and place.is_table == is_table
    )


cdef inline bint any_along(Ints& strides, uint64_t axes) noexcept:
    for axis in range(strides.size()):
        if axes >> axis & 1 and strides[axis]:
            return True
    return False
