"""Each thread's unfilled arrays: ndarrays that are in use before their memory has been written.

The one rule is that nothing without gates runs while it could see such an array, or change what
one reads. The gates keep it for the code that they are in. For Python code that starts with no
instruction to announce it, such as a finalizer, a signal handler or a `__hash__`, the interpreter
calls `on_frame`.
"""

cimport cython
cimport numpy as cnp
from cpython.dict cimport PyDict_SetItem
from cpython.exc cimport PyErr_Fetch, PyErr_Restore
from cpython.ref cimport PyObject
from cpython.weakref cimport PyWeakref_NewRef
from cython.operator cimport dereference, predecrement
from libc.stdint cimport uint64_t
from libc.string cimport memset

from ..graph.elements cimport kind_of
from ..graph.handle cimport Handle, tensor_of
from ..graph.lock cimport forget_weak_pointers, if_alive, locked, references_to
from ..graph.nodes cimport (
    Read, blank_like, copy_of_view, is_whole, reader_of, reads_of, shared_view, view_like,
)
from ..graph.operations cimport FOLD, cast, is_never_fused
from ..graph.piles cimport PyGC_Disable, PyGC_Enable
from ..kernels.api cimport kLoopCost
from ..record.recording cimport record
from ..run.evaluate cimport compute, run_together
from ..run.profiling cimport recorders
from ..runtime.buffers cimport new_strided
from .cpython_api cimport (
    Evaluator, PyThreadState_GetDict, RawFrame, ThreadState, code_in, evaluator, has_trace_function,
    offset_in, set_evaluator, thread_number,
)
from .following cimport has_gates_at, thresholds
from .lines cimport note_fill
from .orders cimport is_c_order

from ..system.probes import after_fork

cnp.import_array()


cdef extern from "front/cpython.h":
    """
    struct OwnState {
      uint64_t thread;  // A thread of C's can have one state of Python's after another.
      PyObject* table;
      int nested_frames;
    };
    static thread_local OwnState own;
    """
    cdef struct OwnState:
        uint64_t thread
        PyObject* table
        int nested_frames

    OwnState own
    PyObject* evaluate_frame "_PyEval_EvalFrameDefault"(ThreadState*, RawFrame*, int) noexcept


cdef enum:
    # While `on_frame` is called, each Python frame takes some of C's stack.
    MOST_NESTED_FRAMES = 48
    POISON = 0x5A
    # A held array is filled along with what reads it, if that took so many register steps or any
    # loop. Fewer cost less to repeat than to store, and the planner stores what it has repeated.
    COSTLY = 24

cdef Py_ssize_t tables_in_use = 0  # On any thread.
cdef bint is_switching = False


@cython.final
cdef class Table(Ledger):
    def __cinit__(self):
        self.dying, self.fortran = [], []


@cython.final
cdef class Keeper:
    """Holds a thread's table for as long as Python knows the thread."""

    cdef Table table

    def __dealloc__(self):
        if own.table == <PyObject*>self.table:
            own.table = NULL


cdef inline PyObject* table_if_any() noexcept:
    return own.table if own.thread == thread_number() else NULL


cdef Table current_table():
    """For a gate, on its way in."""
    cdef PyObject* found = table_if_any()
    cdef Keeper keeper
    if not found:
        keeper = Keeper.__new__(Keeper)
        keeper.table = Table.__new__(Table)
        PyDict_SetItem(<object>PyThreadState_GetDict(), Keeper, keeper)
        found = <PyObject*>keeper.table
        own.thread, own.table = thread_number(), found
    if has_unfilled(<Table>found) and evaluator() != on_frame:
        barrier(<Table>found, "frames are no longer watched")
    if (<Table>found).error is not None:
        raise_deferred(<Table>found)
    return <Table>found


cdef Table enter_engine(Table table):
    """Until it is left, Python code runs with no barrier, and any gates in it get another table.

    That code is lazytensor's or NumPy's own. A finalizer that breaks in can reach nothing unfilled.
    """
    cdef Table previous = <Table>own.table
    if table.inner is None:
        table.inner = Table.__new__(Table)
        table.inner.outer = table
    own.table = <PyObject*>table.inner
    return previous


cdef int leave_engine(Table table, Table previous) except -1:
    if previous is not table:
        own.table = <PyObject*>previous
        return 0
    forget_temporaries(table)
    try:
        while table.warnings:
            line, message = table.warnings.pop(0)
            line.give(message)
    finally:
        table.warnings.clear()
        own.table = <PyObject*>table
    return 0


