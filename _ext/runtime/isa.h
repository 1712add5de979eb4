// Chooses among the builds of the kernels, and knows the traits of each CPU.
#pragma once

#include <vector>

#include "../kernels/api.h"

namespace lt {

// The kernel sets that this CPU can run, slowest first.
std::vector<const KernelSet*> runnable_kernel_sets();

// The early Zens are those up to Zen 3. Any unknown one of AMD's counts as late.
enum Cpu { kOtherCpu, kIntel, kEarlyZen, kZen4, kLateZen };

Cpu this_cpu();
CpuTraits traits_of(Cpu cpu);

}  // namespace lt
