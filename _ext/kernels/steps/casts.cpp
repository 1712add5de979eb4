// Casts between neighbouring types, named for their result. The planner strings them together.
#include "step.h"

namespace lt::LT_ISA {
namespace {

template <class From, class To>
struct Cast {
  template <size_t Vectors>
  static LT_INLINE void apply(Bytes* r, Operands) {
    if constexpr (sizeof(To) > sizeof(From)) {
      widen_block<From, To, Vectors>(r);
    } else if constexpr (sizeof(To) < sizeof(From)) {
      narrow_block<From, To, Vectors>(r);
    } else {
      LT_UNROLL
      for (size_t i = 0; i < Vectors; ++i)
        r[i] = (Bytes) __builtin_convertvector((Vec<From>)r[i], Vec<To>);
    }
  }
};

// Extending on the way in from memory is far cheaper than doing it between registers.
template <class From>
struct LoadAsInt32 {
  template <size_t Vectors>
  static LT_INLINE void apply(Bytes* r, Operands operands) {
    const char* from = operands.first();
    if (operands.step->first.is_splat) {
      const auto value = (Bytes)broadcast<int32_t>(load<From>(from));
      LT_UNROLL
      for (size_t i = 0; i < Vectors; ++i) r[i] = value;
      return;
    }
    LT_UNROLL
    for (size_t i = 0; i < Vectors; ++i)
      r[i] = load_as_int32<From>(from + i * kVector / 4 * sizeof(From));
  }
};

// The usual end of an image pipeline, in fewer shuffles than two narrowing steps take.
struct LowBytesOfInt32 {
  template <size_t Vectors>
  static LT_INLINE void apply(Bytes* r, Operands) {
    LT_UNROLL
    for (size_t i = 0; i < Vectors / 4; ++i) r[i] = low_bytes(r + 4 * i);
  }
};

#if defined(LT_HAS_HALF)
struct HalfToFloat {
  template <size_t Vectors>
  static LT_INLINE void apply(Bytes* r, Operands) {
    LT_UNROLL
    for (size_t done = 0; done < Vectors / 2; ++done) {
      const size_t i = Vectors / 2 - 1 - done;
      r[2 * i + 1] = half_to_float<1>(r[i]);
      r[2 * i] = half_to_float<0>(r[i]);
    }
  }
};

struct FloatToHalf {
  template <size_t Vectors>
  static LT_INLINE void apply(Bytes* r, Operands) {
    LT_UNROLL
    for (size_t i = 0; i < Vectors / 2; ++i) r[i] = float_to_half(r[2 * i], r[2 * i + 1]);
  }
};
#endif

template <Type Of>
StepKernel find_for(Op op, size_t width) {
  using T = Element<Of>;
  [[maybe_unused]] constexpr size_t size = sizeof(T);
  LT_SIZED_STEP(kWiden, 2 * size, Cast<T, Wider<T>>);
  LT_STEP(kNarrow, Cast<Unsigned<size>, Unsigned<size / 2>>);
  LT_STEP(kLowBytes, LowBytesOfInt32);
  LT_SIZED_STEP(kLoadAsInt32, 4, LoadAsInt32<T>);
  LT_STEP(kToInt32, Cast<T, int32_t>);
  LT_SIZED_STEP(kToDouble, 8, Cast<T, double>);
  if constexpr (Of != kF2) {
    LT_STEP(kToSingle, Cast<T, float>);
  }
#if defined(LT_HAS_HALF)
  if (Of == kF2 && op == kToSingle) return step_for<HalfToFloat, 4>(width);
  LT_STEP(kToHalf, FloatToHalf);
#endif
  return nullptr;
}

}  // namespace

StepKernel find_cast(Op op, Type type, size_t width) {
  return visit_type(type, [&](auto of) { return find_for<of()>(op, width); });
}

}  // namespace lt::LT_ISA
