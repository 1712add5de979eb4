"""Finds and replaces the arrays within tuples, lists and dicts."""

cimport numpy as cnp
from cpython.ref cimport PyObject
from libc.stdint cimport uintptr_t

from ..graph.handle cimport Handle

import copy

cnp.import_array()


cdef extern from "Python.h":
    int Py_EnterRecursiveCall(const char*) except -1
    void Py_LeaveRecursiveCall()


cdef class Walk:
    """Its subclasses say what becomes of an ndarray or a tensor, and of a container."""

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
        before = items_of(value)
        Py_EnterRecursiveCall(" in nested tuples, lists or dicts")
        try:
            if isinstance(value, dict):
                after = [self.visit(before[k]) if k % 2 else before[k] for k in range(len(before))]
            else:
                after = [self.visit(item) for item in before]
        finally:
            Py_LeaveRecursiveCall()
        made = self.container(value, before, after)
        self.seen[key] = value, made
        return made

    cdef array(self, value):
        return value

    cdef container(self, value, list before, list after):
        return value if are_same(before, after) else rebuilt(value, after)


cdef list items_of(container):
    """Those of a dict are its keys and values in turn."""
    if isinstance(container, dict):
        return [item for pair in container.items() for item in pair]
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
        return kind(items)
    if isinstance(container, tuple):
        return getattr(kind, "_make", kind)(items)
    made = copy.copy(container)
    refill(made, items)
    return made


cdef int refill(container, list items) except -1:
    if isinstance(container, list):
        container[:] = items
        return 0
    keys = items[::2]
    if not are_same(list(container), keys):
        container.clear()
    for key, value in zip(keys, items[1::2]):
        container[key] = value
    return 0
