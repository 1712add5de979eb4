#include "isa.h"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace lt {

namespace baseline {
extern const KernelSet kernel_set;
}
namespace avx2 {
extern const KernelSet kernel_set;
}
namespace avx512 {
extern const KernelSet kernel_set;
}
namespace neon {
extern const KernelSet kernel_set;
}

std::vector<const KernelSet*> runnable_kernel_sets() {
#if defined(__x86_64__)
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("sse4.2")) return {};
  unsigned a = 0, b = 0, c = 0, d = 0;
  __get_cpuid(1, &a, &b, &c, &d);
  if (__builtin_cpu_supports("avx2") && (c & bit_F16C)) {
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
        __builtin_cpu_supports("bmi2"))
      return {&baseline::kernel_set, &avx2::kernel_set, &avx512::kernel_set};
    return {&baseline::kernel_set, &avx2::kernel_set};
  }
#elif defined(__aarch64__)
  return {&baseline::kernel_set, &neon::kernel_set};
#endif
  return {&baseline::kernel_set};
}

}  // namespace lt
