"""The gate before a call. It gives the interpreter something to call in the callee's place.

That is the callee itself, once what it could see has been filled; or its gated copy; or, if the
gate has recorded or made the call, a stand-in that gives the result. So a Python callee takes no
room on C's stack, and its arguments have the references that they would have had.
"""

cimport numpy as cnp
from cpython.object cimport PyTypeObject
from cpython.weakref cimport PyWeakref_NewRef
from libc.stdint cimport int64_t

from ..graph.lock cimport forget_weak_pointers, references_to, vectorcall_unlocked
from ..run.profiling cimport clock, note, recorders
from .cpython_api cimport (
    Frame, PyEval_GetFrame, PyFunction_Check, PyFunction_GET_CLOSURE, PyMethod_Check,
    PyMethod_GET_FUNCTION, PyMethod_GET_SELF, PyMethod_New,
    PySequence_Fast_ITEMS, PyType_Check, bound_to, class_attribute, giving, new_gate, slots_of,
    type_attribute,
)
from .following cimport (
    Code, Scale, code_of, credit_callers, is_fortran_order, measure, no_scale, thresholds,
)
from .known cimport (
    APPENDS, CALLS_METHOD, CHECKS_TYPE, EXTENDS, HARMLESS, HAS_GATE, ITERATES, LOOKS_UP,
    MATERIALIZES, MEASURES, READS, RELEASES, UNKNOWN, VIEWS, WRITES_FIRST, Kind, Known, known_of,
    reader,
)
from .lines cimport ALWAYS_PAYS, is_resting
from .sight cimport is_array, is_data, is_inert, iterate, look, publish, signal_threads
from .steps cimport (
    is_operand, is_worth_a_call, is_worth_a_step, may_make_large, record_assignment, record_call,
    record_ufunc,
)
from .unfilled cimport (
    array_behind, barrier, current_table, enter_engine, has_unfilled, leave_engine, name_of,
    note_temporary, settle,
)
from .writing cimport before_write

import abc
import functools

import numpy as np

from ..eager.shortcut import Shortcut
from .following import introduce

cnp.import_array()


cdef extern from "numpy/arrayobject.h":
    bint PyArray_CheckAnyScalarExact(object)


cdef enum:
    MOST_TEMPORARIES = 8
    MOST_IDLE_CALLS = 2000  # Past so many with no large step, gates cost more than a barrier.

cdef double long_call = 1e-3  # In seconds. A profile lists it even if it was given no large array.
cdef type UFUNC = np.ufunc, DISPATCHER = type(np.sum), PARTIAL = functools.partial
cdef type CACHED = type(functools.cache(len)), SHORTCUT = Shortcut
cdef type UNION = type(int | str)
cdef list PLAIN_CHECKS = [
    (vars(kind)["__instancecheck__"], vars(kind)["__subclasscheck__"])
    for kind in (type, abc.ABCMeta)
]
cdef Known METHOD_OF_INERT = reader(False), METHOD_OF_SCALAR = reader(True)
cdef object ufunc_handler = None


def set_long_call(double seconds):
    """Returns the previous setting."""
    global long_call
    previous, long_call = long_call, seconds
    return previous


def describe_ufuncs(handler):
    """It is called as `handler(ufunc, *args, **kwargs)`, for a call that has options."""
    global ufunc_handler
    ufunc_handler = handler


cdef class Entrance:
    cdef run(self, Table table, Call* call):
        raise NotImplementedError


cdef Call call_of(PyObject** args, Py_ssize_t count, PyObject* names) noexcept:
    return Call(args, count, names, NULL, 0, False, False)


cdef inline Py_ssize_t count_with_keywords(Call* call) noexcept:
    return call.count + (len(<tuple>call.names) if call.names else 0)


cdef tuple positional(Call* call):
    cdef list values = [<object>call.args[k] for k in range(call.count)]
    if call.first:
        values.insert(0, <object>call.first)
    return tuple(values)


