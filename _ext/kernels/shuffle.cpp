// Builds each output vector from a few loads and byte shuffles, by a recipe made for the layout.
// This one kernel splits and weaves channels, reverses, steps and repeats, at any cell width.
#include "kernels.h"
#include "lookahead.h"

namespace lt::LT_ISA {
namespace {

// Builds one vector of every period, for the repetitions from `first` to `end`.
template <int Terms>
LT_INLINE void shuffle_vector(const Move& move, const ShuffleTerm* terms, const char* src,
                              char* dst, const Offsets* first, const Offsets* end,
                              Fetcher& fetcher) {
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
    for (int t = 0; t < Terms; ++t)
      built |= shuffle_bytes(load_lanes(at + low[t], at + high[t]), masks[t]);
    return built;
  };
  const ptrdiff_t period = move.period, last = move.count - period;
  const Offsets step{move.step.src * period, move.step.dst * period};
  const Offsets final{move.step.src * last, move.step.dst * last};
  constexpr ptrdiff_t kBatch = Terms < 3 ? 16 : 8;
  for (const Offsets* start = first; start != end; ++start) {
    const char* from = src + start->src;
    char* to = dst + start->dst;
    Offsets at{};
    ptrdiff_t i = 0;
    for (; i + kBatch * period <= last; i += kBatch * period) {
      fetcher.tick();
#pragma GCC unroll 2
      for (ptrdiff_t n = 0; n < kBatch; ++n, at.src += step.src, at.dst += step.dst)
        store(to + at.dst, build(from + at.src));
    }
    for (; i < last; i += period, at.src += step.src, at.dst += step.dst)
      store(to + at.dst, build(from + at.src));
    store(to + final.dst, build(from + final.src));
  }
}

// Short repetitions go in groups, so that a vector's masks are loaded once for several.
template <int Terms>
void shuffle(const Move& move, const char* src, char* dst, Lookahead* lookahead) {
  Fetcher fetcher(lookahead);
  const size_t size = move.period_bytes, group = 8 * move.period / move.count + 1;
  for (size_t o = 0; o < move.outer_count; o += group) {
    const Offsets* end = move.outer + smaller(o + group, move.outer_count);
    const ShuffleTerm* terms = move.terms;
    for (size_t at = 0; at < size; at += kVector, terms += Terms) {
      fetcher.tick();
      shuffle_vector<Terms>(move, terms, src, dst + smaller(at, size - kVector), move.outer + o,
                            end, fetcher);
    }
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
