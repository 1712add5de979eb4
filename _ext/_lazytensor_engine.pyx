"""The executor. One extension module, whose file name is how threadpoolctl recognises it."""

cimport numpy as cnp
from cpython.exc cimport PyErr_CheckSignals, PyErr_Occurred
from libc.stddef cimport ptrdiff_t
from libc.stdint cimport intptr_t, uintptr_t
from libc.string cimport memcpy, memset
from libcpp.algorithm cimport sort
from libcpp.vector cimport vector

from native cimport (
    AddressRange, Axis, Chain, Kernels, Lookahead, Loop, LoopParams, MovePlan, Reach, Reducer, Step,
    StepOperand, as_numpy_flags, claim, find_cast_loop, find_loop, kCacheLine, kMaxBlock,
    kRegisters, merge_flags, prefetch_ends_for_write, run_on_pool, runnable_kernel_sets,
    seconds_now, take_float_flags, thread_scratch,
)

cnp.import_array()
cnp.import_ufunc()

include "engine/settings.pxi"
include "engine/numpy_loops.pxi"
include "engine/program.pxi"
include "engine/passes.pxi"
include "engine/tiles.pxi"
include "engine/job.pxi"
include "engine/verify.pxi"
