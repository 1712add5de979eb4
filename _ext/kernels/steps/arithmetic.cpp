// The cheap elementwise steps.
#include "../simd/operators.h"
#include "step.h"

namespace lt::LT_ISA {
namespace {

LT_OPERATOR(SubtractFrom, b - a);
LT_OPERATOR(AtLeast, pick<true>(b, a));  // For bounds that are known not to be NaN.
LT_OPERATOR(AtMost, pick<false>(b, a));
LT_OPERATOR(BitAnd, a& b);
LT_OPERATOR(BitOr, a | b);
LT_OPERATOR(LogicalAnd, (a != 0) & (b != 0) & 1);
LT_OPERATOR(LogicalOr, ((a | b) != 0) & 1);
LT_OPERATOR(LogicalXor, ((a != 0) ^ (b != 0)) & 1);
LT_OPERATOR(LogicalEqual, ((a == 0) == (b == 0)) & 1);
LT_OPERATOR(Equal, a == b);
LT_OPERATOR(NotEqual, a != b);
LT_OPERATOR(Less, less<false>(a, b));
LT_OPERATOR(LessEqual, less<true>(a, b));
LT_OPERATOR(Greater, less<false>(b, a));
LT_OPERATOR(GreaterEqual, less<true>(b, a));

// These ignore b.
LT_OPERATOR(Negative, -a);
LT_OPERATOR(Invert, ~a);
LT_OPERATOR(LogicalNot, (a == 0) & 1);
LT_OPERATOR(IsNonzero, a != 0);

template <class T>
struct SquareRoot {
  static LT_INLINE Vec<T> apply(Vec<T> a, Vec<T>) { return square_root<T>(a); }
};

template <Op How, class T>
struct Round {
  static LT_INLINE Vec<T> apply(Vec<T> a, Vec<T>) { return round_to_whole<How, T>(a); }
};

// Compares the bits as integers, so that not even a signalling NaN raises a flag.
template <Op Class, class T>
struct Is {
  static LT_INLINE auto apply(Vec<T> a, Vec<T>) {
    using S = Signed<sizeof(T)>;
    constexpr S kInfinity = sizeof(T) == 4 ? 0x7F800000 : 0x7FF0000000000000;
    const Vec<S> magnitude = (Vec<S>)a & S(Unsigned<sizeof(T)>(-1) >> 1);
    if constexpr (Class == kIsNan) return magnitude > kInfinity;
    else if constexpr (Class == kIsInf) return magnitude == kInfinity;
    else return magnitude < kInfinity;
  }
};

template <class T>
struct Absolute {
  static LT_INLINE auto apply(Vec<T> a, Vec<T>) {
    const auto bits = (Vec<Unsigned<sizeof(T)>>)a;
    if constexpr (std::is_floating_point_v<T>) return bits << 1 >> 1;
    else if constexpr (std::is_signed_v<T>) return a < 0 ? -bits : bits;
    else return bits;
  }
};

template <size_t Size, size_t Vectors>
LT_INLINE void masks_to_booleans(Bytes* r) {
  if constexpr (Size > 1) {
    narrow_block<Unsigned<Size>, Unsigned<Size / 2>, Vectors>(r);
    masks_to_booleans<Size / 2, Vectors / 2>(r);
  } else {
    LT_UNROLL
    for (size_t i = 0; i < Vectors; ++i) r[i] &= 1;
  }
}

template <size_t Size, size_t Vectors>
LT_INLINE void booleans_to_masks(Bytes* r) {
  if constexpr (Size > 1) {
    booleans_to_masks<Size / 2, Vectors / 2>(r);
    widen_block<Signed<Size / 2>, Signed<Size>, Vectors>(r);
  } else {
    LT_UNROLL
    for (size_t i = 0; i < Vectors; ++i) r[i] = (Bytes)(r[i] != 0);
  }
}

template <class Masks, size_t Size>
struct Test {
  template <size_t Vectors>
  static LT_INLINE void apply(Bytes* r, Operands operands) {
    Masks::template apply<Vectors>(r, operands);
    masks_to_booleans<Size, Vectors>(r);
  }
};

template <size_t Size>
struct Where {
  template <size_t Vectors>
  static LT_INLINE void apply(Bytes* r, Operands operands) {
    booleans_to_masks<Size, Vectors>(r);
    with_first<Size>(operands, [&](auto yes) LT_LAMBDA {
      with_vectors<Size>(operands.second(), operands.step->second.is_splat, [&](auto no) LT_LAMBDA {
        LT_UNROLL
        for (size_t i = 0; i < Vectors; ++i) r[i] = (r[i] & yes(i)) | (~r[i] & no(i));
      });
    });
  }
};

template <Type Of>
StepKernel find_numeric(Op op, size_t width) {
  using T = Element<Of>;
  using W = Wrapping<T>;
  [[maybe_unused]] constexpr size_t size = sizeof(T);
  LT_STEP(kAdd, Binary<Add, W>);
  LT_STEP(kSubtract, Binary<Subtract, W>);
  LT_STEP(kSubtractFrom, Binary<SubtractFrom, W>);
  LT_STEP(kMultiply, Binary<Multiply, W>);
  LT_STEP(kNegative, Unary<Negative, W>);
  LT_STEP(kSquare, Unary<Square, W>);
  LT_STEP(kAbsolute, Unary<Absolute<T>, T>);
  LT_STEP(kMaximum, Binary<LaterExtreme<true, T>, T>);
  LT_STEP(kMinimum, Binary<LaterExtreme<false, T>, T>);
  LT_STEP(kMaximumOf, Binary<Extreme<true>, T>);
  LT_STEP(kMinimumOf, Binary<Extreme<false>, T>);
  LT_STEP(kEqual, Test<Binary<Equal, W>, size>);
  LT_STEP(kNotEqual, Test<Binary<NotEqual, W>, size>);
  LT_STEP(kLess, Test<Binary<Less, T>, size>);
  LT_STEP(kLessEqual, Test<Binary<LessEqual, T>, size>);
  LT_STEP(kGreater, Test<Binary<Greater, T>, size>);
  LT_STEP(kGreaterEqual, Test<Binary<GreaterEqual, T>, size>);
  LT_STEP(kToBool, Test<Unary<IsNonzero, W>, size>);
  LT_STEP(kWhere, Where<size>);
  LT_STEP(kSquareRoot, Unary<SquareRoot<T>, T>);
  LT_STEP(kRint, Unary<Round<kRint, T>, T>);
  LT_STEP(kFloor, Unary<Round<kFloor, T>, T>);
  LT_STEP(kCeil, Unary<Round<kCeil, T>, T>);
  LT_STEP(kTrunc, Unary<Round<kTrunc, T>, T>);
  LT_STEP(kIsNan, Test<Unary<Is<kIsNan, T>, T>, size>);
  LT_STEP(kIsInf, Test<Unary<Is<kIsInf, T>, T>, size>);
  LT_STEP(kIsFinite, Test<Unary<Is<kIsFinite, T>, T>, size>);
  LT_STEP(kAtLeast, Binary<AtLeast, T>);
  LT_STEP(kAtMost, Binary<AtMost, T>);
  LT_STEP(kBitwiseAnd, Binary<BitAnd, W>);
  LT_STEP(kBitwiseOr, Binary<BitOr, W>);
  LT_STEP(kBitwiseXor, Binary<BitXor, W>);
  LT_STEP(kInvert, Unary<Invert, W>);
  return nullptr;
}

// Any nonzero byte counts as true, as in NumPy.
StepKernel find_boolean(Op op, size_t width) {
  constexpr Type Of = kB1;
  using T = uint8_t;
  LT_STEP(kLogicalAnd, Binary<LogicalAnd, T>);
  LT_STEP(kBitwiseAnd, Binary<LogicalAnd, T>);
  LT_STEP(kLogicalOr, Binary<LogicalOr, T>);
  LT_STEP(kBitwiseOr, Binary<LogicalOr, T>);
  LT_STEP(kLogicalXor, Binary<LogicalXor, T>);
  LT_STEP(kBitwiseXor, Binary<LogicalXor, T>);
  LT_STEP(kAdd, Binary<LogicalOr, T>);
  LT_STEP(kMaximum, Binary<LogicalOr, T>);
  LT_STEP(kMaximumOf, Binary<LogicalOr, T>);
  LT_STEP(kMultiply, Binary<LogicalAnd, T>);
  LT_STEP(kMinimum, Binary<LogicalAnd, T>);
  LT_STEP(kMinimumOf, Binary<LogicalAnd, T>);
  LT_STEP(kEqual, Binary<LogicalEqual, T>);
  LT_STEP(kNotEqual, Binary<LogicalXor, T>);
  LT_STEP(kLogicalNot, Unary<LogicalNot, T>);
  LT_STEP(kInvert, Unary<LogicalNot, T>);
  LT_STEP(kToBool, Test<Unary<IsNonzero, T>, 1>);
  LT_STEP(kWhere, Where<1>);
  return nullptr;
}

}  // namespace

StepKernel find_arithmetic(Op op, Type type, size_t width) {
  if (type == kB1) return find_boolean(op, width);
  return visit_type(type, [&](auto of) { return find_numeric<of()>(op, width); });
}

}  // namespace lt::LT_ISA
