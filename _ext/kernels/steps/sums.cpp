// The commonest chains that sum, as loops that keep their totals in registers: dot products,
// squared norms and squared distances. They add in the order of the steps, so the bits are the
// same.
#include "../lookahead.h"
#include "../simd/operators.h"
#include "step.h"

namespace lt::LT_ISA {
namespace {

LT_OPERATOR(SquaredDifference, (a - b) * (a - b));

template <class T, bool IsSplat>
LT_INLINE Vec<T> vector_of(const char* block, size_t i) {
  if constexpr (IsSplat) return (Vec<T>)load_splat<sizeof(T)>(block);
  else return load<Vec<T>>(block + i * kVector);
}

template <class T, class Term, bool IsSplatA, bool IsSplatB>
void sum_blocks(const char* a, const char* b, ptrdiff_t a_pitch, ptrdiff_t b_pitch, char* sums,
                size_t size, size_t rows, Lookahead* lookahead) {
  constexpr size_t kBlock = kRegisters * kVector;
  Fetcher fetcher(lookahead);
  for (size_t done = 0; done < size; done += kBlock) {
    const size_t at = smaller(done, size - kBlock);
    const char *left = a + (IsSplatA ? 0 : at), *right = b + (IsSplatB ? 0 : at);
    Vec<T> totals[kRegisters] = {};
    for (size_t row = 0; row < rows; ++row, left += a_pitch, right += b_pitch) {
      if (lookahead) fetcher.tick_for(kBlock);
      LT_UNROLL
      for (size_t i = 0; i < kRegisters; ++i)
        totals[i] += Term::apply(vector_of<T, IsSplatA>(left, i), vector_of<T, IsSplatB>(right, i));
    }
    LT_UNROLL
    for (size_t i = 0; i < kRegisters; ++i) store(sums + at + i * kVector, totals[i]);
  }
}

template <class T, class Term>
void sum_rows(const Chain& chain, char** slots, size_t count, size_t rows, const int64_t* strides,
              size_t ports) {
  const StepOperand a = chain.steps[0].first;
  const StepOperand b = std::is_same_v<Term, Square> ? a : chain.steps[1].first;
  const auto pitch = [&](StepOperand of) { return of.slot < ports ? strides[of.slot] : 0; };
  const auto sum =
      a.is_splat   ? b.is_splat ? sum_blocks<T, Term, true, true> : sum_blocks<T, Term, true, false>
      : b.is_splat ? sum_blocks<T, Term, false, true>
                   : sum_blocks<T, Term, false, false>;
  sum(slots[a.slot], slots[b.slot], pitch(a), pitch(b),
      slots[chain.steps[chain.step_count - 1].first.slot], count * sizeof(T), rows,
      chain.lookahead);
}

template <class T>
RowsKernel find_for(Op first, Op second) {
  if (first == kSubtract && second == kSquare) return sum_rows<T, SquaredDifference>;
  if (first == kMultiply && second == kNoOp) return sum_rows<T, Multiply>;
  return first == kSquare && second == kNoOp ? sum_rows<T, Square> : nullptr;
}

}  // namespace

RowsKernel find_sum(Op first, Op second, Type type) {
  if (type == kF4) return find_for<float>(first, second);
  return type == kF8 ? find_for<double>(first, second) : nullptr;
}

}  // namespace lt::LT_ISA
