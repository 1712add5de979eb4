"""The gates that take the place of `x[key]`, `x[key] = value` and `x.name`."""

cimport numpy as cnp
from cpython.object cimport PyObject, PyObject_GetAttr, PyTypeObject

from ..eager.gathers cimport is_large_gather
from ..eager.masking cimport set_masked
from ..graph.lock cimport references_to
from ..graph.nodes cimport constant
from ..run.profiling cimport clock, note
from .calls cimport Call, call_of, followed, invoke, note_numpy
from .cpython_api cimport (
    PyFunction_Check, PyModule_Check, PyType_Check, class_attribute, new_gate, slots_of,
    type_of,
)
from .following cimport thresholds
from .sight cimport is_array, is_data, is_inert, is_plain_instance, look, publish, signal_threads
from .steps cimport is_worth_a_call, record_assignment, record_call
from .unfilled cimport (
    Table, array_behind, as_ndarray, barrier, current_table, enter_engine, entry_of, fill,
    forget_temporaries, has_unfilled, leave_engine, note_temporary, view_of_array,
)
from .writing cimport before_write

import builtins
import collections
import threading
import types

import numpy as np

cnp.import_array()


cdef extern from "Python.h":
    """
    static void* subscript_slot(PyTypeObject* type) {
      return type->tp_as_mapping ? (void*)type->tp_as_mapping->mp_subscript : nullptr;
    }
    """
    void* subscript_slot(PyTypeObject*)


cdef object gather_recorder = None, selection_recorder = None
cdef object assignment_recorder = None, masked_recorder = None
cdef type INTEGER = np.integer, LOCAL = threading.local, GETSET = types.GetSetDescriptorType
# An ndarray's attributes that do not show its memory.
cdef set OUTWARD = set(
    "T base device dtype flags imag itemsize mT nbytes ndim real shape size strides "
    "__array_priority__ __class__".split()
)
cdef set PLAIN_DESCRIPTORS = {
    types.FunctionType, types.MemberDescriptorType, types.MethodDescriptorType,
    types.WrapperDescriptorType, types.ClassMethodDescriptorType, classmethod, staticmethod,
    type(collections.namedtuple("Pair", "first").first),
}
cdef object PLAIN = object(), PLAIN_GETATTRIBUTE = object.__dict__["__getattribute__"]


def use_recorders(gather, selection, assignment, masked_assignment):
    """They take `(array, key)`, `(array, mask)`, `(array, value)` and `(array, mask, value)`."""
    global gather_recorder, selection_recorder, assignment_recorder, masked_recorder
    gather_recorder, selection_recorder = gather, selection
    assignment_recorder, masked_recorder = assignment, masked_assignment


cdef inline bint is_bound(value) noexcept:
    return value is None or type(value) is int or isinstance(value, INTEGER)


cdef bint is_basic(key, bint may_be_tuple) noexcept:
    if type(key) is slice:
        bounds = <slice>key
        return is_bound(bounds.start) and is_bound(bounds.stop) and is_bound(bounds.step)
    if type(key) is tuple and may_be_tuple:
        for item in <tuple>key:
            if not is_basic(item, False):
                return False
        return True
    return is_bound(key) or key is Ellipsis


cdef tuple masked_part(cnp.ndarray array, key):
    """For a key that is a mask and then basic items: the view that those leave, and the mask."""
    mask = key[0] if type(key) is tuple and key else key
    if not (cnp.PyArray_CheckExact(mask) and cnp.PyArray_ISBOOL(<cnp.ndarray>mask)):
        return None
    if not (is_array(array) and 0 < (<cnp.ndarray>mask).ndim <= array.ndim):
        return None
    part = as_ndarray(array)
    if mask is not key and len(key) > 1:
        if not is_basic(key[1:], True):
            return None
        try:
            part = part[(slice(None),) * (<cnp.ndarray>mask).ndim + key[1:]]
        except (IndexError, ValueError):
            return None
    return (part, mask) if part.shape[:(<cnp.ndarray>mask).ndim] == mask.shape else None


