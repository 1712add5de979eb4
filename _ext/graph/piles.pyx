"""Tells what to compute early, so that pending values keep neither much memory nor long graphs."""

from cpython.ref cimport PyObject
from libc.stdint cimport int64_t, uintptr_t
from libcpp.unordered_set cimport unordered_set

from .nodes cimport Read, reader_of, reads_of, waiting_values
from .ownership cimport Ownership, base_of, held_growth, survey_held
from .stl cimport vector


cdef extern from "Python.h":
    Py_ssize_t Py_REFCNT(PyObject*)  # A count that is out costs only time or memory here.


cdef int64_t PILE_BYTES = 8 << 20
cdef int64_t BYTES_PER_VISIT = 4096  # A longer search is repeated less often.
cdef int64_t BYTES_PER_STEP = 2048  # Roughly, with its views, its reads and a scalar.

cdef int64_t search_interval = PILE_BYTES
cdef int64_t least_waiting = FEW_WAITING  # Since the last search among them.


cdef struct Recount:
    PyObject* storage
    Py_ssize_t reads_done


cdef bint is_still_too_deep(Storage root) except -1:
    """Counts the depth of every pending value beneath it afresh."""
    cdef unordered_set[uintptr_t] counted
    cdef vector[Recount] path
    cdef Storage storage, source
    path.push_back(Recount(<PyObject*>root, 0))
    root.depth = 0
    while not path.empty():
        storage = <Storage>path.back().storage
        if path.back().reads_done == len(storage.reads):
            path.pop_back()
            continue
        source = (<Read>storage.reads[path.back().reads_done]).view.storage
        if source.depth and counted.insert(<uintptr_t><PyObject*>source).second:
            path.push_back(Recount(<PyObject*>source, 0))
            source.depth = 0
        else:
            storage.depth = max(storage.depth, source.depth + 1)
            path[path.size() - 1].reads_done += 1
    return root.depth > MAX_DEPTH


cdef bint is_only_read(Storage storage) noexcept:
    """Whether pending values, and no tensor, hold views of this storage."""
    cdef PyObject* read = storage.first_reader
    if storage.view_count > storage.read_view_count:
        return False
    while read:
        if Py_REFCNT(<PyObject*>(<Read>read).view) > (<Read>read).view.read_count:
            return False
        read = (<Read>read).next
    return True


cdef bint is_abandoned(list storages) except -1:
    """Whether the memory of one owner would be freed along with these storages' readers."""
    cdef dict dropped = {}
    cdef PyObject* holder
    cdef Storage storage
    for storage in storages:
        if not is_only_read(storage):
            return False
        holder = <PyObject*>storage.array
        while holder:
            count = dropped[<uintptr_t>holder] = dropped.get(<uintptr_t>holder, 0) + 1
            if Py_REFCNT(holder) > count:
                break
            if holder == storage.ownership.owner:
                return True
            holder = base_of(holder)
    return False


cdef list results_after(list reads, int64_t size, set passed):
    """The values to compute so that these reads of `size` bytes are dropped.

    They are the first on each path that a tensor holds, or that are much smaller.
    """
    cdef list results = []
    cdef Read read
    cdef Storage reader
    while reads:
        read = reads.pop()
        reader = reader_of(read)
        if reader is None or reader in passed:
            continue
        passed.add(reader)
        if reader.size <= size // 16 or not is_only_read(reader):
            results.append(reader)
        else:
            reads += reads_of(reader)
    return results


cdef list in_order_made(storages):
    return [storage for _, storage in sorted([((<Storage>s).serial, s) for s in storages])]


def cheaper_results(list reads, int64_t size):
    """The values to compute instead of copying `size` bytes for these reads, if that is cheaper."""
    cdef set passed = set()
    cdef bint was_collecting = PyGC_Disable()
    try:
        results = results_after(list(reads), size, passed)
    finally:
        if was_collecting:
            PyGC_Enable()
    if 2 * sum([(<Storage>result).size for result in results]) >= size:
        return []
    if any([(<Storage>step).size // 64 > size for step in passed]):
        return []  # A broadcast can dwarf its source, however small the sum of it.
    return in_order_made(results)


cdef list piled_up():
    """The values to compute now, since they alone keep far more memory alive than they need."""
    if held_growth() <= search_interval:
        return None
    cdef bint was_collecting = PyGC_Disable()
    try:
        return search_for_piles()
    finally:
        if was_collecting:
            PyGC_Enable()


cdef list search_for_piles():
    global search_interval
    cdef dict by_owner = {}, sharers = {}
    cdef list abandoned = [], sizes = []
    cdef set chosen = set()
    cdef int64_t visits = 0
    cdef Ownership* held = survey_held()
    while held:
        by_owner.setdefault(<uintptr_t>held.owner, []).append(<Storage>held.storage)
        held, visits = held.next, visits + 1
    for storages in by_owner.values():
        if is_abandoned(storages):
            size, passed = (<Storage>storages[0]).ownership.bytes, set()
            reads = [read for storage in storages for read in reads_of(storage)]
            abandoned.append((size, results_after(reads, size, passed)))
            visits += len(passed)
    for _, results in abandoned:
        for result in results:
            sharers[result] = sharers.get(result, 0) + 1
    for size, results in abandoned:
        if 2 * sum([(<Storage>result).size // sharers[result] for result in results]) < size:
            sizes.append(size)
            chosen.update(results)
    search_interval = PILE_BYTES + BYTES_PER_VISIT * visits
    # One large source is a job's input, not something that a loop piles up.
    return in_order_made(chosen) if sum(sizes) - max(sizes, default=0) > PILE_BYTES else None


cdef bint has_doubled(int64_t waiting) noexcept:
    """So that searching among values which stay pending takes no quadratic time."""
    global least_waiting
    least_waiting = min(least_waiting, waiting)
    if waiting < 2 * least_waiting:
        return False
    least_waiting = waiting
    return True


cdef list smaller_than_their_steps(Storage newest):
    """The values that tensors hold and that would take less memory computed, the newest first."""
    cdef bint was_collecting = PyGC_Disable()
    try:
        return search_waiting(newest)
    finally:
        if was_collecting:
            PyGC_Enable()


cdef list search_waiting(Storage newest):
    cdef dict steps_beneath = {}
    cdef list chosen = [], reads
    cdef Storage value
    cdef Read read
    cdef double steps
    for value in in_order_made(waiting_values()):
        steps = steps_beneath.pop(value, 0) + 1
        if value is newest or value.line is not None or value.home is not None:
            continue  # One is not yet the caller's, and the gates bound the others.
        if is_only_read(value):
            reads = reads_of(value)
            for read in reads:  # Each is charged a share, so that no step counts twice.
                reader = reader_of(read)
                steps_beneath[reader] = steps_beneath.get(reader, 0) + steps / len(reads)
        elif value.size <= steps * BYTES_PER_STEP:
            chosen.append(value)
    chosen.reverse()
    return chosen
