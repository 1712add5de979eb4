// What the inexact functions share: the bits of floats, and polynomials.
#pragma once

#include "../simd/simd.h"
#include "coefficients.h"

namespace lt::LT_ISA {

template <class T>
struct Floats {
  using V = Vec<T>;
  using Mask = Vec<Signed<sizeof(T)>>;
  using Word = Unsigned<sizeof(T)>;
  using Bits = Vec<Word>;
  using C = Coefficients<T>;

  static constexpr bool kIsSingle = sizeof(T) == 4;
  static constexpr int kDigits = kIsSingle ? 23 : 52, kBias = kIsSingle ? 127 : 1023;
  static constexpr Word kSign = Word(1) << (8 * sizeof(T) - 1), kOne = Word(kBias) << kDigits;
  static constexpr T kInfinity = __builtin_inf();
  // Adding it rounds to a whole number, which the last bits of the sum then hold.
  static constexpr T kShifter = T(Word(3) << (kDigits - 1));

  static constexpr Word word_of(T value) { return __builtin_bit_cast(Word, value); }
  static constexpr T two_to(int n) { return __builtin_bit_cast(T, Word(kBias + n) << kDigits); }
  static constexpr T either(double single, double other) { return kIsSingle ? single : other; }

  static LT_INLINE V all(T value) { return broadcast(value); }
  static LT_INLINE V fma(V a, V b, V c) { return multiply_add<T>(a, b, c); }
  static LT_INLINE V fma(V a, T b, V c) { return fma(a, all(b), c); }
  static LT_INLINE V fma(V a, T b, T c) { return fma(a, all(b), all(c)); }
  static LT_INLINE V absolute(V x) { return (V)((Bits)x & ~kSign); }
  static LT_INLINE Bits sign_of(V x) { return (Bits)x & kSign; }
  static LT_INLINE V flipped(V x, Bits sign) { return (V)((Bits)x ^ sign); }
  static LT_INLINE V unless(Mask mask, V x) { return (V)((Mask)x & ~mask); }
  static LT_INLINE V least(V a, V b) { return pick<false>(a, b); }
  static LT_INLINE V most(V a, V b) { return pick<true>(a, b); }

  // These compare bits, so a NaN raises no flag. It is beyond any limit, and a negative number is
  // below any.
  static LT_INLINE Mask is_below(V x, T limit) {
    return (Mask)x < Signed<sizeof(T)>(word_of(limit));
  }
  static LT_INLINE Mask is_within(V x, T limit) { return is_below(absolute(x), limit); }
  static LT_INLINE Mask is_number(V x) {
    return (Mask)absolute(x) <= Signed<sizeof(T)>(word_of(kInfinity));
  }
  static LT_INLINE Mask is_normal(V x) {
    return is_below(x, kInfinity) & ~is_below(x, two_to(1 - kBias));
  }

  // Even and odd powers apart, which halves the time that each term waits for the one before.
  template <size_t N>
  static LT_INLINE V polynomial(V x, const T (&c)[N]) {
    const V square = x * x;
    V even = all(c[(N - 1) / 2 * 2]), odd = all(c[N / 2 * 2 - 1]);
    LT_UNROLL
    for (int k = int((N - 1) / 2 * 2) - 2; k >= 0; k -= 2) even = fma(even, square, all(c[k]));
    LT_UNROLL
    for (int k = int(N / 2 * 2) - 3; k >= 0; k -= 2) odd = fma(odd, square, all(c[k]));
    return fma(odd, x, even);
  }

  // x + x^3 P(x^2).
  template <size_t N>
  static LT_INLINE V odd_series(V x, V square, const T (&c)[N]) {
    return fma(x * square, polynomial(square, c), x);
  }

  // Times two to the whole number that `shifted` holds. The product must be normal.
  static LT_INLINE V scaled(V x, V shifted) { return (V)((Bits)x + ((Bits)shifted << kDigits)); }

  // A positive normal number, as 2^exponent * (1 + fraction) with the least fraction.
  struct Split {
    V exponent, fraction;
    Bits field;  // The exponent with its bias.
  };
  static LT_INLINE Split split(V x) {
    constexpr Word kRootHalf = word_of(0.7071067811865476), kMantissa = (Word(1) << kDigits) - 1;
    const Bits moved = (Bits)x + (kOne - kRootHalf), field = moved >> kDigits;
    const V exponent = (V)(field | word_of(two_to(kDigits))) - (two_to(kDigits) + kBias);
    return {exponent, (V)((moved & kMantissa) + kRootHalf) - 1, field};
  }
};

}  // namespace lt::LT_ISA
