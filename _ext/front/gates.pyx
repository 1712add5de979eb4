"""The gates of the other instructions: tests, stores, loops, and the ways out of a generator.

Most are shown the instruction's operands, and leave the instruction to the interpreter.
"""

cimport cython
cimport numpy as cnp
from cpython.object cimport PyObject, PyObject_IsTrue
from libc.stdint cimport int64_t

from ..graph.lock cimport references_to
from ..graph.nodes cimport count_of
from .calls cimport MOST_NESTED_ENTRANCES, invoke, pull
from .cpython_api cimport (
    PyEval_GetFrame, PyFunction_Check, advance_by, class_attribute, frame_before,
    new_gate,
)
from .following cimport Code, thresholds
from .fused cimport reordered
from .operators cimport add
from .sight cimport is_array, is_container, is_plain_instance, iterate, look, publish
from .unfilled cimport Entry, Table, barrier, current_table, has_unfilled, settle

import builtins
import itertools
import types

cnp.import_array()

cdef type WrapperDescriptorType = types.WrapperDescriptorType

cdef enum:
    # How many turns a loop may take with no large step before it drops its gates.
    IDLE_TURNS = 32
    IDLE_TURNS_AGAIN = 3  # Once it has taken so many in all.
    IDLE_TURNS_IF_COSTLY = 512  # If that fills a large array, or the loop has had such steps.


cdef before_anything(PyObject* cause, PyObject** args, Py_ssize_t count):
    barrier(current_table(), <str>cause)


def barrier_for(str cause):
    """It takes any one value."""
    return new_gate("barrier", before_anything, cause)


cdef before_reading(PyObject* _, PyObject** args, Py_ssize_t count):
    cdef Table table = current_table()
    for k in range(count):
        look(table, <object>args[k], "it is compared, hashed or formatted")


cdef int prepare_truth(Table table, value) except -1:
    if not has_unfilled(table) or is_container(value):
        return 0
    if is_plain_instance(value) and class_attribute(value, "__bool__") is None:
        if class_attribute(value, "__len__") is None:
            return 0
    return look(table, value, "its truth is tested")


cdef before_truth(PyObject* _, PyObject** args, Py_ssize_t count):
    if type(<object>args[0]) is not bool:
        prepare_truth(current_table(), <object>args[0])


cdef before_membership(PyObject* _, PyObject** args, Py_ssize_t count):
    cdef Table table = current_table()
    look(table, <object>args[0], "it is looked for")
    if type(<object>args[1]) is not dict and type(<object>args[1]) is not set:
        look(table, <object>args[1], "it is searched")


cdef before_merging(PyObject* _, PyObject** args, Py_ssize_t count):
    if type(<object>args[0]) is not dict:
        barrier(current_table(), "a {} gives its items", type(<object>args[0]))


cdef before_store(PyObject* _, PyObject** args, Py_ssize_t count):
    publish(current_table(), <object>args[0])


cdef before_cell_store(PyObject* _, PyObject** args, Py_ssize_t count):
    """The frame has one reference to a cell that no closure has, and the stack the other."""
    if references_to(args[1]) > 3:  # The rewritten code loads it, and then copies it.
        publish(current_table(), <object>args[0])


@cython.final
cdef class Pull:
    """Stands for an iterator that draws on a generator, and lets that leave its items unfilled."""

    cdef object iterator
    cdef bint is_expected  # A loop that has dropped its gates does not set it.
    cdef bint is_drained  # By one instruction.

    def __iter__(self):
        return self

    def __next__(self):
        return next_pulled(<PyObject*>self)


cdef next_pulled(PyObject* pulling):
    cdef Pull self = <Pull>pulling
    if not self.is_expected:
        return next(self.iterator)
    self.is_expected = self.is_drained
    return pull(current_table(), self.iterator)


advance_by(Pull, next_pulled)


cdef iteration_gate(PyObject* is_drained, PyObject** args, Py_ssize_t count):
    """Gives what the next instruction is to take one item of, or all."""
    cdef Pull made
    items = <object>args[0]
    if type(items) is Pull:
        made = items
        made.is_expected = iterate(current_table(), made.iterator)
    elif iterate(current_table(), items):
        made = Pull.__new__(Pull)
        made.iterator, made.is_expected, made.is_drained = items, True, <object>is_drained
    else:
        return items
    return made


cdef iterator_gate(PyObject* _, PyObject** args, Py_ssize_t count):
    """Gives what `GET_ITER` is to be applied to."""
    cdef Table table = current_table()
    items = <object>args[0]
    method = class_attribute(items, "__iter__")
    if not PyFunction_Check(method) or not method.__code__.co_flags & CO_GENERATOR:
        iterate(table, items)
        return items
    return invoke(table, method, (items,))


