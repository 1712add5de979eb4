// Moves the cells that a mask picks. NumPy copies run by run, and mispredicts a branch at each end.
// Here 64 flags become one word, and its cells go a vector at a time.
#include "../kernels.h"

namespace lt::LT_ISA {
namespace {

constexpr size_t kWord = 64;
constexpr size_t kFewPicked = 6;  // Of a word. So few are quicker one by one.

LT_INLINE size_t count_ones(uint64_t bits) { return __builtin_popcountll(bits); }

// Of the first 64 at most.
LT_INLINE uint64_t bits_of(const char* flags, size_t count) {
  count = smaller(count, kWord);
#if defined(LT_HAS_MASKS)
  return nonzero_bytes(load_masked(flags, first_bytes(count)));
#else
  uint64_t bits = 0;
  size_t at = 0;
  for (; at + kVector <= count; at += kVector) bits |= nonzero_bytes(load<Bytes>(flags + at)) << at;
  for (; at < count; ++at) bits |= uint64_t(flags[at] != 0) << at;
  return bits;
#endif
}

// Each of these takes a whole word of dense cells, and a list with room for all of them. It gives
// false if the instruction set has no way.
#if defined(LT_HAS_MASKS)
template <size_t Cell>
LT_INLINE bool compress_word(uint64_t bits, const char* cells, char* listed) {
  if constexpr (Cell == 4 || Cell == 8) {
    constexpr size_t n = kVector / Cell;
    LT_UNROLL
    for (size_t at = 0; at < kWord; at += n) {
      const uint64_t some = bits >> at & ((1 << n) - 1);
      store(listed, compress_cells<Cell>(some, load<Bytes>(cells + at * Cell)));
      listed += count_ones(some) * Cell;
    }
  }
  return Cell == 4 || Cell == 8;
}

template <size_t Cell>
LT_INLINE bool expand_word(uint64_t bits, char* cells, const char* listed, bool repeats) {
  if constexpr (Cell && Cell <= 8) {
    constexpr size_t n = kVector / Cell;
    if (repeats) {
      const Bytes value = (Bytes)broadcast(load<Unsigned<Cell>>(listed));
      for (size_t at = 0; at < kWord; at += n)
        store_cells<Cell>(cells + at * Cell, bits >> at, value);
      return true;
    }
    if constexpr (Cell >= 4) {
      LT_UNROLL
      for (size_t at = 0; at < kWord; at += n) {
        const uint64_t some = bits >> at & ((1 << n) - 1);
        store_cells<Cell>(cells + at * Cell, some, expand_cells<Cell>(some, load<Bytes>(listed)));
        listed += count_ones(some) * Cell;
      }
      return true;
    }
  }
  return false;
}
#else
// For each mask of a few cells, the shuffle that brings those that it picks to the front.
template <size_t Cell>
struct Shuffles {
  static constexpr size_t kCells = Cell == 1 ? 8 : kLane / Cell;
  char of[1 << kCells][kLane] = {};
  constexpr Shuffles() {
    for (size_t mask = 0; mask < 1 << kCells; ++mask)
      for (size_t from = 0, to = 0; from < kCells * Cell; ++from)
        if (mask >> from / Cell & 1) of[mask][to++] = from;
  }
};
template <size_t Cell>
constexpr Shuffles<Cell> kShuffles;

template <size_t Cell>
LT_INLINE bool compress_word(uint64_t bits, const char* cells, char* listed) {
  if constexpr (Cell && Cell <= 8) {
    constexpr size_t n = Shuffles<Cell>::kCells;
    for (size_t at = 0; at < kWord; at += n, bits >>= n) {
      const uint64_t some = bits & ((1 << n) - 1);
      char few[kLane] = {};
      memcpy(few, cells + at * Cell, n * Cell);
      const char* shuffle = kShuffles<Cell>.of[some];
      const Bytes picked = shuffle_bytes(load_lanes(few, few), load_lanes(shuffle, shuffle));
      memcpy(listed, &picked, n * Cell);
      listed += count_ones(some) * Cell;
    }
  }
  return Cell && Cell <= 8;
}

// A blend would write the other cells back, and so could undo another thread's write to them.
template <size_t Cell>
LT_INLINE bool expand_word(uint64_t, char*, const char*, bool) {
  return false;
}
#endif

// A `Cell` of 0 means any size.
template <size_t Cell, bool Expands>
void move_picked(Masked job) {
  const size_t cell = Cell ? Cell : job.cell, step = job.repeats ? 0 : cell;
  for (size_t start = 0; start < job.length; start += kWord) {
    uint64_t bits = bits_of(job.flags + start, job.length - start);
    char* const cells = job.cells + ptrdiff_t(start) * job.stride;
    const size_t count = count_ones(bits);
    const bool is_whole = job.stride == ptrdiff_t(cell) && start + kWord <= job.length;
    if (is_whole && job.room >= kWord && count > kFewPicked &&
        (Expands ? expand_word<Cell>(bits, cells, job.listed, job.repeats)
                 : compress_word<Cell>(bits, cells, job.listed))) {
      job.listed += count * step;
      job.room -= count;
      continue;
    }
    for (; bits && job.room; bits &= bits - 1, job.listed += step, --job.room) {
      char* const at = cells + __builtin_ctzll(bits) * job.stride;
      memcpy(Expands ? at : job.listed, Expands ? job.listed : at, cell);
    }
  }
}

template <bool Expands>
void move_picked(const Masked& job) {
  switch (job.cell) {
    case 1: return move_picked<1, Expands>(job);
    case 2: return move_picked<2, Expands>(job);
    case 4: return move_picked<4, Expands>(job);
    case 8: return move_picked<8, Expands>(job);
    case 16: return move_picked<16, Expands>(job);
    default: return move_picked<0, Expands>(job);
  }
}

}  // namespace

size_t count_flags(const char* flags, size_t length) {
  size_t count = 0;
  for (size_t at = 0; at < length; at += kWord)
    count += count_ones(bits_of(flags + at, length - at));
  return count;
}

void compress(const Masked& job) { move_picked<false>(job); }
void expand(const Masked& job) { move_picked<true>(job); }

}  // namespace lt::LT_ISA
