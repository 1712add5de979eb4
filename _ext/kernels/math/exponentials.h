// Exponentials, logarithms, powers and roots. `functions.cpp` says what each part is for.
#pragma once

#include "floats.h"

namespace lt::LT_ISA {

template <class T>
struct Exponentials : Floats<T> {
  using F = Floats<T>;
  using V = typename F::V;
  using Mask = typename F::Mask;
  using Bits = typename F::Bits;
  using C = typename F::C;

  static constexpr T kLog2E = 1.4426950408889634, kLn2 = 0.6931471805599453;
  static constexpr T kLargest = F::either(87, 708);  // Whose exponential is normal, either way.

  template <size_t N>
  static LT_INLINE V expm1_near_zero(V r, const T (&c)[N]) {
    return F::fma(r * r, F::polynomial(r, c), r);
  }

  // What is left of x, less the nearest multiple of log(2). That count goes to `shifted`.
  static LT_INLINE V reduced(V x, V& shifted) {
    shifted = F::fma(x, kLog2E, F::kShifter);
    const V n = shifted - F::kShifter;
    return F::fma(n, -C::kLn2[1], F::fma(n, -C::kLn2[0], x));
  }

  // Far below zero is common, as in a bell curve or a masked softmax, and gives zero.
  static LT_INLINE Mask vanishes(V x, T limit) { return ~F::is_below(-x, limit) & F::is_number(x); }

  static LT_INLINE V expm1(V x) {
    V shifted;
    const V near = expm1_near_zero(reduced(x, shifted), C::kExp);
    const V scale = F::scaled(F::all(1), shifted);
    return F::fma(near, scale, scale - 1);
  }

  template <size_t N>
  static LT_INLINE V log_of_one_plus(V f, const T (&c)[N]) {
    const V s = f / (f + 2), square = s * s;
    return F::fma(s, F::fma(square, F::polynomial(square, c), -f), f);
  }

  static LT_INLINE V log(V exponent, V fraction) {
    const V near = log_of_one_plus(fraction, C::kLog);
    return F::fma(exponent, C::kLn2[0], F::fma(exponent, C::kLn2[1], near));
  }

  struct Exp {
    static constexpr T kVanishing = F::either(104, 746);
    static T rarely(T x, T) { return __builtin_exp(x); }
    static LT_INLINE Mask is_usual(V x, V) {
      return F::is_within(x, kLargest) | vanishes(x, kVanishing);
    }
    static LT_INLINE V apply(V x, V, Mask&) {
      const Mask is_zero = x < -kLargest;
      V shifted;
      const V near = expm1_near_zero(reduced(F::unless(is_zero, x), shifted), C::kExp);
      return F::unless(is_zero, F::scaled(near + 1, shifted));
    }
  };

  struct Exp2 {
    static T rarely(T x, T) { return __builtin_exp2(x); }
    static LT_INLINE Mask is_usual(V x, V) {
      return F::is_within(x, F::kBias - 2) | vanishes(x, F::kBias + F::kDigits + 1);
    }
    static LT_INLINE V apply(V x, V, Mask&) {
      const Mask is_zero = x < T(-F::kBias);
      x = F::unless(is_zero, x);
      const V shifted = x + F::kShifter;
      const V near = expm1_near_zero((x - (shifted - F::kShifter)) * kLn2, C::kExp);
      return F::unless(is_zero, F::scaled(near + 1, shifted));
    }
  };

  struct Expm1 {
    static T rarely(T x, T) { return __builtin_expm1(x); }
    static LT_INLINE Mask is_usual(V x, V) { return F::is_below(x, kLargest) & F::is_number(x); }
    static LT_INLINE V apply(V x, V, Mask&) {
      return F::flipped(F::absolute(expm1(F::most(x, F::all(-50)))), F::sign_of(x));
    }
  };

  struct Tanh {
    static T rarely(T x, T) { return __builtin_tanh(x); }
    static LT_INLINE Mask is_usual(V x, V) { return F::is_number(x); }
    static LT_INLINE V apply(V x, V, Mask&) {
      const V less_one = expm1(2 * F::least(F::absolute(x), F::all(25)));
      return F::flipped(less_one / (less_one + 2), F::sign_of(x));
    }
  };