cdef dict keywords(Call* call):
    if not call.names:
        return None
    cdef tuple names = <tuple>call.names
    return {names[k]: <object>call.args[call.count + k] for k in range(len(names))}


cdef keyword(Call* call, str name):
    for k in range(count_with_keywords(call) - call.count):
        if (<tuple>call.names)[k] == name:
            return <object>call.args[call.count + k]
    return None


cdef Scale scale_of(Call* call) noexcept:
    cdef Scale scale = no_scale()
    for k in range(count_with_keywords(call)):
        measure(&scale, call.args[k])
    if call.first:
        measure(&scale, call.first)
    return scale


cdef perform(callee, Call* call):
    return vectorcall_unlocked(callee, call.args, call.count, call.names)


cdef invoke(Table table, callee, tuple args, dict kwargs=None, bint is_entry=False):
    """Makes a call by way of its gate."""
    cdef tuple values = args + tuple(kwargs.values()) if kwargs else args
    cdef tuple names = tuple(kwargs) if kwargs else None
    cdef Call call = call_of(
        PySequence_Fast_ITEMS(values), len(args), <PyObject*>names if kwargs else NULL
    )
    call.is_entry = is_entry
    return perform(prepare(table, callee, &call), &call)


cdef prepare(Table table, callee, Call* call):
    cdef Known known = known_of(callee)
    if type(callee) is DISPATCHER:
        if not may_skip_dispatch(call):
            return unknown(table, callee, call)
        callee = callee._implementation
        known = known_of(callee)
    call.first = bound_to(callee)
    cdef bint is_fortran = asks_for_fortran_order(known, call)
    replacement = prepare_other(table, callee, call) if known is None else (
        prepare_known(table, callee, known, call)
    )
    if not is_fortran:
        return replacement
    result = perform(replacement, call)
    if cnp.PyArray_CheckExact(result) and cnp.PyArray_ISFORTRAN(<cnp.ndarray>result):
        note_fortran_order(table, result)
    return giving(result)


cdef bint may_skip_dispatch(Call* call) noexcept:
    """Whether no argument can have an `__array_function__` of its own."""
    for k in range(count_with_keywords(call)):
        if not is_data(<object>call.args[k]):
            return False
    return True


cdef bint asks_for_fortran_order(Known known, Call* call) except -1:
    if call.names and type(order := keyword(call, "order")) is str:
        return order == "F" or order == "f"
    if known is None:
        return False
    cdef Py_ssize_t at = known.order_at - (call.first != NULL)
    return known.gives_fortran or 0 <= at < call.count and is_fortran_order(<object>call.args[at])


cdef inline owner_of(cnp.ndarray array):
    return <object>cnp.PyArray_BASE(array) if cnp.PyArray_BASE(array) else array


cdef int note_fortran_order(Table table, cnp.ndarray array) except -1:
    credit_callers()
    if cnp.PyArray_CheckExact(owner := owner_of(array)):
        if len(table.fortran) % 64 == 63:
            table.fortran = [reference for reference in table.fortran if reference() is not None]
        table.fortran.append(PyWeakref_NewRef(owner, None))
    return 0


cdef bint was_asked_in_fortran_order(Table table, cnp.ndarray array) except -1:
    owner = owner_of(array)
    return cnp.PyArray_IS_F_CONTIGUOUS(array) and any([each() is owner for each in table.fortran])


cdef followed(Table table, function, Call* call):
    """The function's gated copy, or after a barrier the function itself."""
    cdef Code code = code_of(function)
    cdef Scale scale
    if code is None:
        code = quietly(table, introduce, (function,))
    if code.is_own:
        table.has_met_tensors = True
        credit_callers()
    table.idle_calls += has_unfilled(table)
    if not code.is_followed or table.idle_calls > MOST_IDLE_CALLS:
        barrier(table, "{} is not followed", function)
        table.idle_calls = 0
    if not code.is_followed:
        return function
    if not has_unfilled(table) and table.depth < MOST_NESTED_ENTRANCES:
        scale = scale_of(call)
        if PyFunction_GET_CLOSURE(function):
            measure(&scale, PyFunction_GET_CLOSURE(function))
        if not code.wants_gates(scale):
            return function
    previous = enter_engine(table)
    try:
        gated = code.with_gates(function, call.is_entry)
    except RecursionError:
        gated = None
    finally:
        leave_engine(table, previous)
    if gated is None:
        barrier(table, "{} is not followed", function)
    return function if gated is None else gated


