// The scalar meaning of every register step.
#include <algorithm>
#include <cmath>

#include "steps.h"

namespace {

using Inputs = const char* const*;
using Params = const int32_t*;
using Exact = __int128;

template <class T>
bool same(T got, T expected) {
  return (got != got && expected != expected) || memcmp(&got, &expected, sizeof got) == 0;
}

template <class T>
constexpr Column kAny = {sizeof(T), [](char* to) { put(to, 0, awkward<T>()); }};

// Integers wrap, and unsigned 64-bit arithmetic has the same low bits.
template <class T>
using Ring = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;

#define AGREES(Out, expression)                                                  \
  sizeof(Out), [](Inputs in, const char* out, Params) {                          \
    [[maybe_unused]] const T a = get<T>(in[0]), b = in[1] ? get<T>(in[1]) : T(); \
    [[maybe_unused]] const Ring<T> x = a, y = b;                                 \
    [[maybe_unused]] const Out got = get<Out>(out);                              \
    return same<Out>(got, Out(expression));                                      \
  }
#define UNARY(name, Out, expression) \
  cases.push_back({name, type, {kAny<T>}, AGREES(Out, expression)})
#define BINARY(name, Out, expression) \
  cases.push_back({name, type, {kAny<T>, kAny<T>}, AGREES(Out, expression)})

// Within 4 units in the last place of a wider result, and with its sign, infinities and NaNs.
template <class T>
bool is_near(T got, long double wanted) {
  const T rounded = T(wanted), size = std::min(std::abs(rounded), std::numeric_limits<T>::max());
  const T place = std::max(size - std::nextafter(size, T(0)), std::nextafter(T(0), T(1)));
  return same(got, rounded) ||
         (std::signbit(got) == std::signbit(rounded) && std::abs(got - wanted) <= 4.0L * place);
}

#define INEXACT(name, inputs, expression)                                                  \
  cases.push_back({"inexact_" name, name_of<T>(), std::vector(inputs, kAny<T>), sizeof(T), \
                   [](Inputs in, const char* out, Params) {                                \
                     [[maybe_unused]] const long double a = get<T>(in[0]),                 \
                                                        b = get<T>(in[inputs - 1]);        \
                     return is_near(get<T>(out), expression);                              \
                   }})

template <class T>
void add_inexact(std::vector<StepCase>& cases) {
  INEXACT("exp", 1, std::exp(a));
  INEXACT("exp2", 1, std::exp2(a));
  INEXACT("expm1", 1, std::expm1(a));
  INEXACT("log", 1, std::log(a));
  INEXACT("log2", 1, std::log2(a));
  INEXACT("log10", 1, std::log10(a));
  INEXACT("log1p", 1, std::log1p(a));
  INEXACT("cbrt", 1, std::cbrt(a));
  INEXACT("tanh", 1, std::tanh(a));
  INEXACT("sin", 1, std::sin(a));
  INEXACT("cos", 1, std::cos(a));
  INEXACT("tan", 1, std::tan(a));
  INEXACT("arctan", 1, std::atan(a));
  INEXACT("arcsin", 1, std::asin(a));
  INEXACT("arccos", 1, std::acos(a));
  INEXACT("arctan2", 2, std::atan2(a, b));
  // Widening quiets a signalling NaN, which would otherwise outweigh a 1 or an infinity.
  INEXACT("power", 2, a != a || b != b ? std::pow(get<T>(in[0]), get<T>(in[1])) : std::pow(a, b));
  INEXACT("hypot", 2,
          a != a || b != b ? std::hypot(get<T>(in[0]), get<T>(in[1])) : std::hypot(a, b));
}

Exact floored_quotient(Exact a, Exact b) { return b ? a / b - (a % b && (a < 0) != (b < 0)) : 0; }

template <class T>
void add_where(std::vector<StepCase>& cases, const char* type) {
  cases.push_back({"where",
                   type,
                   {kAny<uint8_t>, kAny<T>, kAny<T>},
                   sizeof(T),
                   [](Inputs in, const char* out, Params) {
                     return memcmp(out, in[*in[0] ? 1 : 2], sizeof(T)) == 0;
                   }});
}

template <class T>
void add_arithmetic(std::vector<StepCase>& cases) {
  const char* type = name_of<T>();
  BINARY("add", T, x + y);
  BINARY("subtract", T, x - y);
  BINARY("rsubtract", T, y - x);
  BINARY("multiply", T, x * y);
  UNARY("negative", T, -x);
  UNARY("square", T, x * x);
  // Of two zeros, either will do: which one is x86-64's rule, and is tested against NumPy.
  for (const char* name : {"maximum", "rmaximum"})
    BINARY(name, T, a == b && got == a ? got : a != a || a > b ? a : b);
  for (const char* name : {"minimum", "rminimum"})
    BINARY(name, T, a == b && got == a ? got : a != a || a < b ? a : b);
  BINARY("equal", uint8_t, a == b);
  BINARY("not_equal", uint8_t, a != b);
  BINARY("less", uint8_t, a < b);
  BINARY("less_equal", uint8_t, a <= b);
  BINARY("greater", uint8_t, a > b);
  BINARY("greater_equal", uint8_t, a >= b);
  UNARY("to_b1", uint8_t, a != 0);
  add_where<T>(cases, type);
  if constexpr (std::is_floating_point_v<T>) {
    UNARY("absolute", T, std::fabs(a));
    UNARY("sqrt", T, std::sqrt(a));
    BINARY("divide", T, a / b);
    // Moderate numbers by one divisor, as when an image is scaled.
    constexpr Column moderate = {
        sizeof(T), [](char* to) {
          put(to, 0, std::ldexp(T(int64_t(random_bits()) >> below(64)), -int(below(40))));
        }};
    BINARY("divide", T, a / b), cases.back().inputs = {moderate, moderate},
                                cases.back().takes_splat = true;
    BINARY("rdivide", T, b / a);
    UNARY("rint", T, std::nearbyint(a));
    UNARY("floor", T, std::floor(a));
    UNARY("ceil", T, std::ceil(a));
    UNARY("trunc", T, std::trunc(a));
    UNARY("isnan", uint8_t, std::isnan(a)), cases.back().is_quiet = true;
    UNARY("isinf", uint8_t, std::isinf(a)), cases.back().is_quiet = true;
    UNARY("isfinite", uint8_t, std::isfinite(a)), cases.back().is_quiet = true;
    // A bound is never NaN.
    BINARY("at_least", T, b != b || (a == b && got == a) ? got : a < b ? b : a);
    BINARY("at_most", T, b != b || (a == b && got == a) ? got : a > b ? b : a);
  } else {
    UNARY("absolute", T, a > 0 ? x : -x);
    UNARY("invert", T, ~x);
    BINARY("bitwise_and", T, x & y);
    BINARY("bitwise_or", T, x | y);
    BINARY("bitwise_xor", T, x ^ y);
    constexpr uint64_t bits = 8 * sizeof(T);
    for (Column divisors : {kAny<T>, Column{sizeof(T), [](char* to) {
                                              put(to, 0, T(T(random_bits()) >> below(bits)));
                                            }}}) {
      BINARY("floor_divide", T, floored_quotient(a, b)), cases.back().inputs[1] = divisors,
                                                         cases.back().takes_splat = true;
      BINARY("remainder", T, b ? a - floored_quotient(a, b) * b : 0),
          cases.back().inputs[1] = divisors, cases.back().takes_splat = true;
    }
    for (Column counts :
         {kAny<T>, Column{sizeof(T), [](char* to) { put(to, 0, T(below(bits + 4) - 2)); }}}) {
      BINARY("left_shift", T, y < bits ? x << y : 0), cases.back().inputs[1] = counts;
      BINARY("right_shift", T,
             y < bits          ? a >> y
             : a > 0 || a == 0 ? 0
                               : -1),
          cases.back().inputs[1] = counts;
    }
  }
}

void add_logic(std::vector<StepCase>& cases) {
  using T = uint8_t;
  const char* type = "b1";
  for (const char* name : {"logical_and", "bitwise_and", "multiply", "minimum", "rminimum"})
    BINARY(name, T, a && b);
  for (const char* name : {"logical_or", "bitwise_or", "add", "maximum", "rmaximum"})
    BINARY(name, T, a || b);
  for (const char* name : {"logical_xor", "bitwise_xor", "not_equal"}) BINARY(name, T, !a != !b);
  BINARY("equal", T, !a == !b);
  for (const char* name : {"logical_not", "invert"}) UNARY(name, T, !a);
  UNARY("to_b1", T, a != 0);
  add_where<T>(cases, type);
}

template <class T>
void add_casts(std::vector<StepCase>& cases) {
  const char* type = name_of<T>();
  constexpr size_t size = sizeof(T);
  if constexpr (std::is_integral_v<T>) {
    using Wider =
        std::conditional_t<size == 1, uint16_t, std::conditional_t<size == 2, uint32_t, uint64_t>>;
    using Narrower =
        std::conditional_t<size == 8, uint32_t, std::conditional_t<size == 4, uint16_t, uint8_t>>;
    if (size < 8) UNARY("widen", Wider, x);
    if (size > 1) UNARY("narrow", Narrower, x);
    if (size == 4) UNARY("low_bytes", uint8_t, x);
    if (size < 4) UNARY("load_as_i4", int32_t, a), cases.back().loads_itself = true;
  } else {
    UNARY("to_i4", int32_t, std::fabs(a) < 0x1p31 ? int32_t(a) : got);
  }
  if (std::is_same_v<T, int32_t> || std::is_same_v<T, double>) UNARY("to_f4", float, a);
  if (std::is_same_v<T, int32_t> || std::is_same_v<T, float>) UNARY("to_f8", double, a);
}

double value_of_half(uint16_t bits) {
  const int exponent = bits >> 10 & 31, fraction = bits & 1023;
  const double size =
      exponent == 31 ? (fraction ? NAN : INFINITY)
                     : std::ldexp(fraction + (exponent ? 1024 : 0), std::max(exponent, 1) - 25);
  return bits >> 15 ? -size : size;
}

double nearest_half(double value) {
  if (!std::isfinite(value) || value == 0) return value;
  const double step = std::ldexp(1, std::max(std::ilogb(value), -14) - 10),
               rounded = std::nearbyint(value / step) * step;
  return std::fabs(rounded) > 65504 ? rounded * INFINITY : rounded;
}

void add_half_casts(std::vector<StepCase>& cases) {
  const Column near_halves = {
      4,
      [](char* to) { put(to, 0, float(value_of_half(random_bits()) * (1 + below(8) / 4096.0))); }};
  const auto widens = [](Inputs in, const char* out, Params) {
    return same<float>(get<float>(out), value_of_half(get<uint16_t>(in[0])));
  };
  const auto rounds = [](Inputs in, const char* out, Params) {
    return same(value_of_half(get<uint16_t>(out)), nearest_half(get<float>(in[0])));
  };
  cases.push_back({"to_f4", "f2", {kAny<uint16_t>}, 4, widens, {}, false, true});
  for (Column column : {near_halves, kAny<float>})
    cases.push_back({"to_f2", "f4", {column}, 2, rounds, {}, false, true});
}

Exact rounded_quotient(Exact product, Exact divisor, lt::Rounding mode) {
  if (mode == lt::kTowardZero) return product / divisor;
  const Exact rest = (product % divisor + divisor) % divisor, floor = (product - rest) / divisor;
  return floor + (2 * rest == divisor ? mode == lt::kHalfUp || floor % 2 : 2 * rest > divisor);
}

template <class T, lt::Rounding Mode, bool By255>
bool pixel_agrees(Inputs in, const char* out, Params params) {
  Exact value = rounded_quotient(Exact(get<T>(in[0])) * get<T>(in[1]),
                                 By255 ? 255 : Exact(1) << params[0], Mode);
  if (params[1])
    value = std::clamp<Exact>(value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
  return get<T>(out) == T(value);
}

template <class T, lt::Rounding Mode>
void add_pixel(std::vector<StepCase>& cases, const std::string& mode) {
  constexpr int bits = 8 * sizeof(T);
  for (int saturate : {0, 1}) {
    cases.push_back({"pixel_255_" + mode,
                     name_of<T>(),
                     {kAny<T>, kAny<T>},
                     sizeof(T),
                     pixel_agrees<T, Mode, true>,
                     {0, saturate}});
    for (int shift : {0, 1, 2, bits - 1, bits, 2 * bits - 2, 2 * bits - 1})
      cases.push_back({"pixel_shift_" + mode,
                       name_of<T>(),
                       {kAny<T>, kAny<T>},
                       sizeof(T),
                       pixel_agrees<T, Mode, false>,
                       {shift, saturate}});
  }
}

}  // namespace

std::vector<StepCase> all_step_cases() {
  std::vector<StepCase> cases;
  add_logic(cases);
  add_half_casts(cases);
  add_inexact<float>(cases);
  add_inexact<double>(cases);
  add_where<uint16_t>(cases, "f2");
  add_where<uint64_t>(cases, "c8");
  for_each_type([&](auto value) {
    using T = decltype(value);
    add_arithmetic<T>(cases);
    add_casts<T>(cases);
    if constexpr (sizeof(T) < 4 || std::is_same_v<T, int32_t>) {
      add_pixel<T, lt::kTowardZero>(cases, "toward_zero");
      add_pixel<T, lt::kHalfUp>(cases, "half_up");
      add_pixel<T, lt::kHalfEven>(cases, "half_even");
    }
  });
  return cases;
}
