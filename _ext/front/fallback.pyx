"""The one general fallback: NumPy runs the call at once, on zero-copy views of the tensors."""

cimport cython
cimport numpy as cnp
from cpython.object cimport PyObject
from libc.stdint cimport int64_t, uintptr_t

from ..eager.operands cimport UNUSUAL, Operand, classify
from ..graph.elements cimport dtype_numbered, is_movable
from ..graph.handle cimport Handle, scalar_of, tensor_of
from ..graph.layout cimport Span, contains, overlap
from ..graph.lock cimport call_unlocked
from ..graph.nodes cimport View, address_of, addresses_of, adopt, wrap
from ..graph.operations cimport cast
from ..record.recording cimport record
from ..run.evaluate cimport compute, read
from ..run.profiling cimport clock, note, recorders
from ..run.readers cimport protect, share
from .containers cimport Walk, rebuilt
from .traits cimport Traits, traits_of

import numpy as np

from ..eager.operands import require_plain

cnp.import_array()


cdef extern from "numpy/arrayobject.h":
    object PyArray_Scalar(void*, cnp.dtype, void*)


cdef tuple MAY_HOLD_ARRAYS = (Handle, np.ndarray, list, tuple, dict)
cdef set HARMLESS_KEYWORDS = {"axis", "keepdims", "dtype", "kind", "side", "mode", "ord", "ddof"}
cdef object generic = np.generic, memmap = np.memmap


cpdef run_in_numpy(function, tuple args, dict kwargs=None, writes=None, str name=None):
    """Calls `function` with arrays for tensors, and gives back tensors for arrays.

    `writes` holds the positions and keywords of the arguments that the function writes to. Those
    of NumPy's own functions are known.
    """
    cdef Call call = Call.__new__(Call)
    cdef Traits traits = traits_of(function)
    call.traits, call.name, call.keeps_order = traits, name or traits.name, traits.keeps_order
    if len(args) > traits.harmless or kwargs and not HARMLESS_KEYWORDS.issuperset(kwargs):
        call.keeps_order = traits.asks_for_fortran_order(args, kwargs or {})
        if writes is None:
            writes = traits.written_arguments(function, args, kwargs or {})
    cdef bint has_writes = bool(writes)
    call.tensors = []
    arrays = [call.lend(args[k], has_writes and k in writes) for k in range(len(args))]
    options = kwargs and {
        key: call.lend(value, has_writes and key in writes) for key, value in kwargs.items()
    }
    cdef double started = clock() if recorders else 0
    function = traits.implementation
    result = call_unlocked(function, tuple(arrays), <PyObject*>options if options else NULL)
    if started:
        size = sum([getattr(array, "nbytes", 0) for array in (*arrays, result)])
        note("NumPy", call.name, "lazytensor leaves this call to NumPy", started, size)
    return call.take_back(result)


