// The primitives of portable.h for AVX-512 F, BW, DQ and VL, float16, and masked loads and stores.
#pragma once

#define LT_VECTOR_BYTES 64
#define LT_HAS_HALF
#define LT_HAS_MASKS
#include "x86.h"

namespace lt::LT_ISA {

constexpr size_t kNarrowestVariableShift = 2;

// A bit for each of the first `size` bytes, of which there are under 256.
LT_INLINE uint64_t first_bytes(size_t size) { return _bzhi_u64(~uint64_t(0), size); }

// Bytes outside the mask are not touched, so they may lie on a page that is not there.
LT_INLINE Bytes load_masked(const char* from, uint64_t mask, Bytes others = Bytes{}) {
  return (Bytes)_mm512_mask_loadu_epi8((__m512i)others, mask, from);
}

LT_INLINE void store_masked(char* to, uint64_t mask, Bytes value) {
  _mm512_mask_storeu_epi8(to, mask, (__m512i)value);
}

LT_INLINE uint64_t nonzero_bytes(Bytes value) {
  return _mm512_test_epi8_mask((__m512i)value, (__m512i)value);
}

// These have a bit of the mask for each cell of `Size` bytes.
template <size_t Size>
LT_INLINE void store_cells(char* to, uint64_t mask, Bytes value) {
  if constexpr (Size == 1) _mm512_mask_storeu_epi8(to, mask, (__m512i)value);
  else if constexpr (Size == 2) _mm512_mask_storeu_epi16(to, mask, (__m512i)value);
  else if constexpr (Size == 4) _mm512_mask_storeu_epi32(to, mask, (__m512i)value);
  else _mm512_mask_storeu_epi64(to, mask, (__m512i)value);
}

template <size_t Size>
LT_INLINE Bytes compress_cells(uint64_t mask, Bytes value) {
  if constexpr (Size == 4) return (Bytes)_mm512_maskz_compress_epi32(mask, (__m512i)value);
  else return (Bytes)_mm512_maskz_compress_epi64(mask, (__m512i)value);
}

template <size_t Size>
LT_INLINE Bytes expand_cells(uint64_t mask, Bytes value) {
  if constexpr (Size == 4) return (Bytes)_mm512_maskz_expand_epi32(mask, (__m512i)value);
  else return (Bytes)_mm512_maskz_expand_epi64(mask, (__m512i)value);
}

// The byte permutes need VBMI, which the first AVX-512 CPUs lack. They are in assembly so that the
// compiler need not be told of it, and cannot use it anywhere else.
LT_INLINE bool can_permute_bytes() { return __builtin_cpu_supports("avx512vbmi"); }

// Replaces the bytes of `others` that are in the mask.
LT_INLINE Bytes permute_bytes(Bytes value, Bytes index, uint64_t mask, Bytes others) {
  asm("vpermb %1, %2, %0%{%3%}" : "+v"(others) : "v"(value), "v"(index), "Yk"(mask));
  return others;
}

// Picks from the 128 bytes of both.
LT_INLINE Bytes permute_bytes(Bytes low, Bytes high, Bytes index) {
  asm("vpermt2b %1, %2, %0" : "+v"(low) : "v"(high), "v"(index));
  return low;
}

// Takes each lane of four vectors as one cell of a square.
LT_INLINE void transpose_whole_lanes(Bytes* four) {
  LT_UNROLL
  for (int round = 0; round < 2; ++round) {
    const auto a = (__m512i)four[0], b = (__m512i)four[1], c = (__m512i)four[2],
               d = (__m512i)four[3];
    four[0] = (Bytes)_mm512_shuffle_i32x4(a, b, 0x88);
    four[1] = (Bytes)_mm512_shuffle_i32x4(c, d, 0x88);
    four[2] = (Bytes)_mm512_shuffle_i32x4(a, b, 0xDD);
    four[3] = (Bytes)_mm512_shuffle_i32x4(c, d, 0xDD);
  }
}

LT_INLINE void stream(char* to, Bytes value) { _mm512_stream_si512((__m512i*)to, (__m512i)value); }

template <class T>
LT_INLINE Vec<T> square_root(Vec<T> value) {
  if constexpr (sizeof(T) == 4) return _mm512_sqrt_ps(value);
  else return _mm512_sqrt_pd(value);
}

template <class T>
LT_INLINE Vec<T> multiply_add(Vec<T> a, Vec<T> b, Vec<T> c) {
  if constexpr (sizeof(T) == 4) return _mm512_fmadd_ps(a, b, c);
  else return _mm512_fmadd_pd(a, b, c);
}

template <Op How, class T>
LT_INLINE Vec<T> round_to_whole(Vec<T> value) {
  if constexpr (sizeof(T) == 4) return _mm512_roundscale_ps(value, kRoundingMode<How>);
  else return _mm512_roundscale_pd(value, kRoundingMode<How>);
}

LT_INLINE Vec<uint16_t> high_product(Vec<uint16_t> value, uint16_t factor) {
  return (Vec<uint16_t>)_mm512_mulhi_epu16((__m512i)value, (__m512i)broadcast(factor));
}

template <size_t Half>
LT_INLINE Vec<int32_t> half_product(Vec<int32_t> a, Vec<int32_t> b) {
  return (Vec<int32_t>)_mm512_madd_epi16((__m512i)(a & (Half ? ~0xFFFF : 0xFFFF)), (__m512i)b);
}

LT_INLINE Vec<uint64_t> wide_product(Vec<uint64_t> a, Vec<uint64_t> b) {
  return (Vec<uint64_t>)_mm512_mul_epu32((__m512i)a, (__m512i)b);
}

template <class From>
LT_INLINE Bytes load_as_int32(const char* from) {
  const auto few = load<Vec<long long, kVector / 4 * sizeof(From)>>(from);
  if constexpr (std::is_same_v<From, int8_t>) return (Bytes)_mm512_cvtepi8_epi32(few);
  else if constexpr (std::is_same_v<From, uint8_t>) return (Bytes)_mm512_cvtepu8_epi32(few);
  else if constexpr (std::is_same_v<From, int16_t>) return (Bytes)_mm512_cvtepi16_epi32(few);
  else return (Bytes)_mm512_cvtepu16_epi32(few);
}

template <bool Greater, class V>
LT_INLINE V pick(V a, V b) {
  if constexpr (std::is_same_v<V, Vec<float>>)
    return Greater ? _mm512_max_ps(a, b) : _mm512_min_ps(a, b);
  else if constexpr (std::is_same_v<V, Vec<double>>)
    return Greater ? _mm512_max_pd(a, b) : _mm512_min_pd(a, b);
  else return pick_narrow<Greater>(a, b);
}

// A NaN raises no "invalid" flag, which would send the tile to be replayed.
template <bool OrEqual, class V>
LT_INLINE Bytes less(V a, V b) {
  constexpr int kQuiet = OrEqual ? _CMP_LE_OQ : _CMP_LT_OQ;
  if constexpr (std::is_same_v<V, Vec<float>>)
    return (Bytes)_mm512_movm_epi32(_mm512_cmp_ps_mask(a, b, kQuiet));
  else if constexpr (std::is_same_v<V, Vec<double>>)
    return (Bytes)_mm512_movm_epi64(_mm512_cmp_pd_mask(a, b, kQuiet));
  else return portable::less<OrEqual>(a, b);
}

template <size_t Half>
LT_INLINE __m256i half_at(Bytes value) {
  return Half ? _mm512_extracti64x4_epi64((__m512i)value, 1)
              : _mm512_castsi512_si256((__m512i)value);
}

template <class V>
LT_INLINE Bytes from_halves(V low, V high) {
  return (Bytes)_mm512_inserti64x4(_mm512_castsi256_si512((__m256i)low), (__m256i)high, 1);
}

template <class From, class To, size_t Half>
LT_INLINE Bytes widen(Bytes value) {
  const __m256i half = half_at<Half>(value);
  if constexpr (std::is_same_v<From, float>) return (Bytes)_mm512_cvtps_pd((__m256)half);
  else if constexpr (std::is_same_v<To, double>) return (Bytes)_mm512_cvtepi32_pd(half);
  else if constexpr (std::is_same_v<From, uint8_t>) return (Bytes)_mm512_cvtepu8_epi16(half);
  else if constexpr (std::is_same_v<From, int8_t>) return (Bytes)_mm512_cvtepi8_epi16(half);
  else if constexpr (std::is_same_v<From, uint16_t>) return (Bytes)_mm512_cvtepu16_epi32(half);
  else if constexpr (std::is_same_v<From, int16_t>) return (Bytes)_mm512_cvtepi16_epi32(half);
  else if constexpr (std::is_same_v<From, uint32_t>) return (Bytes)_mm512_cvtepu32_epi64(half);
  else return (Bytes)_mm512_cvtepi32_epi64(half);
}

template <class From, class To>
LT_INLINE Bytes narrow(Bytes low, Bytes high) {
  if constexpr (std::is_same_v<To, float>) {
    return from_halves(_mm512_cvtpd_ps((__m512d)low), _mm512_cvtpd_ps((__m512d)high));
  } else if constexpr (std::is_same_v<From, double>) {
    return from_halves(_mm512_cvttpd_epi32((__m512d)low), _mm512_cvttpd_epi32((__m512d)high));
  } else if constexpr (sizeof(From) <= 4) {
    constexpr From kLow = Unsigned<sizeof(To)>(-1);
    const auto a = (__m512i)((Vec<From>)low & kLow), b = (__m512i)((Vec<From>)high & kLow);
    return (Bytes)_mm512_permutexvar_epi64(
        _mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7),
        sizeof(From) == 4 ? _mm512_packus_epi32(a, b) : _mm512_packus_epi16(a, b));
  } else {
    return portable::narrow<From, To>(low, high);
  }
}

LT_INLINE Bytes low_bytes(const Bytes* four) {
  const auto low = [&](int i) { return (__m512i)((Vec<uint32_t>)four[i] & 0xFF); };
  const __m512i packed =
      _mm512_packus_epi16(_mm512_packus_epi32(low(0), low(1)), _mm512_packus_epi32(low(2), low(3)));
  return (Bytes)_mm512_permutexvar_epi32(
      _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15), packed);
}

template <size_t Half>
LT_INLINE Bytes half_to_float(Bytes value) {
  return (Bytes)_mm512_cvtph_ps(half_at<Half>(value));
}

LT_INLINE Bytes float_to_half(Bytes low, Bytes high) {
  return from_halves(_mm512_cvtps_ph((__m512)low, _MM_FROUND_TO_NEAREST_INT),
                     _mm512_cvtps_ph((__m512)high, _MM_FROUND_TO_NEAREST_INT));
}

}  // namespace lt::LT_ISA
