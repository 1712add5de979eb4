// Pixelwise multiply at the tuned scales. A step's params are the shift and whether to saturate.
#include "step.h"

namespace lt::LT_ISA {
namespace {

template <class W, Rounding Mode>
struct ByPowerOfTwo {
  using U = Unsigned<sizeof(W)>;

  // The remainder is rounded apart from the quotient, so that adding the bias cannot overflow.
  static LT_INLINE Vec<W> divide(Vec<W> product, int shift) {
    const U mask = U((U(1) << shift) - 1), half = U(mask - (mask >> 1));
    const Vec<W> floor = product >> shift;
    if constexpr (Mode == kTowardZero) {
      if constexpr (std::is_signed_v<W>)
        return (product + ((product >> (8 * sizeof(W) - 1)) & W(mask))) >> shift;
      else return floor;
    } else {
      Vec<U> rest = (Vec<U>)product & mask;
      if constexpr (Mode == kHalfUp) rest += half;
      else rest += U(mask >> 1) + ((Vec<U>)floor & U(mask & 1));
      return floor + (Vec<W>)(rest >> shift);
    }
  }
};

// 255 is odd, so there are no ties and both ways of rounding to nearest agree.
template <class W, Rounding Mode>
struct By255 {
  using U = Unsigned<sizeof(W)>;

  static LT_INLINE Vec<U> divide_magnitude(Vec<U> magnitude) {
    if constexpr (Mode != kTowardZero) magnitude += 127;
    if constexpr (sizeof(W) == 2) return high_product(magnitude + 1, 257);
    else return magnitude / 255;
  }

  static LT_INLINE Vec<W> divide(Vec<W> product, int) {
    if constexpr (std::is_unsigned_v<W>) {
      return divide_magnitude(product);
    } else {
      const Vec<W> sign = product >> (8 * sizeof(W) - 1);
      return ((Vec<W>)divide_magnitude((Vec<U>)((product ^ sign) - sign)) ^ sign) - sign;
    }
  }
};

// Even and odd elements are multiplied apart in lanes of twice the width, which needs no shuffle.
template <class T, class Scale>
struct Product {
  using W = Wider<T>;
  using U = Unsigned<sizeof(W)>;
  static constexpr int kBits = 8 * sizeof(T);
  static constexpr U kLow = Unsigned<sizeof(T)>(-1);
  static constexpr W kMax = std::is_signed_v<T> ? kLow / 2 : kLow;

  static LT_INLINE Vec<W> even(Bytes v) { return (Vec<W>)((Vec<U>)v << kBits) >> kBits; }
  static LT_INLINE Vec<W> odd(Bytes v) { return (Vec<W>)v >> kBits; }

  template <size_t Half>
  static LT_INLINE Vec<W> product(Bytes a, Bytes b) {
    if constexpr (std::is_same_v<T, int16_t>) return half_product<Half>((Vec<W>)a, (Vec<W>)b);
    else return Half ? odd(a) * odd(b) : even(a) * even(b);
  }

  template <bool Saturate>
  static LT_INLINE Vec<U> scaled(Vec<W> product, int shift) {
    Vec<W> value = Scale::divide(product, shift);
    if constexpr (Saturate) value = pick<false>(value, broadcast<W>(kMax));
    if constexpr (Saturate && std::is_signed_v<T>)
      value = pick<true>(value, broadcast<W>(-kMax - 1));
    return (Vec<U>)value;
  }

  template <size_t Vectors, bool Saturate, class Other>
  static LT_INLINE void multiply(Bytes* r, Other other, int shift) {
    LT_UNROLL
    for (size_t i = 0; i < Vectors; ++i) {
      const Bytes a = r[i], b = other(i);
      r[i] = (Bytes)((scaled<Saturate>(product<0>(a, b), shift) & kLow) |
                     scaled<Saturate>(product<1>(a, b), shift) << kBits);
    }
  }

  template <size_t Vectors>
  static LT_INLINE void apply(Bytes* r, Operands operands) {
    const int shift = operands.step->params[0] & (2 * kBits - 1);
    with_first<sizeof(T)>(operands, [&](auto other) LT_LAMBDA {
      if (operands.step->params[1]) multiply<Vectors, true>(r, other, shift);
      else multiply<Vectors, false>(r, other, shift);
    });
  }
};

template <Type Of>
StepKernel find_product(Op op, size_t width) {
  using T = Element<Of>;
  LT_STEP(kShiftTowardZero, Product<T, ByPowerOfTwo<Wider<T>, kTowardZero>>);
  LT_STEP(kShiftHalfUp, Product<T, ByPowerOfTwo<Wider<T>, kHalfUp>>);
  LT_STEP(kShiftHalfEven, Product<T, ByPowerOfTwo<Wider<T>, kHalfEven>>);
  LT_STEP(kBy255TowardZero, Product<T, By255<Wider<T>, kTowardZero>>);
  LT_STEP(kBy255HalfUp, Product<T, By255<Wider<T>, kHalfUp>>);
  LT_STEP(kBy255HalfEven, Product<T, By255<Wider<T>, kHalfUp>>);
  return nullptr;
}

}  // namespace

StepKernel find_pixel(Op op, Type type, size_t width) {
  return visit_type(type, [&](auto of) { return find_product<of()>(op, width); });
}

}  // namespace lt::LT_ISA
