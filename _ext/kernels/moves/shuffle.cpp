// Builds each output vector from a few loads and byte shuffles, by a recipe made for the layout.
// It reverses, steps and repeats at any cell width, and does the channels that channels.cpp leaves.
#include "../kernels.h"
#include "in_order.h"

namespace lt::LT_ISA {
namespace {

// The terms of one vector of the period, held in registers.
#if defined(LT_HAS_MASKS)
constexpr int kMostTerms = kMaxPermuteTerms;
LT_INLINE bool can_shuffle() { return can_permute_bytes(); }

template <int Terms>
class Builder {
 public:
  LT_INLINE explicit Builder(const ShuffleTerm* terms) {
    LT_UNROLL
    for (int t = 0; t < Terms; ++t) {
      indices_[t] = load<Bytes>(terms[t].mask);
      offsets_[t] = terms[t].offset[0];
      loaded_[t] = terms[t].loaded;
      supplied_[t] = terms[t].supplied;
    }
  }

  LT_INLINE Bytes operator()(const char* at) const {
    Bytes built{};
    LT_UNROLL
    for (int t = 0; t < Terms; ++t)
      built = permute_bytes(load_masked(at + offsets_[t], loaded_[t]), indices_[t], supplied_[t],
                            built);
    return built;
  }

 private:
  Bytes indices_[Terms];
  ptrdiff_t offsets_[Terms];
  uint64_t loaded_[Terms], supplied_[Terms];
};
#else
constexpr int kMostTerms = kMaxShuffleTerms;
LT_INLINE bool can_shuffle() { return true; }

template <int Terms>
class Builder {
 public:
  LT_INLINE explicit Builder(const ShuffleTerm* terms) {
    LT_UNROLL
    for (int t = 0; t < Terms; ++t) {
      masks_[t] = load<Bytes>(terms[t].mask);
      low_[t] = terms[t].offset[0];
      high_[t] = terms[t].offset[kLanes - 1];
    }
  }

  LT_INLINE Bytes operator()(const char* at) const {
    Bytes built{};
    LT_UNROLL
    for (int t = 0; t < Terms; ++t)
      built |= shuffle_bytes(load_lanes(at + low_[t], at + high_[t]), masks_[t]);
    return built;
  }

  LT_INLINE void fetch(const char* at, ptrdiff_t lead) const { prefetch(at, lead + low_[0]); }

 private:
  Bytes masks_[Terms];
  ptrdiff_t low_[Terms], high_[Terms];
};

// A whole period as a block, if it has few enough terms for the registers.
template <int Terms, size_t... Vector>
class Period {
 public:
  static constexpr size_t kPlanes = 1, kBytes = sizeof...(Vector) * kVector;
  static constexpr ptrdiff_t kLead = 1536;

  LT_INLINE explicit Period(const Move& move)
      : builders_{Builder<Terms>(move.terms + Vector * Terms)...} {}

  LT_INLINE void fetch(const char* from, ptrdiff_t lead) const {
    (builders_[Vector].fetch(from, lead), ...);
  }

  template <class Put>
  LT_INLINE void operator()(const char* from, Put put) const {
    (put(0, Vector * kVector, builders_[Vector](from)), ...);
  }

 private:
  Builder<Terms> builders_[sizeof...(Vector)];
};

template <size_t... Vector>
MoveKernel streamed_period(int terms) {
  constexpr MoveKernel kKernels[] = {
      stream_in_order<Period<1, Vector...> >, stream_in_order<Period<2, Vector...> >,
      stream_in_order<Period<3, Vector...> >, stream_in_order<Period<4, Vector...> >};
  return terms <= 4 ? kKernels[terms - 1] : nullptr;
}
#endif

// Builds one vector of every period, for the repetitions from `first` to `end`.
template <int Terms>
LT_INLINE void shuffle_vector(const Move& move, const ShuffleTerm* terms, const char* src,
                              char* dst, const Offsets* first, const Offsets* end,
                              Fetcher& fetcher) {
  const Builder<Terms> build(terms);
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
      fetcher.tick_for(8 * kVector);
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

// Rows of a few periods cannot pay for a loop of their own, so the inner loop runs down the rows.
template <int Terms>
LT_INLINE void shuffle_band(const Move& move, const char* src, char* dst, size_t rows,
                            Fetcher& fetcher) {
  const size_t size = move.period_bytes;
  const ptrdiff_t period = move.period, last = move.count - period;
  const Offsets step = move.step, row_step = move.row_step;
  const ShuffleTerm* terms = move.terms;
  if (Terms == 1 && size == kVector && last > period) {
    // So cheap a vector is limited by its stores, which go faster in the order of their addresses.
    const Builder<Terms> build(terms);
    fetcher.tick_for(rows * move.count * step.dst);
    for (; rows; --rows, src += row_step.src, dst += row_step.dst) {
      for (ptrdiff_t i = 0; i < last; i += period)
        store(dst + i * step.dst, build(src + i * step.src));
      store(dst + last * step.dst, build(src + last * step.src));
    }
    return;
  }
  for (size_t at = 0; at < size; at += kVector, terms += Terms) {
    const Builder<Terms> build(terms);
    for (ptrdiff_t done = 0; done < last + period; done += period) {
      const char* from = src + smaller(done, last) * step.src;
      char* to = dst + smaller(done, last) * step.dst + smaller(at, size - kVector);
      fetcher.tick_for(rows * kVector);
#pragma GCC unroll 2
      for (size_t left = rows; left; --left, from += row_step.src, to += row_step.dst)
        store(to, build(from));
    }
  }
}

// A band of rows stays in the L1 cache until all its columns are done.
template <int Terms>
void shuffle_down(const Move& move, const char* src, char* dst, Lookahead* lookahead) {
  Fetcher fetcher(lookahead);
  constexpr ptrdiff_t kBand = 64;
  const ptrdiff_t rows = move.row_count;
  for (size_t o = 0; o < move.outer_count; ++o)
    for (ptrdiff_t row = 0; row < rows; row += kBand)
      shuffle_band<Terms>(move, src + move.outer[o].src + row * move.row_step.src,
                          dst + move.outer[o].dst + row * move.row_step.dst,
                          smaller(kBand, rows - row), fetcher);
}

template <int... I>
MoveKernel shuffle_with(int terms, bool down, std::integer_sequence<int, I...>) {
  constexpr MoveKernel kAlong[] = {shuffle<I + 1>...}, kDown[] = {shuffle_down<I + 1>...};
  return (down ? kDown : kAlong)[terms - 1];
}

}  // namespace

MoveKernel find_shuffle(int terms, bool down) {
  if (!can_shuffle()) return nullptr;
  return shuffle_with(terms, down, std::make_integer_sequence<int, kMostTerms>{});
}

#if !defined(LT_HAS_MASKS)
MoveKernel find_streamed_shuffle(int terms, size_t period_bytes) {
  if (period_bytes == kVector) return streamed_period<0>(terms);
  return period_bytes == 3 * kVector ? streamed_period<0, 1, 2>(terms) : nullptr;
}
#endif

}  // namespace lt::LT_ISA