  struct Log {
    static T rarely(T x, T) { return __builtin_log(x); }
    static LT_INLINE Mask is_usual(V x, V) { return F::is_normal(x); }
    static LT_INLINE V apply(V x, V, Mask&) {
      const auto parts = F::split(x);
      return log(parts.exponent, parts.fraction);
    }
  };

  struct Log2 : Log {
    // Some C libraries lose half the digits of a subnormal number in `log2` and `log10`.
    static T rarely(T x, T) { return __builtin_log(x) * 1.4426950408889634; }
    static LT_INLINE V apply(V x, V, Mask&) {
      const auto parts = F::split(x);
      return F::fma(log_of_one_plus(parts.fraction, C::kLog), kLog2E, parts.exponent);
    }
  };

  struct Log10 : Log {
    static T rarely(T x, T) { return __builtin_log(x) * 0.4342944819032518; }
    static LT_INLINE V apply(V x, V, Mask&) {
      // The first part has so few bits that its multiples are exact.
      constexpr T kOfTwo = 0x1.344p-2, kRest = 4.605038981195214e-06, kOfE = 0.4342944819032518;
      const auto parts = F::split(x);
      const V near = log_of_one_plus(parts.fraction, C::kLog);
      return F::fma(parts.exponent, kOfTwo, F::fma(near, kOfE, parts.exponent * kRest));
    }
  };

  struct Log1p {
    static T rarely(T x, T) { return __builtin_log1p(x); }
    static LT_INLINE Mask is_usual(V x, V) {
      return F::is_within(x, 1) | (F::is_below(x, F::two_to(F::kBias - 2)) & ((Mask)x >= 0));
    }
    static LT_INLINE V apply(V x, V, Mask&) {
      const V sum = x + 1, lost = x - (sum - 1);
      const auto parts = F::split(sum);
      const V shrink = (V)((2 * F::kBias - parts.field) << F::kDigits);
      const V result = log(parts.exponent, F::fma(lost, shrink, parts.fraction));
      return F::flipped(F::absolute(result), F::sign_of(x));
    }
  };

  struct CubeRoot {
    static T rarely(T x, T) { return __builtin_cbrtl(x); }
    static LT_INLINE Mask is_usual(V x, V) {
      return F::is_normal(F::absolute(x)) | ((Bits)F::absolute(x) == 0);
    }
    static LT_INLINE V apply(V x, V, Mask&) {
      // A parabola through the cube roots of a half, one and two.
      constexpr T kSlope = 0.2331102619553867, kBend = 0.026810787939486475;
      const Mask is_zero = x == 0;
      const V size = is_zero ? F::all(1) : F::absolute(x);
      const auto parts = F::split(size);
      const V shifted = F::fma(parts.exponent, T(1) / 3, F::kShifter);
      const V left = F::fma(shifted - F::kShifter, T(-3), parts.exponent);
      const Bits third = (Bits)shifted << F::kDigits;
      const V cube = (V)((Bits)size - third - third - third);
      V root = F::polynomial(parts.fraction, C::kCubeRoot);
      root *= F::fma(F::fma(left, kBend, kSlope), left, F::all(1));
      const V cubed = root * root * root;
      root = F::fma(root, (cube - cubed) / F::fma(cubed, T(2), cube), root);
      return F::flipped(F::unless(is_zero, (V)((Bits)root + third)), F::sign_of(x));
    }
  };

  struct Hypot {
    static T rarely(T x, T y) {
      // Widening would quieten a signalling NaN, but not every `hypotf` tells of an overflow.
      const bool has_nan = __builtin_isunordered(x, y);
      return F::kIsSingle && has_nan ? __builtin_hypotf(x, y) : T(__builtin_hypot(x, y));
    }
    static LT_INLINE Mask is_usual(V x, V y) {
      constexpr T kLarge = F::two_to(F::kBias / 2 - 1),
                  kSmall = F::two_to(F::kDigits - F::kBias / 2);
      const Mask are_zero = (((Bits)x | (Bits)y) & ~F::kSign) == 0;
      const Mask are_small = F::is_within(x, kSmall) & F::is_within(y, kSmall);
      return F::is_within(x, kLarge) & F::is_within(y, kLarge) & (are_zero | ~are_small);
    }
    static LT_INLINE V apply(V x, V y, Mask&) { return square_root<T>(F::fma(x, x, y * y)); }
  };