cdef Table engine_table():
    """That of the gate which has entered the engine."""
    cdef PyObject* found = table_if_any()
    if not found or (<Table>found).outer is None:
        raise RuntimeError("only a gate can make an unfilled array")
    return (<Table>found).outer


cdef PyObject* on_frame(ThreadState* thread, RawFrame* frame, int is_thrown) noexcept:
    cdef PyObject* result
    if table_if_any() or own.nested_frames >= 4 * MOST_NESTED_FRAMES:
        (<void (*)(RawFrame*) noexcept>locked(before_frame))(frame)
    own.nested_frames += 1
    result = evaluate_frame(thread, frame, is_thrown)
    own.nested_frames -= 1
    return result


cdef void before_frame(RawFrame* frame) noexcept:
    cdef PyObject* table = table_if_any()
    if table and has_unfilled(<Table>table):
        if own.nested_frames >= MOST_NESTED_FRAMES:
            settle(<Table>table, "calls are nested deeply")
        elif not has_gates_at(code_in(frame), offset_in(frame)):
            settle(<Table>table, "{} runs without gates", <object>code_in(frame))
    elif own.nested_frames >= 4 * MOST_NESTED_FRAMES:
        update_watch(False)  # Another thread's arrays must not cost this one its stack.


cdef void update_watch(bint may_watch=True) noexcept:
    """Frames are watched while any thread has unfilled arrays, unless another tool has them."""
    global is_switching
    while is_switching:  # With no GIL, a switch stops every thread, and may first have to wait.
        with nogil:
            pass
    cdef bint is_wanted = may_watch and tables_in_use > 0
    if evaluator() == (<Evaluator>evaluate_frame if is_wanted else <Evaluator>on_frame):
        is_switching = True
        set_evaluator(<Evaluator>on_frame if is_wanted else <Evaluator>evaluate_frame)
        is_switching = False


cdef bint may_leave_unfilled() noexcept:
    """Not under a debugger, nor while another tool evaluates the frames."""
    return (
        own.nested_frames < MOST_NESTED_FRAMES and not has_trace_function()
        and evaluator() in (on_frame, <Evaluator>evaluate_frame)
    )


def forget_other_threads():
    global is_switching, tables_in_use
    cdef PyObject* table = table_if_any()
    is_switching, tables_in_use = False, 0
    while table and <object>table is not None:
        tables_in_use += has_unfilled(<Table>table)
        table = <PyObject*>(<Table>table).outer
    if not tables_in_use:
        update_watch()


after_fork(forget_other_threads)


@cython.final
cdef class Entry(Home):
    """It and its storage hold each other, until the array is filled or dies."""

    def __call__(self, reference):
        self.close()

    cdef void close(self) noexcept:
        global tables_in_use
        if self.array == NULL:
            return
        array = if_alive(self.array)
        self.array = NULL
        self.table.entries.erase(<uintptr_t>self.start)
        if not has_unfilled(self.table):
            self.table.nodes, self.table.work, self.table.reads_lent_memory = 0, 0, False
            tables_in_use -= 1
        self.value.storage.home = None
        if not tables_in_use:
            update_watch()
        self.reference = self.value = self.blank = self.hidden = None
        forget_weak_pointers(array)


cdef int enter(Table table, cnp.ndarray array, View value) except -1:
    global tables_in_use
    cdef Entry entry = Entry.__new__(Entry)
    entry.reference = PyWeakref_NewRef(array, entry)
    entry.table, entry.value, entry.start = table, value, cnp.PyArray_BYTES(array)
    table.entries[<uintptr_t>entry.start] = <uintptr_t><PyObject*>entry
    entry.array, value.storage.home = <PyObject*>array, entry
    tables_in_use += table.entries.size() == 1
    update_watch()
    return 0


cdef Entry entry_of(Table table, cnp.ndarray array):
    """That of the unfilled array which this one is a view of, however NumPy made the view."""
    cdef char* address = cnp.PyArray_BYTES(array)
    cdef ordered_map[uintptr_t, uintptr_t].iterator after = table.entries.upper_bound(
        <uintptr_t>address
    )
    if after == table.entries.begin():
        return None
    cdef Entry entry = <Entry><PyObject*>dereference(predecrement(after)).second
    return entry if address < entry.start + entry.value.storage.size else None


