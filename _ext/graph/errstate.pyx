"""Reads the `np.errstate` in force, in the form that operations carry."""

from cpython.contextvars cimport get_value

from ..kernels.api cimport kDivideFlag, kInvalidFlag, kOverflowFlag, kUnderflowFlag

import sys

import numpy as np

cdef dict FLAGS = {
    "divide": kDivideFlag, "over": kOverflowFlag, "under": kUnderflowFlag, "invalid": kInvalidFlag
}

# np.geterr costs more than recording an operation, so its answer is kept for as long as the
# object that NumPy holds the state in stays the same.
cdef object variable = getattr(sys.modules.get("numpy._core.umath"), "_extobj_contextvar", None)
cdef tuple last = (object(), 0)


cpdef int warning_flags() except -2:
    """The flags set to "warn", or -1 if the state needs NumPy to run the operation at once."""
    global last
    state = object() if variable is None else get_value(variable)
    cdef tuple known = last
    if state is not known[0]:
        modes = np.geterr()
        flags = sum([FLAGS[name] for name, mode in modes.items() if mode == "warn"])
        can_wait = set(modes.values()) <= {"warn", "ignore"}
        last = known = (state, flags if can_wait else MUST_RUN_NOW)
    return known[1]
