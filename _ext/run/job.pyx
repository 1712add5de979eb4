"""Shares the tasks of one pass among threads."""

from cpython.exc cimport PyErr_CheckSignals, PyErr_Occurred
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memset

from ..graph.layout cimport ceil_divide
from ..kernels.api cimport kCacheLine, seconds_now, take_float_flags
from ..plan.structure cimport Part, Place, Program, Schedule
from .tiles cimport Worker, begin_region, run_task


cdef extern from "runtime/pool.h" namespace "lt" nogil:
    void run_on_pool(void (*)(void*, int) noexcept nogil, void*, int)


cdef extern from "runtime/support.h" namespace "lt" nogil:
    void merge_flags(int*, int)


cdef extern from "system/system.h" namespace "lt::system" nogil:
    char* thread_scratch(size_t)


# A long job returns to the interpreter this often, so that Ctrl-C can stop it.
cdef double SLICE_SECONDS = 0.04


cdef struct Job:
    Part* parts
    Place* places
    uint64_t* immediates
    int64_t* tallies
    int64_t bins
    int* flags
    size_t most_events, scratch_bytes
    Tasks* tasks
    int has_flags
    double deadline


cdef Worker* thread_worker(size_t scratch_bytes, size_t events) noexcept nogil:
    """Too large for a small stack, it lies before the scratch. NULL if there is no memory."""
    cdef size_t room = ceil_divide(sizeof(Worker), 4096) * 4096  # Keeps the scratch aligned.
    cdef Worker* worker = <Worker*>thread_scratch(room + scratch_bytes + events * sizeof(int))
    if worker:
        worker.scratch = <char*>worker + room
        worker.flags = <int*>(worker.scratch + scratch_bytes)
        memset(worker.flags, 0, events * sizeof(int))
    return worker


cdef void hand_in_flags(Job* job, Part* part, Worker* worker) noexcept nogil:
    cdef size_t event
    for event in range(1, (<Program>part.program).events.size()):
        if worker.flags[event]:
            merge_flags(&job.flags[part.first_event + event], worker.flags[event])
            merge_flags(&job.has_flags, True)
            worker.flags[event] = 0


cdef void work(void* context, int seat) noexcept nogil:
    cdef Job* job = <Job*>context
    cdef Worker* worker = thread_worker(job.scratch_bytes, job.most_events)
    cdef Part* part = job.parts
    cdef Part* begun = NULL
    cdef size_t task = 0, turn = 0
    if not worker:
        return
    worker.tails.count, worker.bins = 0, job.bins
    if job.tallies:
        worker.tallies = job.tallies + seat * tally_size(job.bins)
    take_float_flags()
    while job.tasks.claim(seat, turn, task):
        if task < part.first_task:
            part = job.parts
        while task >= part.end_task:
            part += 1
        if part != begun:
            if begun:
                hand_in_flags(job, begun, worker)
            begun = part
            worker.places = job.places + part.first_place
            worker.immediates = job.immediates + part.first_immediate
            begin_region(<Schedule>part.schedule, worker)
        run_task(<Schedule>part.schedule, worker, task - part.first_task)
        if job.deadline and seconds_now() > job.deadline:
            break
    if begun:
        hand_in_flags(job, begun, worker)
        if job.deadline:
            worker.kernels.finish_streaming(&worker.tails)


cdef void share_work(Work work, void* context, int helpers) noexcept nogil:
    run_on_pool(work, context, helpers)


cdef char* scratch_memory(size_t size) noexcept:
    return thread_scratch(size)


cdef int report_progress(Plan plan, double share) except -1:
    """The passes count by the bytes that they move."""
    cdef double done = plan.passes[plan.passes_done].traffic * share, total = 0
    for index in range(plan.passes.size()):
        total += plan.passes[index].traffic
        done += plan.passes[index].traffic * (index < plan.passes_done)
    plan.progress(done / total)
    return 0


cdef int raise_any_error(Plan plan) except -1:
    return -1 if PyErr_Occurred() else 0 if plan.ignores_signals else PyErr_CheckSignals()


cdef bint run_job(Plan plan, Pass* one) except -1:
    """Runs a pass whose places have their origins. Returns whether `plan.flags` has any."""
    cdef Job job
    cdef Part* part
    cdef Tasks tasks
    cdef size_t task_count = 0, events = 0, count, left
    memset(&job, 0, sizeof(job))
    for index in range(one.parts.first, one.parts.end):
        part = &plan.parts[index]
        schedule, count = <Schedule>part.schedule, (<Program>part.program).events.size()
        part.first_task, part.first_event = task_count, events
        task_count += 1
        if schedule.units > 1:
            task_count += (schedule.units - 1) // schedule.units_per_task
        part.end_task = task_count
        events, job.most_events = events + count, max(job.most_events, count)
        job.scratch_bytes = max(job.scratch_bytes, schedule.scratch_bytes)
    job.scratch_bytes += kCacheLine - job.scratch_bytes % kCacheLine
    plan.flags.assign(events, 0)
    job.parts, job.places = &plan.parts[one.parts.first], plan.places.data()
    job.immediates, job.flags = plan.immediates.data(), plan.flags.data()
    job.tallies, job.bins = plan.tallies, plan.bins
    cdef int helpers = min(<size_t>one.threads, task_count) - 1
    tasks.divide(task_count, helpers + 1)
    job.tasks, left = &tasks, task_count
    while left:
        if one.is_brief:
            work(&job, 0)
        else:
            with nogil:
                job.deadline = seconds_now() + SLICE_SECONDS
                run_on_pool(work, &job, helpers)
        if tasks.left() == left:
            raise MemoryError(f"cannot allocate {job.scratch_bytes} bytes of working memory")
        left = tasks.left()
        raise_any_error(plan)
        if plan.progress is not None:
            report_progress(plan, 1 - left / <double>task_count)
    return job.has_flags
