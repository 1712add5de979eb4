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

#if defined(__x86_64__)
// Asked directly: not every compiler's library fills in `__builtin_cpu_supports`.
namespace {

struct Leaf {
  unsigned a = 0, b = 0, c = 0, d = 0;
  explicit Leaf(unsigned number) { __get_cpuid_count(number, 0, &a, &b, &c, &d); }
};

bool has_all(unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; }

// Which registers the system keeps when it switches threads.
unsigned saved_registers() {
  unsigned low = 0, high = 0;
  if (Leaf(1).c & bit_OSXSAVE) __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
  return low;
}

bool has_avx2() {
  return has_all(saved_registers(), 0x06) && has_all(Leaf(1).c, bit_AVX | bit_F16C | bit_FMA) &&
         has_all(Leaf(7).b, bit_AVX2);
}

bool has_avx512() {
  constexpr unsigned kWanted = bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL | bit_BMI2;
  return has_avx2() && has_all(saved_registers(), 0xE6) && has_all(Leaf(7).b, kWanted);
}

}  // namespace
#endif

Cpu this_cpu() {
#if defined(__x86_64__)
  const unsigned maker = Leaf(0).b, version = Leaf(1).a;
  const unsigned family = (version >> 8 & 0xF) + (version >> 20 & 0xFF);
  if (maker == signature_INTEL_ebx) return kIntel;
  if (maker == signature_AMD_ebx)
    return family != 0x17 && family != 0x19 ? kLateZen : has_avx512() ? kZen4 : kEarlyZen;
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
  if (!has_all(Leaf(1).c, bit_SSE4_2)) return {};
  if (has_avx512()) return {&baseline::kernel_set, &avx2::kernel_set, &avx512::kernel_set};
  if (has_avx2()) return {&baseline::kernel_set, &avx2::kernel_set};
#elif defined(__aarch64__)
  return {&baseline::kernel_set, &neon::kernel_set};
#endif
  return {&baseline::kernel_set};
}

}  // namespace lt
