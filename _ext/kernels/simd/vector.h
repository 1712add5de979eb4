// Vector types, and what the compiler's vector extensions do well on every instruction set.
#pragma once

#include <string.h>

#include <type_traits>
#include <utility>

#include "../api.h"

#define LT_INLINE inline __attribute__((always_inline))
#define LT_LAMBDA __attribute__((always_inline))
#define LT_UNROLL _Pragma("GCC unroll 16")
#define LT_ROLLED _Pragma("GCC unroll 1")  // For a short tail, which would only bloat the build.

// Each build of the kernels has a namespace of its own, so the linker cannot mix them up.
namespace lt::LT_ISA {

constexpr size_t kVector = LT_VECTOR_BYTES;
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

// Into the second-level cache, except on the CPUs that read memory faster into the first. The lines
// need not lie in any array.
template <size_t Size = kCacheLine>
LT_INLINE void prefetch(const char* address, ptrdiff_t offset = 0) {
  const bool is_near = cpu_traits.fetches_into_l1;
  LT_UNROLL
  for (size_t at = 0; at < Size; at += kCacheLine) {
    const char* const line = (const char*)(uintptr_t(address) + offset + at);
    if (is_near) __builtin_prefetch(line, 0, 3);
    else __builtin_prefetch(line, 0, 2);
  }
}

// The elements with these numbers, where those of b follow those of a.
template <size_t... I, class V>
LT_INLINE auto shuffled(V a, V b) {
#if __has_builtin(__builtin_shufflevector)
  return __builtin_shufflevector(a, b, I...);
#else  // GCC 11 only shuffles to the same length.
  using T = std::remove_reference_t<decltype(a[0])>;
  constexpr size_t n = sizeof(V) / sizeof(T);
  if constexpr (sizeof...(I) == n) {
    return __builtin_shuffle(a, b, Vec<Unsigned<sizeof(T)>, sizeof(V)>{I...});
  } else {
    const V both[] = {a, b};
    const T picked[] = {load<T>((const char*)both + I * sizeof(T))...};
    return load<Vec<T, sizeof picked>>(picked);
  }
#endif
}

template <size_t Cell, size_t Half, size_t... I>
LT_INLINE Bytes interleave(Bytes a, Bytes b, std::index_sequence<I...>) {
  using V = Vec<Unsigned<Cell>>;
  constexpr size_t n = kLane / Cell;
  return (Bytes)shuffled<(I / n * n + Half * n / 2 + I % n / 2 + I % 2 * sizeof...(I))...>((V)a,
                                                                                           (V)b);
}

// Alternates the cells of a and b, from the low or the high half of each lane.
template <size_t Cell, size_t Half>
LT_INLINE Bytes interleave(Bytes a, Bytes b) {
  return interleave<Cell, Half>(a, b, std::make_index_sequence<kVector / Cell>{});
}

template <size_t Half, class V, size_t... I>
LT_INLINE auto half_of(V value, std::index_sequence<I...>) {
  return shuffled<(Half * sizeof...(I) + I)...>(value, value);
}

template <size_t Half, class V>
LT_INLINE auto half_of(V value) {
  return half_of<Half>(value, std::make_index_sequence<sizeof(V) / sizeof(value[0]) / 2>{});
}

template <class V, size_t... I>
LT_INLINE auto join(V low, V high, std::index_sequence<I...>) {
  return shuffled<I...>(low, high);
}

template <class V>
LT_INLINE auto join(V low, V high) {
  return join(low, high, std::make_index_sequence<2 * sizeof(V) / sizeof(low[0])>{});
}

}  // namespace lt::LT_ISA
