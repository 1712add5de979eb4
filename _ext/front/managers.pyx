"""The gate of a `with`, which puts a stand-in with gated methods in the manager's place."""

from cpython.object cimport PyObject

from .cpython_api cimport (
    PyMethod_Check, PyMethod_GET_FUNCTION, class_attribute, defines, new_gate, slots_of,
)
from .unfilled cimport Table, barrier, current_table, enter_engine, leave_engine, settle

import numpy as np


cdef extern from "Python.h":
    object PyInstanceMethod_New(object)


cdef object ERRSTATE = np.errstate


cdef class Bound:
    cdef object enter, exit
    cdef bint is_quiet  # An `np.errstate` needs no barrier, since each step keeps its own.


cdef special_method(manager, str name):
    method = class_attribute(manager, name)
    if not slots_of(method).tp_descr_get:
        return method
    return type(method).__get__(method, manager, type(manager))


cdef stand_in_gate(PyObject* _, PyObject** args, Py_ssize_t count):
    cdef Bound bound
    manager = <object>args[0]
    if type(manager) is Managed:
        return manager
    if type(manager) is not ERRSTATE:
        barrier(current_table(), "a `with` begins")
    if not (defines(manager, "__enter__") and defines(manager, "__exit__")):
        return manager  # For Python's error.
    bound = Managed()
    bound.enter = special_method(manager, "__enter__")
    bound.exit = special_method(manager, "__exit__")
    bound.is_quiet = type(manager) is ERRSTATE
    return bound


cdef quietly(method, tuple args):
    cdef Table table = current_table()
    previous = enter_engine(table)
    try:
        return method(*args)
    finally:
        leave_engine(table, previous)


cdef enter_gate(PyObject* _, PyObject** args, Py_ssize_t count):
    cdef Bound bound = <Bound?>args[0]
    return quietly(bound.enter, ()) if bound.is_quiet else bound.enter()


cdef exit_gate(PyObject* _, PyObject** args, Py_ssize_t count):
    """What interrupts the fill belongs to the steps in the block, so the manager hears of it."""
    cdef Bound bound = <Bound?>args[0]
    cdef tuple outcome = tuple([<object>args[k] for k in range(1, count)])
    if bound.is_quiet:
        return quietly(bound.exit, outcome)
    cdef Table table = current_table()
    try:
        barrier(table, "a `with` ends")
    except BaseException as error:
        settle(table, "a `with` ends")
        if not bound.exit(type(error), error, error.__traceback__):
            raise
        return True
    return bound.exit(*outcome)


entering = new_gate("__enter__", enter_gate, None)
exiting = new_gate("__exit__", exit_gate, None)
cdef object Managed = type(
    "Managed", (Bound,),
    {"__enter__": PyInstanceMethod_New(entering), "__exit__": PyInstanceMethod_New(exiting)},
)


cdef before_special_call(PyObject* _, PyObject** args, Py_ssize_t count):
    method = <object>args[0]
    function = <object>PyMethod_GET_FUNCTION(method) if PyMethod_Check(method) else None
    if function is not entering and function is not exiting:
        settle(current_table(), "an `async with` begins or ends")


stand_in = new_gate("with", stand_in_gate, None)
calling = new_gate("with", before_special_call, None)
