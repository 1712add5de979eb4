// Moves whole cells: long runs, wide cells, and cells too far apart to share a vector.
#include "../kernels.h"
#include "../lookahead.h"
#include "../simd/bytes.h"

namespace lt::LT_ISA {
namespace {

template <size_t Size>
struct Exact {
  static LT_INLINE void copy(char* dst, const char* src, size_t) { memcpy(dst, src, Size); }
};

template <size_t Piece>
struct Ends {
  static LT_INLINE void copy(char* dst, const char* src, size_t size) {
    copy_ends<Piece>(dst, src, size);
  }
};

struct LongRun {
  static LT_INLINE void copy(char* dst, const char* src, size_t size) { memcpy(dst, src, size); }
};

struct Vectors {
  static LT_INLINE void copy(char* dst, const char* src, size_t size) {
    copy_vectors(dst, src, size);
  }
};

// How many cells to move between ticks.
LT_INLINE size_t batch_of(size_t cell) {
  return cell <= 8 ? 32 : cell <= 32 ? 8 : cell <= 128 ? 2 : 1;
}

template <class Cell>
void strided_cells(const Move& move, const char* src, char* dst, Lookahead* lookahead) {
  Fetcher fetcher(lookahead);
  const size_t count = move.count, cell = move.cell, batch = batch_of(cell);
  const Offsets step = move.step;
  for (size_t o = 0; o < move.outer_count; ++o) {
    const char* from = src + move.outer[o].src;
    char* to = dst + move.outer[o].dst;
    for (size_t done = 0; done < count; done += batch) {
      fetcher.tick(cell / 512 + 1);
#pragma GCC unroll 4
      for (size_t left = smaller(batch, count - done); left;
           --left, from += step.src, to += step.dst)
        Cell::copy(to, from, cell);
    }
  }
}

// One call of memcpy would leave the next tile unfetched for too long.
void long_runs(const Move& move, const char* src, char* dst, Lookahead* lookahead) {
  if (!lookahead || !lookahead->last) return strided_cells<LongRun>(move, src, dst, lookahead);
  Fetcher fetcher(lookahead);
  constexpr size_t kPiece = 4 * kCacheLine;
  for (size_t o = 0; o < move.outer_count; ++o) {
    for (ptrdiff_t i = 0; i < ptrdiff_t(move.count); ++i) {
      const char* from = src + move.outer[o].src + i * move.step.src;
      char* to = dst + move.outer[o].dst + i * move.step.dst;
      size_t at = 0;
      for (const size_t size = move.cell; at + kPiece <= size; at += kPiece) {
        fetcher.tick();
        copy_vectors(to + at, from + at, kPiece);
      }
      copy_bytes(to + at, from + at, move.cell - at);
    }
  }
}

template <class Cell>
void listed_cells(const Move& move, const char* src, char* dst, Lookahead* lookahead) {
  Fetcher fetcher(lookahead);
  const size_t count = move.count, cell = move.cell, batch = batch_of(cell);
  const Offsets* inner = move.inner;
  for (size_t o = 0; o < move.outer_count; ++o) {
    const char* from = src + move.outer[o].src;
    char* to = dst + move.outer[o].dst;
    for (size_t done = 0; done < count; done += batch) {
      fetcher.tick(cell / 512 + 1);
      const size_t end = smaller(done + batch, count);
#pragma GCC unroll 4
      for (size_t i = done; i < end; ++i) Cell::copy(to + inner[i].dst, from + inner[i].src, cell);
    }
  }
}

template <class Cell>
MoveKernel cells(bool listed) {
  return listed ? listed_cells<Cell> : strided_cells<Cell>;
}

template <class T>
LT_INLINE void fill_run(char* to, const char* cell, size_t size) {
  const Vec<T> value = broadcast(load<T>(cell));
  for (size_t at = 0; at + kVector < size; at += kVector) store(to + at, value);
  store(to + size - kVector, value);
}

template <class T>
void fill(const Move& move, const char* src, char* dst, Lookahead* lookahead) {
  Fetcher fetcher(lookahead);
  for (size_t o = 0; o < move.outer_count; ++o) {
    fetcher.tick();
    fill_run<T>(dst + move.outer[o].dst, src + move.outer[o].src, move.count * sizeof(T));
  }
}

// For other cells within a lane, which are loaded as two pieces that may overlap. Each store starts
// at a cell, and overlaps the one before.
template <class Piece>
void fill_by_pattern(const Move& move, const char* src, char* dst, Lookahead* lookahead) {
  Fetcher fetcher(lookahead);
  const size_t cell = move.cell, size = move.count * cell, step = kVector / cell * cell;
  const size_t second = cell - sizeof(Piece);
  uint8_t places[kLane + kVector];
  for (size_t i = 0, byte = 0; i < sizeof places; ++i, byte = byte + 1 < cell ? byte + 1 : 0)
    places[i] = byte < second ? byte : 8 + byte - second;
  const Bytes mask = load<Bytes>(places), last = load<Bytes>(places + (size - kVector) % cell);
  for (size_t o = 0; o < move.outer_count; ++o) {
    fetcher.tick();
    const char* from = src + move.outer[o].src;
    const Bytes pieces = interleave<8, 0>((Bytes)broadcast<uint64_t>(load<Piece>(from)),
                                          (Bytes)broadcast<uint64_t>(load<Piece>(from + second)));
    const Bytes value = shuffle_bytes(pieces, mask);
    char* to = dst + move.outer[o].dst;
    for (size_t at = 0; at + kVector <= size; at += step) store(to + at, value);
    store(to + size - kVector, shuffle_bytes(pieces, last));
  }
}

}  // namespace

MoveKernel find_cells(size_t cell, bool listed) {
  if (cell == 1) return cells<Exact<1>>(listed);
  if (cell == 2) return cells<Exact<2>>(listed);
  if (cell < 4) return cells<Ends<2>>(listed);
  if (cell == 4) return cells<Exact<4>>(listed);
  if (cell < 8) return cells<Ends<4>>(listed);
  if (cell == 8) return cells<Exact<8>>(listed);
  if (cell < 16) return cells<Ends<8>>(listed);
  if (cell == 16) return cells<Exact<16>>(listed);
  if (cell <= 32) return cells<Ends<16>>(listed);
  if (cell < kMemcpyRun) return cells<Vectors>(listed);
  return listed ? listed_cells<LongRun> : long_runs;
}

MoveKernel find_fill(size_t cell, size_t count) {
  switch (cell) {
    case 1: return fill<uint8_t>;
    case 2: return fill<uint16_t>;
    case 4: return fill<uint32_t>;
    case 8: return fill<uint64_t>;
  }
  if (cell > kLane || count * cell < 2 * kVector) return nullptr;
  return cell < 4   ? fill_by_pattern<uint16_t>
         : cell < 8 ? fill_by_pattern<uint32_t>
                    : fill_by_pattern<uint64_t>;
}

}  // namespace lt::LT_ISA
