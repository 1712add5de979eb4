// Compiled once for each instruction set. Reading it takes as long as compiling a small kernel.
#include "../kernels/simd/simd.h"
