"""Evaluates all the tensors within a value together."""

cimport numpy as cnp
from cpython.ref cimport PyObject
from libc.stdint cimport uintptr_t

from ..graph.elements cimport is_movable
from ..graph.handle cimport view_in
from ..graph.nodes cimport View, constant, count_of
from ..run.evaluate cimport ASKED, compute, evaluate, peek, run_together
from ..run.readers cimport is_own_memory, share
from ..runtime.buffers cimport new_array

cnp.import_array()


cdef class Results(Walk):
    """Replaces tensors with ndarrays, and scalars with NumPy's."""

    def __cinit__(self):
        self.arrays = {}

    cdef list find(self, value):
        cdef list tensors = []
        self.tensors = tensors
        self.visit(value)
        self.tensors = self.seen = None
        return tensors

    cdef int compute_within(self, value) except -1:
        """Shares the passes among the tensors that later visits will ask for."""
        cdef View view
        cdef list wanted = []
        tensors = [tensor for tensor in self.find(value) if is_planned(view_in(<Handle>tensor))]
        for tensor in tensors if len(tensors) > 1 else ():
            view, key = view_in(<Handle>tensor), <uintptr_t><PyObject*>tensor
            if is_own_memory(view, "C"):
                wanted.append((view, None))
            elif key not in self.arrays:
                array = new_array(view.layout.shape, view.dtype)
                wanted.append((view, constant(array)))
                self.arrays[key] = tensor, array
        return run_together(wanted, self.reason)

    cdef array(self, value):
        if not isinstance(value, Handle):
            return value
        if self.tensors is not None:
            self.tensors.append(value)
            return value
        key = <uintptr_t><PyObject*>value
        if key not in self.arrays:
            self.arrays[key] = value, self.values_of(<Handle>value)
        array = self.arrays[key][1]
        return array[()] if (<Handle>value)._is_scalar or (<Handle>value)._is_record else array

    cdef values_of(self, Handle tensor):
        cdef View view = view_in(tensor)
        is_own = is_own_memory(view, "C")
        if is_own:
            compute(view.storage, self.reason)
        if tensor._is_scalar:
            return (<object>peek(view)).copy()
        return share(view) if is_own else evaluate(view, "C", self.reason)


cdef inline bint is_planned(View view) noexcept:
    return view.storage.is_pending and count_of(view) and is_movable(view.dtype)


def tensors_in(value):
    """Each of them once."""
    cdef list found = Results().find(value)
    return list({id(tensor): tensor for tensor in found}.values())


def materialize(value, str reason=ASKED):
    cdef Results results = Results()
    results.reason = reason
    results.compute_within(value)
    return results.visit(value)
