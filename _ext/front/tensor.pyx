"""The tensor's base type: what loops do most, without a Python frame.

Whatever is unusual goes to the private methods of its subclass, in `_tensor/`.
"""

cimport cython
cimport numpy as cnp
from cpython.object cimport Py_EQ, Py_GE, Py_GT, Py_LE, Py_LT, Py_NE
from cpython.ref cimport PyObject
from libc.stdint cimport int64_t

from ..eager.operands cimport Operand, classify, is_large
from ..eager.products cimport inner_product
from ..eager.scalars cimport as_index, scalar_step
from ..eager.ufuncs cimport Recipes, apply, apply_into, recipes_of
from ..graph.elements cimport dtype_numbered, is_integer, kind_of
from ..graph.handle cimport Handle, tensor_of, view_in
from ..graph.layout cimport tuple_of
from ..graph.nodes cimport View, copy_of_view, count_of, is_whole
from ..graph.operations cimport op_named
from ..kernels.api cimport Op, kB1, kF8
from ..run.evaluate cimport compute, peek
from .exports cimport offer_memory
from .fallback cimport run_in_numpy
from .indexing cimport get_items, set_element, set_items
from .shuffles cimport refuse_shuffle

import operator

import numpy as np

from ..eager.operands import stand_in

cnp.import_array()


cdef extern from "numpy/arrayobject.h":
    object PyArray_Scalar(void*, cnp.dtype, void*)


cdef extern from "Python.h":
    PyObject* PyEval_GetGlobals()


cdef object note_indexing = None


def use_empty_masks(listener):
    """It is given each empty view that has been tried as an integer."""
    global note_indexing
    note_indexing = listener


@cython.final
cdef class Operator:
    cdef readonly object ufunc, python, python_in_place
    cdef Recipes recipes
    cdef Op row

    def __cinit__(self, ufunc, str name):
        self.ufunc, self.recipes, self.row = ufunc, recipes_of(ufunc), op_named(ufunc.__name__)
        self.python = divmod if name == "divmod" else getattr(operator, f"__{name}__")
        self.python_in_place = getattr(operator, f"__i{name}__", None)


cdef Operator ADD = Operator(np.add, "add")
cdef Operator SUB = Operator(np.subtract, "sub")
cdef Operator MUL = Operator(np.multiply, "mul")
cdef Operator TRUEDIV = Operator(np.divide, "truediv")
cdef Operator FLOORDIV = Operator(np.floor_divide, "floordiv")
cdef Operator MOD = Operator(np.remainder, "mod")
cdef Operator AND = Operator(np.bitwise_and, "and")
cdef Operator OR = Operator(np.bitwise_or, "or")
cdef Operator XOR = Operator(np.bitwise_xor, "xor")
cdef Operator LSHIFT = Operator(np.left_shift, "lshift")
cdef Operator RSHIFT = Operator(np.right_shift, "rshift")
cdef Operator MATMUL = Operator(np.matmul, "matmul")
cdef Operator POW = Operator(np.power, "pow"), DIVMOD = Operator(np.divmod, "divmod")
cdef Operator NEG = Operator(np.negative, "neg"), POS = Operator(np.positive, "pos")
cdef Operator ABS = Operator(np.absolute, "abs"), INVERT = Operator(np.invert, "invert")
cdef Recipes SQUARE = recipes_of(np.square), SQRT = recipes_of(np.sqrt)
cdef Recipes RECIPROCAL = recipes_of(np.reciprocal), POWER = recipes_of(np.power)
POW.recipes = None  # The operator is not quite the ufunc.
cdef list COMPARISONS = [None] * 6
COMPARISONS[Py_EQ], COMPARISONS[Py_NE] = Operator(np.equal, "eq"), Operator(np.not_equal, "ne")
COMPARISONS[Py_LT], COMPARISONS[Py_LE] = Operator(np.less, "lt"), Operator(np.less_equal, "le")
COMPARISONS[Py_GT] = Operator(np.greater, "gt")
COMPARISONS[Py_GE] = Operator(np.greater_equal, "ge")


cdef forward(Operator op, Tensor tensor, other):
    result = scalar_step(op.row, tensor, other) if tensor.held is None else None
    if result is None and op.recipes is not None:
        result = apply(op.recipes, tensor, other)
    if result is not None:
        return result
    if op is MATMUL and (isinstance(other, Tensor) or cnp.PyArray_CheckExact(other)):
        if (result := inner_product(tensor, other)) is not None:
            return result
        if not (is_large(tensor) or is_large(other)):
            return run_in_numpy(op.python, (tensor, other), None, (), "np.matmul")
    return (<object>tensor)._forward(op, other)