cdef bint is_worth_masking(Table table, tuple masked) except -1:
    """NumPy is quick to pick long rows."""
    part, mask = masked
    if cnp.PyArray_SIZE(mask) < thresholds.call and cnp.PyArray_SIZE(part) < 8 * thresholds.call:
        if entry_of(table, part) is None and entry_of(table, mask) is None:
            return False
    return is_worth_a_call(table, masked, None, thresholds.step)


cdef get_item_gate(PyObject* _, PyObject** args, Py_ssize_t count):
    cdef Table table = current_table()
    if count != 2:
        raise TypeError(f"getitem expected 2 arguments, got {count}")
    container, key = <object>args[0], <object>args[1]
    if cnp.PyArray_CheckExact(container):
        return get_elements(table, container, key)
    method = class_attribute(container, "__getitem__")
    if PyFunction_Check(method):
        return invoke(table, method, (container, key))
    if type(container) is not dict and not is_inert(container) and subscript_slot(
        type_of(container)
    ) not in (subscript_slot(<PyTypeObject*>tuple), subscript_slot(<PyTypeObject*>list)):
        barrier(table, "a {} is indexed", type(container))
    look(table, key, "it is used as a key")
    return container[key]


cdef get_elements(Table table, cnp.ndarray array, key):
    if is_basic(key, True):
        result = (<object>array)[key]
        if cnp.PyArray_CheckExact(result) or entry_of(table, array) is None:
            return result
        fill(table, array, "one of its elements is read")
        return (<object>array)[key]
    result, masked = NotImplemented, masked_part(array, key)
    if masked is not None and is_worth_masking(table, masked):
        result = record_call(table, selection_recorder, masked, None)
    elif is_array(array) and is_data(key) and is_worth_gathering(table, array, key):
        result = record_call(table, gather_recorder, (array, key), None)
    if result is not NotImplemented:
        return result
    look(table, key, "it is used as an index")
    fill(table, array, "indexing by a mask or an array is left to NumPy")
    cdef double started = clock()
    result = (<object>array)[key]
    if started:
        note_indexing(table, started, (array, key, result))
    return result


cdef bint is_worth_gathering(Table table, cnp.ndarray array, key) except -1:
    for item in <tuple>key if type(key) is tuple else (key,):
        if cnp.PyArray_Check(item) and not cnp.PyArray_ISINTEGER(<cnp.ndarray>item):
            return False
    # Checking the indices takes a pass of its own.
    if entry_of(table, array) is None and not thresholds.is_stressed:
        if cnp.PyArray_SIZE(array) < 2 * thresholds.call and not has_many(key):
            return False
    view = view_of_array(table, array)
    table.is_step_large = thresholds.is_stressed or is_large_gather(view, key)
    return table.is_step_large


cdef bint has_many(key) noexcept:
    for item in <tuple>key if type(key) is tuple else (key,):
        if cnp.PyArray_Check(item) and cnp.PyArray_SIZE(item) >= 2 * thresholds.call:
            return True
    return False


cdef int note_indexing(Table table, double started, tuple values) except -1:
    previous = enter_engine(table)
    try:
        return note_numpy("indexing", started, values)
    finally:
        leave_engine(table, previous)


cdef set_item_gate(PyObject* is_local, PyObject** args, Py_ssize_t count):
    cdef Table table = current_table()
    # The variable has one reference to a container that nobody else has, and the stack the other.
    cdef bint is_private = <object>is_local is True and references_to(args[1]) == 2
    cdef bint is_temporary = references_to(args[0]) == 1
    value, container, key = <object>args[0], <object>args[1], <object>args[2]
    if is_array(container):
        if has_unfilled(table) and (hidden := array_behind(value)) is not None:
            value = hidden
        return set_elements(table, container, key, value, is_temporary)
    if type(container) is dict or type(container) is list:
        look(table, key, "it is used as a key")
        if not is_private or type(key) is slice:
            publish(table, value)
    elif PyFunction_Check(method := class_attribute(container, "__setitem__")):
        invoke(table, method, (container, key, value))
        return None
    else:
        barrier(table, "an item of a {} is set", type(container))
    container[key] = value