cdef quietly(Table table, function, tuple args):
    previous = enter_engine(table)
    try:
        return function(*args)
    finally:
        leave_engine(table, previous)


cdef followed_method(Table table, callee, function, owner, Call* call):
    call.first = <PyObject*>owner
    return followed_or_noted(table, callee, function, call)


cdef followed_or_noted(Table table, callee, function, Call* call):
    gated = followed(table, function, call)
    if gated is not function:
        return PyMethod_New(gated, <object>call.first) if call.first else gated
    if recorders and not (call.is_entry or code_of(function).is_own):
        return noted(table, callee, call, False)
    return callee


cdef prepare_other(Table table, callee, Call* call):
    """For a callee of which nothing is known but its type."""
    kind = type(callee)
    if PyFunction_Check(callee):
        return followed_or_noted(table, callee, callee, call)
    if kind is UFUNC:
        return prepare_ufunc(table, callee, call)
    if PyMethod_Check(callee):
        function, owner = <object>PyMethod_GET_FUNCTION(callee), <object>PyMethod_GET_SELF(callee)
        if PyFunction_Check(function):
            return followed_method(table, callee, function, owner, call)
        if isinstance(function, Entrance) and table.depth >= MOST_NESTED_ENTRANCES:
            if PyFunction_Check(function := (<Entrance>function).function):
                return followed_method(table, callee, function, owner, call)
        function = <object>PyMethod_GET_FUNCTION(callee)
        return giving(invoke(table, function, (owner, *positional(call)), keywords(call)))
    if call.first:
        if is_inert(<object>call.first) and not PyType_Check(<object>call.first):
            is_numpys = PyArray_CheckAnyScalarExact(<object>call.first)
            return prepare_known(
                table, callee, METHOD_OF_SCALAR if is_numpys else METHOD_OF_INERT, call
            )
        if table.fortran:  # `resize` minds a weak reference.
            table.fortran = [each for each in table.fortran if each() is not <object>call.first]
            forget_weak_pointers(<object>call.first)
        return unknown(table, callee, call)
    if isinstance(callee, Entrance):
        if table.depth >= MOST_NESTED_ENTRANCES:
            return prepare(table, (<Entrance>callee).function, call)
        return giving((<Entrance>callee).run(table, call))
    if kind is PARTIAL:
        args, kwargs = callee.args + positional(call), callee.keywords | (keywords(call) or {})
        return giving(invoke(table, callee.func, args, kwargs, call.is_entry))
    if kind is CACHED and PyFunction_Check(getattr(callee, "__wrapped__", None)):
        look_at_arguments(table, callee, call, 0)  # A miss starts a frame, which is a barrier.
        return callee
    if PyFunction_Check(method := class_attribute(callee, "__call__")):
        return followed_method(table, callee, method, callee, call)
    if PyType_Check(callee) and slots_of(callee).tp_call == slots_of(type).tp_call:
        return prepare_constructor(table, callee, call)
    if kind is SHORTCUT:
        table.has_met_tensors = True
        credit_callers()
    return unknown(table, callee, call)


cdef prepare_constructor(Table table, kind, Call* call):
    cdef PyTypeObject* made_type = <PyTypeObject*>kind
    if made_type.tp_new != (<PyTypeObject*>object).tp_new:
        return unknown(table, kind, call)
    initialiser = type_attribute(kind, "__init__")
    if not PyFunction_Check(initialiser):
        return unknown(table, kind, call)
    call.is_entry = False
    gated = followed(table, initialiser, call)
    if gated is initialiser:
        return kind
    made = made_type.tp_new(<type>kind, <PyObject*>(), NULL)
    result = perform(PyMethod_New(gated, made), call)
    if result is not None:
        raise TypeError(f"__init__() should return None, not '{type(result).__name__}'")
    return giving(made)


