// The primitives of portable.h for SSE4.2.
#pragma once

#define LT_VECTOR_BYTES 16
#include "x86.h"

namespace lt::LT_ISA {

using portable::ClearUpperHalves;
using portable::lane_of;
using portable::less;
using portable::load_lanes;
using portable::low_bytes;
using portable::multiply_add;
using portable::narrow;
using portable::widen;

constexpr size_t kNarrowestVariableShift = 8;

LT_INLINE void stream(char* to, Bytes value) { _mm_stream_si128((__m128i*)to, (__m128i)value); }

LT_INLINE uint64_t nonzero_bytes(Bytes value) {
  return uint16_t(~_mm_movemask_epi8((__m128i)(value == 0)));
}

LT_INLINE Bytes shuffle_bytes(Bytes value, Bytes mask) {
  return (Bytes)_mm_shuffle_epi8((__m128i)value, (__m128i)mask);
}

template <class T>
LT_INLINE Vec<T> square_root(Vec<T> value) {
  if constexpr (sizeof(T) == 4) return _mm_sqrt_ps(value);
  else return _mm_sqrt_pd(value);
}

template <Op How, class T>
LT_INLINE Vec<T> round_to_whole(Vec<T> value) {
  if constexpr (sizeof(T) == 4) return _mm_round_ps(value, kRoundingMode<How>);
  else return _mm_round_pd(value, kRoundingMode<How>);
}

LT_INLINE Vec<uint16_t> high_product(Vec<uint16_t> value, uint16_t factor) {
  return (Vec<uint16_t>)_mm_mulhi_epu16((__m128i)value, (__m128i)broadcast(factor));
}

template <size_t Half>
LT_INLINE Vec<int32_t> half_product(Vec<int32_t> a, Vec<int32_t> b) {
  return (Vec<int32_t>)_mm_madd_epi16((__m128i)(a & (Half ? ~0xFFFF : 0xFFFF)), (__m128i)b);
}

LT_INLINE Vec<uint64_t> wide_product(Vec<uint64_t> a, Vec<uint64_t> b) {
  return (Vec<uint64_t>)_mm_mul_epu32((__m128i)a, (__m128i)b);
}

template <class From>
LT_INLINE Bytes load_as_int32(const char* from) {
  const __m128i few = load_low<kVector / 4 * sizeof(From)>(from);
  if constexpr (std::is_same_v<From, int8_t>) return (Bytes)_mm_cvtepi8_epi32(few);
  else if constexpr (std::is_same_v<From, uint8_t>) return (Bytes)_mm_cvtepu8_epi32(few);
  else if constexpr (std::is_same_v<From, int16_t>) return (Bytes)_mm_cvtepi16_epi32(few);
  else return (Bytes)_mm_cvtepu16_epi32(few);
}

template <bool Greater, class V>
LT_INLINE V pick(V a, V b) {
  return pick_narrow<Greater>(a, b);
}

}  // namespace lt::LT_ISA
