"""The buffer protocol and `__array_interface__`, which hand out the tensor's own memory.

NumPy tries both before `__array__`, but tells neither that it wants only a copy or a cast, and
drops their errors, Ctrl-C among them. So where that matters it is refused, and goes on.
"""

cimport numpy as cnp
from cpython.buffer cimport PyBUF_FULL_RO, PyObject_GetBuffer
from cpython.exc cimport PyErr_SetObject
from cpython.object cimport PyTypeObject
from cpython.ref cimport Py_INCREF, PyObject
from cpython.type cimport PyType_Modified
from libc.string cimport memset

from ..graph.handle cimport Handle
from ..graph.layout cimport is_dense
from ..graph.lock cimport locked
from ..graph.nodes cimport View, count_of
from ..run.readers cimport share
from ..run.small_jobs cimport is_small
from ..run.snapshots cimport CHEAP_COPY
from .callers cimport Caller, compiled_caller, kNumpyCore, kTorch


cnp.import_array()


cdef extern from "numpy/arrayobject.h":
    """
    static int set_buffer_slot(PyObject* object, void* get) {
      static PyBufferProcs slots = {(getbufferproc)get, NULL};
      PyTypeObject* type = (PyTypeObject*)object;
      type->tp_as_buffer = &slots;
      // From Python 3.12, a subclass takes the slot from this method.
      PyObject* model = PyDict_GetItemString(PyArray_Type.tp_dict, "__buffer__");
      if (!model) return 0;
      PyObject* method = PyDescr_NewWrapper(type, ((PyWrapperDescrObject*)model)->d_base, get);
      const int failed = method ? PyDict_SetItemString(type->tp_dict, "__buffer__", method) : -1;
      Py_XDECREF(method);
      return failed;
    }
    static PyObject* interface_property(PyObject* type, void* get) {
      static PyGetSetDef definition = {"__array_interface__", (getter)get};
      return PyDescr_NewGetSet((PyTypeObject*)type, &definition);
    }
    """
    int set_buffer_slot(object, void*) except -1
    object interface_property(object, void*)


cdef str NO_MEMORY = "a scalar tensor has no memory to share; pass lt.materialize(t)"
cdef str NOT_FOR_CALLER = "this library would misread a tensor's memory; pass np.asarray(t)"


cdef inline bint is_as_good_as_array(View view) noexcept:
    """Whether NumPy makes of its buffer what `__array__` would give, and about as cheaply."""
    cdef int number = view.element.number
    if number < 0 or number == cnp.NPY_LONGLONG or number == cnp.NPY_ULONGLONG:
        return False  # A buffer's format does not keep every dtype.
    if not count_of(view) or not is_dense(view.layout, view.element.size, False):
        return False
    if view.storage.is_pending:
        return is_small(view.storage)
    return count_of(view) * view.element.size <= CHEAP_COPY


cdef bint is_refused_buffer(View view, int flags) except -1:
    if flags == PyBUF_FULL_RO and is_as_good_as_array(view):
        return False
    cdef Caller caller = compiled_caller()
    # `torch.asarray` would read any buffer as float32. `np.frombuffer` asks with other flags.
    return caller == kTorch or caller == kNumpyCore and flags == PyBUF_FULL_RO


cdef int get_buffer(Handle tensor, Py_buffer* buffer, int flags) except? -1:
    """The buffer belongs to an ndarray, so it lasts whatever becomes of the tensor."""
    memset(buffer, 0, sizeof(Py_buffer))
    if tensor._is_scalar or tensor.held is None:
        PyErr_SetObject(BufferError, NO_MEMORY)
    elif is_refused_buffer(tensor.held, flags):
        PyErr_SetObject(BufferError, NOT_FOR_CALLER)
    else:
        return PyObject_GetBuffer(share(tensor.held), buffer, flags)
    return -1


cdef PyObject* get_interface(Handle tensor, void* _) except? NULL:
    if tensor._is_scalar or tensor.held is None:
        PyErr_SetObject(AttributeError, NO_MEMORY)
    elif compiled_caller() == kNumpyCore:
        PyErr_SetObject(AttributeError, NOT_FOR_CALLER)
    else:
        interface = (<object>share(tensor.held)).__array_interface__
        Py_INCREF(interface)
        return <PyObject*>interface
    return NULL


cdef int offer_memory(type tensor_type) except -1:
    """Cython's own slots would add to a traceback at each refusal, which takes far longer."""
    set_buffer_slot(tensor_type, locked(get_buffer))
    interface = interface_property(tensor_type, locked(get_interface))
    (<dict>(<PyTypeObject*>tensor_type).tp_dict)["__array_interface__"] = interface
    PyType_Modified(tensor_type)
    return 0
