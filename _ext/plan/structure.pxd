# The one definition of a plan. The stages fill it in, and the executor runs it as it is.

cimport cython
from cpython.ref cimport PyObject
from libc.stdint cimport int16_t, int32_t, int64_t, intptr_t, uint64_t

from ..graph.elements cimport Element
from ..graph.layout cimport Ints, Span
from ..graph.operations cimport MAX_LOOP_ARGS
from ..graph.stl cimport deque, vector
from ..kernels.api cimport (
    Lead, Loop, LoopParams, MovePlan, Op, Reducer, RowsKernel, ScanKernel, Step, StepOperand,
)
from ..runtime._lazytensor_engine cimport Kernels
from .cache cimport Entry


# A program: what is computed for each element. It has no shapes, offsets or scalar values.

cdef enum ValueKind:
    SOURCE, IMMEDIATE, STEP, FIELD, TOTAL


cdef struct Value:  # It has no padding, since programs are found by its bytes.
    PyObject* operation
    Element element
    int16_t kind
    int16_t is_thin  # Whether it stays the same along the axes that the pass folds.
    int16_t index  # The number of a source or an immediate, or where a field starts.
    int16_t arg_count
    int16_t args[MAX_LOOP_ARGS]


cdef struct Sink:  # Likewise.
    int32_t value
    int32_t is_thin  # Whether it takes a total once, rather than for every term.


cdef cppclass Formula:
    vector[Value] values  # Each after its arguments.
    vector[Sink] sinks
    int source_count, immediate_count


cdef struct Instruction:
    Op op  # kNoOp for an input or an immediate.
    Element element
    int arg_count
    int args[MAX_LOOP_ARGS]
    int event  # Whom its floating-point flags are credited to; 0 for nobody.
    int32_t params[2]
    Loop loop  # Null for a register step.
    LoopParams loop_params
    PyObject* ufunc  # The operation, if the loop is a ufunc's.


cdef struct Port:
    # Where a phase meets an operand. Those number the sources, the sinks, then carried values.
    int operand, instruction
    Element element  # In the operand.
    # For a fold:
    Reducer reducer
    Op fold
    int term_size, parts, event  # A complex number is summed as two parts.
    bint tallies
    int twin  # The port of a carried value that is also its terms, or 0.


cdef cppclass Stage:
    # Either a chain of register steps, with a twin that notes flags after each...
    vector[Step] steps, noting_steps
    size_t width
    RowsKernel run_rows
    # ...or a call to a loop.
    Loop loop
    void* data
    int event
    intptr_t strides[MAX_LOOP_ARGS]
    # The loop's arguments, or all that the steps touch, and the bytes in their elements.
    vector[StepOperand] operands
    vector[size_t] sizes


cdef cppclass Code:
    # Slots number the ports, the immediates, the flags, then the temporaries.
    uint64_t splats  # The inputs that have one value for a whole row.
    bint sums  # Whether it adds the terms of the phase's one sum to those in their buffer.
    int watched  # The phase's flags, and those of such a sum.
    Kernels kernels  # The program's, or for short rows their narrow set.
    vector[Stage] stages
    vector[size_t] scales  # For each port: bytes per element, or 0 for a splat.
    vector[size_t] temporaries  # Where they lie in the scratch.
    size_t flags_slot, slot_count, spare, scratch_bytes, chunk
    int streamed_port  # The one that the last step writes, or -1 if a loop does.


cdef cppclass Phase:
    # One sweep over a tile. A thin one leaves out the folded axes, and works on totals.
    bint is_thin
    vector[Instruction] instructions  # The inputs and immediates come first.
    vector[Port] ports  # The inputs, then the outputs.
    vector[int] immediates
    int input_count
    int widest  # In bytes.
    int watched  # The flags that some register step wants to hear of.
    bint computes  # If not, its one input is copied or folded as it is.
    deque[Code] codes


cdef struct Carried:
    # A value that one phase leaves in the scratch for later ones.
    int size
    bint is_thin


@cython.final
@cython.no_gc
cdef class Program(Entry):
    cdef Kernels kernels
    cdef Formula formula
    cdef vector[Phase] phases
    cdef vector[Carried] carried
    cdef vector[PyObject*] events  # Null, then the operation of each value that warns.
    cdef vector[int] event_values  # The numbers of those values.
    cdef vector[PyObject*] references
    cdef double effort  # For each element, as bytes that could be moved in the same time.
    cdef bint folds, has_loops, is_thread_safe
    cdef int small_term_size  # Of the widest terms that are summed in int32, if any are.
    cdef object context
    # If its one sink is a scan:
    cdef ScanKernel scan
    cdef int scan_event
    cdef bint sorts  # Then a tile must hold whole lines.


# A schedule: how a program is run over one shape, whatever its operands' addresses.

cdef cppclass Operand:
    Ints strides
    int size
    bint needs_copy  # It is misaligned, or it is also written.
    bint is_cached  # Not worth fetching ahead: small, or just read by another operand.
    bint streams
    # Sinks whose elements alternate are written together, by the first of them.
    int woven  # How many for the first, 0 for the others, and 1 for any other operand.
    int64_t weave_stride


cdef cppclass Space:
    Ints shape  # The fastest axis first.
    vector[Operand] operands
    int source_count, sink_count
    int first_folded, end_folded  # A pass that folds has its axes as kept, folded, kept.
    int64_t scanned  # The sink's stride along the axis that is scanned, or 0.


