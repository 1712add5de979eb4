// The steps of `exact=False`, which are within 4 units in the last place.
//
// A function has three parts. `is_usual` picks the lanes that `apply` can take with no special
// value and no flag but underflow; `apply` may rule out more. The others are given a 1 meanwhile,
// and then go to `rarely`. That is the C library's function, so its special values and its flags
// are NumPy's.
#include "../steps/step.h"
#include "angles.h"
#include "exponentials.h"

namespace lt::LT_ISA {
namespace {

template <class T>
__attribute__((noinline)) void mend(T* results, const T* x, const T* y,
                                    const Signed<sizeof(T)>* usual, T (*rarely)(T, T)) {
  for (size_t lane = 0; lane < kVector / sizeof(T); ++lane)
    if (!usual[lane]) results[lane] = rarely(x[lane], y[lane]);
}

// One copy serves every width of chain. Beside a polynomial, a block would not stay in registers.
template <class Function, class T>
__attribute__((noinline)) void apply_to(Vec<T>* block, size_t vectors, const char* second,
                                        size_t step) {
  using V = Vec<T>;
  const auto has_any = [](auto mask) LT_LAMBDA { return nonzero_bytes((Bytes)mask) != 0; };
  for (V* at = block; at != block + vectors; ++at, second += step) {
    V x = *at, y = load<V>(second);
    auto usual = Function::is_usual(x, y);
    if (__builtin_expect(has_any(~usual), false)) {
      x = usual ? x : broadcast(T(1));
      y = usual ? y : broadcast(T(1));
    }
    const V result = Function::apply(x, y, usual);
    if (__builtin_expect(has_any(~usual), false)) {
      const V firsts = *at, seconds = load<V>(second);
      const auto were_usual = usual;
      *at = result;
      mend((T*)at, (const T*)&firsts, (const T*)&seconds, (const Signed<sizeof(T)>*)&were_usual,
           Function::rarely);
    } else {
      *at = result;
    }
  }
}

template <class Function, class T, int Arity>
struct Inexact {
  template <size_t Vectors>
  static LT_INLINE void apply(Bytes* r, Operands operands) {
    Vec<T> block[Vectors];
    Bytes splat;
    const char* second = (const char*)block;
    size_t step = kVector;
    LT_UNROLL
    for (size_t i = 0; i < Vectors; ++i) block[i] = (Vec<T>)r[i];
    if constexpr (Arity == 2) {
      second = operands.first();
      if (operands.step->first.is_splat) {
        splat = load_splat<sizeof(T)>(second);
        second = (const char*)&splat;
        step = 0;
      }
    }
    apply_to<Function, T>(block, Vectors, second, step);
    LT_UNROLL
    for (size_t i = 0; i < Vectors; ++i) r[i] = (Bytes)block[i];
  }
};

template <Type Of>
StepKernel find_for(Op op, size_t width) {
  using T = Element<Of>;
#define LT_FUNCTION(Family, Name) \
  LT_STEP(k##Name, Inexact<typename Family<T>::Name, T, kOperations[k##Name].arity>)
  LT_FUNCTION(Exponentials, Exp);
  LT_FUNCTION(Exponentials, Exp2);
  LT_FUNCTION(Exponentials, Expm1);
  LT_FUNCTION(Exponentials, Log);
  LT_FUNCTION(Exponentials, Log2);
  LT_FUNCTION(Exponentials, Log10);
  LT_FUNCTION(Exponentials, Log1p);
  LT_FUNCTION(Exponentials, Power);
  LT_FUNCTION(Exponentials, CubeRoot);
  LT_FUNCTION(Exponentials, Hypot);
  LT_FUNCTION(Exponentials, Tanh);
  LT_FUNCTION(Angles, Sine);
  LT_FUNCTION(Angles, Cosine);
  LT_FUNCTION(Angles, Tangent);
  LT_FUNCTION(Angles, Arctan);
  LT_FUNCTION(Angles, Arctan2);
  LT_FUNCTION(Angles, Arcsin);
  LT_FUNCTION(Angles, Arccos);
  return nullptr;
}

}  // namespace

StepKernel find_inexact(Op op, Type type, size_t width) {
  if (type == kF4) return find_for<kF4>(op, width);
  return type == kF8 ? find_for<kF8>(op, width) : nullptr;
}

}  // namespace lt::LT_ISA
