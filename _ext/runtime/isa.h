// Chooses among the builds of the kernels.
#pragma once

#include <vector>

#include "../kernels/api.h"

namespace lt {

// The kernel sets that this CPU can run, slowest first.
std::vector<const KernelSet*> runnable_kernel_sets();

}  // namespace lt
