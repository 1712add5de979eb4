"""Plans the commonest small job with next to no geometry: elementwise steps over one shape.

It is one tile, whose rows are those of its arrays. An operand that has no such rows, or an output
that overlaps a source, goes through a dense copy.
"""

cimport cython
from libc.stdint cimport uintptr_t
from libc.string cimport memcmp, memcpy

from ..graph.elements cimport is_same
from ..graph.layout cimport broadcast_strides, is_dense, make_dense, overlap, size_of, span_of
from ..graph.nodes cimport Read, address_of, addresses_of, count_of
from ..graph.operations cimport is_elementwise
from ..kernels.api cimport kMaxBlock, kOpaque
from ..runtime._lazytensor_engine cimport current_kernels
from .boxes cimport collapse
from .code cimport code_for, has_short_rows
from .phases cimport is_copy, program_for, start_value
from .route cimport take
from .structure cimport IMMEDIATE, SOURCE, STEP, Formula, Phase, Sink
from .tuning cimport DIRECT_BYTES, tuning

cdef enum:
    DECLINED = -1
    FEW_CELLS = 1024  # So few are copied one by one in less time than a move takes to plan.


cdef inline bint is_repeat(Direct direct, int result) noexcept:
    """Whether the last job's program serves, which is quicker to see than to look it up."""
    cdef Formula* last = &direct.formula
    if direct.program is None or direct.program.is_evicted:
        return False
    return (
        direct.program.kernels == current_kernels()
        and last.values.size() == direct.value_count and last.sinks[0].value == result
        and not memcmp(last.values.data(), direct.values, direct.value_count * sizeof(Value))
    )


