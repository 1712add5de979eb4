// Transposes straight to memory, past the cache. A strip is enough source rows to fill a few lines
// of each destination row. Its squares are transposed in registers, and shifted to where the lines
// of that row start, so no row has to be aligned.
#include "../kernels.h"
#include "square.h"

namespace lt::LT_ISA {
namespace {

template <size_t Cell>
struct Strip {
  // Four vectors of spread cells make three lines.
  static constexpr bool kSpreads = Square<Cell>::kSpreads;
  static constexpr size_t kSpread = Square<Cell>::kSpread, kSide = Square<Cell>::kSide;
  static constexpr size_t kSquares = Cell > 2 ? 4 : 2;
  static constexpr size_t kRows = kSquares * kSide;
  static constexpr size_t kLines = kRows * Cell / kVector;

  const char* rows[kRows];    // Any beyond the last repeat it.
  size_t width, top, height;  // `top` and `height` count the bytes of a destination row.

  template <size_t Line>
  static LT_INLINE Bytes packed(const Bytes* column) {
    const Bytes index = bytes_from([](size_t b) {
      return (Line * kVector + b) / Cell * kSpread + (Line * kVector + b) % Cell - Line * kVector;
    });
    return permute_bytes(column[Line], column[Line + 1], index);
  }

  // Writes the lines that end within this strip, and at the end of a row the rest.
  template <bool IsInner>
  LT_INLINE void write(const Bytes* column, char* row, Bytes& kept) const {
    Bytes lines[kLines + 1];
    if constexpr (kSpreads) {
      lines[0] = packed<0>(column), lines[1] = packed<1>(column), lines[2] = packed<2>(column);
    } else {
      LT_UNROLL
      for (size_t i = 0; i < kLines; ++i) lines[i] = column[i];
    }
    lines[kLines] = lines[0];
    const size_t lag = uintptr_t(row) % kVector;
    const Bytes shift = bytes_from([](size_t b) { return b + kVector; }) - uint8_t(lag);
    const size_t end = lag + height, count = kLines + (top + kLines * kVector >= height);
    Bytes before = IsInner || top ? kept : Bytes{};
    kept = lines[kLines - 1];
    LT_UNROLL
    for (size_t i = 0; i < kLines + !IsInner; before = lines[i++]) {
      const size_t at = top + i * kVector;
      char* const line = (char*)(uintptr_t(row) - lag + at);
      const Bytes value = permute_bytes(before, lines[i], shift);
      if (!IsInner && (i == count || at >= end)) return;
      if (IsInner || (at >= lag && at + kVector <= end)) stream(line, value);
      else
        store_masked(line, first_bytes(smaller(end - at, kVector)) & ~first_bytes(at ? 0 : lag),
                     value);
    }
  }

  // The CPU's own prefetcher loses track of so many rows, so those of `next` are fetched meanwhile.
  void move(RowCursor to, Bytes* kept, const Strip& next) const {
    const bool is_inner = top && top + kLines * kVector < height;
    const size_t reach = next.width ? next.width * Cell + kCacheLine - 1 : 0;
    const size_t squares = (width + kSide - 1) / kSide * kSquares;
    const size_t fetches = (reach + kCacheLine - 1) / kCacheLine * (kRows / kStreams);
    const char* const* fetched_rows = next.rows;
    size_t fetched = 0, owed = 0;
    for (size_t x = 0; x < width; x += kSide, to.advance(kSide)) {
      const size_t count = smaller(kSide, width - x);
      for (size_t i = 0; i < count && !is_inner; ++i) {
        char* const end = to.base + to.offsets[i] + (top ? height : 0);
        if (uintptr_t(end) % kCacheLine) __builtin_prefetch(end, 1);
      }
      Bytes columns[kSide * kSquares];
      for (size_t s = 0; s < kSquares; ++s) {
        for (owed += fetches; owed >= squares; owed -= squares) {
          LT_UNROLL
          for (size_t i = 0; i < kStreams; ++i) prefetch(fetched_rows[i] + fetched);
          if ((fetched += kCacheLine) >= reach) fetched = 0, fetched_rows += kStreams;
        }
        Square<Cell>::template transpose<kSquares>(rows + s * kSide, x * Cell,
                                                   first_bytes(count * Cell), columns + s);
      }
      for (size_t i = 0; i < count; ++i) {
        char* const row = to.base + to.offsets[i];
        if (is_inner) write<true>(columns + i * kSquares, row, kept[x + i]);
        else write<false>(columns + i * kSquares, row, kept[x + i]);
      }
    }
  }
};

// A strip is moved once the one after it is known.
template <size_t Cell>
void strips(const Move& move, const char* src, char* dst, char* spare) {
  constexpr size_t kRows = Strip<Cell>::kRows;
  static_assert(kRows <= kMaxStrip);
  const size_t height = move.src_rows.count;
  Strip<Cell> both[2], *waiting = both, *next = both + 1;
  RowCursor waiting_to(dst, move.dst_rows);
  waiting->width = 0;
  for (size_t o = 0; o < move.outer_count; ++o) {
    for (size_t x = 0; x < move.dst_rows.count; x += move.count) {
      RowCursor down(src + move.outer[o].src + x * Cell, move.src_rows);
      RowCursor to(dst + move.outer[o].dst, move.dst_rows);
      to.skip(x);
      for (size_t y = 0; y < height; y += kRows, down.advance(kRows)) {
        for (size_t i = 0; i < kRows; ++i)
          next->rows[i] = down.base + down.offsets[smaller(i, height - 1 - y)];
        next->width = smaller(move.count, move.dst_rows.count - x);
        next->top = y * Cell, next->height = height * Cell;
        if (waiting->width) waiting->move(waiting_to, (Bytes*)spare, *next);
        std::swap(waiting, next);
        waiting_to = to;
      }
    }
  }
  next->width = 0;
  waiting->move(waiting_to, (Bytes*)spare, *next);
}

}  // namespace

StripKernel find_strips(size_t cell) {
  return visit_cell<StripKernel>(cell, [](auto size) { return strips<size()>; });
}

}  // namespace lt::LT_ISA
