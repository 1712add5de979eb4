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

Cpu this_cpu() {
#if defined(__x86_64__)
  __builtin_cpu_init();
  if (__builtin_cpu_is("amdfam19h") || __builtin_cpu_is("amdfam17h"))
    return __builtin_cpu_supports("avx512f") ? kZen4 : kEarlyZen;
  if (__builtin_cpu_is("amd")) return kLateZen;
  if (__builtin_cpu_is("intel")) return kIntel;
#endif
  return kOtherCpu;
}

// What helps Zen 5 can cost Zen 4 a third.
CpuTraits traits_of(Cpu cpu) {
  CpuTraits traits{};
  traits.gains_from_leads = traits.prefers_narrow_strips = cpu >= kEarlyZen;
  traits.fetches_few_streams = traits.evicts_fetched_rows = cpu == kIntel;
  traits.gains_from_wide_panels = traits.streams_whole_lines = cpu == kIntel;
  traits.streams_collide = cpu == kEarlyZen;
  traits.fetches_in_turn = traits.has_few_l1_ways = cpu == kZen4;
  traits.fetches_into_l1 = traits.copes_with_colliding_strips = cpu == kLateZen;
  return traits;
}

CpuTraits cpu_traits = traits_of(this_cpu());

std::vector<const KernelSet*> runnable_kernel_sets() {
#if defined(__x86_64__)
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("sse4.2")) return {};
  unsigned a = 0, b = 0, c = 0, d = 0;
  __get_cpuid(1, &a, &b, &c, &d);
  if (__builtin_cpu_supports("avx2") && (c & bit_F16C) && (c & bit_FMA)) {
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
