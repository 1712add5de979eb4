"""Charges waiting steps to the lines that recorded them, for their warnings and their cost."""

cimport cython
from cpython.type cimport PyType_Check, PyType_IsSubtype
from libc.stdint cimport uint8_t, uintptr_t
from libc.string cimport memset

from ..graph.elements cimport is_integer, kind_of
from ..graph.layout cimport is_dense
from ..graph.nodes cimport Read, View, count_of
from ..graph.operations cimport FOLD, SCALAR, SCAN, UFUNC, Operation, inexact_form
from ..kernels.api cimport kAllFlags, kLoopCost, kNoOp, kOperations
from .cpython_api cimport (
    Frame, PyEval_GetFrame, PyFrame_GetCode, PyFrame_GetGlobals, PyFrame_GetLasti,
)

import warnings


cdef extern from "Python.h":
    ctypedef struct CodeObject "PyCodeObject"

    int PyCode_Addr2Line(CodeObject*, int)


cdef enum:
    PLACES = 4093
    FEW_STEPS = 6
    STEP_BYTES = 80 << 10  # Recording a step takes as long as writing so much and reading it back.
    REST = 31  # In turns of one instruction.

cdef uint8_t rests[PLACES]  # By a hash of the instruction. A clash costs only time.
# These bound the memory of the graph, and the time that Ctrl-C may have to wait for a fill.
cdef int64_t MOST_NODES = 3000, FEW_NODES = 64
cdef double MOST_WORK = 1 << 30
cdef object get_filters = getattr(warnings, "_get_filters", None)  # From Python 3.14.


cdef class Ledger:
    def __cinit__(self):
        self.warnings = []


cdef bint is_overdrawn(Ledger ledger) noexcept:
    return ledger.nodes > MOST_NODES or ledger.nodes > FEW_NODES and ledger.work > MOST_WORK


@cython.final
@cython.no_gc
cdef class Line:
    """Where steps were recorded. It gives each of their warnings once, when the engine is left."""

    cdef list queue
    cdef object code, names
    cdef int offset
    cdef tuple given

    def warn(self, str message):
        if message not in self.given:
            self.given += (message,)
            self.queue.append((self, message))

    def give(self, str message):
        warnings.warn_explicit(
            message, RuntimeWarning, self.code.co_filename,
            PyCode_Addr2Line(<CodeObject*>self.code, self.offset),
            self.names.get("__name__", "<string>"),
            self.names.setdefault("__warningregistry__", {}),
        )


cdef Line this_line(list queue):
    cdef Line line = Line.__new__(Line)
    cdef Frame* frame = PyEval_GetFrame()
    line.queue, line.given = queue, ()
    if frame:
        line.code, line.names = PyFrame_GetCode(frame), PyFrame_GetGlobals(frame)
        line.offset = PyFrame_GetLasti(frame)
    else:  # A thread that was started on a fused ufunc.
        line.code, line.names = warnings.simplefilter.__code__, {}
    return line


cdef bint claim(Ledger ledger, Storage value) except -1:
    """Charges the new steps of a value to the running line. Returns whether any may warn."""
    cdef Line line = this_line(ledger.warnings)
    cdef list todo = [value]
    cdef bint may_warn = False
    cdef Storage step
    while todo:
        step = todo.pop()
        if step.is_pending and step.line is None:
            step.line = line
            if ledger.is_inexact and not takes_shortcut(step):
                step.operation = inexact_form(step.operation)
            may_warn |= can_warn(step)
            ledger.nodes += 1
            ledger.work += <double>step.operation.cost * step.size / step.element.size
            for read in step.reads:
                if (<Read>read).view.storage.is_pending:
                    todo.append((<Read>read).view.storage)
    return may_warn


cdef bint takes_shortcut(Storage step) except -1:
    """Whether it is a power that NumPy's loop may take for a square root or the like."""
    if step.operation.exponent != SCALAR:
        return False
    cdef View exponent = (<Read>step.reads[1]).view
    if exponent.storage.is_pending:
        return True
    return exponent.as_array(False).astype(step.dtype).item(0) in (-1, 0, 0.5, 1, 2)


cdef inline uint8_t* rests_of(code, int offset) noexcept:
    return &rests[((<uintptr_t><void*>code >> 4) * 31 + offset // 2) % PLACES]


cdef int note_fill(Storage value) except -1:
    """A few cheap steps on plain rows take longer than in NumPy, unless they save much memory."""
    cdef list steps = [value]
    cdef Storage step
    cdef int64_t saved = 0
    if value.size >= ALWAYS_PAYS:
        return 0
    for step in steps:
        if step.line is None or step.operation.kind == FOLD or step.operation.cost >= kLoopCost:
            return 0
        if len(steps) > FEW_STEPS:
            return 0
        for read in step.reads:
            view = (<Read>read).view
            if count_of(view) > 1 and not (
                view.layout.shape == step.layout.shape
                and is_dense(view.layout, view.element.size, False)
            ):
                return 0
            if view.storage.is_pending:
                steps.append(view.storage)
                saved += view.storage.size
    if saved < STEP_BYTES * (len(steps) + 1):
        for step in steps:
            rests_of((<Line>step.line).code, (<Line>step.line).offset)[0] = REST
    return 0


def forget_rests():
    """For tests, whose routes must not depend on those before."""
    memset(rests, 0, PLACES)


cdef bint is_resting() noexcept:
    """Whether the running instruction is to leave its step to NumPy, as fusing it did not pay."""
    cdef Frame* frame = PyEval_GetFrame()
    if not frame:
        return False
    cdef uint8_t* left = rests_of(PyFrame_GetCode(frame), PyFrame_GetLasti(frame))
    if not left[0]:
        return False
    left[0] -= 1
    return True


cdef bint can_warn(Storage step) noexcept:
    cdef Operation operation = step.operation
    cdef int flags = 0
    if not operation.warn:
        return False
    for number in range(min(operation.input_count, len(step.reads))):
        given, wanted = (<Read>step.reads[number]).view.element, operation.elements[number]
        if kind_of(given) in b"fc":
            if kind_of(wanted) != c"b" and (is_integer(wanted) or wanted.size < given.size):
                return True
        elif kind_of(wanted) == c"f" and wanted.size == 2 and given.size > 1:
            return True
    if operation.kind in (UFUNC, FOLD, SCAN):
        flags = kAllFlags if operation.op == kNoOp else kOperations[<int>operation.op].flags
    return flags == kAllFlags or flags and kind_of(operation.elements[0]) in b"fc"


cdef bint warnings_raise() except -1:
    """Whether a filter may turn a RuntimeWarning into an error."""
    for entry in get_filters() if get_filters is not None else warnings.filters:
        category = entry[2]
        if PyType_Check(category) and PyType_IsSubtype(RuntimeWarning, category):
            action, message, _, module, line = entry
            if action == "error":
                return True
            if message is None and module is None and not line:
                return False
    return warnings.defaultaction == "error"