cdef set_elements(Table table, cnp.ndarray array, key, value, bint is_temporary):
    cdef bint has_basic_key = is_basic(key, True)
    if has_unfilled(table) and not (is_data(key) and is_data(value)):
        barrier(table, "a {} is assigned", type(value))
    target = as_ndarray(array)[key] if has_basic_key else array
    cdef bint is_element = not cnp.PyArray_Check(target)
    if is_element:
        target = as_ndarray(array)[as_view_key(key)]
    masked = None if has_basic_key else masked_part(array, key)
    if is_temporary:
        note_temporary(table, value)
    if has_basic_key and is_worth_writing(table, target, value, is_element):
        if record_assignment(table, assignment_recorder, target, value) is not NotImplemented:
            return None
    elif masked is not None and is_worth_writing(table, masked[0], value, True):
        if record_call(table, masked_recorder, (*masked, value), None) is not NotImplemented:
            return None
    forget_temporaries(table)
    look(table, (key, value), "an assignment is left to NumPy")
    if is_element:
        signal_threads(table)  # One element may be a flag.
    before_write(table, target if masked is None else masked[0])
    cdef double started = clock()
    if masked is not None and set_by_large_mask(masked[0], masked[1], value):
        return note_expansion(table, started, masked[0]) if started else None
    (<object>array)[key] = value
    if started:
        note_indexing(table, started, (target, value))


cdef bint set_by_large_mask(cnp.ndarray part, cnp.ndarray mask, value) except -1:
    if cnp.PyArray_SIZE(mask) < thresholds.step or not cnp.PyArray_ISWRITEABLE(part):
        return False
    return is_data(value) and set_masked(constant(part), mask, value)


cdef note_expansion(Table table, double started, cnp.ndarray part):
    previous = enter_engine(table)
    try:
        reason = "it is written to memory that is filled"
        note("pass", (["assign by mask"],), reason, started, cnp.PyArray_NBYTES(part))
    finally:
        leave_engine(table, previous)


cdef as_view_key(key):
    """For the 0-d view of an element."""
    return (*key, Ellipsis) if type(key) is tuple else (key, Ellipsis)


cdef bint is_worth_writing(Table table, cnp.ndarray target, value, bint must_wait) except -1:
    if entry_of(table, target) is not None:
        # An element has no axes, and would count for nothing.
        part = target if target.ndim else (<object>target)[None]
        if is_worth_a_call(table, (part,), None, thresholds.step):
            return is_data(value) and (target.ndim or not cnp.PyArray_Check(value))
    return not must_wait and is_array(value) and is_worth_a_call(
        table, (target, value), None, thresholds.call
    )


cdef get_attribute_gate(PyObject* _, PyObject** args, Py_ssize_t count):
    return get_attribute(current_table(), <object>args[0], <object>args[1])


cdef get_attribute(Table table, owner, name):
    cdef Call call
    if PyModule_Check(owner) or PyType_Check(owner):
        return PyObject_GetAttr(owner, name)
    found = class_attribute(owner, name)
    getter = found.fget if type(found) is property else None
    if PyFunction_Check(getter) and has_plain_access(owner):
        call = call_of(NULL, 0, NULL)
        call.first = <PyObject*>owner
        gated = followed(table, getter, &call)
        if gated is not getter:
            return get_property(table, gated, owner, name)
    elif has_unfilled(table) and cnp.PyArray_DescrCheck(owner):  # Its name is found in Python.
        previous = enter_engine(table)
        try:
            return PyObject_GetAttr(owner, name)
        finally:
            leave_engine(table, previous)
    elif has_unfilled(table):
        prepare_attribute(table, owner, name, found)
    return PyObject_GetAttr(owner, name)


