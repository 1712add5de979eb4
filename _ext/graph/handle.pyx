"""What a tensor holds, and how the layers below its class make one."""

cimport cython
cimport numpy as cnp
from cpython.object cimport PyObject, PyTypeObject
from cpython.type cimport PyType_Modified
from libc.string cimport memcpy

from .capture cimport frozen_number
from .lock cimport locked
from .recycling cimport Spares, forget_weak_references, free_streamlined, owned, streamline

cnp.import_array()

cdef type public_type = Handle
cdef Spares spare_tensors


@cython.no_gc
cdef class Handle:
    def __cinit__(self):
        self.element = Element(1, 0, False, 0)  # So that even a bare instance is sound: False.

    @property
    def _view(self):
        return view_in(self)

    @_view.setter
    def _view(self, View view not None):
        self.held = view


cdef void release(PyObject* tensor) noexcept:
    forget_weak_references(tensor)
    spare_tensors.revive(tensor)
    if (<Handle>tensor).held is not None:
        (<Handle>tensor).held = None
    if (<Handle>tensor).origin is not None:
        (<Handle>tensor).origin = None
    spare_tensors.retire(tensor)


def note_subclass(cls, *, is_public=False):
    global public_type
    if is_public:
        streamline(cls)
        spare_tensors.serve(cls, locked(release), free_streamlined)
        public_type = cls


# Cython does not let a class define this itself.
(<dict>(<PyTypeObject*>Handle).tp_dict)["__init_subclass__"] = classmethod(note_subclass)
PyType_Modified(Handle)


cdef View view_in(Handle tensor):
    if tensor.held is None:
        tensor.held = frozen_number(tensor.element, &tensor.number)
        tensor.held.storage.origin = tensor.origin
    return tensor.held


cdef inline Handle new_tensor():
    cdef PyObject* recycled = spare_tensors.take()
    if not recycled:
        return <Handle>(<PyTypeObject*>public_type).tp_new(public_type, <PyObject*>(), NULL)
    cdef Handle tensor = <Handle>owned(recycled)
    tensor._is_record = False
    return tensor


cpdef Handle tensor_of(View view, bint is_scalar=False):
    cdef Handle tensor = new_tensor()
    tensor.held, tensor._is_scalar = view, is_scalar
    if is_scalar and cnp.PyDataType_HASFIELDS(view.dtype):
        tensor._is_scalar, tensor._is_record = False, True
    return tensor


cpdef Handle result_of(View view):
    """The result of a ufunc or a reduction, which is a scalar if it has no axes."""
    return tensor_of(view, view.layout.shape.size() == 0)


cpdef Handle derived_from(source, View view):
    """A view or a cast of `source`. Those of a scalar are scalars, until they gain an axis."""
    cdef bint was_scalar = isinstance(source, Handle) and (
        (<Handle>source)._is_scalar
        or (<Handle>source)._is_record and cnp.PyDataType_HASFIELDS(view.dtype)
    )
    return tensor_of(view, was_scalar and view.layout.shape.size() == 0)


cdef Handle scalar_of(Element element, const void* bytes):
    cdef Handle tensor = new_tensor()
    tensor.element, tensor._is_scalar = element, True
    if element.size == 8:
        memcpy(&tensor.number, bytes, 8)
    elif element.size == 4:
        memcpy(&tensor.number, bytes, 4)
    else:
        memcpy(&tensor.number, bytes, element.size)
    return tensor
