// Vector primitives that change the size of the elements.
#pragma once

#include "simd.h"

namespace lt::LT_ISA {

// Converts one half of a vector to a type of twice the size.
template <class From, class To, size_t Half>
LT_INLINE Bytes widen(Bytes value) {
#if defined(__AVX2__)
  // GCC splits these conversions into two narrow ones and joins the results.
  const __m128i half = (__m128i)lane_of(value, Half);
  if constexpr (std::is_same_v<From, float>) return (Bytes)_mm256_cvtps_pd((__m128)half);
  else if constexpr (std::is_same_v<To, double>) return (Bytes)_mm256_cvtepi32_pd(half);
  else if constexpr (std::is_same_v<From, uint8_t>) return (Bytes)_mm256_cvtepu8_epi16(half);
  else if constexpr (std::is_same_v<From, int8_t>) return (Bytes)_mm256_cvtepi8_epi16(half);
  else if constexpr (std::is_same_v<From, uint16_t>) return (Bytes)_mm256_cvtepu16_epi32(half);
  else if constexpr (std::is_same_v<From, int16_t>) return (Bytes)_mm256_cvtepi16_epi32(half);
  else if constexpr (std::is_same_v<From, uint32_t>) return (Bytes)_mm256_cvtepu32_epi64(half);
  else return (Bytes)_mm256_cvtepi32_epi64(half);
#else
  return (Bytes)half_of<Half>(__builtin_convertvector((Vec<From>)value, Vec<To, 2 * kVector>));
#endif
}

template <class V, size_t... I>
LT_INLINE V even_elements(V low, V high, std::index_sequence<I...>) {
  return __builtin_shufflevector(low, high, (2 * I + (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__))...);
}

// Converts two vectors to one of a type of half the size. Integers keep their low bits.
template <class From, class To>
LT_INLINE Bytes narrow(Bytes low, Bytes high) {
  if constexpr (std::is_integral_v<From>) {
#if defined(__AVX2__)
    if constexpr (sizeof(From) <= 4) {
      constexpr From kLow = Unsigned<sizeof(To)>(-1);
      const auto a = (__m256i)((Vec<From>)low & kLow), b = (__m256i)((Vec<From>)high & kLow);
      return (Bytes)_mm256_permute4x64_epi64(
          sizeof(From) == 4 ? _mm256_packus_epi32(a, b) : _mm256_packus_epi16(a, b), 0xD8);
    }
#endif
    return (Bytes)even_elements((Vec<To>)low, (Vec<To>)high,
                                std::make_index_sequence<kVector / sizeof(To)>{});
  } else {
#if defined(__AVX2__)
    if constexpr (std::is_integral_v<To>)
      return (Bytes)_mm256_set_m128i(_mm256_cvttpd_epi32((__m256d)high),
                                     _mm256_cvttpd_epi32((__m256d)low));
    else
      return (Bytes)_mm256_set_m128(_mm256_cvtpd_ps((__m256d)high), _mm256_cvtpd_ps((__m256d)low));
#else
    return (Bytes) __builtin_convertvector(join((Vec<From>)low, (Vec<From>)high), Vec<To>);
#endif
  }
}

// The low byte of each int32 of four vectors.
LT_INLINE Bytes low_bytes(const Bytes* four) {
#if defined(__AVX2__)
  const auto low = [&](int i) { return (__m256i)((Vec<uint32_t>)four[i] & 0xFF); };
  const __m256i packed =
      _mm256_packus_epi16(_mm256_packus_epi32(low(0), low(1)), _mm256_packus_epi32(low(2), low(3)));
  return (Bytes)_mm256_permutevar8x32_epi32(packed, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
#else
  return narrow<uint16_t, uint8_t>(narrow<uint32_t, uint16_t>(four[0], four[1]),
                                   narrow<uint32_t, uint16_t>(four[2], four[3]));
#endif
}

// Loads as many 8- or 16-bit integers as make one vector of int32.
template <class From>
LT_INLINE Bytes load_as_int32(const char* from) {
  const auto few = load<Vec<From, kVector / 4 * sizeof(From)>>(from);
#if defined(__SSE4_2__)
  __m128i packed;
  if constexpr (sizeof few == 4) packed = _mm_cvtsi32_si128((int32_t)few);
  else if constexpr (sizeof few == 8) packed = _mm_cvtsi64_si128((int64_t)few);
  else packed = (__m128i)few;
#if defined(__AVX2__)
#define LT_EXTEND(kind) (Bytes) _mm256_cvt##kind##_epi32(packed)
#else
#define LT_EXTEND(kind) (Bytes) _mm_cvt##kind##_epi32(packed)
#endif
  if constexpr (sizeof(From) == 1)
    return std::is_signed_v<From> ? LT_EXTEND(epi8) : LT_EXTEND(epu8);
  else return std::is_signed_v<From> ? LT_EXTEND(epi16) : LT_EXTEND(epu16);
#undef LT_EXTEND
#else
  return (Bytes) __builtin_convertvector(few, Vec<int32_t>);
#endif
}

#if defined(__F16C__)
#define LT_HAS_HALF
template <size_t Half>
LT_INLINE Bytes half_to_float(Bytes value) {
  return (Bytes)_mm256_cvtph_ps((__m128i)lane_of(value, Half));
}
LT_INLINE Bytes float_to_half(Bytes low, Bytes high) {
  return (Bytes)_mm256_set_m128i(_mm256_cvtps_ph((__m256)high, _MM_FROUND_TO_NEAREST_INT),
                                 _mm256_cvtps_ph((__m256)low, _MM_FROUND_TO_NEAREST_INT));
}
#elif defined(LT_NEON)
#define LT_HAS_HALF
template <size_t Half>
LT_INLINE Bytes half_to_float(Bytes value) {
  return (Bytes)vcvt_f32_f16((float16x4_t)half_of<Half>(value));
}
LT_INLINE Bytes float_to_half(Bytes low, Bytes high) {
  return (Bytes)vcvt_high_f16_f32(vcvt_f16_f32((float32x4_t)low), (float32x4_t)high);
}
#endif

}  // namespace lt::LT_ISA
