"""What compiled code could see, or change, through a value that it is handed.

An unfilled array is held only by gated frames, and by what they have made with no barrier: tuples,
lists and dicts, closures, generators, iterators and bound methods. No other object can lead to one.
"""

cimport numpy as cnp
from cpython.object cimport PyObject, PyTypeObject, Py_TPFLAGS_HEAPTYPE, visitproc

from .cpython_api cimport (
    PyCFunction_Check, PyFunction_Check, PyGen_CheckExact, PyModule_Check, PyType_Check, bound_to,
    has_other_threads, slots_of, type_of,
)
from .unfilled cimport barrier, fill, has_unfilled

import contextvars
import datetime
import enum
import itertools
import re

import numpy as np

from ..eager.numpy_names import UNSET

cnp.import_array()


cdef extern from "Python.h":
    """
    static bool holds_values(PyObject* function) {
      auto* own = reinterpret_cast<PyFunctionObject*>(function);
      return own->func_closure || own->func_defaults || own->func_kwdefaults;
    }
    """
    bint holds_values(object)
    bint PyIter_Check(object)
    bint PyType_IsSubtype(PyTypeObject*, PyTypeObject*)


cdef extern from "numpy/arrayobject.h":
    bint PyDataType_REFCHK(cnp.dtype)


cdef enum:
    MOST_ITEMS = 4096  # Past so many, a barrier costs less than looking further.
    DEEPEST = 8


class WrittenInPython:
    pass


cdef set INERT = {
    complex, bytes, range, object, type(...), type(NotImplemented), type(int | str),
    type(list[int]), type(np.ndarray.sum),
    np.ufunc, type(np.sum), np.finfo, np.iinfo, type(UNSET), type(np.empty(0).flags),
    re.Pattern, contextvars.Token, type(datetime.datetime_CAPI),
}
cdef set DICT_VIEWS = {type({}.keys()), type({}.values()), type({}.items())}
cdef set SIMPLE_ITERATORS = {
    *[type(iter(x)) for x in ((), [], {}, {}.values(), {}.items(), set(), "", "é", b"")],
    *[type(iter(x)) for x in (range(0), range(1 << 70), reversed([]), reversed({}))],
}
cdef set WRAPPING_ITERATORS = {
    zip, enumerate, reversed, type(iter(np.empty(0))), itertools.product, itertools.islice,
}
cdef object ENUM = enum.Enum, MEMMAP = np.memmap, GENERIC = np.generic, VOID = np.void


cdef inline bint is_instance(value, kind) noexcept:
    return PyType_IsSubtype(type_of(value), <PyTypeObject*>kind)


cdef inline bint is_simple(value) noexcept:
    kind = type(value)
    return kind is int or kind is float or kind is str or kind is bool or value is None


cdef bint is_inert(value) noexcept:
    """Whether compiled code can do nothing with it that touches an array, but by way of Python."""
    if is_simple(value) or PyType_Check(value) or PyFunction_Check(value) or PyModule_Check(value):
        return True
    if cnp.PyArray_CheckExact(value):
        return False
    if is_instance(value, GENERIC):
        return not is_instance(value, VOID)  # A record is a view.
    if PyCFunction_Check(value):
        return not bound_to(value)
    if type(<object>type(value)) is not type:  # Its hash could be anything.
        return cnp.PyArray_DescrCheck(value) or is_instance(value, ENUM)
    return type(value) in INERT


cdef bint is_array(value) noexcept:
    """Whether it means no more than its elements, which are not Python's objects."""
    return (cnp.PyArray_CheckExact(value) or type(value) is MEMMAP) and not (
        PyDataType_REFCHK((<cnp.ndarray>value).descr)
    )


cdef bint is_container(value) noexcept:
    kind = type(value)
    return kind is tuple or kind is list or kind is dict or kind is set or kind is frozenset


cdef bint is_plain_instance(value) noexcept:
    """Whether all its classes but `object` are written in Python."""
    cdef PyTypeObject* kind = type_of(value)
    while kind.tp_dealloc == (<PyTypeObject*>WrittenInPython).tp_dealloc and (
        kind.tp_flags & Py_TPFLAGS_HEAPTYPE
    ):
        kind = kind.tp_base
    return kind == <PyTypeObject*>object