cdef extern from "Python.h":
    int CO_GENERATOR


cdef truth_gate(PyObject* sought, PyObject** args, Py_ssize_t count):
    """The built-ins `any` and `all`."""
    cdef Table table = current_table()
    items = <object>args[0]
    if not iterate(table, items):
        look(table, items, "its truth is tested")
        return builtins.any(items) if <object>sought else builtins.all(items)
    while True:
        try:
            item = pull(table, items)
        except StopIteration:
            return not <object>sought
        prepare_truth(table, item)
        if PyObject_IsTrue(item) == (<object>sought is True):
            return <object>sought


cdef length_gate(PyObject* _, PyObject** args, Py_ssize_t count):
    value = <object>args[0]
    if type(class_attribute(value, "__len__")) is not WrapperDescriptorType:
        barrier(current_table(), "the length of a {} is asked for", type(value))
    return len(value)


cdef sum_gate(PyObject* _, PyObject** args, Py_ssize_t count):
    """The built-in adds numbers in a way of its own, and anything else as `+` does."""
    cdef Table table = current_table()
    items, total = <object>args[0], <object>args[1] if count > 1 else 0
    cdef bint has_generator = iterate(table, items)
    if not has_generator and not (type(items) in (list, tuple) and items and is_array(items[0])):
        look(table, (items, total), "{} reads it", builtins.sum)
        return builtins.sum(items, total)
    items = iter(items)
    is_first = True
    while True:
        try:
            item = pull(table, items)
        except StopIteration:
            return total
        if is_first and not (is_array(item) and (type(total) in (int, float) or is_array(total))):
            barrier(table, "{} is compiled code", builtins.sum)
            return builtins.sum(itertools.chain([item], items), total)
        total, item, is_first = add(table, total, item), None, False


@cython.final
cdef class Loop:
    """At the head of a loop. It is true when the loop is to go on without its gates."""

    cdef Code code
    cdef int64_t run, large_steps, all_turns
    cdef int idle_turns
    cdef bint has_worked

    def __cinit__(self, Code code not None):
        self.code = code

    def __bool__(self):
        cdef Table table = current_table()
        if self.run != self.code.runs or self.large_steps != table.large_steps:
            self.has_worked |= self.run == self.code.runs and 0 < self.idle_turns < IDLE_TURNS
            self.run, self.large_steps, self.idle_turns = self.code.runs, table.large_steps, 0
        patience = IDLE_TURNS_AGAIN if self.all_turns >= IDLE_TURNS else IDLE_TURNS
        needs_gates = self.has_worked or self.idle_turns < patience or has_large_unfilled(table)
        if self.idle_turns < IDLE_TURNS_IF_COSTLY and needs_gates:
            self.idle_turns += 1
            self.all_turns += 1
            return False
        if table.depth >= MOST_NESTED_ENTRANCES:
            return False
        barrier(table, "a long loop over small values goes on without gates")
        return True


cdef bint has_large_unfilled(Table table) noexcept:
    for pair in table.entries:
        if count_of((<Entry><PyObject*>pair.second).value) >= thresholds.step:
            return True
    return False


cdef inline bint has_gated_consumer(Table table) noexcept:
    return table.consumer and table.consumer == frame_before(PyEval_GetFrame())


cdef leaving_gate(PyObject* reorders, PyObject** args, Py_ssize_t count):
    """Gives what a generator or a coroutine is to yield or return."""
    cdef Table table = current_table()
    result = reordered(table, args[0]) if <object>reorders else <object>args[0]
    if has_unfilled(table) and not has_gated_consumer(table):
        barrier(table, "it is handed to code that has no gates")
    return result


cdef before_raising(PyObject* _, PyObject** args, Py_ssize_t count):
    settle(current_table(), "an exception is passed on")


reading = new_gate("read", before_reading, None)
testing = new_gate("test", before_truth, None)
searching = new_gate("search", before_membership, None)
merging = new_gate("merge", before_merging, None)
storing = new_gate("store", before_store, None)
storing_in_cell = new_gate("store", before_cell_store, None)
iterable = new_gate("iter", iterator_gate, None)
advancing = new_gate("next", iteration_gate, False)
draining = new_gate("unpack", iteration_gate, True)
builtin_any = new_gate("any", truth_gate, True)
builtin_all = new_gate("all", truth_gate, False)
builtin_len = new_gate("len", length_gate, None)
builtin_sum = new_gate("sum", sum_gate, None)
leaving = new_gate("leave", leaving_gate, False)
leaving_in_c_order = new_gate("leave", leaving_gate, True)
raising = new_gate("leave", before_raising, None)
