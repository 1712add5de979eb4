# The C++ side, as Cython sees it.

from libc.stddef cimport ptrdiff_t
from libc.stdint cimport (
    int32_t, int64_t, intptr_t, uint8_t, uint16_t, uint32_t, uint64_t, uintptr_t,
)


cdef extern from "kernels/operations.h" namespace "lt" nogil:
    enum Type:
        kB1, kI1, kU1, kI2, kU2, kI4, kU4, kI8, kU8, kF2, kF4, kF8, kC8, kC16, kOpaque

    # The rows that the planner has rules for. It finds the rest by name.
    enum Op:
        kNoOp, kAdd, kSubtract, kMultiply, kDivide, kSquare, kNegative, kAbsolute
        kMaximum, kMinimum, kAtLeast, kAtMost, kClip, kFloorDivide, kRemainder
        kEqual, kNotEqual, kLess, kLessEqual, kGreater, kGreaterEqual, kWhere
        kToBool, kToInt32, kToHalf, kToSingle, kToDouble, kWiden, kNarrow, kLowBytes, kReinterpret
        kShiftTowardZero, kBy255TowardZero, kLoad, kLoadAsInt32, kStore, kFinish, kNoteFlags
        kUfuncLoop, kCastLoop, kSwapBytes, kField, kPixelLoop, kPower, kSort, kOpCount

    enum Flag:
        kDivideFlag, kOverflowFlag, kUnderflowFlag, kInvalidFlag

    cdef struct TypeTraits:
        char kind
        size_t size

    cdef struct OpTraits:
        const char* name
        int arity
        unsigned types
        Op swapped
        int cost, flags

    const TypeTraits kTypes[]
    const OpTraits kOperations[]
    const int kAllFlags, kLoopCost


cdef extern from "kernels/api.h" namespace "lt" nogil:
    const size_t kMaxBlock, kRegisters, kCacheLine, kStreams, kWholeRate

    enum Rounding:
        kTowardZero, kHalfUp, kHalfEven

    ctypedef void (*StepKernel)() noexcept nogil

    cdef struct Bundle:
        uintptr_t start, end
        ptrdiff_t step, apart, further

    cdef struct Lookahead:
        const Bundle* next
        const Bundle* last
        size_t rate, ticks

    cdef struct Tails:
        size_t next, count

    cdef struct CpuTraits:
        bint fetches_into_l1, gains_from_leads, fetches_few_streams, fetches_in_turn
        bint evicts_fetched_rows, copes_with_colliding_strips, prefers_narrow_strips
        bint gains_from_wide_panels, has_few_l1_ways, streams_collide, streams_whole_lines

    const size_t kMemcpyRun
    const int64_t kLeadBytes
    bint gains_from_leads(const CpuTraits&, size_t)
    int64_t rows_to_lead(int64_t, int64_t)
    void prefetch_partial_lines(const Tails&, size_t, char*, size_t)

    cdef struct StepOperand:
        uint32_t slot
        uint16_t scale
        bint is_splat

    cdef struct Step:
        StepKernel kernel
        StepOperand first, second
        int32_t params[2]
        bint writes

    cdef struct Lead:
        uint32_t slot, scale
        ptrdiff_t distance

    cdef struct Chain:
        const Step* steps
        size_t step_count, width
        Lookahead* lookahead
        bint sums
        const Lead* leads
        size_t lead_count

    ctypedef void (*RowsKernel)(
        const Chain&, char**, size_t, size_t, const int64_t*, size_t
    ) noexcept nogil

    cdef struct Reducer:
        void (*fold)(const char*, size_t, size_t, size_t, char*, char*, Lookahead*) noexcept nogil
        void (*fold_spaced)(
            const char*, size_t, size_t, size_t, char*, char*, Lookahead*
        ) noexcept nogil
        void (*merge)(char*, const char*, size_t) noexcept nogil

    cdef struct Masked:
        const char* flags
        char* cells
        char* listed
        size_t length, room, cell
        ptrdiff_t stride
        bint repeats

    cdef struct Lines:
        char* data
        size_t count, lines
        ptrdiff_t step, pitch
        bint continues

    ctypedef void (*ScanKernel)(const Lines&) noexcept nogil
    const size_t kLongestSort

    cdef struct KernelSet:
        const CpuTraits* cpu
        const char* name
        size_t vector_bytes
        const KernelSet* narrow
        StepKernel (*find_step)(Op, Type, size_t) noexcept nogil
        StepKernel (*find_pair)(Op, Op, Type) noexcept nogil
        RowsKernel (*find_sum)(Op, Op, Type) noexcept nogil
        Reducer (*find_reducer)(Op, Type, Type) noexcept nogil
        void (*run_chain)(const Chain&, char**, size_t, Tails*) noexcept nogil
        RowsKernel run_rows
        void (*run_short_chain)(const Chain&, char**, size_t, size_t, char*) noexcept nogil
        void (*finish_streaming)(Tails*) noexcept nogil
        uint64_t (*digest)(const char*, size_t, const uint8_t*, size_t, uint64_t) noexcept nogil
        size_t (*count_flags)(const char*, size_t) noexcept nogil
        void (*compress)(const Masked&) noexcept nogil
        void (*expand)(const Masked&) noexcept nogil
        ScanKernel (*find_scan)(Op, Type) noexcept nogil


cdef extern from "runtime/move_plan.h" namespace "lt" nogil:
    cdef struct Axis:
        ptrdiff_t extent, src, dst

    cdef struct Reach:
        ptrdiff_t low, high

    cdef struct MoveState:
        Lookahead* lookahead
        Tails* tails
        char* spare

    cdef cppclass MovePlan:
        MovePlan(const KernelSet&, const Axis*, size_t, size_t, bint) except +
        void run(const char*, char*, const MoveState&)
        bint is_direct()
        size_t spare_bytes()
        const char* name()
        size_t cell()
        Reach src_reach()
        Reach dst_reach()
        size_t table_bytes()


cdef extern from "runtime/loops.h" namespace "lt" nogil:
    ctypedef void (*Loop)(char**, const intptr_t*, const intptr_t*, void*) noexcept nogil

    cdef struct LoopParams:
        uint64_t offset, numerator, denominator_low, denominator_high
        Rounding rounding
        bint saturate


cdef extern from "runtime/support.h" namespace "lt" nogil:
    int take_float_flags()
    int as_numpy_flags(int)
    double seconds_now()
