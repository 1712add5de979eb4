from ..graph.nodes cimport View
from ..plan.structure cimport Part, Place, Plan

cpdef bint overlaps_itself(View view) except -1
cpdef bint may_overlap(View a, View b) except -1
cdef View view_at(Plan plan, Part* part, Place* place)
cpdef bint needs_temporary(Plan plan) except -1
