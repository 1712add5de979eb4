// What the gates need of the interpreter, in one form for every version.
#pragma once

#include <Python.h>
#include <frameobject.h>

#include "../graph/lock.h"

#if PY_VERSION_HEX < 0x030C0000
#define Py_BUILD_CORE 1
#include <internal/pycore_frame.h>
#undef Py_BUILD_CORE
#endif

namespace lt {

using RawFrame = struct _PyInterpreterFrame;
using Evaluator = PyObject* (*)(PyThreadState*, RawFrame*, int);
using Gate = PyObject* (*)(PyObject*, PyObject**, Py_ssize_t);
using Vectorcall = PyObject* (*)(PyObject*, PyObject**, size_t, PyObject*);

// The frame keeps its code alive.
inline PyObject* code_in(RawFrame* frame) {
#if PY_VERSION_HEX < 0x030C0000
  return reinterpret_cast<PyObject*>(frame->f_code);
#else
  PyObject* code = PyUnstable_InterpreterFrame_GetCode(frame);
  Py_DECREF(code);
  return code;
#endif
}

inline int offset_in(RawFrame* frame) {
#if PY_VERSION_HEX < 0x030C0000
  return _PyInterpreterFrame_LASTI(frame) * sizeof(_Py_CODEUNIT);
#else
  return PyUnstable_InterpreterFrame_GetLasti(frame);
#endif
}

inline PyObject* last_constant(PyObject* code) {
  if (!PyCode_Check(code)) return Py_None;
  PyObject* constants = reinterpret_cast<PyCodeObject*>(code)->co_consts;
  const Py_ssize_t count = PyTuple_GET_SIZE(constants);
  return count ? PyTuple_GET_ITEM(constants, count - 1) : Py_None;
}

inline Evaluator evaluator() {
  return _PyInterpreterState_GetEvalFrameFunc(PyInterpreterState_Get());
}

inline void set_evaluator(Evaluator next) {
  _PyInterpreterState_SetEvalFrameFunc(PyInterpreterState_Get(), next);
}

inline uint64_t thread_number() { return PyThreadState_Get()->id; }

inline bool has_trace_function() { return PyThreadState_Get()->c_tracefunc; }

inline bool has_other_threads() {
  PyThreadState* own = PyThreadState_Get();
  return own->next || own->prev;
}

// A function like `function` in all but its code.
inline PyObject* with_code(PyObject* function, PyObject* code) {
  auto* from = reinterpret_cast<PyFunctionObject*>(function);
  PyObject* made = PyFunction_NewWithQualName(code, from->func_globals, from->func_qualname);
  if (auto* to = reinterpret_cast<PyFunctionObject*>(made)) {
    Py_SETREF(to->func_name, Py_NewRef(from->func_name));
    Py_SETREF(to->func_builtins, Py_NewRef(from->func_builtins));
    to->func_defaults = Py_XNewRef(from->func_defaults);
    to->func_kwdefaults = Py_XNewRef(from->func_kwdefaults);
    to->func_closure = Py_XNewRef(from->func_closure);
  }
  return made;
}

inline bool is_in_cython(PyTracebackObject* entry) {
  PyCodeObject* code = PyFrame_GetCode(entry->tb_frame);
  static PyObject* suffix = PyUnicode_FromString(".pyx");
  const bool found = PyUnicode_Tailmatch(code->co_filename, suffix, 0, PY_SSIZE_T_MAX, 1) > 0;
  Py_DECREF(code);
  return found;
}

inline void drop_cython_lines() {
  PyObject *type, *error, *traceback;
  PyErr_Fetch(&type, &error, &traceback);
  while (traceback && is_in_cython(reinterpret_cast<PyTracebackObject*>(traceback))) {
    auto* next = reinterpret_cast<PyTracebackObject*>(traceback)->tb_next;
    Py_SETREF(traceback, Py_XNewRef(reinterpret_cast<PyObject*>(next)));
  }
  if (error && PyExceptionInstance_Check(error))
    PyException_SetTraceback(error, traceback ? traceback : Py_None);
  PyErr_Restore(type, error, traceback);
}

// An error that passes through it has the traceback that it would have had in plain code.
template <auto function, class... Args>
PyObject* traceless(Args... args) {
  const Locked locked;
  PyObject* result = function(args...);
  if (!result && PyErr_Occurred()) drop_cython_lines();
  return result;
}

// A built-in function, which the interpreter calls with the very slots of its stack.
inline PyObject* make_gate(const char* name, Gate gate, PyObject* self) {
  auto* definition = new PyMethodDef{
      name, reinterpret_cast<PyCFunction>(reinterpret_cast<void*>(gate)), METH_FASTCALL, nullptr};
  return PyCFunction_New(definition, self);
}

// A callable that ignores its arguments and gives `result`, for a call that a gate has made itself.
inline PyObject* giving(PyObject* result) {
  using Giver = PyObject* (*)(PyObject*, PyObject* const*, Py_ssize_t, PyObject*);
  static Giver give = [](PyObject* self, PyObject* const*, Py_ssize_t, PyObject*) {
    return Py_NewRef(self);
  };
  static PyMethodDef definition{"give",
                                reinterpret_cast<PyCFunction>(reinterpret_cast<void*>(give)),
                                METH_FASTCALL | METH_KEYWORDS, nullptr};
  return PyCFunction_New(&definition, result);
}

// What a built-in has in common with itself when bound to other objects, or to none.
inline void* identity_of(PyObject* callable) {
  if (PyCFunction_Check(callable)) return reinterpret_cast<PyCFunctionObject*>(callable)->m_ml;
  if (Py_IS_TYPE(callable, &PyMethodDescr_Type))
    return reinterpret_cast<PyMethodDescrObject*>(callable)->d_method;
  return callable;
}

// The object that a built-in method is bound to. Null for a plain function.
inline PyObject* bound_to(PyObject* callable) {
  PyObject* self = PyCFunction_Check(callable) ? PyCFunction_GET_SELF(callable) : nullptr;
  return self && !PyModule_Check(self) ? self : nullptr;
}

// What the class or its bases define, with no descriptor applied. None if they do not.
inline PyObject* type_attribute(PyObject* type, PyObject* name) {
#ifdef Py_GIL_DISABLED
  PyObject* found = _PyType_LookupRef(reinterpret_cast<PyTypeObject*>(type), name);
#else
  PyObject* found = Py_XNewRef(_PyType_Lookup(reinterpret_cast<PyTypeObject*>(type), name));
#endif
  return found ? found : Py_NewRef(Py_None);
}

inline bool defines(PyObject* object, PyObject* name) {
  return _PyType_Lookup(Py_TYPE(object), name);
}

inline PyObject* class_attribute(PyObject* object, PyObject* name) {
  return type_attribute(reinterpret_cast<PyObject*>(Py_TYPE(object)), name);
}

// Visits what a container holds, until `visit` gives other than 0. It runs no Python code.
inline void visit_held(PyObject* value, visitproc visit, void* context) {
#ifdef Py_GIL_DISABLED
  // Another thread may be changing it, so only what can be locked or copied is looked into.
  PyObject* copy = nullptr;
  if (PyCell_Check(value)) {
    copy = PyCell_Get(value);
  } else if (PyTuple_Check(value) || PyList_Check(value) || PyDict_Check(value)) {
    PyTypeObject& base = PyTuple_Check(value)  ? PyTuple_Type
                         : PyList_Check(value) ? PyList_Type
                                               : PyDict_Type;
    Py_BEGIN_CRITICAL_SECTION(value);
    base.tp_traverse(value, visit, context);
    Py_END_CRITICAL_SECTION();
  } else if (Py_TYPE(value)->tp_dictoffset) {
    if (PyObject* attributes = PyObject_GenericGetDict(value, nullptr)) {
      visit_held(attributes, visit, context);
      Py_DECREF(attributes);
    } else {
      PyErr_Clear();
    }
  }
  if (copy) visit(copy, context);
  Py_XDECREF(copy);
#else
  Py_TYPE(value)->tp_traverse(value, visit, context);
#endif
}

inline void call_through(PyObject* sample, void* field) {
  Py_TYPE(sample)->tp_vectorcall_offset =
      static_cast<char*>(field) - reinterpret_cast<char*>(sample);
  Py_TYPE(sample)->tp_flags |= Py_TPFLAGS_HAVE_VECTORCALL;
}

}  // namespace lt

#define new_gate(name, gate, self) lt::make_gate(name, lt::traceless<gate>, self)
#define as_vectorcall(function) reinterpret_cast<void*>(lt::Vectorcall(lt::traceless<function>))
#define advance_by(type, function) \
  (reinterpret_cast<PyTypeObject*>(type)->tp_iternext = lt::traceless<function>)
