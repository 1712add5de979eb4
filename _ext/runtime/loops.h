// Steps that neither the register kernels nor NumPy supply, in the form of NumPy's inner loops.
#pragma once

#include <cstdint>

namespace lt {

using Loop = void (*)(char** args, const intptr_t* count, const intptr_t* strides, void* data);

// What `data` points to.
struct LoopParams {
  uint64_t values[5];
};

// "swap_bytes" and "where" take no values. "field": the offset of the real or imaginary part.
// "pixel": the numerator, the denominator's low and high words, the rounding, whether to saturate.
Loop find_loop(const char* name, const char* type);
Loop find_cast_loop(const char* from, const char* to);

}  // namespace lt
