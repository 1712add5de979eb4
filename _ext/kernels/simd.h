// Vector primitives. Only this file and simd_convert.h name an instruction set's intrinsics.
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
