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
LT_OPERATOR(Multiply, a* b);
LT_OPERATOR(Square, a* a);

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