cdef void note_temporary(Table table, value) noexcept:
    """For an operand that only the interpreter's stack holds, until the engine is next left."""
    if not (has_unfilled(table) and cnp.PyArray_CheckExact(value)):
        return
    cdef Entry entry = entry_of(table, <cnp.ndarray>value)
    if entry is not None and (
        entry.array == <PyObject*>value
        or entry.array == cnp.PyArray_BASE(<cnp.ndarray>value) and references_to(entry.array) == 1
    ):
        entry.is_dying = True
        table.dying.append(entry)


cdef void forget_temporaries(Table table) noexcept:
    while table.dying:
        (<Entry>table.dying.pop()).is_dying = False


cdef View view_of_array(Table table, cnp.ndarray array):
    """What a step reads. It needs no copy and no check, since every write passes a gate."""
    cdef Entry entry = entry_of(table, array)
    cdef View view
    if entry is not None:
        view = view_like(entry.value.storage, array, entry.start)
        if view is not None and has_whole_elements(view):
            return view
        fill(table, array, "it is seen as elements of another size")
    view = shared_view(array)
    table.reads_lent_memory |= not owns_memory(view.storage)
    return view


cdef bint has_whole_elements(View view) noexcept:
    """Or the two halves of a complex number, which the planner can pick apart."""
    cdef int size = view.storage.element.size, part = view.element.size
    for stride in view.layout.strides:
        if stride % size:
            return False
    if part == size:
        return view.layout.offset % size == 0 and (
            view.dtype is view.storage.dtype
            or size <= 8 and view.element.number >= 0 and view.storage.element.number >= 0
            and kind_of(view.element) != c"b"
        )
    return (
        2 * part == size and view.layout.offset % part == 0
        and kind_of(view.storage.element) == c"c" and kind_of(view.element) == c"f"
        and view.element.number >= 0 and view.storage.element.number >= 0
    )


cdef bint owns_memory(Storage storage) noexcept:
    """Memory that NumPy has only been lent may be mapped at two addresses."""
    return cnp.PyArray_Check(<object>storage.ownership.owner) and cnp.PyArray_CHKFLAGS(
        <cnp.ndarray>storage.ownership.owner, cnp.NPY_ARRAY_OWNDATA
    )


cdef cnp.ndarray new_unfilled(Table table, View value, Ints& order, cnp.ndarray array=None):
    """An array with its axes in this order, to hold a value that is not empty. It may be given."""
    cdef View ordered = value
    cdef Ints strides = value.layout.shape
    cdef int64_t size = value.element.size
    for at in reversed(range(order.size())):
        strides[order[at]] = size
        size *= value.layout.shape[order[at]]
    if array is None:
        array = new_strided(value.layout.shape, strides, value.dtype)
        if thresholds.is_stressed:
            memset(cnp.PyArray_DATA(array), POISON, size)
    if not is_c_order(order):
        ordered = blank_like(value)
        for axis in order:
            ordered.layout.shape.push_back(value.layout.shape[axis])
            ordered.layout.strides.push_back(value.layout.strides[axis])
    cdef Storage storage = ordered.storage
    is_new = storage.is_pending and storage.line is None and storage.home is None
    if not (is_new and is_whole(ordered) and ordered.dtype is storage.dtype):
        ordered = record(cast(value.dtype), (ordered,))
    enter(table, array, ordered)
    return array


cdef as_tensor_alone(Entry entry):
    """A tensor in place of a new array in C order, which is then kept for as long as the tensor.

    To a gate a tensor is compiled code, so any use of it is a barrier, unless the gate asks for the
    array behind it.
    """
    tensor = tensor_of(copy_of_view(entry.value))
    entry.reference, entry.hidden = PyWeakref_NewRef(tensor, entry), <cnp.ndarray>entry.array
    return tensor


cdef cnp.ndarray array_behind(value):
    """None unless it is such a tensor, and is still pending."""
    if not isinstance(value, Handle) or (<Handle>value).held is None:
        return None
    cdef Entry entry = <Entry>(<Handle>value).held.storage.home
    return entry.hidden if entry is not None and entry.reference() is value else None


cdef bint is_held(Storage value) noexcept:
    return value.home is not None and not (<Entry>value.home).is_dying


