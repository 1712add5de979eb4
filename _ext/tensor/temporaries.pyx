"""In `u += f(u)`, the value `f(u)` is gone once it has been written. So it needs no copy of `u`."""

from cpython.ref cimport PyObject

from ..graph.nodes cimport View, addresses_of, constant
from ..run.rebinding cimport give_up_reads

import dis

import numpy as np


cdef extern from "Python.h":
    """
    // Compiled code can lend its only reference, so one is proof only if the interpreter holds it.
    static bool is_temporary(PyObject* object, PyObject* statements) {
    #if PY_VERSION_HEX >= 0x030E0000
      return PyUnstable_Object_IsUniqueReferencedTemporary(object);
    #else
      PyFrameObject* frame = Py_REFCNT(object) == 1 ? PyEval_GetFrame() : NULL;
      if (!frame || PyFrame_GetLasti(frame) < 0) return false;
      PyCodeObject* code = PyFrame_GetCode(frame);
      PyObject* bytes = PyCode_GetCode(code);
      const bool found = bytes && strchr(PyBytes_AS_STRING(statements),
                                         PyBytes_AS_STRING(bytes)[PyFrame_GetLasti(frame)]);
      if (!bytes) PyErr_Clear();
      Py_XDECREF(bytes);
      Py_DECREF(code);
      return found;
    #endif
    }
    """
    bint is_temporary(PyObject*, PyObject*)


cdef bytes STATEMENTS = bytes(
    [dis.opmap[name] for name in ("BINARY_OP", "STORE_SUBSCR", "STORE_SLICE") if name in dis.opmap]
)


cdef View closed_view():
    memory = memoryview(bytes(1))
    cdef View view = constant(np.empty(1, bool))
    view.storage.lender = memory
    memory.release()
    return view


cdef bint consume(value, Handle target) except -1:
    """True if `value` may be spoilt by the write that follows, and must then be discarded."""
    if not isinstance(value, Handle) or (<PyObject*>value).ob_refcnt != 1 or target.held is None:
        return False
    cdef PyObject* view = <PyObject*>(<Handle>value).held
    if <object>view is None or not (<View>view).storage.is_pending or view.ob_refcnt != 1:
        return False
    if (<View>view).storage.view_count != 1 or not target.held.storage.first_reader:
        return False
    if target.held.storage.is_pending or not is_temporary(<PyObject*>value, <PyObject*>STATEMENTS):
        return False
    return give_up_reads((<View>view).storage, addresses_of(target.held))


cdef View CLOSED = closed_view()


cdef int discard(Handle value) except -1:
    """Should anyone use it after all, that is an error and not a wrong value."""
    value.held = CLOSED
    return 0