cdef get_property(Table table, getter, owner, name):
    try:
        return getter(owner)
    except AttributeError:
        fallback = class_attribute(owner, "__getattr__")
        if fallback is None:
            raise
    barrier(table, "{} is not followed", fallback)
    return owner.__getattr__(name)


cdef inline bint has_plain_access(owner) noexcept:
    return slots_of(owner).tp_getattro == slots_of(PLAIN).tp_getattro or (
        class_attribute(owner, "__getattribute__") is PLAIN_GETATTRIBUTE
    )


cdef bint is_plain_descriptor(found) noexcept:
    """If it has a `__get__` or `__set__` written in Python, the frame will be a barrier."""
    return not slots_of(found).tp_descr_get or is_plain_instance(found) or (
        type(<object>type(found)) is type and type(found) in PLAIN_DESCRIPTORS
    )


cdef int prepare_attribute(Table table, owner, name, found) except -1:
    if cnp.PyArray_Check(owner) and type(found) is GETSET:
        return 0 if name in OUTWARD else fill(table, owner, f"its `{name}` shows its memory")
    if array_behind(owner) is not None and name == "materialize":
        return 0
    fallback = class_attribute(owner, "__getattr__")
    if has_plain_access(owner):
        is_plain = fallback is None or PyFunction_Check(fallback)
    elif type(owner) is super:
        is_plain = is_plain_instance(owner.__self__) or PyType_Check(owner.__self__)
    else:
        is_plain = type(owner) is LOCAL or is_inert(owner) or type(owner) is types.MethodType
    if is_plain and (
        is_plain_descriptor(found)
        or type(found) is GETSET and (is_inert(owner) or name in ("__class__", "__dict__"))
    ):
        return 0
    return barrier(table, "an attribute of a {} is compiled code", type(owner))


cdef inherited_gate(PyObject* _, PyObject** args, Py_ssize_t count):
    """Gets `super`, the class, the object, the name, and whether the call spelt those two out."""
    cdef Table table = current_table()
    if <object>args[0] is not super:
        barrier(table, "`super` has been replaced")
    if <object>args[4]:
        proxy = (<object>args[0])(<object>args[1], <object>args[2])
    else:
        proxy = (<object>args[0])()
    return get_attribute(table, proxy, <object>args[3])


cdef getattr_gate(PyObject* is_test, PyObject** args, Py_ssize_t count):
    """The built-ins `getattr` and `hasattr`."""
    cdef Table table = current_table()
    if count < 2 or type(<object>args[1]) is not str:
        builtin = builtins.hasattr if <object>is_test else builtins.getattr
        barrier(table, "{} is compiled code", builtin)
        return builtin(*[<object>args[k] for k in range(count)])
    try:
        found = get_attribute(table, <object>args[0], <object>args[1])
    except AttributeError:
        if <object>is_test is False and count == 2:
            raise
        return <object>args[2] if count == 3 else False
    return True if <object>is_test else found


cdef before_set_attribute(PyObject* _, PyObject** args, Py_ssize_t count):
    cdef Table table = current_table()
    if not has_unfilled(table):
        return None
    value, owner, name = <object>args[0], <object>args[1], <object>args[2]
    publish(table, value)
    is_plain = slots_of(owner).tp_setattro == slots_of(PLAIN).tp_setattro
    if not (is_plain and is_plain_descriptor(class_attribute(owner, name))):
        barrier(table, "an attribute of a {} is set", type(owner))


get_item = new_gate("getitem", get_item_gate, None)
set_item = new_gate("setitem", set_item_gate, False)
set_item_of_local = new_gate("setitem", set_item_gate, True)
attribute = new_gate("getattr", get_attribute_gate, None)
inherited = new_gate("super", inherited_gate, None)
builtin_getattr = new_gate("getattr", getattr_gate, False)
builtin_hasattr = new_gate("hasattr", getattr_gate, True)
setting_attribute = new_gate("setattr", before_set_attribute, None)