cdef unknown(Table table, callee, Call* call):
    barrier(table, "{} is compiled code", callee)
    return noted(table, callee, call, False) if recorders else callee


cdef noted(Table table, callee, Call* call, bint is_quiet):
    """Makes the call, and tells any profile."""
    cdef double started = clock()
    previous = enter_engine(table) if is_quiet else None
    try:
        result = perform(callee, call)
    finally:
        if is_quiet:
            leave_engine(table, previous)
    if started:
        quietly(table, note_call, (callee, started, (*positional(call), result)))
    return giving(result)


def note_call(callee, double started, tuple values):
    name = name_of(callee)
    if name.startswith(("np.", "ndarray.", "ufunc.")) and not is_python(callee):
        note_numpy(name, started, values)
    elif clock() - started >= long_call or large_bytes(values) and not is_python(callee):
        note("call", name, "it runs without gates", started, large_bytes(values))


cdef inline bint is_python(callee) noexcept:
    return PyFunction_Check(callee) or PyMethod_Check(callee)


cdef int64_t large_bytes(values) except -1:
    """Those of the arrays, if any is large."""
    arrays = [value for value in values if cnp.PyArray_Check(value)]
    is_large = any([cnp.PyArray_SIZE(array) >= thresholds.step for array in arrays])
    return sum([cnp.PyArray_NBYTES(array) for array in arrays]) if is_large else 0


cdef int note_numpy(str name, double started, values) except -1:
    cdef int64_t size = large_bytes(values)
    if size or clock() - started >= long_call:
        note("NumPy", name, "lazytensor leaves this call to NumPy", started, size)
    return 0


cdef int look_at_arguments(Table table, callee, Call* call, Py_ssize_t start) except -1:
    """From a position on, counting the object that the callee is bound to."""
    if call.first and not start:
        look(table, <object>call.first, "{} reads it", callee)
    for k in range(max(start - (call.first != NULL), 0), count_with_keywords(call)):
        look(table, <object>call.args[k], "{} reads it", callee)
    return 0


cdef inline first_argument(Call* call):
    return <object>call.first if call.first else <object>call.args[0] if call.count else None


cdef void note_temporaries(Table table, Call* call) noexcept:
    if call.temporaries & 1:
        note_temporary(table, <object>call.first)
    for k in range(min(count_with_keywords(call), MOST_TEMPORARIES)):
        if call.temporaries >> k + 1 & 1:
            note_temporary(table, <object>call.args[k])


cdef prepare_known(Table table, callee, Known known, Call* call):
    cdef Kind kind = known.kind
    cdef bint is_quiet = known.is_numpys
    if kind == HARMLESS:
        return callee
    if kind == CALLS_METHOD:
        args = positional(call)
        if len(args) < 2 or not cnp.PyArray_CheckExact(args[0]):
            return unknown(table, callee, call)
        return giving(invoke(table, getattr(args[0], args[1]), args[2:], keywords(call)))
    if kind == RELEASES:
        settle(table, "{} is compiled code", callee)
        return giving(perform(callee, call))
    if kind == MATERIALIZES:
        return prepare_materialize(table, callee, known, call)
    if kind == HAS_GATE:
        is_usual = not call.names and 1 <= call.count <= known.inputs
        return known.handler if is_usual else unknown(table, callee, call)
    if known.handler is not None and (
        known.makes or has_unfilled(table) or scale_of(call).elements >= thresholds.step
    ):
        result = try_handler(table, known, call)
        if result is not NotImplemented:
            return giving(result)
    if kind == UNKNOWN:
        return prepare_other(table, callee, call)
    if kind == ITERATES:
        return prepare_iteration(table, callee, call)
    if kind == READS and (has_unfilled(table) or recorders):
        if may_write(known, call):
            return unknown(table, callee, call)
        look_at_arguments(table, callee, call, 0)
        return noted(table, callee, call, known.is_numpys) if known.is_numpys else callee
    if kind == WRITES_FIRST:
        if not is_array(first_argument(call)):
            return unknown(table, callee, call)
        look_at_arguments(table, callee, call, 0)
        before_write(table, first_argument(call))
        return noted(table, callee, call, False) if recorders else callee
    if not has_unfilled(table):
        return callee
    if kind == CHECKS_TYPE:
        if call.count != 2 or not checks_only_classes(<object>call.args[1]):
            return unknown(table, callee, call)
        is_quiet = is_data(<object>call.args[0])
    elif kind == VIEWS:
        look_at_arguments(table, callee, call, is_array(first_argument(call)))
    elif kind == MEASURES:
        for k in range(count_with_keywords(call)):
            if not cnp.PyArray_CheckExact(<object>call.args[k]):
                look(table, <object>call.args[k], "{} reads it", callee)
    else:
        return prepare_container_method(table, callee, kind, call)
    if not (is_quiet and has_unfilled(table)):
        return callee
    previous = enter_engine(table)
    try:
        return giving(perform(callee, call))
    finally:
        leave_engine(table, previous)


