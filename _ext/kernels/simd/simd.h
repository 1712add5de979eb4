// The vector primitives of the instruction set being compiled. Only its header names intrinsics.
#pragma once

#if defined(__AVX512BW__)
#include "avx512.h"
#elif defined(__AVX2__)
#include "avx2.h"
#elif defined(__SSE4_2__)
#include "sse4.h"
#elif defined(__aarch64__) && !defined(LT_PORTABLE)
#include "neon.h"
#else
#define LT_VECTOR_BYTES 16
#include "portable.h"
namespace lt::LT_ISA {
using namespace portable;
}
#endif
