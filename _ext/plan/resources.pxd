from .structure cimport Pass, Plan

cdef bint schedule_pass(Plan plan, Pass* one) except -1
