"""What a pass asks of the machine: threads, streaming stores, which operands to copy or fetch."""

from cpython.ref cimport PyObject
from libc.stdint cimport int64_t, uintptr_t

from ..graph.layout cimport Ints, Span, distinct_in, magnitude, overlap, size_of, span_of
from ..graph.nodes cimport Storage
from ..graph.stl cimport vector
from ..runtime._lazytensor_engine cimport get_num_threads
from .cache cimport schedules
from .schedule cimport build_schedule
from .structure cimport (
    Operand, Part, Place, Program, Schedule, Space, operands_in, places_of, shape_of, sources_in,
)
from .tuning cimport BRIEF_BYTES, LARGEST_CACHE, tuning
from .verify cimport verify_placement


cdef struct Budget:
    int threads  # For each region.
    bint streams  # Whether the output would be pushed out of the cache before anyone read it.
    Span written  # The addresses of the sinks that have memory already.


# Only the partitioner uses them. They keep their memory from one pass to the next.
cdef Space region
cdef vector[int64_t] key


cdef bint schedule_pass(Plan plan, Pass* one) except -1:
    """False if its regions would fold into too many partial totals."""
    cdef Budget budget = budget_for(plan, one)
    cdef Part* part
    cdef Schedule schedule
    for index in range(one.parts.first, one.parts.end):
        part = &plan.parts[index]
        describe(plan, part, budget)
        make_key(part, budget)
        schedule = <Schedule>schedules.get(key)
        if schedule is None:
            schedule = build_schedule(<Program>part.program, region, budget.threads)
            schedules.put(key, schedule, plan.references)
        plan.keep(schedule)
        part.schedule = <PyObject*>schedule
        verify_placement(plan, part)
    one.segments, one.has_gaps = schedule.segments, False
    return one.parts.end - one.parts.first == 1 or place_partial_totals(plan, one)


cdef bint place_partial_totals(Plan plan, Pass* one) except -1:
    """Each layer of regions gets as many sets of totals as the most that one of them fills."""
    cdef Ints ends
    cdef Part* part = &plan.parts[one.parts.first]
    cdef int64_t terms = 0, segments
    cdef int layer
    if not (<Program>part.program).folds:
        return True
    for index in range(one.parts.first, one.parts.end):
        part = &plan.parts[index]
        layer, segments = plan.boxes[part.first_box].layer, (<Schedule>part.schedule).segments
        while ends.size() <= layer:
            ends.push_back(0)
        ends[layer] = max(ends[layer], segments)
        one.has_gaps |= layer or segments != one.segments
        terms += size_of(shape_of(plan, part)[0])
    for layer in range(1, ends.size()):
        ends[layer] += ends[layer - 1]
    for index in range(one.parts.first, one.parts.end):
        layer = plan.boxes[plan.parts[index].first_box].layer
        if layer:
            plan.parts[index].first_segment = ends[layer - 1]
    one.segments = ends.back()
    totals = <Storage>places_of(plan, part)[sources_in(part)].storage
    return not one.has_gaps or 2 * one.segments * size_of(totals.layout.shape) <= terms


cdef inline Span addresses_at(Place* place, Ints* shape) noexcept:
    cdef int64_t start = <uintptr_t>(<Storage>place.storage).data + place.at.offset
    return span_of(shape[0], place.at.strides, start, place.element.size)


cdef inline bint is_written(Place* source, Ints* shape, Span written) noexcept:
    if (<Storage>source.storage).is_pending:
        return False
    return overlap(addresses_at(source, shape), written)