cdef reflected(Operator op, Tensor tensor, other):
    result = scalar_step(op.row, other, tensor) if tensor.held is None else None
    if result is None and op.recipes is not None:
        result = apply(op.recipes, other, tensor)
    return (<object>tensor)._reflected(op, other) if result is None else result


cdef in_place(Operator op, Tensor tensor, other):
    if tensor._is_scalar:
        return NotImplemented  # Python then rebinds the name, as it does for NumPy's scalars.
    if op.recipes is not None and apply_into(tensor, op.recipes, tensor, other):
        return tensor
    return (<object>tensor)._in_place(op, other)


cdef unary(Operator op, Tensor tensor):
    result = scalar_step(op.row, tensor, tensor) if tensor.held is None else None
    if result is None:
        result = apply(op.recipes, tensor)
    return (<object>tensor)._unary(op) if result is None else result


cdef power(Tensor base, exponent):
    """Floats to the power of one of Python's numbers, with the shortcuts of `ndarray.__pow__`."""
    result = None
    if base.held is None and (type(exponent) is int or type(exponent) is float):
        # NumPy's scalars have a power of their own, with other special cases.
        return run_in_numpy(POW.python, (base, exponent), None, (), "np.power")
    if not base._is_scalar and kind_of(view_in(base).element) in b"fc":
        if type(exponent) is int and (exponent == 2 or exponent == -1):
            result = apply(SQUARE if exponent == 2 else RECIPROCAL, base)
        elif type(exponent) is float and exponent == 0.5:
            result = apply(SQRT, base)
        elif type(exponent) is int or type(exponent) is float:
            result = apply(POWER, base, exponent)
    return (<object>base)._forward(POW, exponent) if result is None else result


cdef bint find_number(Tensor tensor, Operand* operand) except -1:
    """Whether it is a scalar of a plain dtype, whose value is then at hand."""
    if not tensor._is_scalar:
        return False
    if tensor.held is not None and is_whole(tensor.held):
        compute(tensor.held.storage)
    return classify(tensor, operand) >= 0 and operand.is_known


cdef number_in(Tensor tensor):
    """NumPy's scalar or single value; else an array that NumPy will refuse in the same words."""
    cdef Operand operand
    if find_number(tensor, &operand):
        return PyArray_Scalar(&operand.value, dtype_numbered(operand.kind), NULL)
    cdef View view = view_in(tensor)
    values = peek(view) if count_of(view) == 1 else stand_in(view)
    return values[()] if tensor._is_scalar else values


cdef bint may_misread_tensors() except -1:
    """Whether the Python code that is running is of a library in `_tensor/type_checks.py`."""
    cdef PyObject* names = PyEval_GetGlobals()
    module = (<dict>names).get("__name__") if names else None
    return type(module) is str and (<str>module).startswith(("pandas.", "torch.utils.data."))


