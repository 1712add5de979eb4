// Transposes straight to memory, past the cache. A strip is enough source rows to fill a few lines
// of each destination row. The last line of each is kept for the next strip, so no row has to be
// aligned.
#pragma once

#include "transposing.h"

namespace lt::LT_ISA {

// The CPU's own prefetcher loses track of so many rows, so the next strip is fetched over `ticks`.
template <class Strip>
class StripFetcher {
 public:
  LT_INLINE StripFetcher(const Strip& next, size_t ticks)
      : rows_(next.rows),
        reach_(next.width ? next.width * Strip::kCell + kCacheLine - 1 : 0),
        fetches_((reach_ + kCacheLine - 1) / kCacheLine * (Strip::kRows / kStreams)),
        ticks_(ticks) {}

  LT_INLINE void tick() {
    for (owed_ += fetches_; owed_ >= ticks_; owed_ -= ticks_) {
      LT_UNROLL
      for (size_t i = 0; i < kStreams; ++i) prefetch(rows_[i], fetched_);
      if ((fetched_ += kCacheLine) >= reach_) fetched_ = 0, rows_ += kStreams;
    }
  }

 private:
  const char* const* rows_;
  size_t reach_, fetches_, ticks_, fetched_ = 0, owed_ = 0;
};

// A strip is moved once the one after it is known.
template <class Strip>
void strips(const Move& move, const char* src, char* dst, char* spare) {
  constexpr size_t kRows = Strip::kRows, kCell = Strip::kCell;
  static_assert(kRows <= kMaxStrip);
  const size_t height = move.src_rows.count;
  Strip both[2], *waiting = both, *next = both + 1;
  RowCursor waiting_to(dst, move.dst_rows);
  waiting->width = 0;
  for (size_t o = 0; o < move.outer_count; ++o) {
    for (size_t x = 0; x < move.dst_rows.count; x += move.count) {
      RowCursor down(src + move.outer[o].src + x * kCell, move.src_rows);
      RowCursor to(dst + move.outer[o].dst, move.dst_rows);
      to.skip(x);
      for (size_t y = 0; y < height; y += kRows, down.advance(kRows)) {
        for (size_t i = 0; i < kRows; ++i)
          next->rows[i] = down.base + down.offsets[smaller(i, height - 1 - y)];
        next->width = smaller(move.count, move.dst_rows.count - x);
        next->top = y * kCell, next->height = height * kCell;
        if (waiting->width) waiting->move(waiting_to, spare, *next);
        std::swap(waiting, next);
        waiting_to = to;
      }
    }
  }
  next->width = 0;
  waiting->move(waiting_to, spare, *next);
}

}  // namespace lt::LT_ISA
