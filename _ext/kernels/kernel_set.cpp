#include "kernels.h"

#define LT_QUOTE(name) #name
#define LT_NAME(name) LT_QUOTE(name)

namespace lt::avx2 {
extern const KernelSet kernel_set;
}

namespace lt::LT_ISA {
namespace {

StepKernel find_step(Op op, Type type, size_t width) {
  for (auto find : {find_transfer, find_arithmetic, find_cast, find_division, find_pixel,
                    find_shift, find_inexact})
    if (StepKernel kernel = find(op, type, width)) return kernel;
  return nullptr;
}

}  // namespace

// clang-format off
extern const KernelSet kernel_set = {
    &cpu_traits, LT_NAME(LT_ISA), kVector,
#if LT_VECTOR_BYTES == 64
    &avx2::kernel_set, stream_runs, nullptr, nullptr, find_transpose, find_shuffle, nullptr, nullptr,
    find_strips,
#else
    &kernel_set, stream_runs, find_cells, find_fill, find_transpose, find_shuffle, find_channels,
    find_streamed_shuffle, find_strips,
#endif
    find_step, find_pair, find_sum, find_reducer, run_chain, run_rows, run_short_chain,
    finish_streaming, digest, count_flags, compress, expand, find_scan,
};
// clang-format on

}  // namespace lt::LT_ISA
