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

template <class From, class To>
StepKernel cast(size_t width) {
  return step_for<Cast<From, To>, (sizeof(From) > sizeof(To) ? sizeof(From) : sizeof(To))>(width);
}

template <class T>
StepKernel find_resize(const char* name, size_t width) {
  constexpr size_t size = sizeof(T);
  if constexpr (size < 8)
    if (same(name, "widen")) return cast<T, Wider<T>>(width);
  if constexpr (size > 1)
    if (same(name, "narrow")) return cast<Unsigned<size>, Unsigned<size / 2>>(width);
  if constexpr (size == 4)
    if (same(name, "low_bytes")) return step_for<LowBytesOfInt32, 4>(width);
  if constexpr (size < 4)
    if (same(name, "load_as_i4")) return step_for<LoadAsInt32<T>, 4>(width);
  return nullptr;
}

}  // namespace

StepKernel find_cast(const char* name, const char* type, size_t width) {
  const auto is = [&](const char* from, const char* to) {
    return same(type, from) && same(name, to);
  };
  if (is("i4", "to_f4")) return cast<int32_t, float>(width);
  if (is("i4", "to_f8")) return cast<int32_t, double>(width);
  if (is("f4", "to_i4")) return cast<float, int32_t>(width);
  if (is("f4", "to_f8")) return cast<float, double>(width);
  if (is("f8", "to_i4")) return cast<double, int32_t>(width);
  if (is("f8", "to_f4")) return cast<double, float>(width);
#if defined(LT_HAS_HALF)
  if (is("f2", "to_f4")) return step_for<HalfToFloat, 4>(width);
  if (is("f4", "to_f2")) return step_for<FloatToHalf, 4>(width);
#endif
  if (type[0] != 'i' && type[0] != 'u') return nullptr;
  return visit_type(type, [&](auto value) -> StepKernel {
    if constexpr (std::is_integral_v<decltype(value)>)
      return find_resize<decltype(value)>(name, width);
    else return nullptr;
  });
}

}  // namespace lt::LT_ISA
