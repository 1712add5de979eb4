"""Calls a fused function: lends it tensors for the caller's arrays, and takes arrays back."""

cimport cython
cimport numpy as cnp
from cpython.contextvars cimport PyContextVar_Reset, PyContextVar_Set, get_value
from cpython.ref cimport PyObject
from libc.stdint cimport uintptr_t

from ..graph.elements cimport is_movable
from ..graph.handle cimport Handle, tensor_of
from ..graph.nodes cimport View, addresses_of, wrap
from ..run cimport rebinding
from ..run.writes cimport detach_cheaply
from .containers cimport Walk, are_same, items_of, rebuilt, update
from .results cimport Results

from collections import OrderedDict, defaultdict

import numpy as np

from lazytensor._evaluate.writes import protect

from ..run.rebinding import FOR_ARRAYS, FOR_TENSORS
from ..run.rebinding import is_fusing as variable

cnp.import_array()

cdef object is_fusing = variable, memmap = np.memmap
# A copy of any other subclass might not behave as the original does.
cdef tuple COPIED = (tuple, list, dict, OrderedDict, defaultdict)
# How many running calls hold each list or dict itself, and so may put tensors in it. By its id.
cdef dict holders = {}


@cython.final
cdef class Loan(Walk):
    """Replaces ndarrays with tensors, and containers that hold any with copies."""

    cdef dict tensors  # For each array, by its id.
    cdef dict originals  # For each tensor and copy, by its id.
    cdef list mutables  # For each list and dict: the caller's, the one lent, and its items then.
    cdef list handed_out  # The writeable views whose own memory is among the results.
    cdef bint has_tensors

    cdef visit(self, value):
        cdef bint had_tensors = self.has_tensors
        if not holders or <uintptr_t><PyObject*>value not in holders or get_value(is_fusing):
            return Walk.visit(self, value)
        lent = Walk.visit(self, value)
        self.has_tensors = had_tensors  # Those are another thread's, not the caller's.
        return lent

    cdef array(self, value):
        if isinstance(value, Handle):
            self.has_tensors = True
            return value
        if not (cnp.PyArray_CheckExact(value) or type(value) is memmap):
            return value
        if not is_movable((<cnp.ndarray>value).descr):
            return value
        key = <uintptr_t><PyObject*>value
        tensor = self.tensors.get(key)
        if tensor is None:
            array = value if cnp.PyArray_CheckExact(value) else np.asarray(value)
            tensor = self.tensors[key] = tensor_of(wrap(<cnp.ndarray>array))
            self.originals[<uintptr_t><PyObject*>tensor] = value
        return tensor

    cdef container(self, value, list before, list after):
        lent = value
        if not are_same(before, after) and (
            type(value) in COPIED or isinstance(value, tuple) and hasattr(value, "_make")
        ):
            lent = rebuilt(value, after)
            self.originals[<uintptr_t><PyObject*>lent] = value
        if not isinstance(value, tuple):
            self.mutables = self.mutables or []
            self.mutables.append((value, lent, before))
        return lent

    cdef int count_holders(self, int change) except -1:
        for original, lent, _ in self.mutables or ():
            if lent is original:
                key = <uintptr_t><PyObject*>lent
                holders[key] = holders.get(key, 0) + change
                if not holders[key]:
                    del holders[key]
        return 0

    cdef int end(self) except -1:
        """From here on the arrays count as not wrapped, so the caller may reuse them."""
        cdef View view
        self.count_holders(-1)
        self.mutables = self.originals = self.seen = None  # Or their tensors would get copies.
        for tensor in self.tensors.values():
            view = (<Handle>tensor).held
            view.storage.is_opted_in = False
            detach(view)
        for view in self.handed_out:
            detach(view)
        return 0


cdef int detach(View view) except -1:
    if not view.storage.is_closed() and not detach_cheaply(addresses_of(view)):
        protect(view.as_array())
    return 0


@cython.final
cdef class Return(Results):
    """Gives back the caller's own object for each one that was lent."""

    cdef Loan loan
    cdef bint is_result

    cdef visit(self, value):
        original = self.loan.originals.get(<uintptr_t><PyObject*>value)
        if original is None:
            return Results.visit(self, value)
        if not self.is_result or not isinstance(value, Handle) and not self.loan.has_tensors:
            return original
        if cnp.PyArray_CheckExact(original) and cnp.PyArray_IS_C_CONTIGUOUS(original):
            return original
        return Results.visit(self, value)

    cdef array(self, value):
        return value if self.loan.has_tensors else Results.array(self, value)

    cdef hand_out(self, View view):
        # Its readers are mostly other results, which are gone by the end and so need no copy.
        if view.writeable:
            self.loan.handed_out.append(view)
        view.storage.is_exposed = True
        return view.as_array()

    cdef int update_containers(self) except -1:
        self.is_result = False
        self.seen = self.seen or {}
        for original, lent, _ in self.loan.mutables:
            self.seen[<uintptr_t><PyObject*>lent] = lent, original
        for original, lent, held in self.loan.mutables:
            before = items_of(lent)
            after = [self.visit(item) for item in before]
            before = before if lent is original else held
            if not are_same(before, after):
                update(original, before, after)
        return 0


cdef give_back(Loan loan, result):
    cdef Return back = Return.__new__(Return)
    back.loan, back.reason, back.is_result = loan, "a fused function returns it", True
    if loan.mutables is None and isinstance(result, Handle):
        return result if loan.has_tensors else back.visit(result)
    if not loan.has_tensors:
        back.compute_within([result, *[items_of(lent) for _, lent, _ in loan.mutables or ()]])
    if loan.mutables is not None:
        back.update_containers()
    back.is_result = True
    return result if loan.has_tensors else back.visit(result)


def call_fused(function, tuple args not None, dict kwargs not None):
    cdef Loan loan = Loan.__new__(Loan)
    loan.tensors, loan.originals, loan.handed_out = {}, {}, []
    args = tuple([loan.visit(value) for value in args])
    kwargs = kwargs and {name: loan.visit(value) for name, value in kwargs.items()}
    result = None
    loan.count_holders(1)
    purpose = get_value(is_fusing) or (FOR_TENSORS if loan.has_tensors else FOR_ARRAYS)
    token = PyContextVar_Set(is_fusing, purpose)
    rebinding.fused_calls += 1
    try:
        try:
            result = function(*args, **kwargs)
        finally:
            rebinding.fused_calls -= 1
            PyContextVar_Reset(is_fusing, token)
            result = give_back(loan, result)
    finally:
        args = kwargs = None
        loan.end()
    return result
