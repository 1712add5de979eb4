// Hashes memory as fast as it can be read. Every instruction set gives the same digest.
//
// Each word is mixed with a key for its position, and its halves are multiplied, as in UMAC's NH.
// It guards against accidents, not against someone who knows the keys.
#include "../kernels.h"

namespace lt::LT_ISA {
namespace {

using Words = Vec<uint64_t>;
constexpr size_t kParts = kCacheLine / kVector, kLinesPerRound = 32, kAhead = 1024;
constexpr uint64_t kOdd = 0x9E3779B97F4A7C15;

constexpr uint64_t stirred(uint64_t word) {
  word = (word ^ word >> 32) * kOdd;
  return word ^ word >> 29;
}

struct alignas(kCacheLine) Keys {
  uint64_t words[kLinesPerRound * 8] = {};
  constexpr Keys() {
    for (size_t i = 0; i < kLinesPerRound * 8; ++i) words[i] = stirred(stirred((i + 1) * kOdd));
  }
};
constexpr Keys kKeys;

struct Sums {
  Words products[kParts] = {}, plain[kParts] = {};

  template <bool Masked>
  LT_INLINE void add(const char* line, const uint8_t* mask, size_t position) {
    LT_UNROLL
    for (size_t i = 0; i < kParts; ++i) {
      Words words = load<Words>(line + i * kVector);
      if constexpr (Masked) words &= load<Words>(mask + i * kVector);
      const Words keyed = words ^ load<Words>(kKeys.words + 8 * position + i * kVector / 8);
      products[i] += wide_product(keyed, keyed >> 32);
      plain[i] += words;  // A product forgets one half when the other is zero.
    }
  }

  // So that the same words count differently in the next round of the keys.
  LT_INLINE void end_round() {
    LT_UNROLL
    for (size_t i = 0; i < kParts; ++i) {
      const Words sum = products[i] + (plain[i] << 32 | plain[i] >> 32), mixed = sum ^ sum >> 29;
      const Words factor = broadcast<uint64_t>(kOdd & 0xFFFFFFFF);
      products[i] = wide_product(mixed, factor) + (wide_product(mixed >> 32, factor) << 32);
      plain[i] = Words{};
    }
  }
};

template <bool Masked>
uint64_t digest_with(const char* at, size_t size, const uint8_t* mask, size_t period,
                     uint64_t seed) {
  Sums sums;
  const size_t advance = Masked ? kCacheLine % period : 0;
  size_t phase = 0;
  for (size_t lines = size / kCacheLine; lines;) {
    const size_t count = smaller(lines, kLinesPerRound);
    for (size_t position = 0; position < count; ++position, at += kCacheLine) {
      __builtin_prefetch(at + kAhead);
      sums.add<Masked>(at, mask + phase, position);
      if constexpr (Masked) phase += advance - (phase + advance >= period ? period : 0);
    }
    sums.end_round();
    lines -= count;
  }
  if (size % kCacheLine) {
    char last[kCacheLine] = {};
    memcpy(last, at, size % kCacheLine);
    sums.add<Masked>(last, mask + phase, 0);
    sums.end_round();
  }
  uint64_t lanes[8], total = 0;
  memcpy(lanes, sums.products, sizeof lanes);
  for (size_t i = 0; i < 8; ++i) total += stirred(lanes[i] ^ kKeys.words[i]);
  return stirred(seed) + total;
}

}  // namespace

uint64_t digest(const char* at, size_t size, const uint8_t* mask, size_t period, uint64_t seed) {
  return period ? digest_with<true>(at, size, mask, period, seed)
                : digest_with<false>(at, size, mask, period, seed);
}

}  // namespace lt::LT_ISA
