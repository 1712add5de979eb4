"""The gates that take the place of operators."""

cimport cython
cimport numpy as cnp
from cpython.object cimport PyObject

from ..graph.handle cimport Handle
from ..graph.lock cimport references_to
from ..run.profiling cimport clock
from .calls cimport invoke, note_numpy
from .cpython_api cimport PyFunction_Check, class_attribute, defines, new_gate
from .sight cimport is_array, is_plain_instance, look, publish
from .steps cimport is_operand, is_worth_a_step, record_call, record_ufunc
from .unfilled cimport barrier, current_table, enter_engine, leave_engine, note_temporary
from .writing cimport before_write

import operator
import sys

import numpy as np

cnp.import_array()

cdef enum:
    LEFT = 1
    RIGHT = 2
    LEAST_REUSED = 256 << 10  # In bytes. NumPy writes a result over a temporary of this size.

cdef object POWER = np.power, SQUARE = np.square, DIVIDE = np.divide
cdef dict MIRRORED = {"lt": "gt", "le": "ge", "eq": "eq", "ne": "ne", "gt": "lt", "ge": "le"}
cdef object power_recorder = None


def use_power(recorder):
    """It is called as `recorder(base, exponent, out)`, since `**` is not quite the ufunc."""
    global power_recorder
    power_recorder = recorder


@cython.final
cdef class Operator:
    cdef object ufunc, python, python_in_place
    cdef str symbol, method, reflected_method, in_place_method
    cdef bint is_in_place, is_comparison, reuses_left, reuses_right
    cdef bint has_own_operands  # Whether only gated code calls it, which drops them afterwards.

    def __cinit__(self, str name, str symbol, ufunc, bint is_in_place, bint has_own_operands):
        self.ufunc, self.symbol, self.has_own_operands = ufunc, symbol, has_own_operands
        self.is_in_place, self.is_comparison = is_in_place, name in MIRRORED
        self.method, self.in_place_method = sys.intern(f"__{name}__"), sys.intern(f"__i{name}__")
        self.reflected_method = sys.intern(f"__{MIRRORED.get(name, 'r' + name)}__")
        self.python = getattr(operator, self.in_place_method if is_in_place else self.method)
        self.python_in_place = getattr(operator, self.in_place_method, None)
        self.reuses_right = name in ("add", "mul", "and", "or", "xor")
        self.reuses_left = self.reuses_right or name in (
            "sub", "truediv", "floordiv", "lshift", "rshift"
        )


cdef inline bint is_number(value) noexcept:
    return type(value) is int or type(value) is float


cdef binary_gate(PyObject* op, PyObject** args, Py_ssize_t count):
    if count != 2:
        return (<Operator>op).python(*[<object>args[k] for k in range(count)])
    if is_number(<object>args[0]) and is_number(<object>args[1]):
        return (<Operator>op).python(<object>args[0], <object>args[1])
    cdef int temporaries = 0
    if (<Operator>op).has_own_operands:
        temporaries = LEFT * (references_to(args[0]) == 1) | RIGHT * (references_to(args[1]) == 1)
    return binary(current_table(), <Operator>op, <object>args[0], <object>args[1], temporaries)


cdef binary(Table table, Operator op, left, right, int temporaries):
    cdef bint has_array = is_array(left) or is_array(right)
    if has_array and is_operand(left) and is_operand(right):
        if not (op.is_in_place and (type(left) is list or type(left) is tuple)):
            return on_arrays(table, op, left, right, temporaries)
    result = follow_methods(table, op, left, right)
    if result is not NotImplemented:
        return result
    if type(left) is list and op.is_in_place and not has_array:
        publish(table, right)
        look(table, right, "a list takes its items")
    elif op.is_in_place and (cnp.PyArray_Check(left) or type(left) in (list, dict, set)):
        barrier(table, "it is updated in place")
    elif op.is_comparison or not (is_sequence(left) and (is_sequence(right) or is_number(right))):
        look(table, left, "{} is compiled code", op.python)
        look(table, right, "{} is compiled code", op.python)
    return op.python(left, right)


cdef inline bint is_sequence(value) noexcept:
    return type(value) is tuple or type(value) is list


cdef bint is_reusable(Operator op, temporary, other) noexcept:
    """NumPy would write the result over it, and so give it this layout."""
    if not (cnp.PyArray_CheckExact(temporary) and cnp.PyArray_CheckExact(other)):
        return False
    cdef int flags = cnp.NPY_ARRAY_OWNDATA | cnp.NPY_ARRAY_WRITEABLE
    return (
        cnp.PyArray_CHKFLAGS(<cnp.ndarray>temporary, flags)
        and cnp.PyArray_NBYTES(<cnp.ndarray>temporary) >= LEAST_REUSED
        and cnp.PyArray_ISNUMBER(<cnp.ndarray>temporary)
        and cnp.PyArray_SAMESHAPE(<cnp.ndarray>temporary, <cnp.ndarray>other)
        and cnp.PyArray_CanCastTo((<cnp.ndarray>other).descr, (<cnp.ndarray>temporary).descr)
        and not (op.ufunc is DIVIDE and (<cnp.ndarray>temporary).descr.kind not in b"fc")
    )


