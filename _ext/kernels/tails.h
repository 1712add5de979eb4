// The two ends of a streamed run. Part of a line cannot bypass the cache, and the store that waits
// for it holds up all those behind. So an end waits in `Tails` for the run that continues it.
#pragma once

#include "simd/bytes.h"

namespace lt::LT_ISA {

LT_INLINE void write_tail(const Tails& tails, size_t number) {
  const size_t size = bytes_into_line(tails.ends[number]);
  if (size) copy_bytes(tails.ends[number] - size, tails.bytes[number] + kCacheLine - size, size);
}

// Writes the last `size` bytes of a line. A masked store fetches every line that it spans, even
// where it writes nothing, so it has to keep off those that will be streamed.
LT_INLINE void write_line_end(char* to, const char* from, size_t size) {
#if defined(LT_HAS_MASKS)
  const size_t lag = kCacheLine - size;
  const uint64_t end = ~first_bytes(lag);
  if (size) store_masked(to - lag, end, load_masked((const char*)(uintptr_t(from) - lag), end));
#else
  copy_bytes(to, from, size);
#endif
}

// Writes a run of a line or more up to its first whole line. `hold_tail` has to follow.
LT_INLINE void write_head(char* to, const char* from, Tails& tails) {
  tails.next -= tails.next && tails.ends[tails.next - 1] == to;
  const size_t number = tails.next, size = bytes_to_line(to);
  if (number >= tails.count || tails.ends[number] != to) {
    if (number < tails.count) write_tail(tails, number);
    return write_line_end(to, from, size);
  }
  if (!size) return;
#if defined(LT_HAS_MASKS)
  const uint64_t held = first_bytes(kCacheLine - size);
  const Bytes head = load_masked((const char*)(uintptr_t(from) + size - kCacheLine), ~held);
  stream(to + size - kCacheLine, load_masked(tails.bytes[number] + size, held, head));
#else
  char both[2 * kCacheLine];
  copy_vectors(both, tails.bytes[number], kCacheLine);
  copy_vectors(both + kCacheLine, from, kCacheLine);
  stream_lines<kCacheLine>(to + size - kCacheLine, both + size);
#endif
}

// Takes what follows the run's last whole line. Both arguments point to the end of the run.
LT_INLINE void hold_tail(char* to, const char* from, Tails& tails) {
  const size_t size = bytes_into_line(to);
  if (tails.next == kMaxTails) {
    if (size) copy_bytes(to - size, from - size, size);
    return;
  }
  tails.ends[tails.next] = to;
  if (size) copy_vectors(tails.bytes[tails.next], from - kCacheLine, kCacheLine);
  tails.count += tails.next++ == tails.count;
}

}  // namespace lt::LT_ISA
