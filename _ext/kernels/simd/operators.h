// Binary operators that steps and reductions share. They take vectors of any length.
#pragma once

#include "simd.h"

namespace lt::LT_ISA {

#define LT_OPERATOR(Name, expression)                        \
  struct Name {                                              \
    template <class V>                                       \
    static LT_INLINE auto apply(V a, [[maybe_unused]] V b) { \
      return expression;                                     \
    }                                                        \
  }

LT_OPERATOR(Add, a + b);
LT_OPERATOR(Subtract, a - b);

struct Multiply {
  template <class V>
  static LT_INLINE V apply(V a, V b) {
    // x86 cannot multiply bytes, and compilers widen them. Pairs of them need no shuffle.
    if constexpr (sizeof a[0] == 1 && sizeof(V) > kLane) {
      const auto x = (Vec<uint16_t, sizeof(V)>)a, y = (Vec<uint16_t, sizeof(V)>)b;
      return (V)((x * y & 0xFF) | (x >> 8) * (y & 0xFF00));
    } else {
      return a * b;
    }
  }
};

LT_OPERATOR(Square, Multiply::apply(a, a));

// A NaN on either side gives NaN: pick keeps a's, and the all-ones mask is one for b's.
template <bool Greater>
struct Extreme {
  template <class V>
  static LT_INLINE V apply(V a, V b) {
    const V picked = pick<Greater>(b, a);
    if constexpr (std::is_integral_v<std::remove_reference_t<decltype(a[0])>>) return picked;
    else if constexpr (sizeof(V) == 64) return b == b ? picked : (V)~Vec<uint8_t, sizeof(V)>{};
    else return (V)((decltype(b != b))picked | (b != b));
  }
};

// Integers wrap, so the signed ones use the unsigned kernels.
template <class T>
using Wrapping = std::conditional_t<std::is_integral_v<T>, Unsigned<sizeof(T)>, T>;

}  // namespace lt::LT_ISA