@cython.final
@cython.no_gc
cdef class Direct:
    def __cinit__(self):
        self.operands.resize(MOST_DIRECT_SOURCES + 1)
        self.routine.accesses.resize(MOST_DIRECT_SOURCES + 1)

    cdef bint prepare(self, Storage root, char* out, Ints& strides) except -1:
        """False if the job needs a whole plan. `out` has the shape of `root`."""
        self.shape.assign(root.layout.shape)
        self.value_count = self.cost = self.formula.source_count = self.formula.immediate_count = 0
        self.root = root.serial
        self.written = span_of(self.shape, strides, <uintptr_t>out, root.element.size)
        self.is_in_place, self.is_one_run = False, strides == root.layout.strides
        self.nodes.clear()
        self.node_values.clear()
        cdef int value = self.node_value(root, 0)
        if value == DECLINED or self.values[value].kind != STEP:
            return False
        if not is_repeat(self, value):
            self.program = None
            self.formula.values.assign(&self.values[0], &self.values[self.value_count])
            self.formula.sinks.assign(1, Sink(value, False))
            self.program = program_for(self.formula, self.key, self.evicted)
        if self.program.context is not None or not self.program.phases[0].computes:
            return False
        cdef double effort = self.program.effort * size_of(self.shape)
        if effort > DIRECT_BYTES or effort >= 2 * tuning.parallel_bytes:
            return False
        cdef DirectOperand* output = &self.operands[self.formula.source_count]
        output.data, output.size = out, root.element.size
        if self.is_one_run and not (self.is_in_place or self.program.has_loops):
            return self.lay_out_one_run()
        output.strides.assign(strides)
        return self.lay_out()

    cdef int node_value(self, Storage node, int depth) noexcept:
        for met in range(self.nodes.size()):
            if self.nodes[met] == <PyObject*>node:
                return self.node_values[met]
        if not is_elementwise(node.operation) or node.operation.reads_table:
            return DECLINED
        if node.element.type == kOpaque or depth == MOST_DIRECT_VALUES:  # That bounds the stack.
            return DECLINED
        cdef Value value
        cdef int cost_before = self.cost
        start_value(&value, STEP, node.element, 0)
        value.operation, value.arg_count = <PyObject*>node.operation, len(node.reads)
        for number in range(value.arg_count):
            read = <Read>node.reads[number]
            view = read.view
            if not view.storage.is_pending:
                if view.storage.lender is not None or is_doubtful(read):
                    return DECLINED
                value.args[number] = self.leaf_value(view)
            elif (
                view.layout.shape == self.shape and view.storage.layout.shape == self.shape
                and is_same(view.element, view.storage.element)
                and is_dense(view.layout, view.element.size, False)
            ):
                value.args[number] = self.node_value(view.storage, depth + 1)
            else:
                return DECLINED
            if value.args[number] == DECLINED:
                return DECLINED
        self.cost += node.operation.cost
        if node.fused_into not in (0, self.root) and self.cost - cost_before >= tuning.costly:
            return DECLINED  # It has been computed before, and is now worth keeping.
        if self.value_count == MOST_DIRECT_VALUES:
            return DECLINED
        cdef int result = value.args[0]
        if not is_copy(node.operation, self.values[result].element):
            self.values[self.value_count], result = value, self.value_count
            self.value_count += 1
        self.nodes.push_back(<PyObject*>node)
        self.node_values.push_back(result)
        return result

    cdef int leaf_value(self, View view) noexcept:
        cdef int count = self.formula.source_count
        cdef DirectOperand* source = &self.operands[count]
        cdef Value* value = &self.values[self.value_count]
        if self.value_count == MOST_DIRECT_VALUES or count == MOST_DIRECT_SOURCES:
            return DECLINED
        # Even if it is copied before the run: a job that has to warn reads its sources again.
        self.is_in_place |= overlap(addresses_of(view), self.written)
        if view.element.size <= 8 and count_of(view) == 1:
            start_value(value, IMMEDIATE, view.element, self.formula.immediate_count)
            memcpy(&self.immediates[value.index], address_of(view), view.element.size)
            value.is_thin = True
            self.formula.immediate_count += 1
        else:
            source.data, source.size = address_of(view), view.element.size
            if view.layout.shape == self.shape and is_dense(view.layout, source.size, False):
                source.strides.assign(view.layout.strides)
            else:
                broadcast_strides(view.layout, self.shape, source.strides)
                self.is_one_run = False
            for other in range(count):
                if self.operands[other].data == source.data:
                    if self.operands[other].strides == source.strides:
                        if is_same(self.values[self.source_values[other]].element, view.element):
                            return self.source_values[other]
            start_value(value, SOURCE, view.element, count)
            self.source_values[count] = self.value_count
            self.formula.source_count += 1
        self.value_count += 1
        return self.value_count - 1

    cdef int start_routine(self, int64_t row_length, int row_axes, uint64_t splats) except -1:
        cdef Phase* phase = &self.program.phases[0]
        cdef bint is_narrow = has_short_rows(self.program, phase, row_length)
        self.routine.phase, self.routine.streams, self.routine.row_length = phase, False, row_length
        self.routine.code = code_for(self.program, phase, splats, is_narrow)
        self.routine.row_extents.resize(row_axes)
        self.scratch_bytes = self.routine.code.scratch_bytes
        return 0

    cdef bint lay_out_one_run(self) except -1:
        for k in range(self.formula.source_count + 1):
            self.operands[k].buffer = -1
        self.start_routine(size_of(self.shape), 0, 0)
        return True

    cdef bint lay_out(self) except -1:
        """Fills in the routine, whose ports are the operands in order."""
        cdef Phase* phase = &self.program.phases[0]
        cdef Ints* layouts[MOST_DIRECT_SOURCES + 1]
        cdef DirectOperand* operand
        cdef Ints dense
        cdef int count = self.formula.source_count + 1, last
        cdef int64_t size = size_of(self.shape), stride, bits
        cdef uint64_t splats = 0
        for k in range(count):
            layouts[k] = &self.operands[k].strides
        collapse(self.shape, layouts, count)
        if not self.shape.size():
            self.shape.push_back(1)
            for k in range(count):
                layouts[k].push_back(self.operands[k].size)
        last = self.shape.size() - 1
        # Short rows would each be padded to a block, so then all operands become one dense row.
        cdef bint is_flat = last > 0 and self.shape[last] * phase.widest < kMaxBlock // 4
        for k in range(count):
            operand, stride, bits = &self.operands[k], layouts[k][0][last], 0
            for axis in range(last + 1 if self.program.has_loops else 0):
                bits |= layouts[k][0][axis] | <uintptr_t>operand.data
            operand.buffer = -1
            if is_flat:
                make_dense(self.shape, operand.size, dense)
            if (
                dense != operand.strides if is_flat else stride != operand.size and stride != 0
            ) or bits & (min(operand.size, 8) - 1):
                operand.buffer = 0
                if size > FEW_CELLS and (stride != operand.size or self.shape[last] < 8):
                    return False
            elif k == count - 1:
                operand.buffer += self.is_in_place
            else:
                splats |= <uint64_t>(stride == 0) << k

        self.start_routine(size if is_flat else self.shape[last], 0 if is_flat else last, splats)
        for k in range(count):
            operand = &self.operands[k]
            if operand.buffer == 0:
                operand.buffer = take(&self.scratch_bytes, size * operand.size)
                make_dense(self.shape, operand.size, dense)
                layouts[k] = &dense
            self.routine.accesses[k].row_strides.resize(self.routine.row_extents.size())
            for axis in range(self.routine.row_extents.size()):
                self.routine.row_extents[axis] = self.shape[last - 1 - axis]
                self.routine.accesses[k].row_strides[axis] = layouts[k][0][last - 1 - axis]
        return True


cdef inline bint is_doubtful(Read read) noexcept:
    try:
        return read.has_changed()
    except BaseException:
        return True  # The whole plan will meet the error again.
