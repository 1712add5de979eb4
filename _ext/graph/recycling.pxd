from cpython.ref cimport Py_DECREF, PyObject

ctypedef void (*Destructor)(PyObject*) noexcept


cdef extern from "graph/recycling.h" namespace "lt":
    cdef cppclass Spares:
        void serve(object, void*)
        void serve(object, void*, Destructor)
        void revive(PyObject*)
        void retire(PyObject*)
        PyObject* take()

    void streamline(object)
    void forget_weak_references(PyObject*)
    void free_streamlined(PyObject*) noexcept


cdef inline object owned(PyObject* reference):
    """Takes over a new reference."""
    held = <object>reference
    Py_DECREF(held)
    return held