@cython.no_gc
cdef class Tensor(Handle):
    @property
    def __class__(self):
        return (<object>self)._class_for_caller() if may_misread_tensors() else type(self)

    @property
    def shape(self):
        """The length of each axis."""
        return () if self.held is None else tuple_of(self.held.layout.shape)

    @property
    def dtype(self):
        """The NumPy dtype of the elements."""
        return dtype_numbered(self.element.number) if self.held is None else self.held.dtype

    @property
    def ndim(self):
        """The number of axes."""
        return 0 if self.held is None else self.held.layout.shape.size()

    @property
    def size(self):
        """The number of elements."""
        return 1 if self.held is None else count_of(self.held)

    @property
    def T(self):
        """A view with the axes reversed."""
        cdef View view = copy_of_view(view_in(self))
        view.layout.shape.reverse()
        view.layout.strides.reverse()
        return tensor_of(view, self._is_scalar or self._is_record)

    def __len__(self):
        if self.held is None or not self.held.layout.shape.size():
            raise TypeError("len() of unsized object")
        return self.held.layout.shape[0]

    def __getitem__(self, key):
        found = get_items(self, key)
        return (<object>self)._get_items(key) if found is None else found

    def __setitem__(self, key, value):
        if set_element(self, key, value):
            return
        refuse_shuffle(self, key, value)
        if not set_items(self, key, value):
            (<object>self)._set_items(key, value)

    def __delitem__(self, key):
        raise ValueError("cannot delete the elements of a tensor; np.delete gives a new one")

    def _number(self):
        return number_in(self)

    def __bool__(self):
        if self.held is None and self.element.type == kB1:
            return (<char*>&self.number)[0] != 0
        return bool(number_in(self))

    def __int__(self):
        cdef int64_t index
        return index if as_index(self, &index) else int(number_in(self))

    def __float__(self):
        if self.held is None and self.element.type == kF8:
            return self.number.f8
        return float(number_in(self))

    def __complex__(self):
        return complex(number_in(self))

    def __index__(self):
        cdef int64_t index
        if as_index(self, &index):
            return index
        # NumPy tries this on every shape and index it is given, so a refusal must cost nothing.
        if self.ndim or not is_integer(self.element if self.held is None else self.held.element):
            if self.held is not None and not count_of(self.held):
                note_indexing(self.held)
            raise TypeError(
                f"only a 0-d integer tensor can be an index, got shape {self.shape} and "
                f"dtype {self.dtype}"
            )
        return operator.index(number_in(self))

    def __richcmp__(self, other, int comparison):
        return forward(<Operator>COMPARISONS[comparison], self, other)

    def __neg__(self):
        return unary(NEG, self)

    def __pos__(self):
        return unary(POS, self)

    def __abs__(self):
        return unary(ABS, self)

    def __invert__(self):
        return unary(INVERT, self)

    def __pow__(self, other, modulus):
        return power(self, other) if modulus is None else NotImplemented

    def __rpow__(self, other, modulus):
        return reflected(POW, self, other) if modulus is None else NotImplemented

    def __ipow__(self, other):
        return in_place(POW, self, other)

    def __divmod__(self, other):
        return forward(DIVMOD, self, other)

    def __rdivmod__(self, other):
        return reflected(DIVMOD, self, other)

    def __add__(self, other):
        return forward(ADD, self, other)

    def __radd__(self, other):
        return reflected(ADD, self, other)

    def __iadd__(self, other):
        return in_place(ADD, self, other)

    def __sub__(self, other):
        return forward(SUB, self, other)

    def __rsub__(self, other):
        return reflected(SUB, self, other)

    def __isub__(self, other):
        return in_place(SUB, self, other)

    def __mul__(self, other):
        return forward(MUL, self, other)

    def __rmul__(self, other):
        return reflected(MUL, self, other)

    def __imul__(self, other):
        return in_place(MUL, self, other)

    def __truediv__(self, other):
        return forward(TRUEDIV, self, other)

    def __rtruediv__(self, other):
        return reflected(TRUEDIV, self, other)

    def __itruediv__(self, other):
        return in_place(TRUEDIV, self, other)

    def __floordiv__(self, other):
        return forward(FLOORDIV, self, other)

    def __rfloordiv__(self, other):
        return reflected(FLOORDIV, self, other)

    def __ifloordiv__(self, other):
        return in_place(FLOORDIV, self, other)

    def __mod__(self, other):
        return forward(MOD, self, other)

    def __rmod__(self, other):
        return reflected(MOD, self, other)

    def __imod__(self, other):
        return in_place(MOD, self, other)

    def __and__(self, other):
        return forward(AND, self, other)

    def __rand__(self, other):
        return reflected(AND, self, other)

    def __iand__(self, other):
        return in_place(AND, self, other)

    def __or__(self, other):
        return forward(OR, self, other)

    def __ror__(self, other):
        return reflected(OR, self, other)

    def __ior__(self, other):
        return in_place(OR, self, other)

    def __xor__(self, other):
        return forward(XOR, self, other)

    def __rxor__(self, other):
        return reflected(XOR, self, other)

    def __ixor__(self, other):
        return in_place(XOR, self, other)

    def __lshift__(self, other):
        return forward(LSHIFT, self, other)

    def __rlshift__(self, other):
        return reflected(LSHIFT, self, other)

    def __ilshift__(self, other):
        return in_place(LSHIFT, self, other)

    def __rshift__(self, other):
        return forward(RSHIFT, self, other)

    def __rrshift__(self, other):
        return reflected(RSHIFT, self, other)

    def __irshift__(self, other):
        return in_place(RSHIFT, self, other)

    def __matmul__(self, other):
        return forward(MATMUL, self, other)

    def __rmatmul__(self, other):
        return reflected(MATMUL, self, other)

    def __imatmul__(self, other):
        return in_place(MATMUL, self, other)


offer_memory(Tensor)
