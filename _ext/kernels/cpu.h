// What is worth fetching ahead, how, and into which cache, depends on the CPU.
#pragma once

#include <stddef.h>

namespace lt {

// The early Zens are those up to Zen 4. Any other of AMD's counts as a late one.
enum Cpu { kOtherCpu, kIntel, kEarlyZen, kLateZen };

static inline Cpu this_cpu() {
#if defined(__x86_64__)
  if (__builtin_cpu_is("amdfam19h") || __builtin_cpu_is("amdfam17h")) return kEarlyZen;
  if (__builtin_cpu_is("amd")) return kLateZen;
  if (__builtin_cpu_is("intel")) return kIntel;
#endif
  return kOtherCpu;
}

static inline bool is_zen() { return this_cpu() == kEarlyZen || this_cpu() == kLateZen; }

// AMD's prefetchers fall behind a burst of whole-line loads, so there a loop fetches its sources a
// little ahead of itself.
constexpr ptrdiff_t kLeadBytes = 4096;
static inline bool gains_from_leads(size_t vector_bytes) { return vector_bytes == 64 && is_zen(); }

// How many rows down to fetch, so as to be `bytes` ahead. It is 0 if a row is long enough itself.
static inline ptrdiff_t rows_to_lead(ptrdiff_t row, ptrdiff_t bytes) {
  return row >= 8 * bytes ? 0 : (bytes + row - 1) / row;
}

}  // namespace lt
