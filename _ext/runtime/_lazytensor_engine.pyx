"""The kernels and the thread count in use. Its file name is how threadpoolctl recognises it."""

from ..graph.stl cimport vector
from ..kernels.api cimport CpuTraits


cdef extern from "runtime/isa.h" namespace "lt":
    cdef enum Cpu:
        kOtherCpu, kIntel, kEarlyZen, kZen4, kLateZen

    vector[Kernels] runnable_kernel_sets() except +
    CpuTraits traits_of(Cpu)
    CpuTraits cpu_traits


cdef extern from "runtime/loops.h" namespace "lt":
    Loop find_loop(Op, Type)
    Loop find_cast_loop(Type, Type)


cdef extern from *:
    """
    #include <algorithm>
    #include <atomic>
    #include "system/system.h"
    static std::atomic<int> thread_limit{1};
    LT_EXPORT int lazytensor_get_num_threads(void) { return thread_limit; }
    LT_EXPORT void lazytensor_set_num_threads(int n) { thread_limit = std::clamp(n, 1, 1024); }
    """
    int lazytensor_get_num_threads()
    void lazytensor_set_num_threads(int)


cdef vector[Kernels] runnable = runnable_kernel_sets()
if runnable.empty():
    raise ImportError("lazytensor needs an x86-64 CPU with SSE4.2")
cdef Kernels current = runnable.back()


cdef Kernels current_kernels() noexcept:
    return current


cdef Loop loop_for(Op op, Type type) noexcept:
    return find_loop(op, type)


cdef Loop cast_loop_for(Type source, Type target) noexcept:
    return find_cast_loop(source, target)


def available_isas():
    return [runnable[i].name.decode() for i in range(runnable.size())]


def isa():
    return current.name.decode()


def use_isa(name):
    global current
    current = runnable[available_isas().index(name)]


def known_cpus():
    cpus = {"other": kOtherCpu, "intel": kIntel, "zen3": kEarlyZen, "zen4": kZen4, "zen5": kLateZen}
    return {name: traits_of(<Cpu><int>cpu) for name, cpu in cpus.items()}


def use_traits(CpuTraits traits):
    """Returns the previous ones. The caller empties the planner's caches."""
    global cpu_traits
    previous, cpu_traits = cpu_traits, traits
    return previous


cpdef int get_num_threads() noexcept:
    return lazytensor_get_num_threads()


def set_num_threads(count):
    lazytensor_set_num_threads(min(count, 1 << 30))