cdef prepare_materialize(Table table, callee, Known known, Call* call):
    """With only an `out` that fits, it is an assignment."""
    cdef cnp.ndarray source = array_behind(first_argument(call))
    if source is not None and count_with_keywords(call) == 2:
        out = <object>call.args[1] if call.count == 2 else keyword(call, "out")
        if cnp.PyArray_CheckExact(out) and (out.shape, out.dtype) == (
            (<object>source).shape, source.dtype
        ):
            if record_assignment(table, known.handler, out, source) is not NotImplemented:
                return giving(out)
    return prepare_other(table, callee, call)


cdef try_handler(Table table, Known known, Call* call):
    cdef tuple args = positional(call)
    cdef dict kwargs = keywords(call)
    least = thresholds.step if known.is_elementwise else thresholds.call
    if known.makes:
        is_large = may_make_large(table, args, kwargs)
        return record_call(table, known.handler, args, kwargs) if is_large else NotImplemented
    if not is_worth_a_call(table, args, kwargs, least):
        return NotImplemented
    if table.is_step_large and not (thresholds.is_stressed or has_unfilled(table)):
        if 8 * scale_of(call).elements < ALWAYS_PAYS and is_resting():
            return NotImplemented
    note_temporaries(table, call)
    return record_call(table, known.handler, args, kwargs)


cdef bint checks_only_classes(classes) noexcept:
    """Whether `isinstance` would show the instance to no code but `abc`'s."""
    if type(classes) is tuple:
        for each in <tuple>classes:
            if not checks_only_classes(each):
                return False
        return True
    if type(classes) is UNION:
        return checks_only_classes(classes.__args__)
    return (
        class_attribute(classes, "__instancecheck__"), class_attribute(classes, "__subclasscheck__")
    ) in PLAIN_CHECKS


cdef bint may_write(Known known, Call* call) except -1:
    """Or call back: `key=np.ndarray.sort` would."""
    if call.names and not (keyword(call, "out") is None and keyword(call, "key") is None):
        return True
    for k in range(max(known.inputs - (call.first != NULL), 0), call.count):
        value = <object>call.args[k]
        for item in <tuple>value if type(value) is tuple else (value,):
            if cnp.PyArray_Check(item):
                return True
    return False


cdef prepare_container_method(Table table, callee, Kind kind, Call* call):
    # The variable has one reference to a list that nobody else has, and the method the other.
    cdef bint is_private = call.is_on_local and call.first and references_to(call.first) == 2
    if kind in (APPENDS, EXTENDS) and call.first and call.count == 1:
        if kind == EXTENDS:
            iterate(table, <object>call.args[0])
        if not is_private:
            publish(table, <object>call.args[0])
        return callee
    if kind != LOOKS_UP and not is_private:
        signal_threads(table)
    look_at_arguments(table, callee, call, 1)
    return callee


