// The graph's lock, which stands in for the GIL where Python has none.
//
// It is one of Python's critical sections, so it behaves as the GIL does. A thread may take it
// again, and gives it up whenever it waits or enters `with nogil`: so passes run outside it, and it
// can be in no deadlock. translate.py takes it in every function that Python can call, and `locked`
// does for those that are put into a slot by hand.
#pragma once

#include <Python.h>

namespace lt {

#ifdef Py_GIL_DISABLED

// The package's own object, which is how all its modules come by the same lock.
static PyObject* lock_object;

static inline bool find_lock() {
  return lock_object || (lock_object = PyImport_AddModuleRef("lazytensor._native"));
}

// This thread's innermost critical section, if that is the graph's.
static inline PyCriticalSection* innermost_lock() {
  constexpr uintptr_t kTags = 3;
  auto* section = (PyCriticalSection*)(PyThreadState_Get()->critical_section & ~kTags);
  return section && section->_cs_mutex == &lock_object->ob_mutex ? section : nullptr;
}

namespace {

class Locked {
 public:
  Locked() : is_outermost_(!innermost_lock()) {
    if (is_outermost_) PyCriticalSection_Begin(&section_, lock_object);
  }
  ~Locked() {
    if (is_outermost_) PyCriticalSection_End(&section_);
  }

 private:
  const bool is_outermost_;
  PyCriticalSection section_;
};

// Around a call of the user's code, which may run for long, or wait without ever sleeping.
class Unlocked {
 public:
  Unlocked() : section_(innermost_lock()) {
    if (section_) PyCriticalSection_End(section_);
  }
  ~Unlocked() {
    if (section_) PyCriticalSection_Begin(section_, lock_object);
  }

 private:
  PyCriticalSection* const section_;
};

}  // namespace

// The last reference to an object can go on a thread that has yet to get the lock, and until then
// the graph's lists still point to it.
inline void allow_weak_pointers(PyObject* object) { PyUnstable_EnableTryIncRef(object); }

inline PyObject* if_alive(PyObject* object) {
  return object && PyUnstable_TryIncRef(object) ? object : Py_NewRef(Py_None);
}

// Call when a weak reference to it has gone. That leaves a mark, which NumPy takes for a sign that
// others may hold the array: it would not resize it, nor reuse it as a temporary.
inline void forget_weak_pointers(PyObject* object) {
  Py_ssize_t marked = 1;  // The mark, and no reference from another thread.
  const Py_ssize_t offset = Py_TYPE(object)->tp_weaklistoffset;
  if (offset > 0 && _Py_IsOwnedByCurrentThread(object) &&
      !_Py_atomic_load_ptr((char*)object + offset))
    _Py_atomic_compare_exchange_ssize(&object->ob_ref_shared, &marked, 0);
}

// Another thread's count of its own references cannot be read at one instant with the rest.
inline Py_ssize_t references_to(PyObject* object) {
  const bool is_anothers =
      _Py_atomic_load_uintptr_relaxed(&object->ob_tid) && !_Py_IsOwnedByCurrentThread(object);
  return is_anothers ? PY_SSIZE_T_MAX : Py_REFCNT(object);
}

#else

static inline bool find_lock() { return true; }
struct [[maybe_unused]] Locked {};
struct [[maybe_unused]] Unlocked {};
inline void allow_weak_pointers(PyObject*) {}
inline void forget_weak_pointers(PyObject*) {}
inline PyObject* if_alive(PyObject* object) {
  return Py_NewRef(object && Py_REFCNT(object) ? object : Py_None);
}
inline Py_ssize_t references_to(PyObject* object) { return Py_REFCNT(object); }

#endif

template <auto function>
struct Locking;

template <class Result, class... Args, Result (*function)(Args...)>
struct Locking<function> {
  static Result call(Args... args) {
    const Locked locked;
    return function(args...);
  }
};

static inline PyObject* call_unlocked(PyObject* callee, PyObject* args, PyObject* kwargs) {
  const Unlocked unlocked;
  return PyObject_Call(callee, args, kwargs);
}

static inline PyObject* vectorcall_unlocked(PyObject* callee, PyObject* const* args, size_t count,
                                            PyObject* names) {
  const Unlocked unlocked;
  return PyObject_Vectorcall(callee, args, count, names);
}

}  // namespace lt

#define lt_locked(function) (lt::Locking<function>::call)
