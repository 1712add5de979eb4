"""What the fallback must know of NumPy's functions: above all, which arguments they write to."""

cimport cython

import inspect

import numpy as np

# The position and keyword of each writer's target. By name, since some live in modules that
# NumPy does not import.
cdef dict TARGETS = {
    "copyto": (0, "dst"),
    "put": (0, "a"),
    "putmask": (0, "a"),
    "place": (0, "arr"),
    "put_along_axis": (0, "arr"),
    "fill_diagonal": (0, "a"),
    "assign_fields_by_name": (0, "dst"),
    "recursive_fill_fields": (1, "output"),
}
# Functions written in C, which have no signature to inspect before NumPy 2.4.
cdef dict OUT_POSITIONS = {
    "dot": 2, "concatenate": 2, "is_busday": 4, "busday_count": 5, "busday_offset": 6
}
cdef dict OUT_OF_UFUNC_METHODS = {"at": 0, "reduce": 3, "accumulate": 3, "reduceat": 4}
cdef set READ_ONLY_VIEWS = {"diag", "diagonal", "broadcast_to", "sliding_window_view"}
cdef set ONLY_LOOK = {"argmax", "argmin"}  # And yet they copy an array that is read-only.
cdef set TELLING = {"order", "overwrite_input", "copy"}

cdef dict known = {}


cdef Traits traits_of(function):
    cdef Traits traits = known.get(function)
    if traits is None:
        if len(known) >= 1024:
            known.clear()
        traits = known[function] = Traits(function)
    return traits


@cython.final
cdef class Traits:
    def __cinit__(self, function):
        name = getattr(function, "__name__", "")
        self.name, self.parameters = name_of(function), positional_parameters(function)
        # Past NumPy's dispatch: a tensor in a container that the fallback does not open would
        # bring the call back for ever.
        self.implementation = getattr(function, "_implementation", function)
        self.gives_read_only_views = name in READ_ONLY_VIEWS
        self.needs_writeable = name in ONLY_LOOK
        self.keeps_order = function is np.asfortranarray or function is np.require
        self.harmless = min(
            [at for at in self.written_arguments(function, (), {}) if isinstance(at, int)]
            + [at for at, parameter in enumerate(self.parameters) if parameter in TELLING],
            default=1 << 30,
        )

    cdef set written_arguments(self, function, tuple args, dict kwargs):
        """The positions and keywords of the arguments that this call may write to."""
        cdef set written = {"out"}
        if isinstance(function, np.ufunc):
            return written.union(range(function.nin, function.nargs))
        name = getattr(function, "__name__", "")
        if isinstance(getattr(function, "__self__", None), np.ufunc):
            return written | {OUT_OF_UFUNC_METHODS.get(name, "out")}

        given = dict(zip(self.parameters, args)) | kwargs
        if "out" in self.parameters:
            written.add(self.parameters.index("out"))
        elif not self.parameters and name in OUT_POSITIONS:
            written.add(OUT_POSITIONS[name])
        written.update(TARGETS.get(name, ()))
        if given.get("overwrite_input") or (name == "nan_to_num" and not given.get("copy", True)):
            written.update((0, *self.parameters[:1]))
        return written

    cdef bint asks_for_fortran_order(self, tuple args, dict kwargs) except -1:
        order = kwargs.get("order")
        if order is None:
            order = dict(zip(self.parameters, args)).get("order")
        return self.keeps_order or isinstance(order, str) and order.upper() == "F"


cdef str name_of(function):
    """The name that `explain` and error messages give the function."""
    name = getattr(function, "__name__", type(function).__name__)
    owner = getattr(function, "__self__", None)
    if isinstance(owner, np.ufunc):
        return f"{name_of(owner)}.{name}"
    module = getattr(function, "__module__", None) or ""
    return f"np{module.removeprefix('numpy')}.{name}" if module.startswith("numpy") else name


cdef tuple positional_parameters(function):
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return ()
    return tuple([p.name for p in parameters if p.kind <= p.POSITIONAL_OR_KEYWORD])
