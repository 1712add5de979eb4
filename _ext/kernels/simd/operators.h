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
LT_OPERATOR(BitXor, a ^ b);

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
    using T = std::remove_reference_t<decltype(a[0])>;
    if constexpr (std::is_integral_v<T>) return pick<Greater>(b, a);
    // Clang 14 crashes on comparing vectors of one float.
    else if constexpr (sizeof(V) == sizeof(T))
      return V{b[0] == b[0] ? pick<Greater>(b[0], a[0]) : b[0]};
    else if constexpr (sizeof(V) == 64)
      return b == b ? pick<Greater>(b, a) : (V)~Vec<uint8_t, sizeof(V)>{};
    else return (V)((decltype(b != b))pick<Greater>(b, a) | (b != b));
  }
};

LT_OPERATOR(LaterMaximum, Extreme<true>::apply(b, a));
LT_OPERATOR(LaterMinimum, Extreme<false>::apply(b, a));

// Of two zeros it gives the second, as NumPy does on x86-64.
template <bool Greater, class T>
using LaterExtreme = std::conditional_t<std::is_integral_v<T>, Extreme<Greater>,
                                        std::conditional_t<Greater, LaterMaximum, LaterMinimum>>;

// Integers wrap, so the signed ones use the unsigned kernels.
template <class T>
using Wrapping = std::conditional_t<std::is_integral_v<T>, Unsigned<sizeof(T)>, T>;

}  // namespace lt::LT_ISA
