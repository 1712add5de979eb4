// Shifts of integers. As in NumPy, a count that is negative or too large shifts every bit out.
#include "step.h"

namespace lt::LT_ISA {
namespace {

template <bool Left, class T>
struct Shift {
  using U = Unsigned<sizeof(T)>;
  using V = Vec<U>;
  static constexpr int kBits = 8 * sizeof(T);
  static constexpr bool kKeepsSign = !Left && std::is_signed_v<T>;

  // Shifts zeros in. x86-64 cannot shift bytes, so they go in pairs and what crosses is masked.
  static LT_INLINE V by_one_count(V value, int count) {
    if constexpr (sizeof(T) > 1) return Left ? value << count : value >> count;
    else if constexpr (Left)
      return (V)((Vec<uint16_t>)value << count) & broadcast<U>(0xFF << count);
    else return (V)((Vec<uint16_t>)value >> count) & broadcast<U>(0xFF >> count);
  }

  // Shifts zeros in. Without an instruction for it, each bit of the counts takes a turn.
  static LT_INLINE V by_own_counts(V value, V counts) {
    if constexpr (sizeof(T) >= kNarrowestVariableShift) {
      value = Left ? value << (counts & (kBits - 1)) : value >> (counts & (kBits - 1));
    } else {
      LT_UNROLL
      for (int bit = 1; bit < kBits; bit *= 2)
        value = (counts & broadcast<U>(bit)) == 0 ? value : by_one_count(value, bit);
    }
    return value & (V)((counts & U(-kBits)) == 0);
  }

  // Inverting a negative value before and after turns the zeros that come in into ones.
  static LT_INLINE V sign_of(Bytes value) {
    if constexpr (kKeepsSign) return (V)((Vec<T>)value < 0);
    else return V{};
  }

  template <size_t Vectors>
  static LT_INLINE void apply(Bytes* r, Operands operands) {
    const char* counts = operands.first();
    if (!operands.step->first.is_splat) {
      LT_UNROLL
      for (size_t i = 0; i < Vectors; ++i) {
        const V sign = sign_of(r[i]);
        r[i] = (Bytes)(by_own_counts((V)r[i] ^ sign, load<V>(counts + i * kVector)) ^ sign);
      }
    } else if (const U count = load<U>(counts); count >= kBits) {
      LT_UNROLL
      for (size_t i = 0; i < Vectors; ++i) r[i] = (Bytes)sign_of(r[i]);
    } else {
      LT_UNROLL
      for (size_t i = 0; i < Vectors; ++i) {
        if constexpr (kKeepsSign && (sizeof(T) == 2 || sizeof(T) == 4))
          r[i] = (Bytes)((Vec<T>)r[i] >> int(count));
        else r[i] = (Bytes)(by_one_count((V)r[i] ^ sign_of(r[i]), count) ^ sign_of(r[i]));
      }
    }
  }
};

template <Type Of>
StepKernel find_for(Op op, size_t width) {
  LT_STEP(kLeftShift, Shift<true, Unsigned<kTypes[Of].size>>);
  LT_STEP(kRightShift, Shift<false, Element<Of>>);
  return nullptr;
}

}  // namespace

StepKernel find_shift(Op op, Type type, size_t width) {
  return visit_type(type, [&](auto of) { return find_for<of()>(op, width); });
}

}  // namespace lt::LT_ISA
