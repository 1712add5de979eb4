"""Puts a compiled function in front of a Python one, which keeps its signature and docstring."""

cimport cython
from cpython.ref cimport Py_DECREF, PyObject

from functools import update_wrapper
from types import MethodType


cdef extern from "Python.h":
    """
    static void call_through(PyObject* sample, void* field) {
      Py_TYPE(sample)->tp_vectorcall_offset = (char*)field - (char*)sample;
      Py_TYPE(sample)->tp_flags |= Py_TPFLAGS_HAVE_VECTORCALL | Py_TPFLAGS_METHOD_DESCRIPTOR;
    }
    """
    void call_through(object, void*)
    PyObject* PyObject_Vectorcall(PyObject*, PyObject* const*, size_t, PyObject*)
    Py_ssize_t PyVectorcall_NARGS(size_t)
    PyObject* Py_NotImplemented
    ctypedef PyObject* (*PyCFunction)(PyObject*, PyObject*) noexcept
    bint PyCFunction_Check(object)
    int PyCFunction_GET_FLAGS(object)
    int METH_O
    PyCFunction PyCFunction_GET_FUNCTION(PyObject*)
    PyObject* PyCFunction_GET_SELF(PyObject*)


ctypedef PyObject* (*Vectorcall)(PyObject*, PyObject* const*, size_t, PyObject*) noexcept


cdef PyObject* call(PyObject* self, PyObject* const* args, size_t count, PyObject* names) noexcept:
    cdef PyObject* alone = <PyObject*>(<Shortcut>self).alone
    cdef PyObject* result
    if <object>alone is not None and PyVectorcall_NARGS(count) == 1 and not names:
        result = PyCFunction_GET_FUNCTION(alone)(PyCFunction_GET_SELF(alone), args[0])
    elif (<Shortcut>self).quick is None:
        return PyObject_Vectorcall(<PyObject*>(<Shortcut>self).general, args, count, names)
    else:
        result = PyObject_Vectorcall(<PyObject*>(<Shortcut>self).quick, args, count, names)
    if result != Py_NotImplemented:
        return result
    Py_DECREF(<object>result)
    return PyObject_Vectorcall(<PyObject*>(<Shortcut>self).general, args, count, names)


@cython.final
cdef class Shortcut:
    """Calls `quick`, and then `general` if that gives NotImplemented.

    For a call with one argument `alone` stands in for `quick`, as it has no keywords to sort out.
    """

    cdef Vectorcall vectorcall
    cdef object quick, alone, general
    cdef dict __dict__

    def __cinit__(self, quick, alone, general):
        takes_one = PyCFunction_Check(alone) and PyCFunction_GET_FLAGS(alone) == METH_O
        if alone is not None and not takes_one:
            raise TypeError(f"{alone!r} is not a compiled function of one argument")
        self.quick, self.alone, self.general, self.vectorcall = quick, alone, general, call
        call_through(self, &self.vectorcall)
        update_wrapper(self, general)

    def __call__(self, *args, **kwargs):
        quick = self.quick if self.alone is None or kwargs or len(args) != 1 else self.alone
        result = NotImplemented if quick is None else quick(*args, **kwargs)
        return self.general(*args, **kwargs) if result is NotImplemented else result

    def __get__(self, instance, owner):
        return self if instance is None else MethodType(self, instance)

    def __reduce__(self):
        return self.__qualname__

    def __repr__(self):
        return repr(self.general)


def shortcut(quick=None, *, alone=None):
    """A decorator."""
    return lambda general: Shortcut(quick, alone, general)
