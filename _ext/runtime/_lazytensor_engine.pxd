from ..kernels.api cimport KernelSet, Loop, Op, Type

ctypedef const KernelSet* Kernels

cdef Kernels current_kernels() noexcept
cpdef int get_num_threads() noexcept
cdef Loop loop_for(Op op, Type type) noexcept
cdef Loop cast_loop_for(Type source, Type target) noexcept
