// The commonest pairs of steps on floats as one, which saves a jump. Each half is the body of the
// single step and reads its own Step, so a pair has the same operands and the same bits.
#include "../simd/operators.h"
#include "transfers.h"

namespace lt::LT_ISA {
namespace {

template <class First, class Second>
LT_STEP_ABI void pair_of(const Step* step, char* const* slots, size_t index, bool stream,
                         LT_BLOCK) {
  Bytes r[kRegisters] = {r0, r1, r2, r3, r4, r5, r6, r7};
  First::template apply<kRegisters>(r, Operands{step, slots, index});
  if constexpr (std::is_same_v<Second, Finish>) {
    Finish::apply<kRegisters>(r, Operands{step + 1, slots, index}, stream);
  } else {
    Second::template apply<kRegisters>(r, Operands{step + 1, slots, index});
    LT_JUMP_TO(step + 2);
  }
}

// Calls `visit` with the body of an operation that can be either half of a pair.
template <class T, class Visit>
StepKernel visit_body(Op op, Visit visit) {
  switch (op) {
    case kAdd: return visit(Binary<Add, T>{});
    case kSubtract: return visit(Binary<Subtract, T>{});
    case kMultiply: return visit(Binary<Multiply, T>{});
    case kSquare: return visit(Unary<Square, T>{});
    default: return nullptr;
  }
}

template <class T>
StepKernel find_for(Op first_op, Op second_op) {
  const auto after = [&](auto first) {
    const auto pair = [](auto second) {
      return (StepKernel)pair_of<decltype(first), decltype(second)>;
    };
    if (second_op == kStore) return pair(Store{});
    if (second_op == kFinish) return pair(Finish{});
    return visit_body<T>(second_op, pair);
  };
  return first_op == kLoad ? after(Load<sizeof(T)>{}) : visit_body<T>(first_op, after);
}

}  // namespace

StepKernel find_pair(Op first, Op second, Type type) {
  if (type == kF4) return find_for<float>(first, second);
  return type == kF8 ? find_for<double>(first, second) : nullptr;
}

}  // namespace lt::LT_ISA
