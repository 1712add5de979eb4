"""A fused function: the way into gated code, and what becomes of its results on the way out."""

cimport cython
cimport numpy as cnp
from cpython.object cimport PyObject
from libc.stdint cimport int64_t

from ..graph cimport address_index
from ..graph.handle cimport Handle
from ..graph.lock cimport forget_weak_pointers, references_to
from ..graph.nodes cimport addresses_of, constant, storage_of
from ..graph.ownership cimport base_of
from ..run.profiling cimport clock, note, recorders
from ..run.readers cimport detach
from ..run.writes cimport fused_calls
from .calls cimport Call, Entrance, call_of, perform, prepare, was_asked_in_fortran_order
from .containers cimport Walk
from .cpython_api cimport (
    PyFunction_Check, PyMethod_New, PySequence_Fast_ITEMS, PyVectorcall_NARGS,
    as_vectorcall, call_through, has_trace_function,
)
from .sight cimport is_array
from .steps cimport in_c_order
from .unfilled cimport as_ndarray, barrier, current_table, has_unfilled, raise_deferred, settle

import sys

from .results import materialize, tensors_in

cnp.import_array()


cdef extern from "Python.h":
    """
    static void replace_item(PyObject* sequence, Py_ssize_t at, PyObject* item) {
      Py_SETREF(PySequence_Fast_ITEMS(sequence)[at], Py_NewRef(item));
    }
    """
    void replace_item(object, Py_ssize_t, object)
    Py_ssize_t Py_SIZE(object)
    bint PyDict_Next(object, Py_ssize_t*, PyObject**, PyObject**)
    int PyDict_SetItem(object, object, object) except -1


cdef enum:
    DEEPEST = 32
    # Overlapping windows are not written out if that takes so many times their memory, and so much.
    MOST_EXPANSION = 16
    MOST_EXPANDED = 64 << 20

cdef str RETURNED = "a fused function returns it"
cdef object monitoring = getattr(sys, "monitoring", None)  # From Python 3.12.
cdef object get_tool = monitoring and monitoring.get_tool
cdef object DEBUGGER = monitoring and monitoring.DEBUGGER_ID


cdef class Fused(Entrance):
    """It adds no frame, so `stacklevel` and the recursion limit count as they did."""

    cdef void* vectorcall

    def __init__(self, function, bint keeps_layout, bint is_inexact):
        self.function, self.keeps_layout, self.is_inexact = function, keeps_layout, is_inexact
        self.vectorcall = as_vectorcall(call_from_plain)
        call_through(self, &self.vectorcall)

    def __call__(self, *args, **kwargs):
        cdef tuple values = (*args, *kwargs.values()), names = tuple(kwargs)
        return call_from_plain(
            <PyObject*>self, PySequence_Fast_ITEMS(values), len(args),
            <PyObject*>names if names else NULL,
        )

    def __get__(self, instance, owner):
        binds = PyFunction_Check(self.function) or isinstance(self.function, Entrance)
        return PyMethod_New(self, instance) if binds and instance is not None else self

    cdef run(self, Table table, Call* call):
        """Its results may be unfilled."""
        cdef int* calls = fused_calls()
        call.is_entry, call.temporaries = not self.keeps_layout, 0
        cdef bint was_inexact = table.is_inexact
        table.is_inexact = self.is_inexact
        table.depth += 1
        calls[0] += 1
        try:
            if is_debugged():
                barrier(table, "a debugger is active")
                result = perform(self.function, call)
            else:
                result = perform(prepare(table, self.function, call), call)
        finally:
            table.is_inexact = was_inexact
            table.depth -= 1
            calls[0] -= 1
        if may_hold_tensor(<PyObject*>result, table.has_met_tensors, 0):
            barrier(table, "it is returned beside a tensor")
            if not tensors_in(arguments(call)):
                result = materialize(result, RETURNED)
        return result if self.keeps_layout else reordered(table, <PyObject*>result)


cdef inline bint is_debugged() except -1:
    return has_trace_function() or get_tool is not None and get_tool(DEBUGGER) is not None


cdef list arguments(Call* call):
    cdef Py_ssize_t count = call.count + (len(<tuple>call.names) if call.names else 0)
    return [<object>call.args[k] for k in range(count)]


