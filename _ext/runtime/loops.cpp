#include "loops.h"

#include <algorithm>
#include <cstring>
#include <limits>

namespace lt {
namespace {

template <class T>
T load(const char* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

const LoopParams& params_of(void* data) { return *static_cast<LoopParams*>(data); }

uint16_t swapped(uint16_t value) { return __builtin_bswap16(value); }
uint32_t swapped(uint32_t value) { return __builtin_bswap32(value); }
uint64_t swapped(uint64_t value) { return __builtin_bswap64(value); }

template <class T, int Parts>
void swap_bytes(char** args, const intptr_t* count, const intptr_t* strides, void*) {
  const char* from = args[0];
  char* to = args[1];
  const intptr_t from_stride = strides[0], to_stride = strides[1];
  for (intptr_t left = *count; left; --left, from += from_stride, to += to_stride) {
    for (int part = 0; part < Parts; ++part) {
      const T value = swapped(load<T>(from + part * sizeof(T)));
      std::memcpy(to + part * sizeof(T), &value, sizeof value);
    }
  }
}

template <size_t Size>
void field(char** args, const intptr_t* count, const intptr_t* strides, void* data) {
  const char* from = args[0] + params_of(data).offset;
  char* to = args[1];
  const intptr_t stride = strides[0];
  for (intptr_t left = *count; left; --left, from += stride, to += Size)
    std::memcpy(to, from, Size);
}

void where_16(char** args, const intptr_t* count, const intptr_t* strides, void*) {
  for (intptr_t i = 0; i < *count; ++i) {
    const int chosen = args[0][i * strides[0]] ? 1 : 2;
    std::memcpy(args[3] + i * strides[3], args[chosen] + i * strides[chosen], 16);
  }
}

// Rounds the magnitude, in whichever unsigned type holds it: a 64-bit division is much the faster.
template <class U>
U divide(U magnitude, U denominator, bool negative, Rounding rounding) {
  const U quotient = magnitude / denominator, rest = magnitude % denominator;
  if (rounding == kTowardZero) return quotient;
  if (rest != denominator - rest) return quotient + (rest > denominator - rest);
  return quotient + (rounding == kHalfUp ? !negative : quotient & 1);
}

template <class T>
void pixel(char** args, const intptr_t* count, const intptr_t* strides, void* data) {
  using Wide = unsigned __int128;
  const auto [offset, numerator, low, high, rounding, saturate] = params_of(data);
  const Wide denominator = Wide(high) << 64 | low;
  for (intptr_t i = 0; i < *count; ++i) {
    const int64_t product =
        int64_t(load<T>(args[0] + i * strides[0])) * load<T>(args[1] + i * strides[1]);
    const bool negative = product < 0;
    Wide magnitude = Wide(negative ? -product : product) * numerator;
    magnitude = (magnitude | denominator) >> 64
                    ? divide<Wide>(magnitude, denominator, negative, rounding)
                    : divide<uint64_t>(magnitude, denominator, negative, rounding);
    if (saturate)
      magnitude = std::min<Wide>(magnitude, Wide(std::numeric_limits<T>::max()) + negative);
    const T result = T(negative ? -magnitude : magnitude);
    std::memcpy(args[2] + i * strides[2], &result, sizeof result);
  }
}

struct Entry {
  Op op;
  unsigned types;
  Loop loop;
};

constexpr Entry kLoops[] = {
    {kSwapBytes, 1 << kI2 | 1 << kU2 | 1 << kF2, swap_bytes<uint16_t, 1>},
    {kSwapBytes, kIntegers32 | 1 << kF4, swap_bytes<uint32_t, 1>},
    {kSwapBytes, kIntegers64 | 1 << kF8, swap_bytes<uint64_t, 1>},
    {kSwapBytes, 1 << kC8, swap_bytes<uint32_t, 2>},
    {kSwapBytes, 1 << kC16, swap_bytes<uint64_t, 2>},
    {kField, 1 << kF4, field<4>},
    {kField, 1 << kF8, field<8>},
    {kField, 1 << kC16, field<16>},
    {kWhere, 1 << kC16, where_16},
    {kPixelLoop, 1 << kU1, pixel<uint8_t>},
    {kPixelLoop, 1 << kI1, pixel<int8_t>},
    {kPixelLoop, 1 << kU2, pixel<uint16_t>},
    {kPixelLoop, 1 << kI2, pixel<int16_t>},
    {kPixelLoop, 1 << kI4, pixel<int32_t>},
};

}  // namespace

Loop find_loop(Op op, Type type) {
  for (const Entry& entry : kLoops)
    if (entry.op == op && entry.types >> type & 1) return entry.loop;
  return nullptr;
}

}  // namespace lt
