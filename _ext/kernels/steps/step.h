// The frame of a step. Steps take the block in their eight vector arguments and end by jumping to
// the next one, so values stay in registers across a program that was put together at run time.
#pragma once

#include "../kernels.h"

namespace lt::LT_ISA {

#define LT_BLOCK Bytes r0, Bytes r1, Bytes r2, Bytes r3, Bytes r4, Bytes r5, Bytes r6, Bytes r7
// Windows' own convention would pass them in memory.
#if defined(_WIN64) && defined(__x86_64__)
#define LT_STEP_ABI __attribute__((sysv_abi))
#else
#define LT_STEP_ABI
#endif
using StepFunction = void(LT_STEP_ABI*)(const Step*, char* const* slots, size_t index, bool stream,
                                        LT_BLOCK);

// Ends a step. A compiler without the attribute still makes the call a jump when it optimises.
#if __has_attribute(musttail)
#define LT_TAIL_CALL __attribute__((musttail)) return
#else
#define LT_TAIL_CALL return
#endif
#define LT_JUMP_TO(next)                                                                         \
  LT_TAIL_CALL((StepFunction)(next)->kernel)(next, slots, index, stream, r[0], r[1], r[2], r[3], \
                                             r[4], r[5], r[6], r[7])

struct Operands {
  const Step* step;
  char* const* slots;
  size_t index;

  LT_INLINE char* first() const { return slots[step->first.slot] + index * step->first.scale; }
  LT_INLINE char* second() const { return slots[step->second.slot] + index * step->second.scale; }
};

template <size_t Size>
LT_INLINE Bytes load_splat(const char* from) {
  return (Bytes)broadcast(load<Unsigned<Size>>(from));
}

// Calls `use` with a function that gives vector i of an operand, so a block tests for a splat once.
template <size_t Size, class Use>
LT_INLINE void with_vectors(const char* from, bool is_splat, Use use) {
  if (is_splat) use([value = load_splat<Size>(from)](size_t) LT_LAMBDA { return value; });
  else use([from](size_t i) LT_LAMBDA { return load<Bytes>(from + i * kVector); });
}

template <size_t Size, class Use>
LT_INLINE void with_first(Operands operands, Use use) {
  with_vectors<Size>(operands.first(), operands.step->first.is_splat, use);
}

// `Vectors` is how many registers the block fills, in the widest type that the body handles.
template <class Body, size_t Vectors>
LT_STEP_ABI void step_of(const Step* step, char* const* slots, size_t index, bool stream,
                         LT_BLOCK) {
  Bytes r[kRegisters] = {r0, r1, r2, r3, r4, r5, r6, r7};
  Body::template apply<Vectors>(r, Operands{step, slots, index});
  LT_JUMP_TO(step + 1);
}

// The step for elements of `Size` bytes, in a chain whose widest have `width`.
template <class Body, size_t Size, size_t Width = Size>
StepKernel step_for(size_t width) {
  if (width == Width) return (StepKernel)step_of<Body, kRegisters * Size / Width>;
  if constexpr (Width < 8) return step_for<Body, Size, 2 * Width>(width);
  else return nullptr;
}

// For functions of `Of`, `op` and `width`. A step is compiled only for the types in its table row.
#define LT_SIZED_STEP(Name, size, ...)             \
  if constexpr (kOperations[Name].types >> Of & 1) \
    if (op == Name) return step_for<__VA_ARGS__, size>(width)
#define LT_STEP(Name, ...) LT_SIZED_STEP(Name, kTypes[Of].size, __VA_ARGS__)

template <class From, class To, size_t Vectors>
LT_INLINE void widen_block(Bytes* r) {
  LT_UNROLL
  for (size_t done = 0; done < Vectors / 2; ++done) {
    const size_t i = Vectors / 2 - 1 - done;
    r[2 * i + 1] = widen<From, To, 1>(r[i]);
    r[2 * i] = widen<From, To, 0>(r[i]);
  }
}

template <class From, class To, size_t Vectors>
LT_INLINE void narrow_block(Bytes* r) {
  LT_UNROLL
  for (size_t i = 0; i < Vectors / 2; ++i) r[i] = narrow<From, To>(r[2 * i], r[2 * i + 1]);
}

template <class Operator, class T>
struct Unary {
  template <size_t Vectors>
  static LT_INLINE void apply(Bytes* r, Operands) {
    LT_UNROLL
    for (size_t i = 0; i < Vectors; ++i) r[i] = (Bytes)Operator::apply((Vec<T>)r[i], (Vec<T>)r[i]);
  }
};

// Applies Operator to each register and the matching vector of the step's operand.
template <class Operator, class T>
struct Binary {
  template <size_t Vectors>
  static LT_INLINE void apply(Bytes* r, Operands operands) {
    with_first<sizeof(T)>(operands, [&](auto other) LT_LAMBDA {
      LT_UNROLL
      for (size_t i = 0; i < Vectors; ++i)
        r[i] = (Bytes)Operator::apply((Vec<T>)r[i], (Vec<T>)other(i));
    });
  }
};

}  // namespace lt::LT_ISA
