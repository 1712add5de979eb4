// Division. By one number for a whole block it is done with products, which give the same bits.
#include <fenv.h>

#include "../simd/operators.h"
#include "step.h"

namespace lt::LT_ISA {
namespace {

LT_OPERATOR(Divide, a / b);
LT_OPERATOR(DivideInto, b / a);

#if defined(LT_HAS_FMA)
// Markstein's theorem: given the nearest reciprocal and a quotient within a unit in the last place,
// one correction by the exact remainder rounds correctly. It holds where nothing overflows or
// underflows, and when rounding to nearest. Any other block is really divided, and raises the flags.
template <class T>
struct DivideFloats {
  using V = Vec<T>;
  using U = Unsigned<sizeof(T)>;
  static constexpr U kTop = U(1) << (8 * sizeof(T) - 2);  // The exponent's highest bit.
  static constexpr T kUnit = sizeof(T) == 4 ? 0x1p-23 : 0x1p-52;

  // Whether each element is zero, or has an exponent in the middle half of the range.
  template <size_t Vectors>
  static LT_INLINE bool is_tame(const Bytes* r, V divisor) {
    Vec<U> tame = ~Vec<U>{};
    LT_UNROLL
    for (size_t i = 0; i < Vectors; ++i) {
      const auto bits = (Vec<U>)r[i];
      tame &= (bits + kTop / 2) | ((bits - 1) & ~bits);
    }
    // Any other way of rounding lets one of these nudges move the divisor.
    const V nudged = multiply_add(divisor, V{kUnit / 16, -kUnit / 16}, divisor);
    return is_zero((Bytes)(~tame & kTop) | ((Bytes)nudged ^ (Bytes)divisor));
  }

  template <size_t Vectors>
  static LT_INLINE void apply(Bytes* r, Operands operands) {
    constexpr U kLeast = __builtin_bit_cast(U, T(0x1p-31)), kMost = __builtin_bit_cast(U, T(0x1p31));
    const V divisor = (V)load_splat<sizeof(T)>(operands.first());
    if (!operands.step->first.is_splat || load<U>(operands.first()) - kLeast > kMost - kLeast ||
        !is_tame<Vectors>(r, divisor))
      return Binary<Divide, T>::template apply<Vectors>(r, operands);
    // The reciprocal in two parts, both positive so that a zero keeps its sign.
    const V reciprocal = broadcast(1 / load<T>(operands.first()));
    const V high = reciprocal * (1 - 2 * kUnit);
    const V low = multiply_add(-high, divisor, broadcast<T>(1)) * reciprocal;
    LT_UNROLL
    for (size_t i = 0; i < Vectors; ++i) {
      const V dividend = (V)r[i], near = multiply_add(dividend, high, dividend * low);
      r[i] = (Bytes)multiply_add(multiply_add(near, divisor, -dividend), -reciprocal, near);
    }
  }
};
#else
template <class T>
using DivideFloats = Binary<Divide, T>;
#endif

// The upper halves of the products.
template <class U>
LT_INLINE Vec<U> high_half(Vec<U> value, U factor) {
  if constexpr (sizeof(U) == 1) {
    const auto pairs = (Vec<uint16_t>)value;
    return (Vec<U>)((pairs & 0xFF) * factor >> 8 | ((pairs >> 8) * factor & 0xFF00));
  } else if constexpr (sizeof(U) == 2) {
    return high_product(value, factor);
  } else {
    const auto low = (Vec<uint64_t>)value, high = low >> 32, by = broadcast<uint64_t>(factor);
    const auto lower = wide_product(low, by) >> 32, upper = wide_product(high, by);
    if constexpr (sizeof(U) == 4) return (Vec<U>)(lower | (upper & 0xFFFFFFFF00000000));
    const auto middle = upper + lower, other = wide_product(low, by >> 32) + (middle & 0xFFFFFFFF);
    return (Vec<U>)(wide_product(high, by >> 32) + (middle >> 32) + (other >> 32));
  }
}

// Granlund and Montgomery's unsigned division by a product and two shifts.
template <class U>
class Reciprocal {
 public:
  LT_INLINE explicit Reciprocal(U divisor) {
    using Twice = std::conditional_t<sizeof(U) == 8, unsigned __int128, uint64_t>;
    const int bits = divisor > 1 ? 64 - __builtin_clzll(divisor - 1) : 0;
    factor_ = U((((Twice(1) << bits) - divisor) << 8 * sizeof(U)) / divisor + 1);
    first_shift_ = bits > 0, second_shift_ = bits - first_shift_;
  }

  LT_INLINE Vec<U> divide(Vec<U> value) const {
    const Vec<U> part = high_half(value, factor_);
    return (part + ((value - part) >> first_shift_)) >> second_shift_;
  }

 private:
  U factor_;
  int first_shift_, second_shift_;
};

// NumPy's floor_divide and remainder, by an operand that is always a splat.
template <class T, bool GivesRemainder>
struct DivideIntegers {
  using U = Unsigned<sizeof(T)>;
  using V = Vec<U>;

  template <size_t Vectors>
  static void raise_if_any_is_least(const Bytes* r) {
    for (size_t at = 0; at < Vectors * kVector; at += sizeof(U))
      if (load<U>((const char*)r + at) == U(U(-1) / 2 + 1)) return (void)feraiseexcept(FE_OVERFLOW);
  }

  template <size_t Vectors>
  static LT_INLINE void apply(Bytes* r, Operands operands) {
    const T divisor = load<T>(operands.first());
    if (!divisor) {
      feraiseexcept(FE_DIVBYZERO);
      LT_UNROLL
      for (size_t i = 0; i < Vectors; ++i) r[i] = Bytes{};
      return;
    }
    const bool is_negative = std::is_signed_v<T> && Signed<sizeof(T)>(divisor) < 0;
    if (!GivesRemainder && is_negative && divisor == T(-1)) {
      Bytes copy[Vectors];  // Lets the block stay in registers on the usual path.
      LT_UNROLL
      for (size_t i = 0; i < Vectors; ++i) copy[i] = r[i];
      raise_if_any_is_least<Vectors>(copy);
    }
    const Reciprocal<U> reciprocal(is_negative ? -U(divisor) : U(divisor));
    LT_UNROLL
    for (size_t i = 0; i < Vectors; ++i) {
      // A negative quotient is the complement of that of a complement.
      const V value = (V)r[i];
      const V flip = is_negative ? (V)((Vec<T>)value > 0) : (V)((Vec<T>)value < 0);
      const V quotient = reciprocal.divide((is_negative ? -value : value) ^ flip) ^ flip;
      r[i] = (Bytes)(GivesRemainder ? value - quotient * U(divisor) : quotient);
    }
  }
};

template <Type Of>
StepKernel find_for(Op op, size_t width) {
  using T = Element<Of>;
  LT_STEP(kDivide, DivideFloats<T>);
  LT_STEP(kDivideInto, Binary<DivideInto, T>);
  LT_STEP(kFloorDivide, DivideIntegers<T, false>);
  LT_STEP(kRemainder, DivideIntegers<T, true>);
  return nullptr;
}

}  // namespace

StepKernel find_division(Op op, Type type, size_t width) {
  return visit_type(type, [&](auto of) { return find_for<of()>(op, width); });
}

}  // namespace lt::LT_ISA
