"""Finds and replaces the arrays within tuples, lists and dicts."""

cimport numpy as cnp
from cpython.ref cimport PyObject
from libc.stdint cimport uintptr_t

from ..graph.handle cimport Handle

import copy

cnp.import_array()


cdef extern from "Python.h":
    int Py_EnterRecursiveCall(const char*) except *  # It fails with any value but 0.
    void Py_LeaveRecursiveCall()


cdef class Walk:
    """Its subclasses say what becomes of an ndarray or a tensor."""

    cdef visit(self, value):
        if isinstance(value, (Handle, cnp.ndarray)):
            return self.array(value)
        if not isinstance(value, (tuple, list, dict)):
            return value
        key = <uintptr_t><PyObject*>value
        self.seen = self.seen or {}
        if key in self.seen:
            return self.seen[key][1]
        self.seen[key] = value, value  # For a container that holds itself.
        made = self.visit_items(value)
        self.seen[key] = value, made
        return made

    cdef visit_items(self, value):
        before = items_of(value)
        Py_EnterRecursiveCall(" in nested tuples, lists or dicts")
        try:
            if isinstance(value, dict):
                after = [self.visit(before[k]) if k % 2 else before[k] for k in range(len(before))]
            else:
                after = [self.visit(item) for item in before]
        finally:
            Py_LeaveRecursiveCall()
        return value if are_same(before, after) else rebuilt(value, after)

    cdef array(self, value):
        return value


cdef list items_of(container):
    """Those of a dict are its keys and values in turn."""
    if isinstance(container, dict):
        return [item for pair in list(container.items()) for item in pair]
    return list(container)


cdef bint are_same(list before, list after) noexcept:
    if len(before) != len(after):
        return False
    for k in range(len(before)):
        if before[k] is not after[k]:
            return False
    return True


cdef rebuilt(container, list items):
    """A container of the same type with other items."""
    kind = type(container)
    if kind is tuple or kind is list:
        return tuple(items) if kind is tuple else items
    if isinstance(container, tuple):
        return rebuilt_tuple(container, items)
    made = copy.copy(container)
    if isinstance(made, dict):
        for key, value in zip(items[::2], items[1::2]):
            made[key] = value
    else:
        made[:] = items
    return made


cdef rebuilt_tuple(container, list items):
    kind = type(container)
    if hasattr(kind, "_make"):
        return kind._make(items)
    if hasattr(kind, "n_fields"):  # One of Python's own records, such as `time.struct_time`.
        return kind(items)
    made = tuple.__new__(kind, items)  # Its own constructor may take anything.
    getattr(made, "__dict__", {}).update(getattr(container, "__dict__", {}))
    return made
