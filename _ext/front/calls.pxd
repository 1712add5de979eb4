cimport numpy as cnp
from cpython.object cimport PyObject

from .unfilled cimport Table


cdef struct Call:
    PyObject** args  # The keywords' values come last.
    Py_ssize_t count  # Of the positional ones.
    PyObject* names  # A tuple, or null.
    PyObject* first  # The object that the callee is bound to, or null.
    # The arguments that nothing holds but a gated frame's stack: a bit for `first`, then the rest.
    unsigned temporaries
    bint is_on_local  # Whether the callee is a method of a local variable.
    bint is_entry  # Whether the callee is what `fuse` was given.


cdef class Entrance:
    cdef object function
    cdef bint keeps_layout, is_inexact

    cdef run(self, Table table, Call* call)


cdef enum:
    MOST_NESTED_ENTRANCES = 24  # Each takes some of C's stack. Past them, gates call its function.


cdef Call call_of(PyObject** args, Py_ssize_t count, PyObject* names) noexcept
cdef prepare(Table table, callee, Call* call)
cdef perform(callee, Call* call)
cdef invoke(Table table, callee, tuple args, dict kwargs=*, bint is_entry=*)
cdef followed(Table table, function, Call* call)
cdef pull(Table table, iterator)
cdef int note_numpy(str name, double started, values) except -1
cdef bint was_asked_in_fortran_order(Table table, cnp.ndarray array) except -1
