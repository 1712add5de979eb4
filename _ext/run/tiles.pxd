from libc.stdint cimport int64_t, uint64_t

from ..kernels.api cimport Bundle, Lookahead, Tails
from ..plan.structure cimport Place, Routine, Schedule
from ..plan.tuning cimport MAX_OPERANDS, MAX_SLOTS
from ..runtime._lazytensor_engine cimport Kernels


cdef enum:
    MAX_BUNDLES = 512


cdef struct Worker:
    char* scratch
    int* flags  # For each event of the program.
    Kernels kernels
    Place* places
    uint64_t* immediates
    int64_t* tallies
    int64_t bins
    int operands, phases
    bint noting  # Once a tile has raised a watched flag, the rest of its task likely will too.
    Routine* routines  # Those of this tile's shape, and of the next's.
    Routine* next_routines
    Lookahead lookahead
    # For each operand: where the first tile, this one and the next lie.
    char* origins[MAX_OPERANDS]
    char* corners[MAX_OPERANDS]
    char* next_corners[MAX_OPERANDS]
    # For each port: where the code finds the tile, and what its buffer holds already.
    char* bases[MAX_OPERANDS]
    char* gathered[MAX_OPERANDS]
    char* slots[MAX_SLOTS]
    Bundle bundles[MAX_BUNDLES]
    Tails tails


cdef void begin_region(Schedule schedule, Worker* worker) noexcept nogil
cdef void fill_slots(Routine* routine, Worker* worker) noexcept nogil
cdef int run_rows(Routine* routine, Worker* worker) noexcept nogil
cdef void run_task(Schedule schedule, Worker* worker, int64_t task) noexcept nogil