cdef cppclass Access:
    # How a tile reaches an operand: in place, or in a buffer that moves fill or empty.
    bint is_buffered
    MovePlan* first
    MovePlan* second
    size_t buffer, relay
    Ints row_strides
    # The stretches of memory to fetch ahead of a tile, if `run_size` is not 0.
    int64_t run_size, run_offset
    Ints run_extents, run_strides
    bint is_fetched_in_turn  # One run after another, and not four side by side.
    # A fold takes the tile as [outer][count][inner], and keeps a stack of totals.
    size_t outer, count, inner
    size_t pitch  # If it is not 0, the rows are read where they lie, so far apart.
    size_t work, totals, total_size


cdef cppclass Routine:
    # One phase of one shape of tile.
    Phase* phase
    Code* code
    vector[Access] accesses  # For each port.
    int64_t row_length
    Ints extents, row_extents
    bint streams
    vector[Lead] leads


@cython.final
@cython.no_gc
cdef class Schedule(Entry):
    cdef Program program
    cdef Space space
    cdef Ints tile
    cdef int scanned_axis  # Or -1.
    cdef Ints shifts  # From each operand's first element in the region to that in the space.
    cdef Ints homes  # Where each carried value lies in the scratch.
    cdef Ints counts, ragged  # For each axis of the grid of tiles, fastest first.
    cdef vector[int64_t] steps  # For each axis of the grid and each operand.
    cdef vector[Routine] routines  # For each shape of tile and each phase.
    cdef vector[MovePlan*] moves
    # A unit is one segment of the tiles that add up to one tile of totals; without a fold, a tile.
    cdef int64_t units, units_per_task, folded_tiles, segment_tiles, segments
    cdef size_t scratch_bytes
    cdef vector[Span] reaches  # What all the tiles touch of each operand, from its first element.


# A plan: the passes of one evaluation, and where their operands lie.

cdef cppclass Affine:
    # A position for each index of a box.
    Ints strides
    int64_t offset


cdef cppclass Box:
    # Part of a value that is wanted: where its elements lie in the value, and where they go.
    Ints shape
    Affine root, out
    int goal
    int layer  # Boxes that hold different terms of the same totals are in different layers.
    int followers  # How many after it, in a list, are woven with it.


cdef cppclass Place:
    PyObject* storage
    Affine at
    Element element
    uint64_t serial  # The storage's, which changes if it is given a new definition.
    bint is_table  # A gather may read any of it, so it is one element, and is never copied.
    bint was_pending  # When it was planned. If it is a sink, the pass allocates it.
    # Set when the pass runs:
    char* origin
    int64_t segment_stride  # Between the partial results of a fold.


cdef struct Use:
    # A read that a pass goes through, with the view that it had then.
    PyObject* read
    PyObject* view
    int place  # If it is a source; else -1.
    int part


cdef struct Witness:
    # A step of a fused function, and the value that stands for it in a part.
    PyObject* line
    PyObject* operation
    int part, value


cdef struct Part:
    # A region of a pass. Its places are its sources, then its sinks.
    int first_place, first_box, box_count, first_immediate
    PyObject* program
    PyObject* schedule
    int64_t first_task, end_task, first_event  # Set when the pass runs.
    int64_t first_segment  # Where its partial totals start among those of the pass.


cdef struct Range:
    int first, end


cdef struct Pass:
    Range parts, uses, covered
    int threads, segments
    bint is_brief
    bint has_gaps  # Whether some of its partial totals are never written.
    bint is_in_place  # Whether the addresses of a source meet those of a sink.
    int64_t traffic


@cython.final
@cython.no_gc
cdef class Plan:
    cdef vector[Pass] passes  # In the order in which they run.
    cdef size_t passes_done
    cdef vector[Part] parts
    cdef vector[Place] places
    cdef vector[Box] boxes
    cdef vector[uint64_t] immediates
    cdef vector[Use] uses
    cdef vector[PyObject*] covered  # Pending values that are computed whole, but not kept.
    cdef vector[Witness] witnesses
    cdef vector[PyObject*] roots, targets  # Views. A null target means the root's own storage.
    cdef vector[PyObject*] selections  # If it needs any that are pending, it has no passes.
    cdef vector[PyObject*] references
    cdef bint holds_uses
    cdef bint ignores_signals
    cdef bint is_checked  # Whether its sources are known to be fresh.
    cdef int64_t* tallies  # Of a count. A thread has `TALLY_COPIES` tables of `bins` and a spare.
    cdef int64_t bins
    cdef public str reason  # Why it runs, for a profile.
    cdef public object progress  # If set, it is called with the fraction that is done.
    cdef vector[int] flags  # What the last pass raised, for each event of each part.

    cdef int keep(self, thing) except -1
    cdef void release_uses(self, Pass* done) noexcept
    cdef void clear(self) noexcept


cdef inline Place* places_of(Plan plan, Part* part) noexcept:
    return &plan.places[part.first_place]


cdef inline Ints* shape_of(Plan plan, Part* part) noexcept:
    return &plan.boxes[part.first_box].shape


cdef inline int sources_in(Part* part) noexcept:
    return (<Program>part.program).formula.source_count


cdef inline int operands_in(Part* part) noexcept:
    return sources_in(part) + (<Program>part.program).formula.sinks.size()


cdef uint64_t next_serial() noexcept
cdef Plan new_plan()
cdef void recycle(Plan plan) noexcept
