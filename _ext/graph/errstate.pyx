"""Reads the `np.errstate` in force, in the form that operations carry."""

cimport cython
from cpython.contextvars cimport get_value

from ..kernels.api cimport kDivideFlag, kInvalidFlag, kOverflowFlag, kUnderflowFlag

import sys

import numpy as np

cdef dict FLAGS = {
    "divide": kDivideFlag, "over": kOverflowFlag, "under": kUnderflowFlag, "invalid": kInvalidFlag
}


@cython.final
@cython.no_gc
cdef class Reading:
    cdef object state
    cdef int flags

    def __cinit__(self, state, int flags):
        self.state, self.flags = state, flags


# np.geterr costs more than recording an operation, so its answer is kept for as long as the
# object that NumPy holds the state in stays the same.
cdef object variable = getattr(sys.modules.get("numpy._core.umath"), "_extobj_contextvar", None)
cdef Reading last = Reading(object(), 0)


cpdef int warning_flags() except -2:
    """The flags set to "warn", or -1 if the state needs NumPy to run the operation at once."""
    state = object() if variable is None else get_value(variable)
    return last.flags if state is last.state else read_afresh(state)


cdef int read_afresh(state) except -2:
    global last
    modes = np.geterr()
    flags = sum([FLAGS[name] for name, mode in modes.items() if mode == "warn"])
    if not set(modes.values()) <= {"warn", "ignore"}:
        flags = MUST_RUN_NOW
    last = Reading(state, flags)
    return flags