cdef list worth_keeping(list values, bint is_written):
    """Of the steps that these values take, those that are costly and will be needed again."""
    cdef dict costs = {}
    cdef list todo = list(values), kept = []
    cdef Storage step
    cdef int cost
    while todo:
        step = todo.pop()
        if step.is_pending and step not in costs:
            costs[step] = 0
            todo += [(<Read>read).view.storage for read in step.reads]
    if len(costs) == len(values) and not is_written:
        return kept
    for _, step in sorted([((<Storage>each).serial, each) for each in costs]):
        cost = COSTLY if step.operation.cost >= kLoopCost else step.operation.cost
        for source in {(<Read>read).view.storage for read in step.reads}:
            cost += <int>costs.get(source, 0)
        if step.operation.kind == FOLD or is_never_fused(step.operation):
            continue  # It will be stored anyway.
        if not is_written and step in values:
            continue
        if cost >= COSTLY and (is_held(step) or has_other_readers(step, costs)):
            kept.append(step)
        else:
            costs[step] = min(cost, <int>COSTLY)
    return kept


cdef bint has_other_readers(Storage step, dict these) except -1:
    for read in reads_of(step):
        if (reader := reader_of(read)) is not None and reader not in these:
            return True
    return False


cdef int compute_values(Table table, list values, str reason, bint is_written=False) except -1:
    """In shared passes, so that no costly step runs twice. A value that `is_written` is left."""
    cdef Storage value
    values = worth_keeping(values, is_written) + ([] if is_written else values)
    if len(values) == 1:
        return compute(values[0], reason)
    return run_together([(value.whole(), None) for value in values], reason)


cdef str name_of(subject):
    name = getattr(subject, "__qualname__", None) or getattr(subject, "co_qualname", None)
    if not isinstance(name, str):
        name = getattr(subject, "__name__", None)
    if not isinstance(name, str):
        return type(subject).__name__
    module = getattr(subject, "__module__", None)
    if not isinstance(module, str) or module == "builtins":
        return str(name)
    package = module.partition(".")[0]
    return f"{'np' if package == 'numpy' else package}.{name}"


cdef inline str reason_for(str cause, subject):
    """Only a profile reads it."""
    return cause.format(f"`{name_of(subject)}`") if recorders and subject is not None else cause


cdef int fill(Table table, cnp.ndarray array, str cause, subject=None) except -1:
    cdef Entry entry = entry_of(table, array)
    if entry is None:
        return 0
    cdef list values = [entry.value.storage]
    previous = enter_engine(table)
    try:
        note_fill(values[0])
        return compute_values(table, values, reason_for(cause, subject))
    finally:
        leave_engine(table, previous)


cdef list all_values(Table table):
    """In the order in which they were recorded."""
    cdef list values = []
    cdef Storage value
    cdef bint was_collecting = PyGC_Disable()
    for pair in table.entries:
        values.append((<Entry><PyObject*>pair.second).value.storage)
    if was_collecting:
        PyGC_Enable()
    return [value for _, value in sorted([(value.serial, value) for value in values])]


cdef int fill_all(Table table, str cause, subject, bint ignores_signals) except -1:
    cdef Storage value
    previous = enter_engine(table)
    try:
        reason = reason_for(cause, subject)
        while has_unfilled(table):
            values = all_values(table)
            if len(values) == 1 and not ignores_signals:
                note_fill(values[0])
                compute(values[0], reason)
            else:
                run_together([(value.whole(), None) for value in values], reason, ignores_signals)
    finally:
        leave_engine(table, previous)
    return 0


cdef int barrier(Table table, str cause, subject=None) except -1:
    """Code that has no gates is about to run. After an error it must not."""
    return fill_all(table, cause, subject, False) if has_unfilled(table) else 0


cdef void settle(Table table, str cause, subject=None) noexcept:
    """A barrier for code that will run whatever happens. An error is kept for the next gate."""
    cdef PyObject* kind
    cdef PyObject* raised
    cdef PyObject* traceback
    if not has_unfilled(table):
        return
    PyErr_Fetch(&kind, &raised, &traceback)
    for _ in range(3):
        try:
            fill_all(table, cause, subject, True)
            break
        except BaseException as error:
            table.error = error if table.error is None else table.error
    # There is no memory even for the steps. The error will say so, and nothing stale stays to see.
    while has_unfilled(table):
        entry = <Entry><PyObject*>dereference(table.entries.begin()).second
        memset(entry.start, 0xFF, entry.value.storage.size)
        entry.close()
    PyErr_Restore(kind, raised, traceback)


cdef int raise_deferred(Table table) except -1:
    error, table.error = table.error, None
    if error is not None:
        raise error
    return 0
