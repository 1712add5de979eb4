// What the kernels of one instruction set offer. Plain data only: an inline function or a library
// template here would be compiled once per instruction set, and the linker would keep any one copy.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "cpu.h"
#include "operations.h"

namespace lt {

constexpr size_t kCacheLine = 64;
constexpr size_t kLane = 16;  // Byte shuffles cannot cross a lane.
constexpr size_t kMaxVector = 64;
constexpr size_t kRegisters = 8;  // What the x86-64 and AArch64 ABIs pass in vector registers.
constexpr size_t kMaxBlock = kRegisters * kMaxVector;
constexpr int kMaxShuffleTerms = 16, kMaxPermuteTerms = 8;
constexpr size_t kMaxStrip = 128;  // In rows.
constexpr size_t kStreams = 4;  // Memory answers sooner when it is asked for several pages at once.
constexpr size_t kWholeRate = 256;
constexpr size_t kMaxTails = 1024;  // A transpose of bytes has tiles of this many rows.

enum Rounding { kTowardZero, kHalfUp, kHalfEven };

// From about this length, `memcpy` fills lines without reading them first.
constexpr size_t kMemcpyRun = 2304;

struct Offsets {
  ptrdiff_t src, dst;
};

// Four runs to fetch: the lines `step` apart from `start` to `end`, and the same moved by `apart`,
// by `further`, and by both.
struct Bundle {
  uintptr_t start, end;
  ptrdiff_t step, apart, further;
};

// The lines that the next tile will read, and how far fetching them has got. Each tick adds `rate`
// to what is owed, and kWholeRate pays for a line of each run.
struct Lookahead {
  const Bundle *next, *last;
  Bundle current;
  size_t rate, owed, ticks;
};

// The partial lines in which the streamed runs of a tile ended, held back in the hope that the next
// run, or the same run of the next tile, continues them.
struct Tails {
  size_t next, count;                 // `next` is reset for each tile.
  char* ends[kMaxTails];              // Nothing is held for one that is on a line.
  char bytes[kMaxTails][kCacheLine];  // Those before each end.
};

// Starts fetching the lines that a later run will write in part. Static, like all code in a set.
static inline void prefetch_partial_lines(const Tails& tails, size_t ahead, char* to, size_t size) {
  const size_t number = tails.next + ahead;
  if (number < tails.count && tails.ends[number] == to) return;
  const char* end = number < tails.count ? tails.ends[number] : number < kMaxTails ? to : to + size;
  if (uintptr_t(to) % kCacheLine) __builtin_prefetch(to, 1);
  if (uintptr_t(end) % kCacheLine) __builtin_prefetch(end, 1);
}

// Some bytes of an output vector: where they lie in a load, or 0x80 for those that do not. There is
// a load for each lane, except that a vector of 64 bytes has one, of only the bytes in `loaded`.
struct ShuffleTerm {
  uint8_t mask[kMaxVector];
  ptrdiff_t offset[2];
  uint64_t loaded, supplied;
};

// Where the rows of one side of a transpose start. Row i + period lies `pitch` beyond row i, so
// only the first rows are listed: a period, which is at least a block, and then two blocks more.
struct Rows {
  size_t count, period;
  ptrdiff_t pitch;
  const ptrdiff_t* offsets;
};

// A copy of one fixed box of cells. Source and destination never overlap, so a kernel finishes a
// ragged edge by redoing the last whole block instead of going cell by cell.
struct Move {
  size_t cell;
  const Offsets* outer;  // Where each repetition of the kernel's inner work starts.
  size_t outer_count;

  size_t count;  // The inner loop: `count` cells, `step` apart or else listed in `inner`.
  Offsets step;
  const Offsets* inner;

  Rows src_rows, dst_rows;  // A transpose: a source row holds a cell of each destination row.

