from cpython.ref cimport PyObject

from ..graph.elements cimport NUMBERS, Element, Number
from ..graph.handle cimport Handle
from ..graph.nodes cimport View


cdef enum:
    # The kinds of operand are NumPy's type numbers, then Python's own numbers (NEP 50).
    UNUSUAL = -1
    WEAK_INT = NUMBERS
    WEAK_FLOAT
    WEAK_COMPLEX
    KINDS


cdef struct Operand:
    PyObject* object
    int kind
    bint is_known  # Whether it is a scalar whose value is at hand.
    Element element
    Number value


cdef inline View array_in(obj):
    """The view of a tensor that is no scalar."""
    if not isinstance(obj, Handle) or (<Handle>obj)._is_scalar or (<Handle>obj)._is_record:
        return None
    return (<Handle>obj).held


cdef int classify(obj, Operand* operand) except -2
cdef object described(int kind)
cdef bint convert(Operand* operand, Element to, Number* result) noexcept
cdef bint is_rounded_twice(Operand* operand, Element to) noexcept
cdef View view_of(Operand* operand, Element to, bint is_urgent)
cpdef View array_view(array)
cdef View plain_view(obj)
cpdef bint is_large(obj) noexcept
