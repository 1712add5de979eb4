// Transposes within the cache, a line of each row at a time. Masks take care of the edges.
#include "../kernels.h"
#include "../lookahead.h"
#include "square.h"

namespace lt::LT_ISA {
namespace {

template <size_t Cell>
void squares(const Move& move, const char* src, char* dst, Lookahead* lookahead) {
  using S = Square<Cell>;
  constexpr size_t kSide = S::kSide;
  const size_t height = move.src_rows.count, width = move.dst_rows.count;
  const Bytes pack = bytes_from([](size_t b) { return b / Cell * S::kSpread + b % Cell; });
  Fetcher fetcher(lookahead);
  for (size_t o = 0; o < move.outer_count; ++o) {
    RowCursor down(src + move.outer[o].src, move.src_rows);
    for (size_t y = 0; y < height; y += kSide, down.advance(kSide)) {
      const char* rows[kSide];
      for (size_t i = 0; i < kSide; ++i)
        rows[i] = down.base + down.offsets[smaller(i, height - 1 - y)];
      const uint64_t stored = first_bytes(smaller(kSide, height - y) * Cell);
      RowCursor to(dst + move.outer[o].dst + y * Cell, move.dst_rows);
      for (size_t x = 0; x < width; x += kSide, to.advance(kSide)) {
        const size_t count = smaller(kSide, width - x);
        fetcher.tick_for(kSide * kVector);
        Bytes columns[kSide];
        S::template transpose<1>(rows, x * Cell, first_bytes(count * Cell), columns);
        LT_UNROLL
        for (size_t i = 0; i < kSide; ++i) {
          if (i == count) break;
          if constexpr (S::kSpreads)
            columns[i] = permute_bytes(columns[i], pack, ~uint64_t(0), pack);
          store_masked(to.base + to.offsets[i], stored, columns[i]);
        }
      }
    }
  }
}

}  // namespace

// Short edges would leave much of a square empty, and one of small cells outgrows the registers.
MoveKernel find_transpose(size_t cell, size_t src_rows, size_t dst_rows) {
  if (src_rows * cell < kVector || dst_rows * cell < 5 * kVector / 8) return nullptr;
  return visit_cell<MoveKernel>(cell, [](auto size) -> MoveKernel {
    if constexpr (size() > 2) return squares<size()>;
    else return nullptr;
  });
}

}  // namespace lt::LT_ISA
