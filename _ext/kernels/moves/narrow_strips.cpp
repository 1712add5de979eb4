// The strips of vectors that are shorter than a line. A few columns are transposed into a buffer in
// the first-level cache, behind the line kept from the strip above, and whole lines go from there.
#include "../kernels.h"
#include "../simd/bytes.h"
#include "strips.h"

namespace lt::LT_ISA {
namespace {

template <size_t Cell, size_t Lines>
struct Strip {
  static constexpr size_t kCell = Cell, kBytes = Lines * kCacheLine;
  static constexpr size_t kRows = kBytes / Cell;
  static constexpr size_t kColumns = kCacheLine / Cell, kPitch = kCacheLine + kBytes;
  static constexpr size_t kSide = kLane / Cell;
  // Rows a multiple of a page apart share a cache set, so no more are read at once than it has
  // ways.
  static constexpr bool kStacksLanes = kLanes * kSide <= 8;
  static constexpr size_t kDown = kStacksLanes ? kLanes * kSide : kSide;

  const char* rows[kRows];    // Any beyond the last repeat it.
  size_t width, top, height;  // `top` and `height` count the bytes of a destination row.

  // Takes a line from each of kDown rows.
  static LT_INLINE void transpose_lines(const char* const* rows, ptrdiff_t start, char* buffer) {
    const char* from[kDown];
    LT_UNROLL
    for (size_t i = 0; i < kDown; ++i) from[i] = rows[i] + start;
    LT_UNROLL
    for (size_t at = 0; at < kCacheLine; at += kStacksLanes ? kLane : kVector) {
      Bytes r[kSide];
      LT_UNROLL
      for (size_t i = 0; i < kSide; ++i)
        r[i] = kStacksLanes ? load_lanes(from[i] + at, from[i + kDown - kSide] + at)
                            : load<Bytes>(from[i] + at);
      if constexpr (kSide > 1) transpose_lanes<Cell>(r);
      LT_UNROLL
      for (size_t i = 0; i < kSide; ++i) {
        char* const to = buffer + (at / Cell + i) * kPitch;
        if constexpr (kStacksLanes) store(to, r[i]);
        else
          for (size_t lane = 0; lane < kLanes; ++lane)
            store(to + lane * kSide * kPitch, lane_of(r[i], lane));
      }
    }
  }

  // The first strip and the last may have part of a line to write.
  __attribute__((noinline)) void write_edge(char* to, const char* from, size_t lag) const {
    const size_t early = top ? lag : 0;
    size_t size = early + (top + kBytes >= height ? height - top : kBytes - lag);
    to -= early, from -= early;
    const size_t head = smaller(size, bytes_to_line(to));
    copy_bytes(to, from, head);
    const size_t done = head + stream_whole_lines(to + head, from + head, size - head);
    copy_bytes(to + done, from + done, size - done);
  }

  void move(RowCursor to, char* kept, const Strip& next) const {
    const bool is_inner = top && top + kBytes < height;
    StripFetcher<Strip> fetcher(next, (width + kColumns - 1) / kColumns * (kRows / kDown));
    alignas(kCacheLine) char buffer[kColumns][kPitch];
    for (size_t x = 0; x < width; x += kColumns, to.advance(kColumns)) {
      // A ragged end steps back over columns that are done, in this panel or the one before.
      const size_t count = smaller(kColumns, width - x), back = kColumns - count;
      for (size_t i = 0; i < count; ++i) {
        char* const row = to.base + to.offsets[i];
        if (top && bytes_into_line(row))
          copy_vectors(buffer[back + i], kept + (x + i) * kCacheLine, kCacheLine);
        if (!is_inner && bytes_into_line(row + (top ? height : 0)))
          __builtin_prefetch(row + (top ? height : 0), 1);
      }
      for (size_t y = 0; y < kRows; y += kDown) {
        fetcher.tick();
        transpose_lines(rows + y, (x - back) * Cell, buffer[0] + kCacheLine + y * Cell);
      }
      for (size_t i = 0; i < count; ++i) {
        char* const run = to.base + to.offsets[i] + top;
        const char* const column = buffer[back + i] + kCacheLine;
        const size_t lag = bytes_into_line(run);
        if (is_inner) stream_lines<kBytes>(run - lag, column - lag);
        else write_edge(run, column, lag);
        if (lag)
          copy_vectors(kept + (x + i) * kCacheLine, column + kBytes - kCacheLine, kCacheLine);
      }
    }
  }
};

template <size_t Cell>
StripKernel strips_of(bool tall) {
  constexpr size_t kLines = Cell > 4 ? 4 : 2, kMostLines = kMaxStrip * Cell / kCacheLine;
  constexpr size_t kTallLines = kMostLines < 8 ? kMostLines : 8;
  return tall ? strips<Strip<Cell, kTallLines>> : strips<Strip<Cell, kLines>>;
}

}  // namespace

StripKernel find_strips(size_t cell, bool tall) {
  switch (cell) {
    case 1: return strips_of<1>(tall);
    case 2: return strips_of<2>(tall);
    case 4: return strips_of<4>(tall);
    case 8: return strips_of<8>(tall);
    case 16: return strips_of<16>(tall);
    default: return nullptr;
  }
}

}  // namespace lt::LT_ISA
