// What the executor needs and Cython cannot say: atomics, a clock and floating-point flags.
#pragma once

#include <pthread.h>

#include <cfenv>
#include <chrono>
#include <cstddef>
#include <cstdlib>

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

// The calling thread's working memory, kept between passes. Null if there is none to be had.
// Not thread_local: in a loaded library that is allocated on first use, and a failure aborts.
inline char* thread_scratch(size_t size) {
  static pthread_key_t key;
  static const bool has_key = pthread_key_create(&key, std::free) == 0;
  if (!has_key) return nullptr;
  void* block = pthread_getspecific(key);  // Its first line holds its size.
  if (!block || *static_cast<size_t*>(block) < size) {
    void* larger;
    if (posix_memalign(&larger, 4096, kCacheLine + size)) return nullptr;
    const bool is_kept = pthread_setspecific(key, larger) == 0;
    std::free(is_kept ? block : larger);
    if (!is_kept) return nullptr;
    *static_cast<size_t*>(block = larger) = size;
  }
  return static_cast<char*>(block) + kCacheLine;
}

}  // namespace lt
