// The cheap elementwise steps. They carry NumPy's names; "r" in front swaps the two operands.
#include "operators.h"
#include "step.h"

namespace lt::LT_ISA {
namespace {

LT_OPERATOR(Subtract, a - b);
LT_OPERATOR(SubtractFrom, b - a);
LT_OPERATOR(Divide, a / b);
LT_OPERATOR(DivideInto, b / a);
LT_OPERATOR(AtLeast, pick<true>(b, a));  // For bounds that are known not to be NaN.
LT_OPERATOR(AtMost, pick<false>(b, a));
LT_OPERATOR(BitAnd, a& b);
LT_OPERATOR(BitOr, a | b);
LT_OPERATOR(BitXor, a ^ b);
LT_OPERATOR(LogicalAnd, (a != 0) & (b != 0) & 1);
LT_OPERATOR(LogicalOr, ((a | b) != 0) & 1);
LT_OPERATOR(LogicalXor, ((a != 0) ^ (b != 0)) & 1);
LT_OPERATOR(Equal, a == b);
LT_OPERATOR(NotEqual, a != b);
LT_OPERATOR(Less, less<false>(a, b));
LT_OPERATOR(LessEqual, less<true>(a, b));
LT_OPERATOR(Greater, less<false>(b, a));
LT_OPERATOR(GreaterEqual, less<true>(b, a));

// These ignore b.
LT_OPERATOR(Negative, -a);
LT_OPERATOR(Square, a* a);
LT_OPERATOR(Invert, ~a);
LT_OPERATOR(LogicalNot, (a == 0) & 1);
LT_OPERATOR(IsNonzero, a != 0);

template <class T>
struct SquareRoot {
  static LT_INLINE Vec<T> apply(Vec<T> a, Vec<T>) { return square_root<T>(a); }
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

template <class Op, class T>
struct Unary {
  template <size_t Vectors>
  static LT_INLINE void apply(Bytes* r, Operands) {
    LT_UNROLL
    for (size_t i = 0; i < Vectors; ++i) r[i] = (Bytes)Op::apply((Vec<T>)r[i], (Vec<T>)r[i]);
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
    const char *yes = operands.first(), *no = operands.second();
    LT_UNROLL
    for (size_t i = 0; i < Vectors; ++i)
      r[i] = (r[i] & load<Bytes>(yes + i * kVector)) | (~r[i] & load<Bytes>(no + i * kVector));
  }
};

#define LT_STEP(text, ...) \
  if (same(name, text)) return step_for<__VA_ARGS__, sizeof(T)>(width)

template <class T>
StepKernel find_numeric(const char* name, size_t width) {
  using W = Wrapping<T>;
  constexpr size_t size = sizeof(T);
  LT_STEP("add", Binary<Add, W>);
  LT_STEP("subtract", Binary<Subtract, W>);
  LT_STEP("rsubtract", Binary<SubtractFrom, W>);
  LT_STEP("multiply", Binary<Multiply, W>);
  LT_STEP("negative", Unary<Negative, W>);
  LT_STEP("square", Unary<Square, W>);
  LT_STEP("absolute", Unary<Absolute<T>, T>);
  LT_STEP("maximum", Binary<Extreme<true>, T>);
  LT_STEP("minimum", Binary<Extreme<false>, T>);
  LT_STEP("equal", Test<Binary<Equal, W>, size>);
  LT_STEP("not_equal", Test<Binary<NotEqual, W>, size>);
  LT_STEP("less", Test<Binary<Less, T>, size>);
  LT_STEP("less_equal", Test<Binary<LessEqual, T>, size>);
  LT_STEP("greater", Test<Binary<Greater, T>, size>);
  LT_STEP("greater_equal", Test<Binary<GreaterEqual, T>, size>);
  LT_STEP("to_b1", Test<Unary<IsNonzero, W>, size>);
  LT_STEP("where", Where<size>);
  if constexpr (std::is_floating_point_v<T>) {
    LT_STEP("divide", Binary<Divide, T>);
    LT_STEP("rdivide", Binary<DivideInto, T>);
    LT_STEP("sqrt", Unary<SquareRoot<T>, T>);
    LT_STEP("at_least", Binary<AtLeast, T>);
    LT_STEP("at_most", Binary<AtMost, T>);
  } else {
    LT_STEP("bitwise_and", Binary<BitAnd, W>);
    LT_STEP("bitwise_or", Binary<BitOr, W>);
    LT_STEP("bitwise_xor", Binary<BitXor, W>);
    LT_STEP("invert", Unary<Invert, W>);
  }
  return nullptr;
}

// Any nonzero byte counts as true, as in NumPy.
StepKernel find_boolean(const char* name, size_t width) {
  using T = uint8_t;
  for (const char* text : {"logical_and", "bitwise_and"}) LT_STEP(text, Binary<LogicalAnd, T>);
  for (const char* text : {"logical_or", "bitwise_or"}) LT_STEP(text, Binary<LogicalOr, T>);
  for (const char* text : {"logical_xor", "bitwise_xor"}) LT_STEP(text, Binary<LogicalXor, T>);
  for (const char* text : {"logical_not", "invert"}) LT_STEP(text, Unary<LogicalNot, T>);
  LT_STEP("to_b1", Test<Unary<IsNonzero, T>, 1>);
  LT_STEP("where", Where<1>);
  return nullptr;
}

}  // namespace

StepKernel find_arithmetic(const char* name, const char* type, size_t width) {
  if (same(type, "b1")) return find_boolean(name, width);
  if (type[0] == 'c' || same(type, "f2"))
    if (!same(name, "where")) return nullptr;
  return visit_type(type, [&](auto value) { return find_numeric<decltype(value)>(name, width); });
}

}  // namespace lt::LT_ISA
