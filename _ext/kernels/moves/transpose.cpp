// Transposes in registers. Cells of 3 and 6 bytes are spread to 4 and 8 on the way.
#include "../kernels.h"
#include "../lookahead.h"
#include "../simd/bytes.h"
#include "transposing.h"

namespace lt::LT_ISA {
namespace {

constexpr size_t kFlatRows = 8;

// A block takes kDown source rows, kAcross cells of each.
template <size_t Cell>
struct PlainBlock {
  static constexpr size_t kCell = Cell, kAcross = kLane / Cell, kDown = kVector / Cell, kMargin = 0;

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

// For fewer rows than a plain block takes. A lane ends up with the cells of one or two columns.
template <size_t Cell>
struct FlatBlock {
  static constexpr size_t kCell = Cell, kAcross = kLane / Cell, kDown = kFlatRows, kMargin = 0;

  static LT_INLINE void move(const char* src, const ptrdiff_t* src_rows, char* dst,
                             const ptrdiff_t* dst_rows, bool, bool) {
    constexpr size_t kColumn = kDown * Cell;
    Bytes rows[kDown];
    LT_UNROLL
    for (size_t i = 0; i < kDown; ++i) rows[i] = load_lanes(src + src_rows[i], src + src_rows[i]);
    transpose_lanes<Cell, kDown>(rows);
    LT_UNROLL
    for (size_t i = 0; i < kAcross; ++i) {
      const Lane columns = lane_of(rows[i * kColumn / kLane], 0);
      if constexpr (kColumn == kLane) store(dst + dst_rows[i], columns);
      else store(dst + dst_rows[i], ((Vec<uint64_t, kLane>)columns)[i % 2]);
    }
  }
};

template <size_t Cell>
struct SpreadBlock {
  static constexpr size_t kCell = Cell, kSpread = Cell / 3 * 4;
  static constexpr size_t kAcross = kLane / kSpread, kDown = kVector / kSpread;
  static constexpr size_t kUsed = kAcross * Cell, kSlack = kLane - kUsed;
  static constexpr size_t kMargin = 2;  // Cells that cover the slack.

  template <size_t... I>
  static LT_INLINE Bytes spread_mask(std::index_sequence<I...>) {
    return Bytes{uint8_t(I % kSpread < Cell ? I % kLane / kSpread * Cell + I % kSpread : 0x80)...};
  }

