# What the gates need of the interpreter. See cpython.h.

from cpython.object cimport PyObject, PyTypeObject, visitproc
from libc.stdint cimport uint64_t


cdef extern from "front/cpython.h" namespace "lt":
    ctypedef struct RawFrame
    ctypedef PyObject* (*Evaluator)(ThreadState*, RawFrame*, int) noexcept

    PyObject* code_in(RawFrame*)
    int offset_in(RawFrame*)
    PyObject* last_constant(PyObject*)
    Evaluator evaluator()
    void set_evaluator(Evaluator)
    uint64_t thread_number()
    bint has_trace_function()
    bint has_other_threads()
    object with_code(object, object)
    object giving(object)
    void* identity_of(object)
    PyObject* bound_to(object)
    object type_attribute(object, object)
    bint defines(object, object)
    object class_attribute(object, object)
    void call_through(object, void*)
    void visit_held(PyObject*, visitproc, void*)


cdef extern from "front/cpython.h":
    ctypedef struct ThreadState "PyThreadState"
    ctypedef struct Frame "PyFrameObject"
    ctypedef struct Slots "PyTypeObject":  # Those that Cython does not declare.
        void* tp_iter
        void* tp_getattro
        void* tp_setattro
        void* tp_descr_get
        void* tp_call

    object new_gate(const char*, object (*)(PyObject*, PyObject**, Py_ssize_t), object)
    void* as_vectorcall(object (*)(PyObject*, PyObject**, size_t, PyObject*))
    void advance_by(object, object (*)(PyObject*))

    Frame* PyEval_GetFrame()
    Frame* PyFrame_GetBack(Frame*)
    object PyFrame_GetCode "(PyObject*)PyFrame_GetCode"(Frame*)
    object PyFrame_GetGlobals(Frame*)
    int PyFrame_GetLasti(Frame*)
    PyObject* PyThreadState_GetDict()
    Py_ssize_t PyVectorcall_NARGS(size_t)
    PyObject** PySequence_Fast_ITEMS(object)
    bint PyFunction_Check(object)
    bint PyMethod_Check(object)
    bint PyCFunction_Check(object)
    bint PyModule_Check(object)
    bint PyType_Check(object)
    bint PyGen_CheckExact(object)
    bint PyObject_IS_GC(object)
    PyObject* PyFunction_GET_CODE(object)
    PyObject* PyFunction_GET_CLOSURE(object)
    PyObject* PyFunction_GET_GLOBALS(object)
    PyObject* PyMethod_GET_FUNCTION(object)
    PyObject* PyMethod_GET_SELF(object)
    object PyMethod_New(object, object)
    PyTypeObject* type_of "Py_TYPE"(object)
    Slots* slots_of "Py_TYPE"(object)


cdef inline Frame* frame_before(Frame* frame) noexcept:
    """Borrowed, since a running frame holds its object."""
    cdef Frame* back = PyFrame_GetBack(frame)
    if back:
        release(<PyObject*>back)
    return back


cdef extern from "Python.h":
    void release "Py_DECREF"(PyObject*)