cdef call_from_plain(PyObject* fused, PyObject** args, size_t count, PyObject* names):
    cdef Table table = current_table()
    cdef Call call = call_of(args, PyVectorcall_NARGS(count), names)
    cdef double started = clock() if recorders and not table.depth else 0
    barrier(table, "a fused function is called from compiled code")
    detach_tensors(&call)
    try:
        result = (<Fused>fused).run(table, &call)
        if has_unfilled(table):
            barrier(table, RETURNED)
    except BaseException:
        result = None
        settle(table, "an exception leaves a fused function")
        raise
    finally:
        if not table.depth:
            table.has_met_tensors = False
            while table.fortran:
                owner = table.fortran.pop()()
                forget_weak_pointers(owner)
        detach_tensors(&call)
        if started:
            note("fused", None, "", started, 0)
    raise_deferred(table)
    return result


cdef class Detach(Walk):
    cdef array(self, value):
        if is_array(value) and cnp.PyArray_SIZE(value):
            detach(constant(as_ndarray(value)))
        return value


cdef inline int detach_tensors(Call* call) except -1:
    """The function may write to its arguments, and so may its caller afterwards."""
    if not address_index.is_empty():
        Detach().visit(arguments(call))
    return 0


cdef bint may_hold_tensor(PyObject* value, bint searches_shared, int depth) noexcept:
    """A container that others hold may be huge, and so is not searched for nothing."""
    cdef Py_ssize_t at = 0
    cdef PyObject* item
    if isinstance(<object>value, Handle):
        return True
    if depth > DEEPEST or not searches_shared and references_to(value) > 1:
        return False
    if not isinstance(<object>value, (tuple, list, dict)):
        return False
    container = <object>value
    with cython.critical_section(container):
        if isinstance(container, dict):
            while PyDict_Next(container, &at, NULL, &item):
                if may_hold_tensor(item, False, depth + 1):
                    return True
        else:
            for at in range(Py_SIZE(container)):
                if may_hold_tensor(PySequence_Fast_ITEMS(container)[at], False, depth + 1):
                    return True
    return False


cdef reordered(Table table, PyObject* result):
    """In C order, unless it shares memory. The caller has one reference to it."""
    return reordered_within(table, result, 0)


cdef reordered_within(Table table, PyObject* value, int depth):
    """A container that nobody else has is changed in place."""
    cdef Py_ssize_t at = 0
    cdef PyObject* key
    cdef PyObject* item
    if cnp.PyArray_CheckExact(<object>value):
        if not cnp.PyArray_IS_C_CONTIGUOUS(<cnp.ndarray>value) and is_unshared(value):
            if not keeps_its_order(table, <cnp.ndarray>value):
                return in_c_order(table, <cnp.ndarray>value)
    elif references_to(value) > 1 or depth > DEEPEST:
        pass
    elif isinstance(<object>value, (tuple, list)):
        for at in range(Py_SIZE(<object>value)):
            item = PySequence_Fast_ITEMS(<object>value)[at]
            if <PyObject*>(made := reordered_within(table, item, depth + 1)) != item:
                replace_item(<object>value, at, made)
    elif isinstance(<object>value, dict):
        while PyDict_Next(<object>value, &at, &key, &item):
            if <PyObject*>(made := reordered_within(table, item, depth + 1)) != item:
                PyDict_SetItem(<object>value, <object>key, made)
    return <object>value


cdef bint is_unshared(PyObject* array) except -1:
    """Whether only steps that wait, and the one holder of the array, can reach its memory."""
    cdef PyObject* holder = array
    cdef PyObject* owner
    while holder:
        if references_to(holder) > 1 + (storage_of(holder) is not None):
            return False
        owner, holder = holder, base_of(holder)
    return cnp.PyArray_Check(<object>owner) and cnp.PyArray_CHKFLAGS(
        <cnp.ndarray>owner, cnp.NPY_ARRAY_OWNDATA
    )


cdef bint keeps_its_order(Table table, cnp.ndarray array) except -1:
    cdef int64_t size = cnp.PyArray_NBYTES(array)
    if size > MOST_EXPANDED:
        span = addresses_of(constant(array))
        if size // MOST_EXPANSION > span.high - span.low:
            return True
    return was_asked_in_fortran_order(table, array)
