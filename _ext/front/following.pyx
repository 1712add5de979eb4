"""Keeps the gated copy of each code object, and learns whether it is worth running.

Plain code is always right while nothing is unfilled. So code that has met no large array is run as
it is, and gets its gates back when its arguments grow, and now and then besides.
"""

cimport cython
cimport numpy as cnp
from cpython.long cimport PyLong_AsLongLongAndOverflow
from cpython.object cimport visitproc
from cpython.weakref cimport PyWeakref_NewRef
from cython.operator cimport dereference
from libc.stdint cimport uintptr_t
from libcpp.unordered_map cimport unordered_map

from .cpython_api cimport (
    Frame, PyEval_GetFrame, PyFrame_GetCode, PyFunction_Check, PyFunction_GET_CODE,
    PyFunction_GET_GLOBALS, PyModule_Check, PyObject_IS_GC, PyType_Check, frame_before,
    last_constant, visit_held, with_code,
)

cnp.import_array()


cdef extern from "Python.h":
    void hold "Py_INCREF"(object)
    void release "Py_DECREF"(object)


cdef enum:
    FEW_TRIES = 2
    MANY_TRIES = 64  # For code that is given a large array, or has met one before.
    RETRY_INTERVAL = 64
    MOST_VISITS = 48

cdef unordered_map[uintptr_t, uintptr_t] known  # By their originals. Each `Code` holds itself.
cdef object rewriter = None
cdef list trusted = []


def use_rewriter(module):
    """It has `standing_of(code, module_name)`, `rewrite(code, record)` and `as_entry(gated)`."""
    global rewriter
    rewriter = module


def trust(code):
    """It needs no gates, since it runs no compiled code that could touch an array."""
    trusted.append(code)


def set_stress(bint is_stressed):
    """Returns the previous setting."""
    global thresholds
    was_stressed = thresholds.is_stressed
    thresholds = Thresholds(1, 1, True) if is_stressed else Thresholds(1 << 14, 1 << 16, False)
    return was_stressed


set_stress(False)


@cython.final
cdef class Code:
    """What is known of one code object. It is the last constant of the gated copy."""

    def __call__(self, reference):
        """The original has died."""
        known.erase(<uintptr_t>self.key)
        self.original = self.gated = self.gated_entry = None
        release(self)

    def note_plain_loops(self, int start, int end):
        self.plain_start, self.plain_end = start, end

    cdef bint wants_gates(self, Scale scale) noexcept:
        cdef bint is_large = scale.elements >= thresholds.step
        if thresholds.is_stressed or scale.names_fortran:
            return True
        if self.is_library:
            if not is_large and scale.largest_integer < thresholds.step:
                return False
        elif self.names_fortran:
            return True  # Only a gate can tell that a result was asked for in that order.
        if has_grown(scale.elements, self.idle_scale.elements) or has_grown(
            scale.largest_integer, self.idle_scale.largest_integer
        ):
            self.idle_scale.elements = max(self.idle_scale.elements, scale.elements)
            self.idle_scale.largest_integer = max(
                self.idle_scale.largest_integer, scale.largest_integer
            )
            return True
        if self.idle_runs < (MANY_TRIES if is_large or self.has_worked else FEW_TRIES):
            return True
        # Ever more rarely, since a gated run can take several times as long.
        self.skipped_runs += 1
        return self.skipped_runs >= min(self.idle_runs, 16) * RETRY_INTERVAL // FEW_TRIES

    cdef with_gates(self, function, bint is_entry):
        """The function with the gated code, or None if it cannot be rewritten."""
        if self.gated is None:
            self.gated = rewriter.rewrite(<object>PyFunction_GET_CODE(function), self)
            if self.gated is None:
                self.is_followed = False
                return None
        if is_entry and self.gated_entry is None:
            self.gated_entry = rewriter.as_entry(self.gated)
        self.runs += 1
        self.idle_runs, self.skipped_runs = min(self.idle_runs + 1, 1 << 20), 0
        return with_code(function, self.gated_entry if is_entry else self.gated)


cdef inline bint has_grown(int64_t size, int64_t before) noexcept:
    return size - size // 4 > before


cdef Code code_of(function):
    cdef PyObject* original = PyFunction_GET_CODE(function)
    cdef unordered_map[uintptr_t, uintptr_t].iterator at = known.find(<uintptr_t>original)
    return None if at == known.end() else <Code><PyObject*>dereference(at).second


def introduce(function):
    """Makes the record that `code_of` finds. It runs Python code."""
    cdef Code code = Code.__new__(Code)
    original = <object>PyFunction_GET_CODE(function)
    code.is_followed, code.is_library, code.is_own, code.names_fortran = rewriter.standing_of(
        original, (<dict>PyFunction_GET_GLOBALS(function)).get("__name__")
    )
    code.key, code.original = <void*>original, PyWeakref_NewRef(original, code)
    if (first := code_of(function)) is not None:  # Another thread's.
        code.original = None
        return first
    hold(code)
    known[<uintptr_t>code.key] = <uintptr_t><PyObject*>code
    return code


cdef bint has_gates_at(PyObject* code, int offset) noexcept:
    cdef PyObject* last = last_constant(code)
    if type(<object>last) is Code:
        return not (<Code>last).plain_start <= offset < (<Code>last).plain_end
    for each in trusted:
        if <PyObject*>each == code:
            return True
    return False


cdef void credit_callers() noexcept:
    """The gated code that is running has met something that needs its gates."""
    cdef Frame* frame = PyEval_GetFrame()
    cdef Code code
    while frame:
        running = PyFrame_GetCode(frame)
        last = <object>last_constant(<PyObject*>running)
        if type(last) is not Code or not (<Code>last).idle_runs:
            return
        code = last
        code.has_worked, code.idle_runs, code.idle_scale = True, 0, no_scale()
        frame = frame_before(frame)


cdef Scale no_scale() noexcept:
    return Scale(0, 0, False, 0, MOST_VISITS)


cdef bint is_fortran_order(value) noexcept:
    return type(value) is str and <str>value == "F"


cdef void measure(Scale* scale, PyObject* value) noexcept:
    """Adds a value, and a few of those that it holds. It runs no Python code."""
    cdef int overflow
    cdef int64_t size
    if type(<object>value) is int:
        size = PyLong_AsLongLongAndOverflow(<object>value, &overflow)
        scale.largest_integer = max(scale.largest_integer, size)
    elif type(<object>value) is float:
        return
    elif cnp.PyArray_Check(<object>value):
        size = 1
        for axis in range(cnp.PyArray_NDIM(<cnp.ndarray>value)):
            size *= cnp.PyArray_DIM(<cnp.ndarray>value, axis)
        scale.elements += min(size, <int64_t>1 << 50)
    elif not PyObject_IS_GC(<object>value):
        scale.names_fortran |= not scale.depth and is_fortran_order(<object>value)
    elif scale.depth < 3 and scale.visits_left > 0 and not (
        PyType_Check(<object>value) or PyModule_Check(<object>value)
        or PyFunction_Check(<object>value)
    ):
        scale.depth += 1
        visit_held(value, <visitproc>measure_held, scale)
        scale.depth -= 1


cdef int measure_held(PyObject* value, Scale* scale) noexcept:
    measure(scale, value)
    scale.visits_left -= 1
    return scale.visits_left <= 0
