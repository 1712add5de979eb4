// The bodies of the steps that move a block into or out of the registers.
#pragma once

#include "step.h"

namespace lt::LT_ISA {

template <size_t Size>
struct Load {
  template <size_t Vectors>
  static LT_INLINE void apply(Bytes* r, Operands operands) {
    with_first<Size>(operands, [&](auto vector) LT_LAMBDA {
      LT_UNROLL
      for (size_t i = 0; i < Vectors; ++i) r[i] = vector(i);
    });
  }
};

struct Store {
  template <size_t Vectors>
  static LT_INLINE void apply(Bytes* r, Operands operands) {
    char* to = operands.first();
    LT_UNROLL
    for (size_t i = 0; i < Vectors; ++i) store(to + i * kVector, r[i]);
  }
};

// The last step of a chain, which jumps to no other.
struct Finish {
  template <size_t Vectors>
  static LT_INLINE void apply(Bytes* r, Operands operands, bool streaming) {
    if (!streaming) return Store::apply<Vectors>(r, operands);
    char* to = operands.first();
    LT_UNROLL
    for (size_t i = 0; i < Vectors; ++i) stream(to + i * kVector, r[i]);
  }
};

}  // namespace lt::LT_ISA