  size_t period;  // A shuffle: `period` inner steps fill `period_bytes` of the destination.
  size_t period_bytes;
  const ShuffleTerm* terms;
  size_t row_count;  // A shuffle down short rows does this many in each repetition.
  Offsets row_step;
  ptrdiff_t plane_step;  // Between the planes that are woven, or that pixels are split into.
};
using MoveKernel = void (*)(const Move&, const char* src, char* dst, Lookahead*);
using StreamKernel = void (*)(const Move&, const char* src, char* dst, Lookahead*, Tails*);
// Does `count` destination rows at a time, and `spare` holds an aligned line for each.
using StripKernel = void (*)(const Move&, const char* src, char* dst, char* spare);

// Element i of a step's operand lies at slots[slot] + i * scale. With a scale of 0 the slot holds
// one block, or for a splat one element, which may have any alignment.
struct StepOperand {
  uint32_t slot;
  uint16_t scale;
  bool is_splat;
};

using StepKernel = void (*)();  // The real type names the instruction set's vectors.

struct Step {
  StepKernel kernel;
  StepOperand first, second;
  int32_t params[2];
  bool writes;  // Whether `first` is stored to.
};

// A source that a chain reads in place, and fetches `distance` bytes ahead of each block.
struct Lead {
  uint32_t slot, scale;
  ptrdiff_t distance;
};

// Steps that hand a block of elements to one another in registers. The last one stores it.
struct Chain {
  const Step* steps;
  size_t step_count;
  size_t width;  // Bytes in the widest element, which sets how many elements make a block.
  Lookahead* lookahead;
  bool sums;  // Whether it adds to what its output holds, and so must meet each element once.
  const Lead* leads;
  size_t lead_count;
};

// Runs a chain on rows of a block or more, which lie `strides` apart in the first `ports` slots. It
// may move those slots. The rows of a chain that sums share one row of output, which holds zeros.
using RowsKernel = void (*)(const Chain&, char** slots, size_t count, size_t rows,
                            const int64_t* strides, size_t ports);

// Reduces [outer][count][inner] to [outer][inner]. `work` holds count * inner totals.
using FoldKernel = void (*)(const char* in, size_t outer, size_t count, size_t inner, char* out,
                            char* work, Lookahead*);
// The same for one [count][inner] of four rows or more, which lie `pitch` bytes apart.
using SpacedFoldKernel = void (*)(const char* in, size_t pitch, size_t count, size_t inner,
                                  char* out, char* work, Lookahead*);
using MergeKernel = void (*)(char* total, const char* part, size_t count);

struct Reducer {
  FoldKernel fold;
  MergeKernel merge;
  SpacedFoldKernel fold_spaced;  // It may be null.
};

// Cells `stride` apart, a flag for each, and a list with `room` for those whose flag is not 0.
struct Masked {
  const char* flags;
  char *cells, *listed;
  size_t length, room, cell;
  ptrdiff_t stride;
  bool repeats;  // Whether the list's first cell stands for all.
};

// Lines of `count` elements, `step` apart. They lie `pitch` apart, which is positive.
struct Lines {
  char* data;
  size_t count, lines;
  ptrdiff_t step, pitch;
  bool continues;  // Whether the element before each is the last of its scan so far.
};
using ScanKernel = void (*)(const Lines&);  // It works in place.
constexpr size_t kLongestSort = 32;

// A look-up gives null where there is no kernel.
struct KernelSet {
  const CpuTraits* cpu;
  const char* name;
  size_t vector_bytes;
  // A set with vectors of 32 bytes at most, which may be this one. Its shorter blocks suit short
  // rows, and it does the moves that a wider set has no look-up for.
  const KernelSet* narrow;
  StreamKernel stream_runs;  // For cells of a line or more.
  MoveKernel (*find_cells)(size_t cell, bool listed);
  MoveKernel (*find_fill)(size_t cell, size_t count);
  MoveKernel (*find_transpose)(size_t cell, size_t src_rows, size_t dst_rows);
  MoveKernel (*find_shuffle)(int terms, bool down);  // `down` suits many short rows.
  // With `stream` it writes past the cache, as the next always does.
  MoveKernel (*find_channels)(size_t cell, size_t channels, bool weaves, bool stream);
  MoveKernel (*find_streamed_shuffle)(int terms, size_t period_bytes);
  StripKernel (*find_strips)(size_t cell, bool tall);  // `tall` asks for more lines of each row.
  StepKernel (*find_step)(Op, Type, size_t width);
  // Does a step and the next, in a chain as wide as the type. It stands in for the first's kernel.
  StepKernel (*find_pair)(Op first, Op second, Type);
  // Stands in for `run_rows`, if a chain loads, does a step and another or kNoOp, and sums.
  RowsKernel (*find_sum)(Op first, Op second, Type);
  Reducer (*find_reducer)(Op, Type term, Type total);
  // With `Tails`, the last step writes past the cache.
  void (*run_chain)(const Chain&, char** slots, size_t count, Tails*);
  RowsKernel run_rows;
  // For fewer elements than a block. `spare` holds kMaxBlock bytes and a pointer for each slot.
  void (*run_short_chain)(const Chain&, char** slots, size_t slot_count, size_t count, char* spare);
  void (*finish_streaming)(Tails*);  // Writes what they hold, and orders the streamed stores.
  // Hashes some bytes. With a period, of a line at most, `mask` says which count: it repeats, and
  // is two lines long.
  uint64_t (*digest)(const char* at, size_t size, const uint8_t* mask, size_t period,
                     uint64_t seed);
  size_t (*count_flags)(const char* flags, size_t length);
  void (*compress)(const Masked&);  // To the list. A narrow set is the quicker for small cells.
  void (*expand)(const Masked&);    // From it.
  ScanKernel (*find_scan)(Op, Type);
};

}  // namespace lt
