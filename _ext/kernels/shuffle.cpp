// Builds each output vector from a few loads and byte shuffles, by a recipe made for the layout.
// This one kernel splits and weaves channels, reverses, steps and repeats, at any cell width.
#include "kernels.h"

namespace lt::LT_ISA {
namespace {

template <int Terms>
LT_INLINE void shuffle_vector(const Move& move, const ShuffleTerm* terms, const char* from, char* to) {
  Bytes masks[Terms];
  ptrdiff_t low[Terms], high[Terms];
  LT_UNROLL
  for (int t = 0; t < Terms; ++t) {
    masks[t] = load<Bytes>(terms[t].mask);
    low[t] = terms[t].offset[0];
    high[t] = terms[t].offset[kLanes - 1];
  }
  const auto build = [&](const char* at) __attribute__((always_inline)) {
    Bytes built{};
    LT_UNROLL
    for (int t = 0; t < Terms; ++t) built |= shuffle_bytes(load_lanes(at + low[t], at + high[t]), masks[t]);
    return built;
  };
  const ptrdiff_t period = move.period, last = move.count - move.period;
  const Offsets step = move.step;
  for (ptrdiff_t i = 0; i < last; i += period) store(to + i * step.dst, build(from + i * step.src));
  store(to + last * step.dst, build(from + last * step.src));
}

template <int Terms>
void shuffle(const Move& move, const char* src, char* dst) {
  const size_t size = move.period_bytes;
  for (size_t o = 0; o < move.outer_count; ++o) {
    const ShuffleTerm* terms = move.terms;
    for (size_t at = 0; at < size; at += kVector, terms += Terms)
      shuffle_vector<Terms>(move, terms, src + move.outer[o].src,
                            dst + move.outer[o].dst + smaller(at, size - kVector));
  }
}

template <int... I>
MoveKernel shuffle_with(int terms, std::integer_sequence<int, I...>) {
  constexpr MoveKernel kernels[] = {shuffle<I + 1>...};
  return kernels[terms - 1];
}

}  // namespace

MoveKernel find_shuffle(int terms) {
  return shuffle_with(terms, std::make_integer_sequence<int, kMaxShuffleTerms>{});
}

}  // namespace lt::LT_ISA