cdef Budget budget_for(Plan plan, Pass* one) noexcept:
    cdef Budget budget = Budget(get_num_threads(), False, Span(0, 0))
    cdef Part* part
    cdef Place* place
    cdef Ints* shape
    cdef Span span
    cdef int64_t size, written = 0, cache = min(tuning.l3, <int64_t>LARGEST_CACHE)
    cdef double effort = 0
    one.traffic, one.is_in_place = 0, False
    for index in range(one.parts.first, one.parts.end):
        part = &plan.parts[index]
        shape = shape_of(plan, part)
        effort += size_of(shape[0]) * (<Program>part.program).effort
        budget.threads = budget.threads if (<Program>part.program).is_thread_safe else 1
        for k in range(operands_in(part)):
            place = &places_of(plan, part)[k]
            size = distinct_in(shape[0], place.at.strides) * place.element.size
            one.traffic += size
            written += size * (k >= sources_in(part))
            if k >= sources_in(part) and not (<Storage>place.storage).is_pending:
                span = addresses_at(place, shape)
                if budget.written.high:
                    span.low = min(span.low, budget.written.low)
                budget.written = Span(span.low, max(span.high, budget.written.high))
    for index in range(one.parts.first, one.parts.end if budget.written.high else 0):
        part = &plan.parts[index]
        for k in range(sources_in(part)):
            place = &places_of(plan, part)[k]
            one.is_in_place |= is_written(place, shape_of(plan, part), budget.written)

    effort = max(effort, <double>one.traffic)
    one.threads = <int>max(1.0, min(<double>budget.threads, effort / tuning.parallel_bytes))
    one.is_brief = one.threads == 1 and effort < BRIEF_BYTES
    budget.threads = max(1, one.threads // (one.parts.end - one.parts.first))
    # In place, the output's lines have just been read, so streaming would gain nothing.
    budget.streams = one.traffic > cache * 3 // 4 and written > cache // 8 and not one.is_in_place
    one.is_brief &= not budget.streams
    return budget


cdef int describe(Plan plan, Part* part, Budget budget) except -1:
    """Fills `region` with all that a schedule may depend on."""
    cdef Program program = <Program>part.program
    cdef Place* places = places_of(plan, part)
    cdef Operand* operand
    cdef int sources = sources_in(part)
    region.shape = shape_of(plan, part)[0]
    region.source_count, region.sink_count = sources, program.formula.sinks.size()
    region.operands.resize(operands_in(part))
    region.scanned = 0
    if program.scan:
        scan = <Storage>places[sources].storage
        region.scanned = scan.layout.strides[scan.operation.axis]
    for k in range(region.operands.size()):
        operand = &region.operands[k]
        operand.strides.assign(places[k].at.strides)
        operand.size, operand.woven, operand.weave_stride = places[k].element.size, 1, 0
        operand.needs_copy = program.has_loops and is_misaligned(&places[k])
        operand.is_cached, operand.streams = True, False
        if places[k].is_table:
            operand.size, operand.needs_copy = 1, False
        elif k < sources:
            operand.needs_copy |= is_written(&places[k], &region.shape, budget.written)
            operand.is_cached = is_cached(places, sources, k)
        else:
            operand.streams = budget.streams and not program.formula.sinks[k - sources].is_thin
            operand.streams &= not program.scan
    if part.box_count > 1 and not program.folds:
        find_weave(&places[sources], &region.operands[sources], part.box_count)
    return 0


cdef bint is_misaligned(Place* place) noexcept:
    cdef int64_t bits = <uintptr_t>(<Storage>place.storage).data + place.at.offset
    for stride in place.at.strides:
        bits |= stride
    return bits % min(place.element.size, 8) != 0


cdef bint is_cached(Place* sources, int count, int number) noexcept:
    cdef Place* source = &sources[number]
    if distinct_in(region.shape, source.at.strides) * source.element.size <= tuning.l2 // 2:
        return True
    for other in range(count):
        if sources[other].storage == source.storage:
            if 0 < sources[other].at.offset - source.at.offset < tuning.l2 // 2:
                if sources[other].at.strides == source.at.strides:
                    return True
    return False


cdef void find_weave(Place* sinks, Operand* operands, int count) noexcept:
    """Marks sinks that lie side by side in one array, closer than the elements of each."""
    cdef int64_t apart = sinks[1].at.offset - sinks[0].at.offset
    for k in range(count):
        if sinks[k].storage != sinks[0].storage or sinks[k].at.strides != sinks[0].at.strides:
            return
        if sinks[k].at.offset != sinks[0].at.offset + k * apart:
            return
    for stride in sinks[0].at.strides:
        if magnitude(stride) <= magnitude(apart):
            return
    for k in range(count):
        operands[k].woven = 0
    operands[0].woven, operands[0].weave_stride = count, apart


cdef int make_key(Part* part, Budget budget) except -1:
    cdef Operand* operand
    cdef int rank = region.shape.size()
    key.resize(3 + rank + region.operands.size() * (1 + rank))
    cdef int64_t* at = key.data()
    at[0], at[1] = <uintptr_t>part.program, budget.threads
    at[2] = region.scanned or region.operands[region.source_count].weave_stride
    at += 3
    for axis in range(rank):
        at[axis] = region.shape[axis]
    at += rank
    for k in range(region.operands.size()):
        operand = &region.operands[k]
        for axis in range(rank):
            at[axis] = operand.strides[axis]
        at[rank] = operand.needs_copy | operand.is_cached << 1 | operand.streams << 2
        at += rank + 1
    return 0