cdef on_arrays(Table table, Operator op, left, right, int temporaries):
    cdef bint writes = op.is_in_place and is_array(left)
    cdef int spare = 0 if writes else temporaries
    cdef bint reuses_left = spare & LEFT and op.reuses_left and is_reusable(op, left, right)
    cdef bint reuses_right = spare & RIGHT and op.reuses_right and is_reusable(op, right, left)
    cdef tuple operands = (left, right)
    reused = left if reuses_left else right if reuses_right else None
    if is_worth_a_step(table, operands, writes):
        if writes and temporaries & RIGHT:
            note_temporary(table, right)
        result = record(table, op, operands, left if writes else None, reused)
        if result is not NotImplemented:
            return result
    look(table, operands, "{} is left to NumPy", op.ufunc)
    if writes or reused is not None:
        before_write(table, left if writes else reused)
    cdef double started = clock()
    if reused is None:
        result = op.python(left, right)
    else:
        result = op.python_in_place(reused, right if reuses_left else left)
    if started:
        note_left(table, op, started, (left, right, result))
    return result


cdef record(Table table, Operator op, tuple operands, out, reused):
    if op.ufunc is not POWER:
        return record_ufunc(table, op.ufunc, operands, out, reused)
    base, exponent = operands
    if type(exponent) is int and exponent == 2 and is_array(base):
        if (<cnp.ndarray>base).descr.kind == c"f":
            return record_ufunc(table, SQUARE, (base,), out, None)
    return record_call(table, power_recorder, (base, exponent, out), None)


cdef int note_left(Table table, Operator op, double started, tuple values) except -1:
    previous = enter_engine(table)
    try:
        return note_numpy(f"np.{op.ufunc.__name__}", started, values)
    finally:
        leave_engine(table, previous)


cdef follow_methods(Table table, Operator op, left, right):
    """Python's protocol, if it starts at a method written in Python. Else NotImplemented."""
    if op.is_in_place and defines(left, op.in_place_method):
        method = class_attribute(left, op.in_place_method)
        if not is_followed(method, left):
            return NotImplemented
        if (result := invoke(table, method, (left, right))) is not NotImplemented:
            return result
        if (result := follow_both(table, op, left, right)) is NotImplemented:
            barrier(table, "{} is compiled code", op.python)
            result = getattr(operator, op.method)(left, right)
        return result
    return follow_both(table, op, left, right)


cdef inline bint is_followed(method, owner) noexcept:
    return PyFunction_Check(method) and not isinstance(owner, Handle)


cdef follow_both(Table table, Operator op, left, right):
    method = class_attribute(left, op.method)
    reflected = class_attribute(right, op.reflected_method)
    goes_first = type(left) is type(right) or not isinstance(right, type(left))
    if is_followed(method, left) and goes_first:
        if (result := invoke(table, method, (left, right))) is not NotImplemented:
            return result
    elif not (is_number(left) and is_plain_instance(right) and is_followed(reflected, right)):
        return NotImplemented
    if defines(right, op.reflected_method) and (op.is_comparison or type(left) is not type(right)):
        if (result := invoke(table, reflected, (right, left))) is not NotImplemented:
            return result
    return refuse(op, left, right)


cdef refuse(Operator op, left, right):
    if op.symbol in ("==", "!="):
        return (left is right) == (op.symbol == "==")
    names = f"'{type(left).__name__}' and '{type(right).__name__}'"
    if op.is_comparison:
        raise TypeError(f"'{op.symbol}' not supported between instances of {names}")
    symbol = "** or pow()" if op.symbol == "**" else op.symbol
    raise TypeError(f"unsupported operand type(s) for {symbol}: {names}")


cdef unary_gate(PyObject* described, PyObject** args, Py_ssize_t count):
    cdef Operator op = <Operator>described
    cdef Table table = current_table()
    operand = <object>args[0]
    if is_array(operand) and is_worth_a_step(table, (operand,)):
        if (result := record_ufunc(table, op.ufunc, (operand,), None, None)) is not NotImplemented:
            return result
    elif is_followed(method := class_attribute(operand, op.method), operand):
        return invoke(table, method, (operand,))
    look(table, operand, "{} is compiled code", op.python)
    return op.python(operand)


def binary_gate_for(str name, str symbol, ufunc, bint is_in_place, bint has_own_operands):
    return new_gate(
        "operator", binary_gate, Operator(name, symbol, ufunc, is_in_place, has_own_operands)
    )


def unary_gate_for(str name, ufunc):
    return new_gate("operator", unary_gate, Operator(name, name, ufunc, False, False))


cdef Operator ADD = Operator("add", "+", np.add, False, False)


cdef add(Table table, left, right):
    return binary(table, ADD, left, right, 0)
