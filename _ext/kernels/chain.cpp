// Runs a chain over a row, block by block, and holds the steps that move blocks in and out.
#include <fenv.h>

#include "bytes.h"
#include "lookahead.h"
#include "step.h"

namespace lt::LT_ISA {
namespace {

struct Load {
  template <size_t Vectors>
  static LT_INLINE void apply(Bytes* r, Operands operands) {
    const char* from = operands.first();
    LT_UNROLL
    for (size_t i = 0; i < Vectors; ++i) r[i] = load<Bytes>(from + i * kVector);
  }
};

struct Store {
  template <size_t Vectors>
  static LT_INLINE void apply(Bytes* r, Operands operands) {
    char* to = operands.first();
    LT_UNROLL
    for (size_t i = 0; i < Vectors; ++i) store(to + i * kVector, r[i]);
  }
};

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
void finish(const Step* step, char* const* slots, size_t index, bool streaming, LT_BLOCK) {
  Bytes r[kRegisters] = {r0, r1, r2, r3, r4, r5, r6, r7};
  const Operands operands{step, slots, index};
  if (!streaming) return Store::apply<Vectors>(r, operands);
  char* to = operands.first();
  LT_UNROLL
  for (size_t i = 0; i < Vectors; ++i) stream(to + i * kVector, r[i]);
}

StepKernel find_finish(size_t vectors) {
  return (StepKernel)(vectors == 8   ? finish<8>
                      : vectors == 4 ? finish<4>
                      : vectors == 2 ? finish<2>
                                     : finish<1>);
}

LT_INLINE void run_block(const Step* steps, char* const* slots, size_t index, bool stream) {
  const Bytes z{};
  ((StepFunction)steps->kernel)(steps, slots, index, stream, z, z, z, z, z, z, z, z);
}

// Computes the block at `index` aside, and writes only its elements from `begin` to `end`.
void run_part(const Chain& chain, char** slots, size_t index, size_t begin, size_t end) {
  const StepOperand out = chain.steps[chain.step_count - 1].first;
  alignas(kCacheLine) char block[kMaxBlock];
  char* const row = slots[out.slot];
  slots[out.slot] = (char*)((uintptr_t)block - index * out.scale);
  run_block(chain.steps, slots, index, false);
  slots[out.slot] = row;
  stream_bytes(row + begin * out.scale, block + (begin - index) * out.scale,
               (end - begin) * out.scale);
}

}  // namespace

void run_chain(const Chain& chain, char** slots, size_t count, bool stream) {
  const size_t block = kRegisters * kVector >> __builtin_ctzl(chain.width), last = count - block;
  [[maybe_unused]] const ClearUpperHalves on_return;
  Fetcher fetcher(chain.lookahead);
  const Step* steps = chain.steps;
  const StepOperand out = steps[chain.step_count - 1].first;
  const size_t lead = bytes_to_line(slots[out.slot]);
  const size_t head = lead >> __builtin_ctz(out.scale);
  if (!stream || head * out.scale != lead || head > last) {
    for (size_t i = 0; i < last; i += block) {
      fetcher.tick();
      run_block(steps, slots, i, false);
    }
    return run_block(steps, slots, last, false);
  }
  for (size_t i = 0; i < head; i += block) run_part(chain, slots, i, i, smaller(i + block, head));
  size_t i = head;
  for (; i <= last; i += block) {
    fetcher.tick();
    run_block(steps, slots, i, true);
  }
  if (i < count) run_part(chain, slots, last, i, count);
}

void run_short_chain(const Chain& chain, char** slots, size_t slot_count, size_t count,
                     char* spare) {
  const size_t block = kRegisters * kVector / chain.width;
  [[maybe_unused]] const ClearUpperHalves on_return;
  char** padded = (char**)(spare + slot_count * kMaxBlock);
  memcpy(padded, slots, slot_count * sizeof *slots);
  // Padding repeats real elements, so it can raise no floating-point flag that they do not.
  const auto pad = [&](StepOperand operand) {
    if (!operand.scale || padded[operand.slot] != slots[operand.slot]) return;
    char* copy = padded[operand.slot] = spare + operand.slot * kMaxBlock;
    const size_t size = block * operand.scale;
    copy_bytes(copy, slots[operand.slot], count * operand.scale);
    for (size_t have = count * operand.scale; have < size; have *= 2)
      copy_bytes(copy + have, copy, smaller(have, size - have));
  };
  for (size_t s = 0; s < chain.step_count; ++s) {
    pad(chain.steps[s].first);
    pad(chain.steps[s].second);
  }
  run_block(chain.steps, padded, 0, false);
  for (size_t s = 0; s < chain.step_count; ++s) {
    const Step& step = chain.steps[s];
    if (step.first.scale && step.writes)
      copy_bytes(slots[step.first.slot], padded[step.first.slot], count * step.first.scale);
  }
}

StepKernel find_transfer(const char* name, const char* type, size_t width) {
  if (same(name, "note_flags")) return (StepKernel)step_of<NoteFlags, 0>;
  return visit_type(type, [&](auto value) -> StepKernel {
    constexpr size_t size = sizeof value;
    if (same(name, "load")) return step_for<Load, size>(width);
    if (same(name, "store")) return step_for<Store, size>(width);
    if (same(name, "finish")) return find_finish(kRegisters * size / width);
    return nullptr;
  });
}

}  // namespace lt::LT_ISA
