// What the executor needs and Cython cannot say: atomics, a clock and floating-point flags.
#pragma once

#include <cfenv>
#include <chrono>

#include "../kernels/api.h"

namespace lt {

inline void merge_flags(int* shared, int flags) {
  __atomic_fetch_or(shared, flags, __ATOMIC_RELAXED);
}

inline double seconds_now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// Reads and clears the flags. Clearing is the slow half, and rarely needed.
inline int take_float_flags() {
  const int raised = std::fetestexcept(FE_DIVBYZERO | FE_OVERFLOW | FE_UNDERFLOW | FE_INVALID);
  if (raised) std::feclearexcept(raised);
  return raised;
}

inline int as_numpy_flags(int raised) {
  return (raised & FE_DIVBYZERO ? kDivideFlag : 0) | (raised & FE_OVERFLOW ? kOverflowFlag : 0) |
         (raised & FE_UNDERFLOW ? kUnderflowFlag : 0) | (raised & FE_INVALID ? kInvalidFlag : 0);
}

}  // namespace lt
