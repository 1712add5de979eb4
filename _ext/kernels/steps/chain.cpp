// Runs a chain over a row, block by block, and holds the steps that move blocks in and out.
#include <fenv.h>

#include "../lookahead.h"
#include "../tails.h"
#include "transfers.h"

namespace lt::LT_ISA {
namespace {

// Credits the floating-point flags raised so far to the step before this one.
struct NoteFlags {
  template <size_t>
  static LT_INLINE void apply(Bytes*, Operands operands) {
    if (const int raised = fetestexcept(FE_DIVBYZERO | FE_OVERFLOW | FE_UNDERFLOW | FE_INVALID)) {
      ((int*)operands.first())[operands.step->params[0]] |= raised;
      feclearexcept(raised);
    }
  }
};

template <size_t Vectors>
LT_STEP_ABI void finish(const Step* step, char* const* slots, size_t index, bool streaming,
                        LT_BLOCK) {
  Bytes r[kRegisters] = {r0, r1, r2, r3, r4, r5, r6, r7};
  Finish::apply<Vectors>(r, Operands{step, slots, index}, streaming);
}

template <Type Of>
StepKernel find_load_or_store(Op op, size_t width) {
  LT_STEP(kLoad, Load<kTypes[Of].size>);
  LT_STEP(kStore, Store);
  return nullptr;
}

StepKernel find_finish(size_t vectors) {
  return (StepKernel)(vectors == 8   ? finish<8>
                      : vectors == 4 ? finish<4>
                      : vectors == 2 ? finish<2>
                                     : finish<1>);
}

LT_INLINE size_t block_of(const Chain& chain) {
  return kRegisters * kVector >> __builtin_ctzll(chain.width);
}

LT_INLINE void run_block(const Step* steps, char* const* slots, size_t index, bool stream) {
  const Bytes z{};
  ((StepFunction)steps->kernel)(steps, slots, index, stream, z, z, z, z, z, z, z, z);
}

// Computes `count` elements, a whole number of blocks, into `aside` rather than the output.
LT_INLINE void run_aside(const Chain& chain, char** slots, size_t index, size_t count,
                         char* aside) {
  const StepOperand out = chain.steps[chain.step_count - 1].first;
  char* const row = slots[out.slot];
  slots[out.slot] = (char*)((uintptr_t)aside - index * out.scale);
  for (size_t i = 0; i < count; i += block_of(chain))
    run_block(chain.steps, slots, index + i, false);
  slots[out.slot] = row;
}

// Makes a block of a short row by repeating its first element. Every operand repeats the same one,
// so padding can raise no floating-point flag that the real elements do not.
LT_INLINE void pad_row(char* block, const char* row, size_t count, size_t size) {
  const Bytes first = size == 4   ? load_splat<4>(row)
                      : size == 8 ? load_splat<8>(row)
                      : size == 1 ? load_splat<1>(row)
                                  : load_splat<2>(row);
  LT_UNROLL
  for (size_t i = 0; i < kRegisters; ++i) store(block + i * kVector, first);
#if defined(LT_HAS_MASKS)
  // Whole vectors, since a load that spans two stores has to wait for them.
  const size_t bytes = count * size;
  for (size_t at = 0; at < bytes; at += kVector)
    store(block + at, load_masked(row + at, first_bytes(smaller(bytes - at, kVector)), first));
#else
  copy_bytes(block, row, count * size);
#endif
}

LT_INLINE void fetch_leads(const Chain& chain, char* const* slots, size_t index, size_t block) {
  for (const Lead* lead = chain.leads; lead != chain.leads + chain.lead_count; ++lead) {
    const ptrdiff_t start = index * lead->scale + lead->distance, size = block * lead->scale;
    const char* const row = slots[lead->slot];
    if (size == kRegisters * kVector) prefetch<kRegisters * kVector>(row, start);
    else
      for (ptrdiff_t at = 0; at < size; at += kCacheLine) prefetch(row, start + at);
  }
}

// `between` runs before each block, and takes its index.
template <class Between>
LT_INLINE void run_row(const Chain& chain, char** slots, size_t count, Between between) {
  const Step* steps = chain.steps;
  const size_t block = block_of(chain), last = count - block;
  for (size_t i = 0; i < last; i += block) {
    between(i);
    run_block(steps, slots, i, false);
  }
  between(last);
  run_block(steps, slots, last, false);
}

LT_INLINE void skip_rows(char** slots, const int64_t* strides, size_t ports, ptrdiff_t rows) {
  for (size_t k = 0; k < ports; ++k) {
    slots[k] += strides[k] * rows;
    asm("" ::: "memory");  // Stored as a vector, they would keep the first step's loads waiting.
  }
}

// Adds up the last block of every row, and undoes that where whole blocks will cover it.
void sum_ragged_ends(const Chain& chain, char** slots, size_t count, size_t rows,
                     const int64_t* strides, size_t ports) {
  const StepOperand out = chain.steps[chain.step_count - 1].first;
  const size_t block = block_of(chain), size = (-count & (block - 1)) * out.scale;
  char* const shared = slots[out.slot] + (count - block) * out.scale;
  char before[kMaxBlock];
  copy_bytes(before, shared, size);
  for (size_t row = 0; row < rows; ++row, skip_rows(slots, strides, ports, 1))
    run_block(chain.steps, slots, count - block, false);
  skip_rows(slots, strides, ports, -rows);
  copy_bytes(shared, before, size);
}

// Kept out of line, so that a plain row does not pay for this frame.
__attribute__((noinline)) void stream_row(const Chain& chain, char** slots, size_t count,
                                          Tails* tails) {
  const Step* steps = chain.steps;
  const StepOperand out = steps[chain.step_count - 1].first;
  char* const row = slots[out.slot];
  const size_t block = block_of(chain), shift = __builtin_ctz(out.scale);
  const size_t edge = block > kCacheLine >> shift ? block : kCacheLine >> shift;  // Whole lines.
  const size_t head = bytes_to_line(row) >> shift;
  if (uintptr_t(row) % out.scale || count < edge)
    return run_rows(chain, slots, count, 1, nullptr, 0);
  [[maybe_unused]] const ClearUpperHalves on_return;
  Fetcher fetcher(chain.lookahead);
  alignas(kCacheLine) char aside[kMaxBlock];
  size_t done = head;
  if (head) {
    fetcher.tick_for(kRegisters * kVector);
    run_aside(chain, slots, 0, edge, aside);
  }
  write_head(row, aside, *tails);
  if (head)
    done += stream_whole_lines(row + (head << shift), aside + (head << shift),
                               (edge - head) << shift) >>
            shift;
  for (const size_t end = done + ((count - done) & -edge); done < end; done += block) {
    if (chain.lookahead) fetcher.tick_for(kRegisters * kVector);
    fetch_leads(chain, slots, done, block);
    run_block(steps, slots, done, true);
  }
  const size_t rest = (count - done) << shift;
  const char* const end = aside + (edge << shift);
  if (rest) {
    run_aside(chain, slots, count - edge, edge, aside);
    stream_whole_lines(row + (done << shift), end - rest, rest);
  }
  hold_tail(row + (count << shift), end, *tails);
}

}  // namespace

void run_chain(const Chain& chain, char** slots, size_t count, Tails* tails) {
  if (tails) return stream_row(chain, slots, count, tails);
  if (chain.sums || chain.lookahead || chain.lead_count)
    return run_rows(chain, slots, count, 1, nullptr, 0);
  [[maybe_unused]] const ClearUpperHalves on_return;
  run_row(chain, slots, count, [](size_t) {});
}

void run_rows(const Chain& chain, char** slots, size_t count, size_t rows, const int64_t* strides,
              size_t ports) {
  [[maybe_unused]] const ClearUpperHalves on_return;
  if (chain.sums && count & (block_of(chain) - 1)) {
    sum_ragged_ends(chain, slots, count, rows, strides, ports);
    count &= -block_of(chain);
  }
  const auto run = [&](auto between) LT_LAMBDA {
    for (; rows; --rows, skip_rows(slots, strides, ports, 1)) run_row(chain, slots, count, between);
  };
  if (!chain.lookahead && !chain.lead_count) return run([](size_t) {});
  Fetcher fetcher(chain.lookahead);
  const size_t block = block_of(chain);
  run([&](size_t index) LT_LAMBDA {
    fetcher.tick_for(kRegisters * kVector);
    fetch_leads(chain, slots, index, block);
  });
}

void run_short_chain(const Chain& chain, char** slots, size_t slot_count, size_t count,
                     char* spare) {
  if (!count) return;
  [[maybe_unused]] const ClearUpperHalves on_return;
  char** padded = (char**)(spare + slot_count * kMaxBlock);
  copy_bytes((char*)padded, (const char*)slots, slot_count * sizeof *slots);
  const auto redirect = [&](const StepOperand& operand, bool is_read) LT_LAMBDA {
    const size_t slot = operand.slot;
    if (!operand.scale || padded[slot] != slots[slot]) return;
    padded[slot] = spare + slot * kMaxBlock;
    if (is_read) pad_row(padded[slot], slots[slot], count, operand.scale);
  };
  const Step *const end = chain.steps + chain.step_count, *first_write = nullptr;
  for (const Step* step = chain.steps; step != end; ++step) {
    redirect(step->first, !step->writes);
    redirect(step->second, true);
    if (step->writes && !first_write) first_write = step;
  }
  run_block(chain.steps, padded, 0, false);
  for (const Step* step = first_write; step && step != end; ++step)
    if (const StepOperand& out = step->first; step->writes && out.scale)
      copy_bytes(slots[out.slot], padded[out.slot], count * out.scale);
}

StepKernel find_transfer(Op op, Type type, size_t width) {
  if (!(kOperations[op].types >> type & 1)) return nullptr;
  if (op == kNoteFlags) return (StepKernel)step_of<NoteFlags, 0>;
  if (op == kFinish && kTypes[type].size <= width)
    return find_finish(kRegisters * kTypes[type].size / width);
  return visit_type(type, [&](auto of) { return find_load_or_store<of()>(op, width); });
}

}  // namespace lt::LT_ISA
