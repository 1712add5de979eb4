# The C++ side, as the executor sees it.
from libc.stddef cimport ptrdiff_t
from libc.stdint cimport int32_t, intptr_t, uint32_t, uint64_t, uintptr_t
from libcpp.vector cimport vector


cdef extern from "kernels/api.h" namespace "lt" nogil:
    const size_t kMaxBlock, kRegisters, kCacheLine

    ctypedef void (*StepKernel)() noexcept nogil

    cdef struct AddressRange:
        uintptr_t start, end

    cdef struct Lookahead:
        const AddressRange* next_run
        const AddressRange* last_run
        uintptr_t line, run_end
        size_t lines_per_tick, ticks

    cdef struct StepOperand:
        uint32_t slot, scale

    cdef struct Step:
        StepKernel kernel
        StepOperand first, second
        int32_t params[2]
        bint writes, is_splat

    cdef struct Chain:
        const Step* steps
        size_t step_count, width
        Lookahead* lookahead

    cdef struct Reducer:
        void (*fold)(const char*, size_t, size_t, size_t, char*, char*) noexcept nogil
        void (*merge)(char*, const char*, size_t) noexcept nogil

    cdef struct KernelSet:
        const char* name
        size_t vector_bytes
        StepKernel (*find_step)(const char*, const char*, size_t) noexcept nogil
        Reducer (*find_reducer)(const char*, const char*, const char*) noexcept nogil
        void (*run_chain)(const Chain&, char**, size_t, bint) noexcept nogil
        void (*run_short_chain)(const Chain&, char**, size_t, size_t, char*) noexcept nogil
        void (*splat)(char*, const char*, size_t) noexcept nogil
        void (*finish_streaming)() noexcept nogil

ctypedef const KernelSet* Kernels


cdef extern from "runtime/isa.h" namespace "lt" nogil:
    vector[Kernels] runnable_kernel_sets() except +


cdef extern from "runtime/move_plan.h" namespace "lt" nogil:
    cdef struct Axis:
        ptrdiff_t extent, src, dst

    cdef struct Reach:
        ptrdiff_t low, high

    cdef cppclass MovePlan:
        MovePlan(const KernelSet&, vector[Axis], size_t, bint) except +
        void run(const char*, char*, Lookahead*)
        const char* name()
        size_t cell()
        Reach src_reach()
        Reach dst_reach()
        size_t table_bytes()


cdef extern from "runtime/loops.h" namespace "lt" nogil:
    ctypedef void (*Loop)(char**, const intptr_t*, const intptr_t*, void*) noexcept nogil

    cdef struct LoopParams:
        uint64_t values[5]

    Loop find_loop(const char*, const char*)
    Loop find_cast_loop(const char*, const char*)


cdef extern from "runtime/pool.h" namespace "lt" nogil:
    void run_on_pool(void (*)(void*) noexcept nogil, void*, int)


cdef extern from "runtime/support.h" namespace "lt" nogil:
    size_t claim(size_t*)
    void merge_flags(int*, int)
    double seconds_now()
    int take_float_flags()
    int as_numpy_flags(int)
    void prefetch_ends_for_write(char*, size_t)
    char* thread_scratch(size_t)
