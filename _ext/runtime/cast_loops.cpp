// Every cast between numeric types, one element at a time, for the pairs that registers lack.
#include <cmath>
#include <cstring>
#include <type_traits>

#include "loops.h"

#if defined(__x86_64__)
#include <emmintrin.h>
#endif

namespace lt {
namespace {

struct Bool {
  uint8_t byte;
};
struct Half {
  uint16_t bits;
};
template <class T>
struct Complex {
  T real, imag;
};

template <class To, class From>
To bits_as(From value) {
  To result;
  std::memcpy(&result, &value, sizeof result);
  return result;
}

// Squaring these raises the flag in the same way as the arithmetic around the cast does.
void raise_by_squaring(float value) {
  volatile float operand = value;
  operand = operand * operand;
}

float to_float(Half half) {
  const uint32_t sign = uint32_t(half.bits & 0x8000) << 16, rest = half.bits & 0x7FFF;
  if (rest < 0x400) return bits_as<float>(sign | bits_as<uint32_t>(rest * 0x1p-24f));
  return bits_as<float>(sign | ((rest << 13) + ((rest >= 0x7C00 ? 224u : 112u) << 23)));
}

// Rounds once, to nearest even: going through float32 would round twice.
Half to_half(double value) {
  const uint64_t bits = bits_as<uint64_t>(value), magnitude = bits << 1 >> 1;
  const uint16_t sign = bits >> 48 & 0x8000;
  const int exponent = int(magnitude >> 52) - 1023;
  if (exponent == 1024) return {uint16_t(sign | (magnitude << 12 ? 0x7E00 : 0x7C00))};
  if (magnitude == 0) return {sign};
  const uint64_t significand = (magnitude << 12 >> 12) | uint64_t(1) << 52;
  const int shift = exponent >= -14 ? 42 : exponent >= -26 ? 28 - exponent : 54;
  const uint64_t tie = uint64_t(1) << (shift - 1), lost = significand & (2 * tie - 1);
  uint64_t rounded = significand >> shift;
  rounded += lost > tie || (lost == tie && rounded & 1);
  if (exponent >= -14) rounded += uint64_t(exponent + 14) << 10;
  else if (lost) raise_by_squaring(1e-30f);
  if (rounded < 0x7C00) return {uint16_t(sign | rounded)};
  raise_by_squaring(1e30f);
  return {uint16_t(sign | 0x7C00)};
}

template <class T>
constexpr bool kIsComplex = std::is_same_v<T, Complex<float>> || std::is_same_v<T, Complex<double>>;

template <class To, class From>
To convert(From value) {
  if constexpr (std::is_same_v<From, Bool>) return convert<To>(uint8_t(value.byte != 0));
  else if constexpr (std::is_same_v<From, Half>) return convert<To>(to_float(value));
  else if constexpr (kIsComplex<From> && kIsComplex<To>)
    return {decltype(To::real)(value.real), decltype(To::real)(value.imag)};
  else if constexpr (kIsComplex<From> && std::is_same_v<To, Bool>)
    return {value.real != 0 || value.imag != 0};
  else if constexpr (kIsComplex<From>) return convert<To>(value.real);
  else if constexpr (kIsComplex<To>) return {decltype(To::real)(value), 0};
  else if constexpr (std::is_same_v<To, Bool>) return {value != 0};
  else if constexpr (std::is_same_v<To, Half>) return to_half(double(value));
#if defined(__x86_64__) && defined(_WIN32)
  // Out of range, as NumPy's wheels have it, which MSVC builds.
  else if constexpr (std::is_floating_point_v<From> && std::is_unsigned_v<To> && sizeof(To) >= 4)
    return sizeof(To) == 8 && value >= 0x1p63f && value < 0x1p64f
               ? To(_mm_cvttsd_si64(_mm_set_sd(value - 0x1p63)) ^ uint64_t(1) << 63)
               : To(_mm_cvttsd_si64(_mm_set_sd(value)));
#elif defined(__x86_64__)
  // As NumPy's vector loop has it. Its scalar loop, for the last few, differs out of range.
  else if constexpr (std::is_floating_point_v<From> && std::is_same_v<To, uint32_t>)
    return value >= 0x1p31f ? uint32_t(_mm_cvttsd_si32(_mm_set_sd(value - 0x1p31))) ^ 0x80000000
                            : uint32_t(_mm_cvttsd_si32(_mm_set_sd(value)));
  // Compilers disagree out of range, and NumPy's wheels are built by GCC.
  else if constexpr (std::is_floating_point_v<From> && std::is_same_v<To, uint64_t>)
    return value >= 0x1p63f ? _mm_cvttsd_si64(_mm_set_sd(value - 0x1p63)) ^ uint64_t(1) << 63
                            : uint64_t(_mm_cvttsd_si64(_mm_set_sd(value)));
#endif
  else return To(value);
}

template <class From, class To>
void cast(char** args, const intptr_t* count, const intptr_t* strides, void*) {
  const char* from = args[0];
  char* to = args[1];
  const intptr_t stride = strides[0];
  for (intptr_t left = *count; left; --left, from += stride, to += sizeof(To)) {
    From value;
    std::memcpy(&value, from, sizeof value);
    const To result = convert<To>(value);
    std::memcpy(to, &result, sizeof result);
  }
}

template <class Visit>
Loop visit_type(Type type, Visit visit) {
  if (type == kB1) return visit(Bool{});
  if (type == kI1) return visit(int8_t{});
  if (type == kU1) return visit(uint8_t{});
  if (type == kI2) return visit(int16_t{});
  if (type == kU2) return visit(uint16_t{});
  if (type == kI4) return visit(int32_t{});
  if (type == kU4) return visit(uint32_t{});
  if (type == kI8) return visit(int64_t{});
  if (type == kU8) return visit(uint64_t{});
  if (type == kF2) return visit(Half{});
  if (type == kF4) return visit(float{});
  if (type == kF8) return visit(double{});
  if (type == kC8) return visit(Complex<float>{});
  if (type == kC16) return visit(Complex<double>{});
  return nullptr;
}

}  // namespace

Loop find_cast_loop(Type from, Type to) {
  return visit_type(from, [&](auto source) {
    return visit_type(to,
                      [](auto target) -> Loop { return cast<decltype(source), decltype(target)>; });
  });
}

}  // namespace lt
