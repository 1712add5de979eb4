cimport numpy as cnp

from ..graph.nodes cimport Storage, View
from ..plan.structure cimport Plan

cdef str ASKED

cpdef Plan plan_for(View view, View target, str reason=*)
cpdef Plan plan_together(list wanted, str reason=*)
cdef int run_together(list wanted, str reason, bint ignores_signals=*) except -1
cpdef bint run_passes(Plan plan, int spared=*) except -1
cpdef int compute(Storage storage, str reason=*) except -1
cpdef int compute_early(list storages, str reason) except -1
cpdef cnp.ndarray evaluate(View view, str order=*, str reason=*)
cpdef cnp.ndarray read(View view)
cpdef cnp.ndarray peek(View view)
cdef bint is_small_copy(View view) noexcept
cdef bint is_direct(View view) noexcept
