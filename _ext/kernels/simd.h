// Vector primitives: the only file that names an instruction set's intrinsics.
#pragma once

#include <string.h>

#include <type_traits>
#include <utility>

#include "api.h"

#if defined(__SSE4_2__)
#include <immintrin.h>
#elif defined(__aarch64__) && !defined(LT_PORTABLE)
#define LT_NEON
#include <arm_neon.h>
#endif

#define LT_INLINE inline __attribute__((always_inline))
#define LT_UNROLL _Pragma("GCC unroll 16")

// Each build of the kernels has a namespace of its own, so the linker cannot mix them up.
namespace lt::LT_ISA {

#if defined(__AVX2__)
constexpr size_t kVector = 32;
#else
constexpr size_t kVector = 16;
#endif
constexpr size_t kLanes = kVector / kLane;

template <class T, size_t Size>
struct VectorOf {
  typedef T type __attribute__((vector_size(Size)));
};
template <class T, size_t Size = kVector>
using Vec = typename VectorOf<T, Size>::type;
using Bytes = Vec<uint8_t>;
using Lane = Vec<uint8_t, kLane>;

template <size_t Size>
using Unsigned = std::conditional_t<
    Size == 1, uint8_t,
    std::conditional_t<Size == 2, uint16_t, std::conditional_t<Size == 4, uint32_t, uint64_t>>>;
template <size_t Size>
using Signed = std::make_signed_t<Unsigned<Size>>;
template <class T>
using Wider =
    std::conditional_t<std::is_signed_v<T>, Signed<2 * sizeof(T)>, Unsigned<2 * sizeof(T)>>;

template <class T>
LT_INLINE T smaller(T a, T b) {
  return b < a ? b : a;
}

template <class V>
LT_INLINE V load(const void* from) {
  V value;
  memcpy(&value, from, sizeof value);
  return value;
}

template <class V>
LT_INLINE void store(void* to, V value) {
  memcpy(to, &value, sizeof value);
}

template <class T>
LT_INLINE Vec<T> broadcast(T value) {
  return value - Vec<T>{};  // Unlike adding zero, this keeps the sign of -0.0.
}

LT_INLINE void prefetch(const char* address) { __builtin_prefetch(address, 0, 2); }

// Stores to an aligned address without first reading its line into the cache.
LT_INLINE void stream(char* to, Bytes value) {
#if defined(__AVX2__)
  _mm256_stream_si256((__m256i*)to, (__m256i)value);
#elif defined(__SSE4_2__)
  _mm_stream_si128((__m128i*)to, (__m128i)value);
#else
  store(to, value);  // Arm cores notice runs of whole-line stores by themselves.
#endif
}

LT_INLINE void stream_fence() {
#if defined(__SSE4_2__)
  _mm_sfence();
#endif
}

// SSE code that meets dirty upper halves pays some hundred cycles. Compilers clear them on leaving
// a function, but not after a call that took vectors as arguments.
struct ClearUpperHalves {
#if defined(__AVX2__)
  LT_INLINE ~ClearUpperHalves() { _mm256_zeroupper(); }
#endif
};

LT_INLINE Bytes load_lanes(const char* first, [[maybe_unused]] const char* second) {
#if defined(__AVX2__)
  return (Bytes)_mm256_inserti128_si256(_mm256_castsi128_si256((__m128i)load<Lane>(first)),
                                        (__m128i)load<Lane>(second), 1);
#else
  return load<Bytes>(first);
#endif
}

LT_INLINE Lane lane_of(Bytes value, [[maybe_unused]] size_t index) {
#if defined(__AVX2__)
  return (Lane)(index ? _mm256_extracti128_si256((__m256i)value, 1)
                      : _mm256_castsi256_si128((__m256i)value));
#else
  return value;
#endif
}

// Picks bytes within each lane; 0x80 picks zero.
LT_INLINE Bytes shuffle_bytes(Bytes value, Bytes mask) {
#if defined(__AVX2__)
  return (Bytes)_mm256_shuffle_epi8((__m256i)value, (__m256i)mask);
#elif defined(__SSE4_2__)
  return (Bytes)_mm_shuffle_epi8((__m128i)value, (__m128i)mask);
#elif defined(LT_NEON)
  return (Bytes)vqtbl1q_u8((uint8x16_t)value, (uint8x16_t)mask);
#else
  Bytes picked;
  for (size_t i = 0; i < kVector; ++i) picked[i] = mask[i] & 0x80 ? 0 : value[mask[i]];
  return picked;
#endif
}

template <size_t Cell, size_t Half, size_t... I>
LT_INLINE Bytes interleave(Bytes a, Bytes b, std::index_sequence<I...>) {
  using V = Vec<Unsigned<Cell>>;
  constexpr size_t n = kLane / Cell;
  return (Bytes)__builtin_shufflevector(
      (V)a, (V)b, (I / n * n + Half * n / 2 + I % n / 2 + I % 2 * sizeof...(I))...);
}

// Alternates the cells of a and b, from the low or the high half of each lane.
template <size_t Cell, size_t Half>
LT_INLINE Bytes interleave(Bytes a, Bytes b) {
  return interleave<Cell, Half>(a, b, std::make_index_sequence<kVector / Cell>{});
}

template <size_t Half, class V, size_t... I>
LT_INLINE auto half_of(V value, std::index_sequence<I...>) {
  return __builtin_shufflevector(value, value, (Half * sizeof...(I) + I)...);
}

template <size_t Half, class V>
LT_INLINE auto half_of(V value) {
  return half_of<Half>(value, std::make_index_sequence<sizeof(V) / sizeof(value[0]) / 2>{});
}

template <class V, size_t... I>
LT_INLINE auto join(V low, V high, std::index_sequence<I...>) {
  return __builtin_shufflevector(low, high, I...);
}

template <class V>
LT_INLINE auto join(V low, V high) {
  return join(low, high, std::make_index_sequence<2 * sizeof(V) / sizeof(low[0])>{});
}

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

template <class T>
LT_INLINE Vec<T> square_root(Vec<T> value) {
#if defined(__AVX2__)
  if constexpr (sizeof(T) == 4) return _mm256_sqrt_ps(value);
  else return _mm256_sqrt_pd(value);
#elif defined(__SSE4_2__)
  if constexpr (sizeof(T) == 4) return _mm_sqrt_ps(value);
  else return _mm_sqrt_pd(value);
#elif defined(LT_NEON)
  if constexpr (sizeof(T) == 4) return vsqrtq_f32(value);
  else return vsqrtq_f64(value);
#else
  for (size_t i = 0; i < kVector / sizeof(T); ++i) value[i] = __builtin_sqrt(value[i]);
  return value;
#endif
}

// The upper halves of the 32-bit products.
LT_INLINE Vec<uint16_t> high_product(Vec<uint16_t> value, uint16_t factor) {
#if defined(__AVX2__)
  return (Vec<uint16_t>)_mm256_mulhi_epu16((__m256i)value, (__m256i)broadcast(factor));
#elif defined(__SSE4_2__)
  return (Vec<uint16_t>)_mm_mulhi_epu16((__m128i)value, (__m128i)broadcast(factor));
#else
  const auto pairs = (Vec<uint32_t>)value;
  return (Vec<uint16_t>)((pairs & 0xFFFF) * factor >> 16 | ((pairs >> 16) * factor & 0xFFFF0000));
#endif
}

// a > b ? a : b and a < b ? a : b, so b where either is NaN. One instruction on x86-64, which
// compilers do not always find for floats.
template <bool Greater, class V>
LT_INLINE V pick(V a, V b) {
#if defined(__SSE4_2__)
  if constexpr (std::is_same_v<V, Vec<float, 16>>)
    return Greater ? _mm_max_ps(a, b) : _mm_min_ps(a, b);
  if constexpr (std::is_same_v<V, Vec<double, 16>>)
    return Greater ? _mm_max_pd(a, b) : _mm_min_pd(a, b);
#endif
#if defined(__AVX2__)
  if constexpr (std::is_same_v<V, Vec<float>>)
    return Greater ? _mm256_max_ps(a, b) : _mm256_min_ps(a, b);
  if constexpr (std::is_same_v<V, Vec<double>>)
    return Greater ? _mm256_max_pd(a, b) : _mm256_min_pd(a, b);
#endif
  if constexpr (Greater) return a > b ? a : b;
  else return a < b ? a : b;
}

// Where AVX2 allows, a NaN raises no "invalid" flag, which would send the tile to be replayed.
template <bool OrEqual, class V>
LT_INLINE Bytes less(V a, V b) {
#if defined(__AVX2__)
  constexpr int kQuiet = OrEqual ? _CMP_LE_OQ : _CMP_LT_OQ;
  if constexpr (std::is_same_v<V, Vec<float>>) return (Bytes)_mm256_cmp_ps(a, b, kQuiet);
  if constexpr (std::is_same_v<V, Vec<double>>) return (Bytes)_mm256_cmp_pd(a, b, kQuiet);
#endif
  if constexpr (OrEqual) return (Bytes)(a <= b);
  else return (Bytes)(a < b);
}

}  // namespace lt::LT_ISA
