// The strips of vectors that fill a line. Squares are transposed in registers, and shifted there to
// where the lines of each destination row start.
#include "../kernels.h"
#include "../simd/bytes.h"
#include "square.h"
#include "strips.h"

namespace lt::LT_ISA {
namespace {

template <size_t Cell>
struct Strip {
  // Four vectors of spread cells make three lines.
  static constexpr bool kSpreads = Square<Cell>::kSpreads;
  static constexpr size_t kSpread = Square<Cell>::kSpread, kSide = Square<Cell>::kSide;
  static constexpr size_t kSquares = Cell > 2 ? 4 : 2;
  static constexpr size_t kCell = Cell, kRows = kSquares * kSide;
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
    const size_t lag = bytes_into_line(row);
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

  void move(RowCursor to, char* spare, const Strip& next) const {
    Bytes* const kept = (Bytes*)spare;
    const bool is_inner = top && top + kLines * kVector < height;
    StripFetcher<Strip> fetcher(next, (width + kSide - 1) / kSide * kSquares);
    for (size_t x = 0; x < width; x += kSide, to.advance(kSide)) {
      const size_t count = smaller(kSide, width - x);
      for (size_t i = 0; i < count && !is_inner; ++i) {
        char* const end = to.base + to.offsets[i] + (top ? height : 0);
        if (bytes_into_line(end)) __builtin_prefetch(end, 1);
      }
      Bytes columns[kSide * kSquares];
      for (size_t s = 0; s < kSquares; ++s) {
        fetcher.tick();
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

}  // namespace

StripKernel find_strips(size_t cell, bool) {
  return visit_cell<StripKernel>(cell, [](auto size) { return strips<Strip<size()>>; });
}

}  // namespace lt::LT_ISA
