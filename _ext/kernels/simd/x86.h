// What SSE4.2, AVX2 and AVX-512 share.
#pragma once

#include <immintrin.h>

#include "portable.h"

namespace lt::LT_ISA {

LT_INLINE void stream_fence() { _mm_sfence(); }
LT_INLINE void stream_lanes(char* to, Lane value) {
  _mm_stream_si128((__m128i*)to, (__m128i)value);
}

#if defined(__AVX__)
// SSE code that meets dirty upper halves pays some hundred cycles. Compilers clear them on leaving
// a function, but not after a call that took vectors as arguments.
struct ClearUpperHalves {
  LT_INLINE ~ClearUpperHalves() { _mm256_zeroupper(); }
};
#endif

template <Op How>
constexpr int kRoundingMode = _MM_FROUND_NO_EXC | (How == kFloor   ? _MM_FROUND_TO_NEG_INF
                                                   : How == kCeil  ? _MM_FROUND_TO_POS_INF
                                                   : How == kTrunc ? _MM_FROUND_TO_ZERO
                                                                   : _MM_FROUND_TO_NEAREST_INT);

// One instruction, which compilers do not always find for floats. For up to 32 bytes.
template <bool Greater, class V>
LT_INLINE V pick_narrow(V a, V b) {
  if constexpr (std::is_same_v<V, Vec<float, kLane>>)
    return Greater ? _mm_max_ps(a, b) : _mm_min_ps(a, b);
  else if constexpr (std::is_same_v<V, Vec<double, kLane>>)
    return Greater ? _mm_max_pd(a, b) : _mm_min_pd(a, b);
#if defined(__AVX__)
  else if constexpr (std::is_same_v<V, Vec<float, 32>>)
    return Greater ? _mm256_max_ps(a, b) : _mm256_min_ps(a, b);
  else if constexpr (std::is_same_v<V, Vec<double, 32>>)
    return Greater ? _mm256_max_pd(a, b) : _mm256_min_pd(a, b);
#endif
  else return portable::pick<Greater>(a, b);
}

template <size_t Size>
LT_INLINE __m128i load_low(const char* from) {
  if constexpr (Size == 4) return _mm_cvtsi32_si128(load<int32_t>(from));
  else if constexpr (Size == 8) return _mm_cvtsi64_si128(load<int64_t>(from));
  else return (__m128i)load<Lane>(from);
}

}  // namespace lt::LT_ISA