  template <size_t... I>
  static LT_INLINE Bytes pack_mask(std::index_sequence<I...>) {
    return Bytes{
        uint8_t(I % kLane < kUsed ? I % kLane / Cell * kSpread + I % kLane % Cell : 0x80)...};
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
      rows[i] =
          shuffle_bytes(load_lanes(src + src_rows[i], src + src_rows[i + kDown - kAcross]), spread);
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

// Transposes kDown source rows. `between` runs before each block. The loop is kept bare, since
// the fewer its instructions, the more cache misses the CPU has under way at once.
template <class Block, class Between>
LT_INLINE void transpose_strip(const char* from, const ptrdiff_t* src_rows, RowCursor to,
                               size_t width, bool dst_ends, Between between) {
  constexpr size_t kCell = Block::kCell, kAcross = Block::kAcross;
  ptrdiff_t rows[Block::kDown];
  LT_UNROLL
  for (size_t i = 0; i < Block::kDown; ++i) rows[i] = src_rows[i];
  size_t x = 0;
  for (const size_t end = width - kAcross - Block::kMargin + 1;; to.advance(kAcross)) {
    for (const size_t stop = smaller(end, x + to.left_in_period());;
         x += kAcross, to.offsets += kAcross) {
      between(x);
      Block::move(from + x * kCell, rows, to.base, to.offsets, false, dst_ends);
      if (x + kAcross >= stop) break;
    }
    if (x + kAcross >= end) break;
    x += kAcross;
  }
  while (x + kAcross < width) {
    const size_t ahead = smaller(kAcross, width - kAcross - x);
    x += ahead, to.advance(ahead);
    Block::move(from + x * kCell, rows, to.base, to.offsets, true, dst_ends);
  }
}

// Rows a multiple of a page apart share cache sets. More of them than a set has ways would evict
// each other's lines half read, so they are first copied, one by one, to a friendlier pitch.
template <class Block>
LT_INLINE void transpose_colliding_strip(const char* from, const ptrdiff_t* src_rows, RowCursor to,
                                         size_t width, bool dst_ends, Fetcher& fetcher) {
  constexpr size_t kCell = Block::kCell, kDown = Block::kDown;
  constexpr size_t kPiece = 512 / kLane * Block::kAcross, kPitch = 512 + kCacheLine;
  alignas(kCacheLine) char copy[kDown * kPitch];
  ptrdiff_t copy_rows[kDown];
  LT_UNROLL
  for (size_t i = 0; i < kDown; ++i) copy_rows[i] = i * kPitch;
  const size_t piece = smaller(kPiece, width);
  for (size_t done = 0; done < width; done += piece) {
    const size_t x = smaller(done, width - piece);
    for (size_t i = 0; i < kDown; ++i) {
      fetcher.tick();
      copy_bytes(copy + i * kPitch, from + src_rows[i] + x * kCell, piece * kCell);
    }
    RowCursor part = to;
    if (x) part.skip(x);
    transpose_strip<Block>(copy, copy_rows, part, piece, dst_ends, [](size_t) {});
  }
}

template <class Block>
void transpose(const Move& move, const char* src, char* dst, Lookahead* lookahead) {
  constexpr size_t kCell = Block::kCell, kAcross = Block::kAcross, kDown = Block::kDown, kWays = 8;
  Fetcher fetcher(lookahead);
  const size_t height = move.src_rows.count, width = move.dst_rows.count;
  const ptrdiff_t pitch = move.src_rows.offsets[1] - move.src_rows.offsets[0];
  const bool collide = pitch && pitch % 2048 == 0;
  for (size_t o = 0; o < move.outer_count; ++o) {
    RowCursor down(src + move.outer[o].src, move.src_rows);
    for (size_t strip = 0, y = 0; strip < height; strip += kDown) {
      const size_t ahead = smaller(strip, height - kDown) - y;
      y += ahead, down.advance(ahead);
      const char* from = down.base;
      const ptrdiff_t* rows = down.offsets;
      const RowCursor to(dst + move.outer[o].dst + y * kCell, move.dst_rows);
      const bool ends = y + kDown + Block::kMargin > height;
      if (kDown > kWays && collide) {
        transpose_colliding_strip<Block>(from, rows, to, width, ends, fetcher);
      } else if (fetcher.is_active()) {
        transpose_strip<Block>(from, rows, to, width, ends, [&](size_t x) {
          if (x % (kAcross < 8 ? 8 : kAcross) == 0) fetcher.tick();
        });
      } else if (!collide && y + 2 * kDown <= height) {
        // Four blocks use up a line of each row, and between them fetch one of each next row.
        transpose_strip<Block>(from, rows, to, width, ends, [&](size_t x) {
          LT_UNROLL
          for (size_t i = 0; i < (kDown + 3) / 4; ++i)
            prefetch(from + x * kCell + rows[kDown + (x / kAcross % 4 * kDown / 4 + i)]);
        });
      } else {
        transpose_strip<Block>(from, rows, to, width, ends, [](size_t) {});
      }
    }
  }
}

template <class Block>
MoveKernel if_it_fits(size_t src_rows, size_t dst_rows) {
  return src_rows >= Block::kDown && src_rows > 1 && dst_rows >= Block::kAcross + Block::kMargin
             ? transpose<Block>
             : nullptr;
}

}  // namespace

MoveKernel find_transpose(size_t cell, size_t src_rows, size_t dst_rows) {
  // A shuffle is quicker at weaving no more rows than a flat block has.
  if (cell <= 2 && src_rows > kFlatRows && src_rows * cell < kVector)
    return (cell == 1 ? if_it_fits<FlatBlock<1>> : if_it_fits<FlatBlock<2>>)(src_rows, dst_rows);
  switch (cell) {
    case 1: return if_it_fits<PlainBlock<1>>(src_rows, dst_rows);
    case 2: return if_it_fits<PlainBlock<2>>(src_rows, dst_rows);
    case 4: return if_it_fits<PlainBlock<4>>(src_rows, dst_rows);
    case 8: return if_it_fits<PlainBlock<8>>(src_rows, dst_rows);
    case 16: return if_it_fits<PlainBlock<16>>(src_rows, dst_rows);
    case 3: return if_it_fits<SpreadBlock<3>>(src_rows, dst_rows);
    case 6: return if_it_fits<SpreadBlock<6>>(src_rows, dst_rows);
    default: return nullptr;
  }
}

}  // namespace lt::LT_ISA
