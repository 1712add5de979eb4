// Division. Integers are divided by one number for a whole block, with products.
#include <fenv.h>

#include "../simd/operators.h"
#include "step.h"

namespace lt::LT_ISA {
namespace {

LT_OPERATOR(Divide, a / b);
LT_OPERATOR(DivideInto, b / a);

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
  LT_STEP(kDivide, Binary<Divide, T>);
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
