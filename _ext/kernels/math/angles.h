// The circular functions and their inverses. `functions.cpp` says what each part is for.
#pragma once

#include "floats.h"

namespace lt::LT_ISA {

template <class T>
struct Angles : Floats<T> {
  using F = Floats<T>;
  using V = typename F::V;
  using Mask = typename F::Mask;
  using Bits = typename F::Bits;
  using C = typename F::C;

  // An angle that is not negative: its count of right angles, and the sine and cosine of the rest.
  struct Turned {
    Bits quarters;
    V sine, cosine;
  };

  template <size_t Half>
  static LT_INLINE Bytes rest_in_doubles(V x, V n) {
    using D = Floats<double>;
    const auto angle = (Vec<double>)widen<float, double, Half>((Bytes)x);
    const auto count = (Vec<double>)widen<float, double, Half>((Bytes)n);
    return (Bytes)D::fma(count, -C::kHalfPi[1], D::fma(count, -C::kHalfPi[0], angle));
  }

  template <bool RoundsOnce>
  static LT_INLINE V rest_of(V x, V n) {
    if constexpr (F::kIsSingle) {
      return (V)narrow<double, float>(rest_in_doubles<0>(x, n), rest_in_doubles<1>(x, n));
    } else {
      const V first = F::fma(n, -C::kHalfPi[0], x), second = F::fma(n, -C::kHalfPi[1], first);
      const V third = F::fma(n, -C::kHalfPi[2], second);
      if constexpr (!RoundsOnce) return F::fma(n, -C::kHalfPi[3], third);
      const V lost =
          F::fma(n, -C::kHalfPi[1], first - second) + F::fma(n, -C::kHalfPi[2], second - third);
      return third + F::fma(n, -C::kHalfPi[3], lost);
    }
  }

  template <bool RoundsOnce = false>
  static LT_INLINE Turned turned(V x) {
    const V shifted = F::fma(x, T(0.6366197723675814), F::kShifter);
    const V rest = rest_of<RoundsOnce>(x, shifted - F::kShifter), square = rest * rest;
    return {(Bits)shifted, F::odd_series(rest, square, C::kSine),
            F::fma(square, F::polynomial(square, C::kCosine), F::all(1))};
  }

  static LT_INLINE V sine_of(Turned angle, Bits quarters) {
    const V size = (quarters & 1) != 0 ? angle.cosine : angle.sine;
    return F::flipped(size, quarters << (8 * sizeof(T) - 2) & F::kSign);
  }

  struct Sine {
    static T rarely(T x, T) { return __builtin_sin(x); }
    static LT_INLINE Mask is_usual(V x, V) { return F::is_within(x, F::either(0x1p17, 0x1p23)); }
    static LT_INLINE V apply(V x, V, Mask&) {
      const Turned angle = turned(F::absolute(x));
      return F::flipped(sine_of(angle, angle.quarters), F::sign_of(x));
    }
  };

  struct Cosine : Sine {
    static T rarely(T x, T) { return __builtin_cos(x); }
    static LT_INLINE V apply(V x, V, Mask&) {
      const Turned angle = turned(F::absolute(x));
      return sine_of(angle, angle.quarters + 1);
    }
  };

  struct Tangent : Sine {
    static T rarely(T x, T) { return __builtin_tan(x); }
    static LT_INLINE V apply(V x, V, Mask&) {
      const Turned angle = turned<true>(F::absolute(x));
      const Mask is_odd = (angle.quarters & 1) != 0;
      const V above = is_odd ? -angle.cosine : angle.sine;
      return F::flipped(above / (is_odd ? angle.sine : angle.cosine), F::sign_of(x));
    }
  };

  static LT_INLINE V plus_eighths(V angle, V eighths) {
    return F::fma(eighths, C::kQuarterPi[0], F::fma(eighths, C::kQuarterPi[1], angle));
  }

  // Of a point in the first quadrant: the nearest multiple of an eighth of a turn, and the rest.
  static LT_INLINE V angle_to(V y, V x, V& eighths) {
    const Mask is_steep = y > x * T(2.414213562373095), rises = y > x * T(0.41421356237309503);
    const V above = is_steep ? -x : rises ? y - x : y, below = is_steep ? y : rises ? y + x : x;
    const V slope = above / (below == 0 ? F::all(1) : below);
    eighths = is_steep ? F::all(2) : F::unless(~rises, F::all(1));
    return F::odd_series(slope, slope * slope, C::kArctan);
  }

  struct Arctan {
    static T rarely(T x, T) { return __builtin_atan(x); }
    static LT_INLINE Mask is_usual(V x, V) { return F::is_within(x, F::kInfinity); }
    static LT_INLINE V apply(V x, V, Mask&) {
      V eighths;
      const V rest = angle_to(F::absolute(x), F::all(1), eighths);
      return F::flipped(plus_eighths(rest, eighths), F::sign_of(x));
    }
  };

  struct Arctan2 {
    static T rarely(T y, T x) { return __builtin_atan2(y, x); }
    static LT_INLINE Mask is_usual(V y, V x) {
      constexpr T kLarge = F::two_to(F::kBias - 2), kSmall = F::two_to(F::kDigits - F::kBias);
      const Mask is_tiny = F::is_within(x, kSmall) & ((Bits)F::absolute(x) != 0);
      return F::is_within(x, kLarge) & F::is_within(y, kLarge) & ~is_tiny;
    }
    static LT_INLINE V apply(V y, V x, Mask&) {
      V eighths;
      const V rest = F::flipped(angle_to(F::absolute(y), F::absolute(x), eighths), F::sign_of(x));
      return F::flipped(plus_eighths(rest, (Mask)x < 0 ? 4 - eighths : eighths), F::sign_of(y));
    }
  };

  // The arcsine of a size up to a half. Of a larger one, half of its arccosine.
  static LT_INLINE V small_angle(V size, Mask is_large) {
    const V square = is_large ? F::fma(size, T(-0.5), T(0.5)) : size * size;
    return F::odd_series(is_large ? square_root<T>(square) : size, square, C::kArcsin);
  }

  struct Arcsin {
    static T rarely(T x, T) { return __builtin_asin(x); }
    static LT_INLINE Mask is_usual(V x, V) { return F::is_within(x, 1 + F::two_to(-F::kDigits)); }
    static LT_INLINE V apply(V x, V, Mask&) {
      const Mask is_large = F::absolute(x) > T(0.5);
      const V angle = small_angle(F::absolute(x), is_large);
      return F::flipped(is_large ? plus_eighths(-2 * angle, F::all(2)) : angle, F::sign_of(x));
    }
  };

  struct Arccos : Arcsin {
    static T rarely(T x, T) { return __builtin_acos(x); }
    static LT_INLINE V apply(V x, V, Mask&) {
      const Mask is_large = F::absolute(x) > T(0.5);
      const V angle = F::flipped(small_angle(F::absolute(x), is_large), F::sign_of(x));
      const V eighths = is_large ? F::unless(x > 0, F::all(4)) : F::all(2);
      return plus_eighths(is_large ? 2 * angle : -angle, eighths);
    }
  };
};

}  // namespace lt::LT_ISA
