// Written by fit.py. The lowest power comes first.
#pragma once

namespace lt::LT_ISA {

template <class T>
struct Coefficients;

// clang-format off
template <>
struct Coefficients<float> {
  // expm1(x) = x + x^2 P(x)
  static constexpr float kExp[] = {
      0x1.fffffep-2,
      0x1.5554aep-3,
      0x1.55574ap-5,
      0x1.1228f2p-7,
      0x1.6b4864p-10,
  };
  // log((1 + x) / (1 - x)) = 2 x + x^3 P(x^2)
  static constexpr float kLog[] = {
      0x1.555578p-1,
      0x1.99603ep-2,
      0x1.31bf4ep-2,
  };
  // sin(x) = x + x^3 P(x^2)
  static constexpr float kSine[] = {
      -0x1.555544p-3,
      0x1.1106b6p-7,
      -0x1.99124p-13,
  };
  // cos(x) = 1 + x^2 P(x^2)
  static constexpr float kCosine[] = {
      -0x1.p-1,
      0x1.55553ap-5,
      -0x1.6c071cp-10,
      0x1.98e24p-16,
  };
  // arctan(x) = x + x^3 P(x^2)
  static constexpr float kArctan[] = {
      -0x1.55546p-2,
      0x1.99279p-3,
      -0x1.1c50e6p-3,
      0x1.4a73e8p-4,
  };
  // arcsin(x) = x + x^3 P(x^2)
  static constexpr float kArcsin[] = {
      0x1.5555bap-3,
      0x1.33063ap-4,
      0x1.741946p-5,
      0x1.8fd26ep-6,
      0x1.56792p-5,
  };
  // cbrt(1 + x) = P(x), for one step of Halley's to finish
  static constexpr float kCubeRoot[] = {
      0x1.ffe862p-1,
      0x1.5ab762p-2,
      -0x1.b36a42p-4,
  };
  // log(2)
  static constexpr float kLn2[] = {
      0x1.62e4p-1,
      0x1.7f7d1cp-20,
  };
  // pi / 4
  static constexpr float kQuarterPi[] = {
      0x1.921fb8p-1,
      -0x1.5dde98p-24,
  };
  // For a power, which is worked out in doubles.
  static constexpr double kPowerLog[] = {
      0x1.5555550427b71p-1,
      0x1.999a70cf5c342p-2,
      0x1.243af5ad42598p-2,
      0x1.e2ae28953887dp-3,
  };
  // For a power, which is worked out in doubles.
  static constexpr double kPowerExp[] = {
      0x1.fffffdd0229e5p-2,
      0x1.5554adc0885bcp-3,
      0x1.55574938893fdp-5,
      0x1.1228f2a83a136p-7,
      0x1.6b4863eee6181p-10,
  };
  // pi / 2
  static constexpr double kHalfPi[] = {
      0x1.921fb544p+0,
      0x1.0b4611a626331p-34,
  };
};

template <>
struct Coefficients<double> {
  // expm1(x) = x + x^2 P(x)
  static constexpr double kExp[] = {
      0x1.0000000000005p-1,
      0x1.555555555553dp-3,
      0x1.5555555552108p-5,
      0x1.1111111118078p-7,
      0x1.6c16c17f306ep-10,
      0x1.a01a017a1481cp-13,
      0x1.a019a69b87cf9p-16,
      0x1.71de7d208d60fp-19,
      0x1.28a29735d8556p-22,
      0x1.ae7c92e1fffe2p-26,
  };
  // log((1 + x) / (1 - x)) = 2 x + x^3 P(x^2)
  static constexpr double kLog[] = {
      0x1.555555555558ap-1,
      0x1.99999999823b8p-2,
      0x1.249249400a1e1p-2,
      0x1.c71c5376a7fep-3,
      0x1.7465f8dbc6ff9p-3,
      0x1.39a8633f540d3p-3,
      0x1.2ec5b24f4431fp-3,
  };
  // sin(x) = x + x^3 P(x^2)
  static constexpr double kSine[] = {
      -0x1.5555555555547p-3,
      0x1.111111110f4d8p-7,
      -0x1.a01a019b8fecdp-13,
      0x1.71de34fed8f54p-19,
      -0x1.ae5e028e75a25p-26,
      0x1.5d74f4f71261ep-33,
  };
  // cos(x) = 1 + x^2 P(x^2)
  static constexpr double kCosine[] = {
      -0x1.p-1,
      0x1.5555555555535p-5,
      -0x1.6c16c16c13525p-10,
      0x1.a01a019a9e453p-16,
      -0x1.27e4f6ca7c581p-22,
      0x1.1ee92d5b251dcp-29,
      -0x1.8f553d74f6d8dp-37,
  };
  // arctan(x) = x + x^3 P(x^2)
  static constexpr double kArctan[] = {
      -0x1.5555555555369p-2,
      0x1.999999995163bp-3,
      -0x1.24924907b9a7dp-3,
      0x1.c71c6671a6ccep-4,
      -0x1.745bd05ddda32p-4,
      0x1.3afcdce3ec608p-4,
      -0x1.100a59633efe9p-4,
      0x1.d2866ce3bc006p-5,
      -0x1.659b9770ad618p-5,
      0x1.5d7a1943167e3p-6,
  };
  // arcsin(x) = x + x^3 P(x^2)
  static constexpr double kArcsin[] = {
      0x1.5555555555401p-3,
      0x1.3333333362c66p-4,
      0x1.6db6db4972539p-5,
      0x1.f1c72a20836bdp-6,
      0x1.6e8a238f4c676p-6,
      0x1.1c693dab24076p-6,
      0x1.c72f6caf2ca3cp-7,
      0x1.8d8b3cef43173p-7,
      0x1.b5e9d81f5e881p-8,
      0x1.394e7319edff3p-6,
      -0x1.ff86a0c032e4fp-7,
      0x1.021840506c045p-5,
  };
  // cbrt(1 + x) = P(x), for one step of Halley's to finish
  static constexpr double kCubeRoot[] = {
      0x1.ffffe2be2a9d5p-1,
      0x1.5551749e99694p-2,
      -0x1.c68ec476cefdfp-4,
      0x1.fec58f8bca5e2p-5,
      -0x1.6db7aa6d1c0e7p-5,
      0x1.b17b231365aebp-6,
  };
  // log(2)
  static constexpr double kLn2[] = {
      0x1.62e42ffp-1,
      -0x1.718432a1b0e26p-35,
  };
  // pi / 4
  static constexpr double kQuarterPi[] = {
      0x1.921fb54442d18p-1,
      0x1.1a62633145c07p-55,
  };
  // For a power, which multiplies its error.
  static constexpr double kPowerLog[] = {
      0x1.5555555555555p-1,
      0x1.9999999999d86p-2,
      0x1.24924924334b4p-2,
      0x1.c71c7250b6f46p-3,
      0x1.745ce083bbb18p-3,
      0x1.3b2050846948cp-3,
      0x1.0f641b2c34c84p-3,
      0x1.0f25c6514440fp-3,
  };
  // pi / 2
  static constexpr double kHalfPi[] = {
      0x1.921fb548p+0,
      -0x1.de973dc8p-31,
      -0x1.9d9cceb8p-62,
      -0x1.1fc8f8cbb5bf7p-93,
  };
};
// clang-format on

}  // namespace lt::LT_ISA
