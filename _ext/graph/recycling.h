// Makes the tensor's Python class as quick to make, use and free as a compiled type.
#pragma once

#include <Python.h>

namespace lt {

#ifdef Py_GIL_DISABLED
constexpr int kMostRecycled = 0;
#else
constexpr int kMostRecycled = 32;
#endif

static PyObject* recycled[kMostRecycled + 1];
static int recycled_count = 0;

// A tensor is in no cycle, and Python would call inherited operators by name.
inline void streamline(PyObject* subclass, destructor release) {
  PyTypeObject *type = (PyTypeObject*)subclass, *base = type;
  while (base->tp_flags & Py_TPFLAGS_HEAPTYPE) base = base->tp_base;
  *type->tp_as_number = *base->tp_as_number;
  type->tp_flags &= ~Py_TPFLAGS_HAVE_GC;
  type->tp_free = PyObject_Free;
  type->tp_dealloc = release;
}

// A new reference, or null. Its fields are as they were left.
inline PyObject* take_recycled() {
  if (!recycled_count) return nullptr;
  PyObject* object = recycled[--recycled_count];
  return PyObject_Init(object, Py_TYPE(object));
}

inline void forget_weak_references(PyObject* object) {
  if (*(PyObject**)((char*)object + Py_TYPE(object)->tp_weaklistoffset))
    PyObject_ClearWeakRefs(object);
}

// Keeps or frees an object that has no references left, and whose fields all hold None.
inline void recycle(PyObject* object, PyObject* kept_type) {
  PyTypeObject *type = Py_TYPE(object), *base = type;
  if ((PyObject*)type == kept_type && recycled_count < kMostRecycled) {
    recycled[recycled_count++] = object;
  } else {
    while (base->tp_flags & Py_TPFLAGS_HEAPTYPE) base = base->tp_base;
    base->tp_dealloc(object);
  }
  Py_DECREF(type);
}

}  // namespace lt
