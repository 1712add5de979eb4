from .structure cimport Program, Schedule, Space

cdef Schedule build_schedule(Program program, Space& region, int threads)
