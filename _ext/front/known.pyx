"""Holds what `_fuse/callables.py` says of each callable, for the gates to look up."""

cimport cython
from cpython.object cimport PyObject
from cython.operator cimport dereference
from libc.stdint cimport uintptr_t
from libcpp.unordered_map cimport unordered_map

from .cpython_api cimport identity_of

cdef unordered_map[uintptr_t, uintptr_t] known_callees
cdef list kept = []


@cython.final
cdef class Known:
    pass


def describe(
    callee, Kind kind, *, handler=None, Py_ssize_t inputs=1, Py_ssize_t order_at=-1,
    bint is_numpys=False, bint is_elementwise=False, bint gives_fortran=False, bint makes=False,
):
    """Says what is known of a callable. A method counts its object as its first argument.

    A `handler` is tried first, for large arrays. An array after the `inputs` may be written to.
    """
    cdef Known known = Known.__new__(Known)
    known.callee, known.kind, known.handler, known.inputs = callee, kind, handler, inputs
    known.order_at, known.is_numpys, known.gives_fortran = order_at, is_numpys, gives_fortran
    known.is_elementwise, known.makes = is_elementwise, makes
    kept.append(known)
    known_callees[<uintptr_t>identity_of(callee)] = <uintptr_t><PyObject*>known


cdef Known known_of(callee):
    cdef unordered_map[uintptr_t, uintptr_t].iterator at = known_callees.find(
        <uintptr_t>identity_of(callee)
    )
    return None if at == known_callees.end() else <Known><PyObject*>dereference(at).second


cdef Known reader(bint is_numpys):
    cdef Known known = Known.__new__(Known)
    known.kind, known.inputs, known.order_at, known.is_numpys = READS, 0, -1, is_numpys
    return known
