// The loops of the moves that write each run from its start to its end, a block at a time. Such a
// move can go straight to memory, so that its reads and its writes are under way at once.
//
// A block takes `move.period` steps, and hands `put(plane, offset, value)` kBytes for each of
// kPlanes runs. `fetch(from, lead)` asks for the lines that the block `lead` bytes on will read.
#pragma once

#include "../lookahead.h"
#include "../simd/bytes.h"

namespace lt::LT_ISA {

template <class Block>
LT_INLINE void store_block(const Block& block, const char* from, char* to, ptrdiff_t plane_step) {
  block(from, [&](ptrdiff_t plane, size_t at, auto value)
                  LT_LAMBDA { store(to + plane * plane_step + at, value); });
}

template <class Block>
LT_INLINE void store_run(const Block& block, const Move& move, const char* from, char* to,
                         Fetcher& fetcher) {
  constexpr ptrdiff_t kBatch = 16 * kVector / (Block::kBytes * Block::kPlanes);
  const ptrdiff_t period = move.period, last = move.count - period, plane_step = move.plane_step;
  const ptrdiff_t src_step = move.step.src * period;
  const char* const last_from = from + last * move.step.src;
  char* const last_to = to + last * move.step.dst;
  while (to < last_to) {
    fetcher.tick_for(8 * kVector);
    const char* const stop = to + smaller<ptrdiff_t>(kBatch * Block::kBytes, last_to - to);
    for (; to < stop; from += src_step, to += Block::kBytes)
      store_block(block, from, to, plane_step);
  }
  store_block(block, last_from, last_to, plane_step);
}

template <class Block>
void store_in_order(const Move& move, const char* src, char* dst, Lookahead* lookahead) {
  Fetcher fetcher(lookahead);
  const Block block(move);
  for (const Offsets* start = move.outer; start != move.outer + move.outer_count; ++start)
    store_run(block, move, src + start->src, dst + start->dst, fetcher);
}

// Writes the bytes of a block from `first` to `end`, and streams them if they are whole lanes.
template <class Block>
__attribute__((noinline)) void stream_part(const Move& move, const char* from, char* to,
                                           size_t first, size_t end) {
  char aside[Block::kPlanes][Block::kBytes];
  store_block(Block(move), from, aside[0], Block::kBytes);
  for (size_t plane = 0; plane < Block::kPlanes; ++plane) {
    char* const run = to + ptrdiff_t(plane) * move.plane_step;
    if ((uintptr_t(run + first) | (end - first)) % kLane)
      copy_bytes(run + first, aside[plane] + first, end - first);
    else
      for (size_t at = first; at < end; at += kLane)
        stream_lanes(run + at, load<Lane>(aside[plane] + at));
  }
}

// From a block to the one that is read some `bytes` later: along a long row, else in a later row.
LT_INLINE ptrdiff_t lead_of(const Move& move, ptrdiff_t bytes) {
  const ptrdiff_t rows = rows_to_lead(__builtin_llabs(move.step.src) * move.count, bytes);
  if (move.outer_count == 1 || !rows) return move.step.src < 0 ? -bytes : bytes;
  return (move.outer[1].src - move.outer[0].src) * rows;
}

// How many steps, short of a period, bring a run to a multiple of `bytes`. If none do, a period.
LT_INLINE ptrdiff_t steps_to_align(const Move& move, const char* run, size_t bytes) {
  ptrdiff_t steps = 0;
  while (steps < ptrdiff_t(move.period) && uintptr_t(run + steps * move.step.dst) % bytes) ++steps;
  return steps;
}

// Streams whole lines, `Span` bytes to one plane after another, as far as whole spans fit in `size`
// bytes. Returns how far that is. Where a span ends within a line, its end waits for the next.
template <size_t Span, class Block>
__attribute__((noinline)) size_t stream_spans(const Move& move, const char* from, char* to,
                                              size_t size, ptrdiff_t lead) {
  if (size < Span) return 0;
  constexpr size_t kPitch = kCacheLine + Span;
  const Block block(move);
  const ptrdiff_t src_step = move.step.src * move.period, plane_step = move.plane_step;
  alignas(kCacheLine) char aside[Block::kPlanes * kPitch];
  const auto make = [&]() LT_LAMBDA {
    for (size_t at = 0; at < Span; at += Block::kBytes, from += src_step) {
      block.fetch(from, lead);
      store_block(block, from, aside + kCacheLine + at, kPitch);
    }
  };
  const auto for_planes = [&](auto visit) LT_LAMBDA {
    for (ptrdiff_t plane = 0; plane < ptrdiff_t(Block::kPlanes); ++plane) {
      char* const run = to + plane * plane_step;
      visit(run, aside + plane * kPitch + kCacheLine, bytes_into_line(run));
    }
  };
  make();
  for_planes([](char* run, char* made, size_t lag) LT_LAMBDA {
    for (size_t at = 0; at < Span - lag; at += kLane) stream_lanes(run + at, load<Lane>(made + at));
  });
  for (size_t spans = size / Span; --spans;) {
    to += Span;
    for_planes([](char*, char* made, size_t) LT_LAMBDA {
      LT_UNROLL
      for (size_t back = kLane; back < kCacheLine; back += kLane)
        store(made - back, load<Lane>(made + Span - back));
    });
    make();
    for_planes([](char* run, char* made, size_t lag) LT_LAMBDA {
      LT_UNROLL
      for (size_t at = 0; at < Span; at += kLane)
        stream_lanes(run - lag + at, load<Lane>(made - lag + at));
    });
  }
  for_planes([](char* run, char* made, size_t lag) LT_LAMBDA {
    for (size_t at = Span - lag; at < Span; at += kLane)
      stream_lanes(run + at, load<Lane>(made + at));
  });
  return size / Span * Span;
}

template <class Block>
LT_INLINE bool needs_long_spans(const Move& move, const char* from, const char* to) {
  if (Block::kPlanes > 1) return streams_collide(cpu_traits, move.plane_step, 2 * kCacheLine);
  return cpu_traits.streams_collide && move.step.src == move.step.dst &&
         (uintptr_t(to) - uintptr_t(from) - kLane) % 4096 < 2 * kCacheLine;
}

// The planes must lie a whole number of lanes apart. A run in which no step starts on a lane is
// stored in the usual way.
template <class Block>
void stream_in_order(const Move& move, const char* src, char* dst, Lookahead*) {
  const Block block(move);
  constexpr size_t kFour = 4 * Block::kBytes;  // Whole lines, whatever the block.
  constexpr size_t kLongSpan = (8 * kCacheLine + kFour - 1) / kFour * kFour;
  const Offsets step = move.step;
  const ptrdiff_t period = move.period, last = move.count - period, plane_step = move.plane_step;
  const ptrdiff_t src_step = step.src * period;
  const ptrdiff_t lead = lead_of(move, Block::kLead);
  const bool wants_lines = cpu_traits.streams_whole_lines && last >= 16 * period;
  Fetcher idle(nullptr);
  for (const Offsets* start = move.outer; start != move.outer + move.outer_count; ++start) {
    const char* const row = src + start->src;
    char* const run = dst + start->dst;
    ptrdiff_t done = period;
    for (size_t bytes = wants_lines ? kCacheLine : kLane; done == period && bytes >= kLane;
         bytes /= 2)
      done = steps_to_align(move, run, bytes);
    if (done == period) {
      store_run(block, move, row, run, idle);
      continue;
    }
    if (done) stream_part<Block>(move, row, run, 0, done * step.dst);
    char *to = run + done * step.dst, *const last_to = run + last * step.dst;
    const char* from = row + done * step.src;
    const size_t size = last_to + Block::kBytes - to;
    size_t spanned = 0;
    if (needs_long_spans<Block>(move, from, to)) {
      spanned = stream_spans<kLongSpan, Block>(move, from, to, size, lead);
    } else if constexpr (Block::kPlanes == 1 && Block::kBytes % kCacheLine == 0) {
      if (wants_lines && bytes_into_line(to))
        spanned = stream_spans<Block::kBytes, Block>(move, from, to, size, lead);
    }
    to += spanned, from += ptrdiff_t(spanned / Block::kBytes) * src_step;
    for (; to <= last_to; from += src_step, to += Block::kBytes) {
      block.fetch(from, lead);
      block(from, [&](ptrdiff_t plane, size_t at, auto value)
                      LT_LAMBDA { stream_lanes(to + plane * plane_step + at, value); });
    }
    if (size_t(to - last_to) < Block::kBytes)
      stream_part<Block>(move, row + last * step.src, last_to, to - last_to, Block::kBytes);
  }
}

}  // namespace lt::LT_ISA
