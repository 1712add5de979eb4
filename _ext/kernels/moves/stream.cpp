// Copies runs past the cache.
#include "../kernels.h"
#include "../lookahead.h"
#include "../tails.h"

namespace lt::LT_ISA {
namespace {

LT_INLINE void stream_run(char* to, const char* from, size_t size, Fetcher& fetcher, Tails& tails) {
  constexpr size_t kPiece = 4 * kCacheLine;
  write_head(to, from, tails);
  size_t at = bytes_to_line(to);
  for (; at + kPiece <= size; at += kPiece) {
    fetcher.tick();
    stream_lines<kPiece>(to + at, from + at);
  }
  if (at + kCacheLine <= size) fetcher.tick();
  stream_whole_lines(to + at, from + at, size - at);
  hold_tail(to + size, from + size, tails);
}

}  // namespace

void stream_runs(const Move& move, const char* src, char* dst, Lookahead* lookahead, Tails* tails) {
  Fetcher fetcher(lookahead);
  constexpr size_t kAhead = 4;
  const size_t cell = move.cell, count = move.count;
  const Offsets step = move.step, *const end = move.outer + move.outer_count, *ahead = move.outer;
  size_t ahead_index = kAhead;
  for (; ahead_index >= count && ahead != end; ahead_index -= count) ++ahead;
  for (const Offsets* start = move.outer; start != end; ++start) {
    for (ptrdiff_t i = 0; i < ptrdiff_t(count); ++i) {
      if (ahead != end && size_t(step.dst) != cell) {
        char* const later = dst + ahead->dst + ptrdiff_t(ahead_index) * step.dst;
        prefetch_partial_lines(*tails, kAhead, later, cell);
        if (++ahead_index == count) ahead_index = 0, ++ahead;
      }
      stream_run(dst + start->dst + i * step.dst, src + start->src + i * step.src, cell, fetcher,
                 *tails);
    }
  }
}

void finish_streaming(Tails* tails) {
  while (tails->count) write_tail(*tails, --tails->count);
  tails->next = 0;
  stream_fence();
}

}  // namespace lt::LT_ISA
