// What is worth fetching ahead, how, and into which cache, depends on the CPU.
#pragma once

#include <stddef.h>

namespace lt {

// The early Zens are those up to Zen 3. Any unknown one of AMD's counts as late.
enum Cpu { kOtherCpu, kIntel, kEarlyZen, kZen4, kLateZen };

static inline Cpu this_cpu() {
#if defined(__x86_64__)
  if (__builtin_cpu_is("amdfam19h") || __builtin_cpu_is("amdfam17h"))
    return __builtin_cpu_supports("avx512f") ? kZen4 : kEarlyZen;
  if (__builtin_cpu_is("amd")) return kLateZen;
  if (__builtin_cpu_is("intel")) return kIntel;
#endif
  return kOtherCpu;
}

static inline bool is_zen() { return this_cpu() >= kEarlyZen; }

// An early Zen streams at half its speed to runs that lie about a multiple of 2 KiB apart, unless
// it stays with each for several lines.
static inline bool streams_collide(ptrdiff_t apart, size_t slack = 0) {
  return this_cpu() == kEarlyZen && (size_t(apart) + slack) % 2048 <= 2 * slack;
}

// AMD's prefetchers fall behind a burst of whole-line loads, so there a loop fetches its sources a
// little ahead of itself.
constexpr ptrdiff_t kLeadBytes = 4096;
static inline bool gains_from_leads(size_t vector_bytes) { return vector_bytes == 64 && is_zen(); }

// How many rows down to fetch, so as to be `bytes` ahead. It is 0 if a row is long enough itself.
static inline ptrdiff_t rows_to_lead(ptrdiff_t row, ptrdiff_t bytes) {
  return row >= 8 * bytes ? 0 : (bytes + row - 1) / row;
}

}  // namespace lt
