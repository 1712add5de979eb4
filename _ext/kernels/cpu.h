// What is worth fetching ahead, how, and into which cache, depends on the CPU. Nothing else asks
// which CPU it is, so a test can take any one's routes by setting these.
#pragma once

#include <stddef.h>

namespace lt {

struct CpuTraits {
  bool fetches_into_l1;  // It reads memory faster so than into the second-level cache.
  // Its prefetchers fall behind a burst of whole-line loads, so a loop with wide vectors fetches
  // its sources a little ahead of itself.
  bool gains_from_leads;
  bool
      fetches_few_streams;  // Its prefetchers keep up with plain streams only if there are several.
  // Runs are best fetched one after another with the rest of the next tile, and finished early.
  bool fetches_in_turn;
  bool evicts_fetched_rows;  // If they share few sets of the second-level cache.
  bool copes_with_colliding_strips;
  bool prefers_narrow_strips;   // Their small cells also collide at shorter pitches.
  bool gains_from_wide_panels;  // Its second-level cache is large, and long runs help the most.
  bool has_few_l1_ways;         // Fewer than a wide square of small cells has rows.
  // It streams at half its speed to runs that lie about a multiple of 2 KiB apart, unless it stays
  // with each for several lines. A load also waits for such a store to its place in another page.
  bool streams_collide;
  bool streams_whole_lines;  // It gives up a line that is partly streamed when loads want its
                             // buffer.
};

// Only the module that holds the kernels has it. Others go by way of a `KernelSet`.
extern __attribute__((visibility("hidden"))) CpuTraits cpu_traits;

static inline bool streams_collide(const CpuTraits& cpu, ptrdiff_t apart, size_t slack = 0) {
  return cpu.streams_collide && (size_t(apart) + slack) % 2048 <= 2 * slack;
}

constexpr ptrdiff_t kLeadBytes = 4096;
static inline bool gains_from_leads(const CpuTraits& cpu, size_t vector_bytes) {
  return vector_bytes == 64 && cpu.gains_from_leads;
}

// How many rows down to fetch, so as to be `bytes` ahead. It is 0 if a row is long enough itself.
static inline ptrdiff_t rows_to_lead(ptrdiff_t row, ptrdiff_t bytes) {
  return row >= 8 * bytes ? 0 : (bytes + row - 1) / row;
}

}  // namespace lt
