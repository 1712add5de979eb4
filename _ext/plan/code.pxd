from libc.stdint cimport uint64_t

from .structure cimport Code, Phase, Program

cdef Code* code_for(Program program, Phase* phase, uint64_t splats, size_t row) except NULL
