# Shares the tasks of a plan's passes among threads.

# A long job returns to the interpreter this often, so that Ctrl-C can stop it.
cdef double SLICE_SECONDS = 0.04

ctypedef char* char_pointer


cdef cppclass Placed:
    # A pass, and for each operand its index among the job's addresses and an offset from there.
    PassData* data
    vector[size_t] sources
    vector[ptrdiff_t] offsets
    size_t first_task, end_task


cdef struct Run:
    vector[Placed]* passes
    char** addresses
    int* events
    size_t event_count, scratch_bytes, next_task, tasks
    double deadline


cdef void work(void* context) noexcept nogil:
    cdef Run* run = <Run*>context
    cdef Worker worker
    cdef Placed* placed = run.passes.data()
    cdef Placed* begun = NULL
    cdef size_t task, k
    worker.scratch = thread_scratch(run.scratch_bytes + run.event_count * sizeof(int))
    if not worker.scratch:
        return
    worker.events = <int*>(worker.scratch + run.scratch_bytes)
    memset(worker.events, 0, run.event_count * sizeof(int))
    take_float_flags()
    while True:
        task = claim(&run.next_task)
        if task >= run.tasks:
            break
        while task >= placed.end_task:
            placed += 1
        if placed != begun:
            begun = placed
            for k in range(placed.sources.size()):
                worker.origins[k] = run.addresses[placed.sources[k]] + placed.offsets[k]
            begin_pass(placed.data, &worker)
        run_task(placed.data, &worker, task - placed.first_task)
        if run.deadline and seconds_now() > run.deadline:
            break
    if begun:
        begun.data.kernels.finish_streaming()
    for k in range(run.event_count):
        if worker.events[k]:
            merge_flags(&run.events[k], worker.events[k])


cdef int raise_any_error() except -1:
    return -1 if PyErr_Occurred() else PyErr_CheckSignals()


cdef class Job:
    """Passes that write separate parts of one output."""

    cdef vector[Placed] passes
    cdef list tilings
    cdef size_t event_count, tasks
    cdef bint is_brief
    cdef readonly size_t scratch_bytes
    cdef readonly int threads

    def __cinit__(self, passes, spans, size_t event_count, int threads, bint is_brief):
        cdef vector[Reach] allowed
        for low, high in spans:
            allowed.push_back(Reach(low, high))
        cdef Tiling tiling
        cdef Placed placed
        self.tilings = []
        self.event_count = event_count
        self.is_brief = is_brief
        for tiling, sources, offsets in passes:
            self.tilings.append(tiling)
            placed.data = &tiling.data
            placed.sources = sources
            placed.offsets = offsets
            verify_placement(&placed, allowed)
            placed.first_task = self.tasks
            self.tasks += (tiling.data.units - 1) // tiling.data.units_per_task + 1
            placed.end_task = self.tasks
            self.passes.push_back(placed)
            self.scratch_bytes = max(self.scratch_bytes, tiling.scratch_bytes)
        self.scratch_bytes += kCacheLine - self.scratch_bytes % kCacheLine
        self.threads = min(<size_t>threads, self.tasks)

    def run(self, bytes sources, cnp.ndarray out):
        """Fills `out` from the packed source addresses. Returns each event's flags, or None."""
        cdef vector[char*] addresses = vector[char_pointer](len(sources) // sizeof(char*) + 1)
        cdef vector[int] events = vector[int](self.event_count)
        cdef size_t done = 0
        cdef int flags
        cdef Run run
        addresses[0] = <char*>cnp.PyArray_DATA(out)
        memcpy(addresses.data() + 1, <char*>sources, len(sources))
        run.passes = &self.passes
        run.addresses = addresses.data()
        run.events = events.data()
        run.event_count = self.event_count
        run.scratch_bytes = self.scratch_bytes
        run.tasks = self.tasks
        run.deadline = 0
        while done < self.tasks:
            run.next_task = done
            if self.is_brief:  # Not worth the wait to get the GIL back.
                work(&run)
            else:
                with nogil:
                    run.deadline = seconds_now() + SLICE_SECONDS
                    run_on_pool(work, &run, self.threads - 1)
            if run.next_task == done:
                raise MemoryError(f"cannot allocate {self.scratch_bytes} bytes of working memory")
            done = run.next_task
            raise_any_error()
        for flags in events:
            if flags:
                return [as_numpy_flags(flags) for flags in events]
        return None
