// The primitives of portable.h for AVX2, and float16 by F16C.
#pragma once

#define LT_VECTOR_BYTES 32
#define LT_HAS_HALF
#include "x86.h"

namespace lt::LT_ISA {

constexpr size_t kNarrowestVariableShift = 4;

LT_INLINE Bytes load_lanes(const char* first, const char* second) {
  return (Bytes)_mm256_inserti128_si256(_mm256_castsi128_si256((__m128i)load<Lane>(first)),
                                        (__m128i)load<Lane>(second), 1);
}

LT_INLINE Lane lane_of(Bytes value, size_t index) {
  return (Lane)(index ? _mm256_extracti128_si256((__m256i)value, 1)
                      : _mm256_castsi256_si128((__m256i)value));
}

LT_INLINE void stream(char* to, Bytes value) { _mm256_stream_si256((__m256i*)to, (__m256i)value); }

LT_INLINE void stream_lanes(char* to, Bytes value) {
  stream_lanes(to, lane_of(value, 0));
  stream_lanes(to + kLane, lane_of(value, 1));
}

LT_INLINE uint64_t nonzero_bytes(Bytes value) {
  return uint32_t(~_mm256_movemask_epi8((__m256i)(value == 0)));
}

LT_INLINE Bytes shuffle_bytes(Bytes value, Bytes mask) {
  return (Bytes)_mm256_shuffle_epi8((__m256i)value, (__m256i)mask);
}

template <class T>
LT_INLINE Vec<T> square_root(Vec<T> value) {
  if constexpr (sizeof(T) == 4) return _mm256_sqrt_ps(value);
  else return _mm256_sqrt_pd(value);
}

template <class T>
LT_INLINE Vec<T> multiply_add(Vec<T> a, Vec<T> b, Vec<T> c) {
  if constexpr (sizeof(T) == 4) return _mm256_fmadd_ps(a, b, c);
  else return _mm256_fmadd_pd(a, b, c);
}

template <Op How, class T>
LT_INLINE Vec<T> round_to_whole(Vec<T> value) {
  if constexpr (sizeof(T) == 4) return _mm256_round_ps(value, kRoundingMode<How>);
  else return _mm256_round_pd(value, kRoundingMode<How>);
}

LT_INLINE Vec<uint16_t> high_product(Vec<uint16_t> value, uint16_t factor) {
  return (Vec<uint16_t>)_mm256_mulhi_epu16((__m256i)value, (__m256i)broadcast(factor));
}

template <size_t Half>
LT_INLINE Vec<int32_t> half_product(Vec<int32_t> a, Vec<int32_t> b) {
  return (Vec<int32_t>)_mm256_madd_epi16((__m256i)(a & (Half ? ~0xFFFF : 0xFFFF)), (__m256i)b);
}

LT_INLINE Vec<uint64_t> wide_product(Vec<uint64_t> a, Vec<uint64_t> b) {
  return (Vec<uint64_t>)_mm256_mul_epu32((__m256i)a, (__m256i)b);
}

template <class From>
LT_INLINE Bytes load_as_int32(const char* from) {
  const __m128i few = load_low<kVector / 4 * sizeof(From)>(from);
  if constexpr (std::is_same_v<From, int8_t>) return (Bytes)_mm256_cvtepi8_epi32(few);
  else if constexpr (std::is_same_v<From, uint8_t>) return (Bytes)_mm256_cvtepu8_epi32(few);
  else if constexpr (std::is_same_v<From, int16_t>) return (Bytes)_mm256_cvtepi16_epi32(few);
  else return (Bytes)_mm256_cvtepu16_epi32(few);
}

template <bool Greater, class V>
LT_INLINE V pick(V a, V b) {
  return pick_narrow<Greater>(a, b);
}

// A NaN raises no "invalid" flag, which would send the tile to be replayed.
template <bool OrEqual, class V>
LT_INLINE Bytes less(V a, V b) {
  constexpr int kQuiet = OrEqual ? _CMP_LE_OQ : _CMP_LT_OQ;
  if constexpr (std::is_same_v<V, Vec<float>>) return (Bytes)_mm256_cmp_ps(a, b, kQuiet);
  else if constexpr (std::is_same_v<V, Vec<double>>) return (Bytes)_mm256_cmp_pd(a, b, kQuiet);
  else return portable::less<OrEqual>(a, b);
}

template <class From, class To, size_t Half>
LT_INLINE Bytes widen(Bytes value) {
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
}

template <class From, class To>
LT_INLINE Bytes narrow(Bytes low, Bytes high) {
  if constexpr (std::is_same_v<To, float>) {
    return (Bytes)_mm256_set_m128(_mm256_cvtpd_ps((__m256d)high), _mm256_cvtpd_ps((__m256d)low));
  } else if constexpr (std::is_same_v<From, double>) {
    return (Bytes)_mm256_set_m128i(_mm256_cvttpd_epi32((__m256d)high),
                                   _mm256_cvttpd_epi32((__m256d)low));
  } else if constexpr (sizeof(From) <= 4) {
    constexpr From kLow = Unsigned<sizeof(To)>(-1);
    const auto a = (__m256i)((Vec<From>)low & kLow), b = (__m256i)((Vec<From>)high & kLow);
    return (Bytes)_mm256_permute4x64_epi64(
        sizeof(From) == 4 ? _mm256_packus_epi32(a, b) : _mm256_packus_epi16(a, b), 0xD8);
  } else {
    return portable::narrow<From, To>(low, high);
  }
}

LT_INLINE Bytes low_bytes(const Bytes* four) {
  const auto low = [&](int i) { return (__m256i)((Vec<uint32_t>)four[i] & 0xFF); };
  const __m256i packed =
      _mm256_packus_epi16(_mm256_packus_epi32(low(0), low(1)), _mm256_packus_epi32(low(2), low(3)));
  return (Bytes)_mm256_permutevar8x32_epi32(packed, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}

template <size_t Half>
LT_INLINE Bytes half_to_float(Bytes value) {
  return (Bytes)_mm256_cvtph_ps((__m128i)lane_of(value, Half));
}

LT_INLINE Bytes float_to_half(Bytes low, Bytes high) {
  return (Bytes)_mm256_set_m128i(_mm256_cvtps_ph((__m256)high, _MM_FROUND_TO_NEAREST_INT),
                                 _mm256_cvtps_ph((__m256)low, _MM_FROUND_TO_NEAREST_INT));
}

}  // namespace lt::LT_ISA
