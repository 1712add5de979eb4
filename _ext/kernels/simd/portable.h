// Every primitive, without intrinsics. An instruction set's header replaces or adopts each one.
#pragma once

#include "vector.h"

namespace lt::LT_ISA::portable {

// Narrower elements have no instruction that shifts each by a count of its own.
constexpr size_t kNarrowestVariableShift = 1;

// Stores to an aligned address without first reading its line into the cache. Arm cores notice runs
// of whole-line stores by themselves.
LT_INLINE void stream(char* to, Bytes value) { store(to, value); }
LT_INLINE void stream_fence() {}

// The same for a lane or a vector, at an address that starts a lane.
template <class V>
LT_INLINE void stream_lanes(char* to, V value) {
  store(to, value);
}

// Held by a kernel that calls functions which take vectors.
struct ClearUpperHalves {};

LT_INLINE Bytes load_lanes(const char* first, const char*) { return load<Bytes>(first); }
LT_INLINE Lane lane_of(Bytes value, size_t) { return load<Lane>(&value); }

// A bit for each byte.
LT_INLINE uint64_t nonzero_bytes(Bytes value) {
  const auto flags = (Vec<uint64_t>)((Bytes)(value != 0) & 1);
  constexpr uint64_t kGather =
      __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? 0x8040201008040201 : 0x0102040810204080;
  uint64_t bits = 0;
  for (size_t i = 0; i < kVector / 8; ++i) bits |= flags[i] * kGather >> 56 << 8 * i;
  return bits;
}

// Picks bytes within each lane; 0x80 picks zero.
LT_INLINE Bytes shuffle_bytes(Bytes value, Bytes mask) {
  Bytes picked;
  for (size_t i = 0; i < kVector; ++i) picked[i] = mask[i] & 0x80 ? 0 : value[mask[i]];
  return picked;
}

template <class T>
LT_INLINE Vec<T> square_root(Vec<T> value) {
  for (size_t i = 0; i < kVector / sizeof(T); ++i) value[i] = __builtin_sqrt(value[i]);
  return value;
}

// It may round once or twice, so only the inexact functions use it.
template <class T>
LT_INLINE Vec<T> multiply_add(Vec<T> a, Vec<T> b, Vec<T> c) {
  return a * b + c;
}

// `How` is kRint, kFloor, kCeil or kTrunc.
template <Op How, class T>
LT_INLINE Vec<T> round_to_whole(Vec<T> value) {
  for (size_t i = 0; i < kVector / sizeof(T); ++i)
    value[i] = How == kFloor   ? __builtin_floor(value[i])
               : How == kCeil  ? __builtin_ceil(value[i])
               : How == kTrunc ? __builtin_trunc(value[i])
                               : __builtin_rint(value[i]);
  return value;
}

// The upper halves of the 32-bit products.
LT_INLINE Vec<uint16_t> high_product(Vec<uint16_t> value, uint16_t factor) {
  const auto pairs = (Vec<uint32_t>)value;
  return (Vec<uint16_t>)((pairs & 0xFFFF) * factor >> 16 | ((pairs >> 16) * factor & 0xFFFF0000));
}

// The products of the lower halves.
LT_INLINE Vec<uint64_t> wide_product(Vec<uint64_t> a, Vec<uint64_t> b) {
  return (a & 0xFFFFFFFF) * (b & 0xFFFFFFFF);
}

// The products of the lower or the upper halves, taken as signed.
template <size_t Half>
LT_INLINE Vec<int32_t> half_product(Vec<int32_t> a, Vec<int32_t> b) {
  constexpr int kUp = Half ? 0 : 16;
  return ((Vec<int32_t>)((Vec<uint32_t>)a << kUp) >> 16) *
         ((Vec<int32_t>)((Vec<uint32_t>)b << kUp) >> 16);
}

// a > b ? a : b and a < b ? a : b, so b where either is NaN.
template <bool Greater, class V>
LT_INLINE V pick(V a, V b) {
  if constexpr (Greater) return a > b ? a : b;
  else return a < b ? a : b;
}

template <bool OrEqual, class V>
LT_INLINE Bytes less(V a, V b) {
  if constexpr (OrEqual) return (Bytes)(a <= b);
  else return (Bytes)(a < b);
}

// Converts one half of a vector to a type of twice the size.
template <class From, class To, size_t Half>
LT_INLINE Bytes widen(Bytes value) {
  return (Bytes)half_of<Half>(__builtin_convertvector((Vec<From>)value, Vec<To, 2 * kVector>));
}

template <class V, size_t... I>
LT_INLINE V even_elements(V low, V high, std::index_sequence<I...>) {
  return shuffled<(2 * I + (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__))...>(low, high);
}

// Converts two vectors to one of a type of half the size. Integers keep their low bits.
template <class From, class To>
LT_INLINE Bytes narrow(Bytes low, Bytes high) {
  if constexpr (std::is_integral_v<From>)
    return (Bytes)even_elements((Vec<To>)low, (Vec<To>)high,
                                std::make_index_sequence<kVector / sizeof(To)>{});
  else return (Bytes) __builtin_convertvector(join((Vec<From>)low, (Vec<From>)high), Vec<To>);
}

// The low byte of each int32 of four vectors.
LT_INLINE Bytes low_bytes(const Bytes* four) {
  return narrow<uint16_t, uint8_t>(narrow<uint32_t, uint16_t>(four[0], four[1]),
                                   narrow<uint32_t, uint16_t>(four[2], four[3]));
}

// Loads as many 8- or 16-bit integers as make one vector of int32.
template <class From>
LT_INLINE Bytes load_as_int32(const char* from) {
  return (Bytes) __builtin_convertvector(load<Vec<From, kVector / 4 * sizeof(From)>>(from),
                                         Vec<int32_t>);
}

}  // namespace lt::LT_ISA::portable
