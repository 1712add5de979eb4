// Transposes in registers. Cells of 3 and 6 bytes are spread to 4 and 8 on the way.
#include "kernels.h"

namespace lt::LT_ISA {
namespace {

// Transposes the square of cells in each lane: log2(n) perfect shuffles of its n rows.
template <size_t Cell>
LT_INLINE void transpose_lanes(Bytes* rows) {
  constexpr size_t n = kLane / Cell;
  LT_UNROLL
  for (size_t round = 1; round < n; round *= 2) {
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

// A block takes kDown source rows, kAcross cells of each.
template <size_t Cell>
struct PlainBlock {
  static constexpr size_t kCell = Cell, kAcross = kLane / Cell, kDown = kVector / Cell;

  static LT_INLINE void move(const char* src, const ptrdiff_t* src_rows, char* dst,
                             const ptrdiff_t* dst_rows, bool, bool) {
    Bytes rows[kAcross];
    LT_UNROLL
    for (size_t i = 0; i < kAcross; ++i)
      rows[i] = load_lanes(src + src_rows[i], src + src_rows[i + kDown - kAcross]);
    if constexpr (kAcross > 1) transpose_lanes<Cell>(rows);
    LT_UNROLL
    for (size_t i = 0; i < kAcross; ++i) store(dst + dst_rows[i], rows[i]);
  }
};

template <size_t Cell>
struct SpreadBlock {
  static constexpr size_t kCell = Cell, kSpread = Cell / 3 * 4;
  static constexpr size_t kAcross = kLane / kSpread, kDown = kVector / kSpread;
  static constexpr size_t kUsed = kAcross * Cell, kSlack = kLane - kUsed;

  template <size_t... I>
  static LT_INLINE Bytes spread_mask(std::index_sequence<I...>) {
    return Bytes{uint8_t(I % kSpread < Cell ? I % kLane / kSpread * Cell + I % kSpread : 0x80)...};
  }

  template <size_t... I>
  static LT_INLINE Bytes pack_mask(std::index_sequence<I...>) {
    return Bytes{uint8_t(I % kLane < kUsed ? I % kLane / Cell * kSpread + I % kLane % Cell : 0x80)...};
  }

  // A lane is longer than its cells. Near a row's end, loads start early and stores are cut short.
  static LT_INLINE void move(const char* src, const ptrdiff_t* src_rows, char* dst,
                             const ptrdiff_t* dst_rows, bool src_ends, bool dst_ends) {
    constexpr auto bytes = std::make_index_sequence<kVector>{};
    const uint8_t early = src_ends ? kSlack : 0;
    const Bytes spread = spread_mask(bytes) + early;
    src -= early;
    Bytes rows[kAcross];
    LT_UNROLL
    for (size_t i = 0; i < kAcross; ++i)
      rows[i] = shuffle_bytes(load_lanes(src + src_rows[i], src + src_rows[i + kDown - kAcross]), spread);
    transpose_lanes<kSpread>(rows);
    LT_UNROLL
    for (size_t i = 0; i < kAcross; ++i) {
      const Bytes packed = shuffle_bytes(rows[i], pack_mask(bytes));
      char* to = dst + dst_rows[i];
      if constexpr (kLanes == 2) store(to, lane_of(packed, 0));
      const Lane last = lane_of(packed, kLanes - 1);
      to += (kLanes - 1) * kUsed;
      if (dst_ends) {
        store(to, ((Vec<uint64_t, kLane>)last)[0]);
        store(to + 8, ((Vec<uint32_t, kLane>)last)[2]);
      } else {
        store(to, last);
      }
    }
  }
};

// Goes along a strip of source rows tall enough to complete whole lines of the destination, while
// the next strip is fetched.
template <class Block>
void transpose(const Move& move, const char* src, char* dst) {
  constexpr size_t kCell = Block::kCell, kAcross = Block::kAcross, kDown = Block::kDown;
  constexpr size_t kStrip = kDown * (kCacheLine / kVector);
  constexpr size_t kBlocksPerLine = kCacheLine / kLane;
  const size_t height = move.src_row_count, width = move.dst_row_count;
  const ptrdiff_t *src_rows = move.src_rows, *dst_rows = move.dst_rows;
  for (size_t o = 0; o < move.outer_count; ++o) {
    const char* from = src + move.outer[o].src;
    char* to = dst + move.outer[o].dst;
    for (size_t strip = 0; strip < height; strip += kStrip) {
      const size_t strip_end = smaller(strip + kStrip, height);
      const bool fetch = strip + 2 * kStrip <= height;
      for (size_t column = 0; column < width; column += kAcross) {
        const size_t x = smaller(column, width - kAcross);
        if (fetch) {
          constexpr size_t kShare = kStrip / kBlocksPerLine;
          const ptrdiff_t* ahead = src_rows + strip_end + column / kAcross % kBlocksPerLine * kShare;
          LT_UNROLL
          for (size_t i = 0; i < kShare; ++i) prefetch(from + x * kCell + ahead[i]);
        }
        for (size_t row = strip; row < strip_end; row += kDown) {
          const size_t y = smaller(row, height - kDown);
          Block::move(from + x * kCell, src_rows + y, to + y * kCell, dst_rows + x,
                      x + kAcross + 2 > width, y + kDown + 2 > height);
        }
      }
    }
  }
}

template <class Block>
MoveKernel if_it_fits(size_t src_rows, size_t dst_rows, size_t margin = 0) {
  return src_rows >= Block::kDown && dst_rows >= Block::kAcross + margin ? transpose<Block> : nullptr;
}

}  // namespace

MoveKernel find_transpose(size_t cell, size_t src_rows, size_t dst_rows) {
  switch (cell) {
    case 1: return if_it_fits<PlainBlock<1>>(src_rows, dst_rows);
    case 2: return if_it_fits<PlainBlock<2>>(src_rows, dst_rows);
    case 4: return if_it_fits<PlainBlock<4>>(src_rows, dst_rows);
    case 8: return if_it_fits<PlainBlock<8>>(src_rows, dst_rows);
    case 16: return if_it_fits<PlainBlock<16>>(src_rows, dst_rows);
    case 3: return if_it_fits<SpreadBlock<3>>(src_rows, dst_rows, 2);
    case 6: return if_it_fits<SpreadBlock<6>>(src_rows, dst_rows, 2);
    default: return nullptr;
  }
}

}  // namespace lt::LT_ISA
