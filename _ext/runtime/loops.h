// Steps that neither the register kernels nor NumPy supply, in the form of NumPy's inner loops.
#pragma once

#include <cstdint>

#include "../kernels/api.h"

namespace lt {

using Loop = void (*)(char** args, const intptr_t* count, const intptr_t* strides, void* data);

// What `data` points to.
struct LoopParams {
  uint64_t offset;  // kField: where the part starts in its element.
  uint64_t numerator, denominator_low, denominator_high;  // kPixelLoop, as are the next two.
  Rounding rounding;
  bool saturate;
};

// These give null where there is no loop. kField is found by the type of the part.
Loop find_loop(Op op, Type type);
Loop find_cast_loop(Type from, Type to);

}  // namespace lt
