from libc.stdint cimport uint64_t

from .structure cimport Code, Phase, Program

cdef bint can_sum(Phase* phase) noexcept
cdef Code* code_for(
    Program program, Phase* phase, uint64_t splats, size_t row, bint sums=*
) except NULL