  struct Power {
    static T rarely(T x, T y) { return F::kIsSingle ? __builtin_powf(x, y) : __builtin_pow(x, y); }
    // The exponent multiplies the error of the logarithm.
    static LT_INLINE Mask is_usual(V x, V y) {
      const Mask is_black = ((Bits)x == 0) & ((Mask)y > 0);
      return (F::is_normal(F::absolute(x)) | is_black) & F::is_within(y, F::either(0x1p21, 65));
    }
    static LT_INLINE V apply(V x, V y, Mask& usual) {
      const V shifted = y + F::kShifter;
      const Mask is_zero = x == 0;
      usual &= (x >= 0) | (shifted - F::kShifter == y);
      const Bits sign = F::sign_of(x) & (Bits)shifted << (8 * sizeof(T) - 1);
      const V base = is_zero | ~usual ? F::all(1) : F::absolute(x);
      return F::flipped(F::unless(is_zero, of_positive(base, y, usual)), sign);
    }

    static LT_INLINE V of_positive(V x, V y, Mask& usual) {
      if constexpr (F::kIsSingle) {
        const auto half = [&](auto number) LT_LAMBDA {
          return in_doubles((Vec<double>)widen<float, double, number()>((Bytes)x),
                            (Vec<double>)widen<float, double, number()>((Bytes)y));
        };
        return (V)narrow<double, float>((Bytes)half(std::integral_constant<size_t, 0>{}),
                                        (Bytes)half(std::integral_constant<size_t, 1>{}));
      } else {
        return in_two_parts(x, y, usual);
      }
    }

    // Rounding the result overflows, or gives a subnormal number, where it should.
    static LT_INLINE Vec<double> in_doubles(Vec<double> x, Vec<double> y) {
      using D = Exponentials<double>;
      const auto parts = D::split(x);
      const auto near = D::log_of_one_plus(parts.fraction, Coefficients<float>::kPowerLog);
      auto power = y * D::fma(near, D::kLog2E, parts.exponent);
      power = D::most(D::least(power, D::all(200)), D::all(-200));
      const auto shifted = power + D::kShifter, left = (power - (shifted - D::kShifter)) * D::kLn2;
      return D::scaled(D::expm1_near_zero(left, Coefficients<float>::kPowerExp) + 1, shifted);
    }

    // With 26 bits, so that the product of two such is exact.
    static LT_INLINE V shortened(V x) { return (V)((Bits)x >> 27 << 27); }

    static LT_INLINE V in_two_parts(V x, V y, Mask& usual) {
      const auto parts = F::split(x);
      const V e = parts.exponent, f = parts.fraction, sum = f + 2, inverse = 1 / sum;
      const V s_high = shortened(f * inverse), sum_high = shortened(sum);
      const V s_low = F::fma(-s_high, f - (sum_high - 2), F::fma(-s_high, sum_high, f)) * inverse;
      const V s = s_high + s_low, square = s * s, whole = e * C::kLn2[0];
      const V rest =
          F::fma(s * square, F::polynomial(square, C::kPowerLog), F::fma(e, C::kLn2[1], 2 * s_low));
      const V log_high = shortened(F::fma(s_high, T(2), whole) + rest);
      const V log_low = F::fma(s_high, T(2), whole - log_high) + rest;
      const V y_high = shortened(y);
      V high = y_high * log_high;
      usual &= F::is_within(high, kLargest - 1);
      high = F::unless(~usual, high);
      V shifted;
      const V left = reduced(high, shifted) + F::fma(y - y_high, log_high, y * log_low);
      return F::scaled(expm1_near_zero(left, C::kExp) + 1, shifted);
    }
  };
};

}  // namespace lt::LT_ISA