cdef inline bint has_items(value) noexcept:
    kind = type(value)
    return is_container(value) or kind is slice or type(<object>kind) is type and kind in DICT_VIEWS


cdef items_in(value):
    if type(value) is dict:
        return [*(<dict>value), *(<dict>value).values()]
    if type(value) is slice:
        return value.start, value.stop, value.step
    return value if type(value) is tuple else tuple(value)


cdef enum Purpose:
    READING, STORING


cdef bint gather(value, Purpose purpose, list arrays, int depth, int* items_left) except -1:
    """Lists the arrays that it holds. False if it holds anything that is not understood."""
    if is_simple(value):
        return True
    if cnp.PyArray_Check(value):
        arrays.append(value)
        return purpose == STORING or is_array(value)
    if has_items(value):
        items_left[0] -= 3 if type(value) is slice else len(value)
        if depth >= DEEPEST or items_left[0] < 0:
            return False
        for item in items_in(value):
            if not gather(item, purpose, arrays, depth + 1, items_left):
                return False
        return True
    if purpose == READING:
        return is_inert(value)
    if PyFunction_Check(value):
        return not holds_values(value)
    return is_inert(value) or is_plain_instance(value)


cdef int fill_within(Table table, value, Purpose purpose, str cause, subject) except -1:
    cdef list arrays = []
    cdef int items_left = MOST_ITEMS
    if not gather(value, purpose, arrays, 0, &items_left):
        return barrier(table, cause, subject)
    for array in arrays:
        fill(table, array, cause, subject)
    return 0


cdef bint is_data(value) noexcept:
    """Whether it is made of plain arrays, inert values and containers alone."""
    cdef int items_left = MOST_ITEMS
    if is_simple(value) or cnp.PyArray_CheckExact(value):
        return True
    try:
        return gather(value, READING, [], 0, &items_left)
    except Exception:
        return False


cdef int look(Table table, value, str cause, subject=None) except -1:
    """Compiled code is about to read it, and what it holds."""
    if has_unfilled(table) and not is_simple(value):
        fill_within(table, value, READING, cause, subject)
    return 0


cdef int signal_threads(Table table) except -1:
    """A store may tell another thread that it can now change what the steps so far have read."""
    if has_unfilled(table) and has_other_threads():
        barrier(table, "another thread may be waiting for this store")
    return 0


cdef int publish(Table table, value) except -1:
    """It is about to be stored where others can reach it."""
    signal_threads(table)
    if has_unfilled(table) and not is_simple(value):
        fill_within(table, value, STORING, "it is stored where others can reach it", None)
    return 0


cdef int list_held(PyObject* value, void* found) noexcept:
    (<list>found).append(<object>value)
    return 0


cdef enum:
    HAS_GENERATOR = 1
    HAS_UNKNOWN = 2


cdef bint iterate(Table table, value) except -1:
    """Its items are about to be taken. Returns whether a generator may hand them over unfilled."""
    return prepare_items(table, value) == HAS_GENERATOR


cdef int prepare_items(Table table, value) except -1:
    if is_container(value) or PyGen_CheckExact(value):
        return HAS_GENERATOR * PyGen_CheckExact(value)
    if cnp.PyArray_CheckExact(value):
        if (<cnp.ndarray>value).ndim < 2:  # Rows are views.
            look(table, value, "its elements are read")
        return 0
    kind = type(value) if type(<object>type(value)) is type else None
    if kind in SIMPLE_ITERATORS or kind in DICT_VIEWS or is_inert(value):
        return 0
    if kind in WRAPPING_ITERATORS:
        return prepare_sources(table, value)
    if slots_of(value).tp_iter == slots_of(()).tp_iter and isinstance(value, tuple):
        return 0
    barrier(table, "a {} gives its items", type(value))
    return HAS_UNKNOWN


cdef int prepare_sources(Table table, iterator) except -1:
    """Those of `zip` are in a tuple. So are the items that it gave last, which do no harm."""
    cdef list held = []
    cdef int found = 0
    type_of(iterator).tp_traverse(<PyObject*>iterator, <visitproc>list_held, <void*>held)
    for item in held:
        if type(item) is not tuple:
            found |= prepare_items(table, item)
            continue
        for each in <tuple>item:
            if PyIter_Check(each):
                found |= prepare_items(table, each)
    return found
