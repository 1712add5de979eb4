// What the kernels that transpose share.
#pragma once

#include "../simd/simd.h"

namespace lt::LT_ISA {

// Transposes the cells in each lane of n vectors, which hold `Height` rows, by perfect shuffles.
template <size_t Cell, size_t n = kLane / Cell, size_t Height = n>
LT_INLINE void transpose_lanes(Bytes* rows) {
  LT_UNROLL
  for (size_t round = 1; round < Height; round *= 2) {
    Bytes mixed[n];
    LT_UNROLL
    for (size_t i = 0; i < n / 2; ++i) {
      mixed[2 * i] = interleave<Cell, 0>(rows[i], rows[i + n / 2]);
      mixed[2 * i + 1] = interleave<Cell, 1>(rows[i], rows[i + n / 2]);
    }
    LT_UNROLL
    for (size_t i = 0; i < n; ++i) rows[i] = mixed[i];
  }
}

// A position among Rows: the rows from here on start at base + offsets[i].
struct RowCursor {
  char* base;
  const ptrdiff_t *offsets, *period_end;
  ptrdiff_t period, pitch;

  LT_INLINE RowCursor(const char* first, const Rows& rows)
      : base(const_cast<char*>(first)),
        offsets(rows.offsets),
        period_end(offsets + rows.period),
        period(rows.period),
        pitch(rows.pitch) {}

  LT_INLINE size_t left_in_period() const { return period_end - offsets; }

  // By a period at most.
  LT_INLINE void advance(size_t count) {
    offsets += count;
    if (offsets >= period_end) offsets -= period, base += pitch;
  }

  LT_INLINE void skip(size_t count) {
    base += ptrdiff_t(count / period) * pitch;
    advance(count % period);
  }
};

}  // namespace lt::LT_ISA
