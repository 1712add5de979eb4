// Keeps freed objects for reuse, since a small step is mostly the making and freeing of them.
#pragma once

#include <Python.h>

namespace lt {

// The dead objects of one type. Each is emptied, and then kept with one reference.
class Spares {
 public:
  // `release` becomes the type's destructor. It calls `revive`, empties the object, and `retire`.
  void serve(PyObject* type, void* release, destructor free = nullptr) {
    type_ = (PyTypeObject*)type;
    free_ = free ? free : type_->tp_dealloc;
    type_->tp_dealloc = (destructor)release;
  }

  // So that compiled code can hold it for a moment without freeing it again.
  static void revive(PyObject* object) { Py_SET_REFCNT(object, 1); }

  void retire(PyObject* object) {
    if (count_ < kMost && Py_TYPE(object) == type_) {
      kept_[count_++] = object;
    } else {
      Py_SET_REFCNT(object, 0);
      free_(object);
    }
  }

  // A new reference, or null.
  PyObject* take() { return count_ ? kept_[--count_] : nullptr; }

 private:
#if defined(Py_GIL_DISABLED) || defined(Py_REF_DEBUG)
  static constexpr int kMost = 0;
#else
  static constexpr int kMost = 32;
#endif

  int count_ = 0;
  PyObject* kept_[kMost + 1];
  PyTypeObject* type_ = nullptr;
  destructor free_ = nullptr;
};

inline PyTypeObject* compiled_base(PyTypeObject* type) {
  while (type->tp_flags & Py_TPFLAGS_HEAPTYPE) type = type->tp_base;
  return type;
}

// A tensor is in no cycle, and Python would call inherited operators by name.
inline void streamline(PyObject* subclass) {
  PyTypeObject* type = (PyTypeObject*)subclass;
  *type->tp_as_number = *compiled_base(type)->tp_as_number;
  type->tp_flags &= ~Py_TPFLAGS_HAVE_GC;
  type->tp_free = PyObject_Free;
}

inline void forget_weak_references(PyObject* object) {
  if (*(PyObject**)((char*)object + Py_TYPE(object)->tp_weaklistoffset))
    PyObject_ClearWeakRefs(object);
}

inline void free_streamlined(PyObject* object) {
  PyTypeObject* type = Py_TYPE(object);
  compiled_base(type)->tp_dealloc(object);
  Py_DECREF(type);
}

}  // namespace lt