@cython.final
cdef class Call(Walk):
    """Remembers which arrays NumPy was lent, in order to recognise them in its result."""

    cdef Traits traits
    cdef str name
    cdef bint keeps_order
    cdef bint is_written  # Whether the call writes to the argument that is being lent.
    cdef list tensors  # An array, then the view that it stands for, and so on.
    cdef list targets, plain

    cdef lend(self, value, bint written):
        self.is_written = written
        return self.visit(value)

    cdef visit(self, value):
        """Keeps no note of containers, since one may be both read and written."""
        if isinstance(value, (Handle, cnp.ndarray)):
            return self.array(value)
        if isinstance(value, dict) or isinstance(value, (list, tuple)) and may_hold_arrays(value):
            return self.visit_items(value)
        return value

    cdef array(self, value):
        if isinstance(value, Handle):
            return self.lend_tensor(<Handle>value)
        if not cnp.PyArray_CheckExact(value):
            require_plain(type(value))
        if self.is_written:
            self.add_target(value, value, cnp.PyArray_ISWRITEABLE(value))
            protect(np.asarray(value))
        self.plain = self.plain or []
        self.plain.append(value)
        return value

    cdef lend_tensor(self, Handle tensor):
        if tensor.held is None:
            return PyArray_Scalar(&tensor.number, dtype_numbered(tensor.element.number), NULL)
        cdef View view = tensor.held
        cdef cnp.ndarray array
        if tensor._is_scalar:
            return read(view).copy() if (<object>view.dtype).hasobject else (<object>read(view))[()]
        if self.is_written:
            array = share(view) if view.writeable else None
            self.add_target(array, tensor, view.writeable)
        else:
            compute(view.storage, f"{self.name} needs its values" if recorders else None)
            array = view.as_array(self.traits.needs_writeable)
        self.tensors.append(array)
        self.tensors.append(view)
        return (<object>array)[()] if tensor._is_record and not self.is_written else array

    cdef int add_target(self, array, original, bint writeable) except -1:
        # Not left to NumPy, whose ufunc.at writes through a read-only array.
        if not writeable:
            raise ValueError(f"{self.name}: the destination is read-only; write to a copy of it")
        self.targets = self.targets or []
        self.targets.append((array, original))
        return 0

    cdef take_back(self, result):
        cdef Operand operand
        if isinstance(result, cnp.ndarray):
            return self.take_back_array(result)
        if isinstance(result, generic):
            if classify(result, &operand) == UNUSUAL:
                return self.take_back_unusual(result)
            scalar = scalar_of(operand.element, &operand.value)
            scalar.origin = self.name
            return scalar
        if isinstance(result, (list, tuple)):
            return rebuilt(result, [self.take_back(item) for item in result])
        return result

    cdef take_back_unusual(self, scalar):
        # A record is the one kind of element that aliases its array in NumPy.
        if scalar.dtype.names is not None and (shared := self.shared(scalar[...])) is not None:
            return tensor_of(shared, True)
        return tensor_of(adopt(np.array(scalar), self.name), True)

    cdef take_back_array(self, cnp.ndarray result):
        for array, original in self.targets or ():
            if result is array:
                return original
        if not cnp.PyArray_CheckExact(result):
            if not isinstance(result, memmap):
                return result  # A masked array or the like, which a tensor cannot stand for.
            result = np.asarray(result)
        cdef View shared = self.shared(result)
        return tensor_of(self.fresh(result) if shared is None else shared)

    cdef View shared(self, cnp.ndarray result):
        """None unless it lies in the memory of an argument."""
        cdef Span span = bounds_of(result)
        for k in range(0, len(self.tensors), 2):
            if result is self.tensors[k] or span.low < span.high and contains(
                addresses_of(<View>self.tensors[k + 1]), span
            ):
                return self.view_of(self.tensors[k + 1], result)
        for array in self.plain or ():
            if overlap(span, bounds_of(array)):
                return adopt(result)
        return None

    cdef View view_of(self, View view, cnp.ndarray part):
        offset = view.layout.offset + (cnp.PyArray_BYTES(part) - address_of(view))
        writeable = view.writeable and not self.traits.gives_read_only_views
        if part.descr != view.dtype:
            # By way of an empty view, which fits its array whatever the size of an element.
            view = view.strided((0,), (0,), 0, writeable).field(part.descr, 0)
        return view.strided((<object>part).shape, (<object>part).strides, offset, writeable)

    cdef View fresh(self, cnp.ndarray result):
        if cnp.PyArray_SIZE(result) == 0:
            result = result.copy()  # May be a view of a read-only argument.
        if self.keeps_order or cnp.PyArray_IS_C_CONTIGUOUS(result):
            return adopt(result, self.name)
        # New arrays are C-ordered, whichever way NumPy happened to lay this one out.
        if is_movable(result.descr):
            return record(cast(result.descr), (wrap(result, self.name),))
        return adopt(result.copy(), self.name)


cdef Span bounds_of(cnp.ndarray array) noexcept:
    cdef int64_t start = <uintptr_t>cnp.PyArray_DATA(array), reach
    cdef Span span = Span(start, start + cnp.PyArray_ITEMSIZE(array))
    for axis in range(array.ndim):
        if array.shape[axis] == 0:
            return Span(start, start)
        reach = array.strides[axis] * (array.shape[axis] - 1)
        span = Span(span.low + min(reach, 0), span.high + max(reach, 0))
    return span


cdef bint may_hold_arrays(items) except -1:
    for item in items:
        if type(item) is not int and type(item) is not float and isinstance(item, MAY_HOLD_ARRAYS):
            return True
    return False