cdef prepare_iteration(Table table, callee, Call* call):
    cdef Frame* consumer = table.consumer
    cdef bint has_generator = False
    for k in range(count_with_keywords(call)):
        has_generator |= iterate(table, <object>call.args[k])
    if not has_generator or count_with_keywords(call) > 1 and callee is not NEXT:
        return callee
    table.consumer = PyEval_GetFrame()
    try:
        return giving(perform(callee, call))
    finally:
        table.consumer = consumer


cdef object NEXT = next


cdef pull(Table table, iterator):
    """The next item, which a gated generator may leave unfilled."""
    cdef Frame* consumer = table.consumer
    cdef PyObject* argument = <PyObject*>iterator
    table.consumer = PyEval_GetFrame()
    try:
        return vectorcall_unlocked(NEXT, &argument, 1, NULL)
    finally:
        table.consumer = consumer


cdef prepare_ufunc(Table table, ufunc, Call* call):
    cdef Py_ssize_t inputs = ufunc.nin
    out = keyword(call, "out") if call.count <= inputs else <object>call.args[inputs]
    result = try_ufunc(table, ufunc, call, inputs, out)
    if result is not NotImplemented:
        return giving(result)
    look_at_arguments(table, ufunc, call, 0)
    for target in (*positional(call)[inputs + 1:], *(out if type(out) is tuple else (out,))):
        if cnp.PyArray_Check(target):
            before_write(table, target)
    return noted(table, ufunc, call, False) if recorders else ufunc


cdef try_ufunc(Table table, ufunc, Call* call, Py_ssize_t inputs, out):
    cdef tuple args = positional(call), operands = args[:inputs]
    if len(operands) == inputs and all([is_operand(operand) for operand in operands]):
        if is_worth_a_step(table, operands, out is not None):
            is_usual = out is None or cnp.PyArray_CheckExact(out)
            if is_usual and count_with_keywords(call) == inputs + (out is not None):
                note_temporaries(table, call)
                return record_ufunc(table, ufunc, operands, out, None)
            if may_skip_dispatch(call):
                return record_call(table, ufunc_handler, (ufunc, *args), keywords(call))
    return NotImplemented


cdef before_call(PyObject* variant, PyObject** args, Py_ssize_t count):
    """It gets the callee, the arguments, and last the keywords' names or None."""
    cdef bint has_names = <object>args[count - 1] is not None
    cdef Py_ssize_t named = len(<tuple>args[count - 1]) if has_names else 0
    cdef Call call = call_of(args + 1, count - 2 - named, args[count - 1] if has_names else NULL)
    cdef PyObject* first = bound_to(<object>args[0])
    call.is_on_local = <object>variant is True
    # The stack has each of them twice: for this gate, and for the call.
    call.temporaries = first != NULL and references_to(first) == 1 and references_to(args[0]) == 2
    for k in range(min(count - 2, MOST_TEMPORARIES)):
        call.temporaries |= <unsigned>(references_to(args[k + 1]) == 2) << k + 1
    return prepare(current_table(), <object>args[0], &call)


cdef before_spread_call(PyObject* _, PyObject** args, Py_ssize_t count):
    """For `callee(*values, **options)`."""
    cdef Table table = current_table()
    callee, values = <object>args[0], <object>args[1]
    options = <object>args[2] if count > 2 else {}
    if not (
        (type(values) is tuple or type(values) is list) and type(options) is dict
        and all([type(name) is str for name in <dict>options])
    ):
        barrier(table, "the arguments of {} are spread from an iterable", callee)
        return callee
    cdef tuple names = tuple(options), spread = (*values, *(<dict>options).values())
    cdef Call call = call_of(
        PySequence_Fast_ITEMS(spread), len(spread) - len(names), <PyObject*>names if names else NULL
    )
    return prepare(table, callee, &call)


call = new_gate("call", before_call, False)
call_on_local = new_gate("call", before_call, True)
spread_call = new_gate("call", before_spread_call, None)
