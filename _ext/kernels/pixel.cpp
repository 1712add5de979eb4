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

  template <bool Saturate>
  static LT_INLINE Vec<U> scaled(Vec<W> product, int shift) {
    Vec<W> value = Scale::divide(product, shift);
    if constexpr (Saturate) value = pick<false>(value, broadcast<W>(kMax));
    if constexpr (Saturate && std::is_signed_v<T>)
      value = pick<true>(value, broadcast<W>(-kMax - 1));
    return (Vec<U>)value;
  }

  template <size_t Vectors, bool Saturate>
  static LT_INLINE void multiply(Bytes* r, const char* other, int shift) {
    LT_UNROLL
    for (size_t i = 0; i < Vectors; ++i) {
      const Bytes a = r[i], b = load<Bytes>(other + i * kVector);
      r[i] = (Bytes)((scaled<Saturate>(even(a) * even(b), shift) & kLow) |
                     scaled<Saturate>(odd(a) * odd(b), shift) << kBits);
    }
  }

  template <size_t Vectors>
  static LT_INLINE void apply(Bytes* r, Operands operands) {
    const int shift = operands.step->params[0] & (2 * kBits - 1);
    if (operands.step->params[1]) multiply<Vectors, true>(r, operands.first(), shift);
    else multiply<Vectors, false>(r, operands.first(), shift);
  }
};

template <class T>
StepKernel find_product(const char* name, size_t width) {
  using W = Wider<T>;
#define LT_STEP(text, ...) \
  if (same(name, text)) return step_for<Product<T, __VA_ARGS__>, sizeof(T)>(width)
  LT_STEP("pixel_shift_toward_zero", ByPowerOfTwo<W, kTowardZero>);
  LT_STEP("pixel_shift_half_up", ByPowerOfTwo<W, kHalfUp>);
  LT_STEP("pixel_shift_half_even", ByPowerOfTwo<W, kHalfEven>);
  LT_STEP("pixel_255_toward_zero", By255<W, kTowardZero>);
  for (const char* text : {"pixel_255_half_up", "pixel_255_half_even"})
    LT_STEP(text, By255<W, kHalfUp>);
  return nullptr;
}

}  // namespace

StepKernel find_pixel(const char* name, const char* type, size_t width) {
  if (same(type, "u1")) return find_product<uint8_t>(name, width);
  if (same(type, "i1")) return find_product<int8_t>(name, width);
  if (same(type, "u2")) return find_product<uint16_t>(name, width);
  if (same(type, "i2")) return find_product<int16_t>(name, width);
  if (same(type, "i4")) return find_product<int32_t>(name, width);
  return nullptr;
}

}  // namespace lt::LT_ISA
