// Transposes a square of cells that is one 64-byte vector, and so one cache line, a side.
#pragma once

#include "transposing.h"

namespace lt::LT_ISA {

template <class Index, size_t... I>
LT_INLINE Bytes bytes_from(Index index, std::index_sequence<I...>) {
  return Bytes{uint8_t(index(I))...};
}

template <class Index>
LT_INLINE Bytes bytes_from(Index index) {
  return bytes_from(index, std::make_index_sequence<kVector>{});
}

template <size_t Cell>
struct Square {
  // Cells of 3, 6 and 12 bytes are spread to a power of two, and are left so.
  static constexpr bool kSpreads = Cell % 3 == 0;
  static constexpr size_t kSpread = kSpreads ? Cell / 3 * 4 : Cell, kSide = kVector / kSpread;

  // Reads the bytes in `mask` at `at` of each row, and leaves a column in every Gap-th vector.
  template <size_t Gap>
  static LT_INLINE void transpose(const char* const* from, size_t at, uint64_t mask, Bytes* out) {
    constexpr size_t n = kLane / kSpread;
    const auto row = [&](size_t i) LT_LAMBDA {
      const Bytes cells = load_masked(from[i] + at, mask);
      if constexpr (!kSpreads) return cells;
      const Bytes spread = bytes_from([](size_t b) { return b / kSpread * Cell + b % kSpread; });
      return permute_bytes(cells, spread, ~uint64_t(0), cells);
    };
    Bytes quarters[kLanes][n];
    LT_UNROLL
    for (size_t i = 0; i < n; ++i) {
      Bytes four[] = {row(i), row(i + n), row(i + 2 * n), row(i + 3 * n)};
      transpose_whole_lanes(four);
      LT_UNROLL
      for (size_t q = 0; q < kLanes; ++q) quarters[q][i] = four[q];
    }
    LT_UNROLL
    for (size_t q = 0; q < kLanes; ++q) {
      if constexpr (n > 1) transpose_lanes<kSpread>(quarters[q]);
      LT_UNROLL
      for (size_t i = 0; i < n; ++i) out[(q * n + i) * Gap] = quarters[q][i];
    }
  }
};

// Calls `visit` with the cell's size as a constant, if this CPU has a square for it.
template <class Kernel, size_t... Cells, class Visit>
Kernel visit_cell(size_t cell, Visit visit, std::index_sequence<Cells...>) {
  Kernel found = nullptr;
  ((found = cell == Cells ? visit(std::integral_constant<size_t, Cells>{}) : found), ...);
  return can_permute_bytes() ? found : nullptr;
}

template <class Kernel, class Visit>
Kernel visit_cell(size_t cell, Visit visit) {
  return visit_cell<Kernel>(cell, visit, std::index_sequence<1, 2, 3, 4, 6, 8, 12, 16>{});
}

}  // namespace lt::LT_ISA
