// Reduces a tile. Terms are combined in a tree, which gives sums the pairwise error bound.
#include "../kernels.h"
#include "../lookahead.h"
#include "../simd/operators.h"

namespace lt::LT_ISA {
namespace {

// Zeros and then ones, to load masks from.
struct Edge {
  uint8_t bytes[2 * kVector] = {};
  constexpr Edge() {
    for (size_t i = kVector; i < 2 * kVector; ++i) bytes[i] = 0xFF;
  }
};
constexpr Edge kEdge;

// Works in vectors of `Width` bytes, and leaves shorter rows to narrower ones.
template <class Operator, class T, size_t Width = kVector>
struct Fold {
  using V = Vec<T, Width>;
  using One = Vec<T, sizeof(T)>;  // Lets the vector operators serve single elements too.
  static constexpr size_t kSize = sizeof(T);
  static constexpr size_t kLeaf = 32 * Width;  // Eight additions in a row, of four vectors each.
  static constexpr size_t kGroup = kLane / kSize;

  template <size_t Size, class U>
  static LT_INLINE Vec<T, Size> across(U vector) {
    if constexpr (sizeof(U) == Size) return vector;
    else return across<Size>(Operator::apply(half_of<0>(vector), half_of<1>(vector)));
  }

  // NumPy's sums start from zero, so they never give -0.0.
  template <class U>
  static LT_INLINE U from_zero(U total) {
    if constexpr (std::is_same_v<Operator, Add>) return total + 0;
    else return total;
  }

  template <class U, size_t Terms>
  static LT_INLINE U tree(const char* in, size_t stride) {
    if constexpr (Terms == 1) return load<U>(in);
    else
      return Operator::apply(tree<U, Terms / 2>(in, stride),
                             tree<U, Terms / 2>(in + Terms / 2 * stride, stride));
  }

  // The vector that ends at `end`, of which only the last `size` bytes count.
  static LT_INLINE V tail(const char* end, size_t size) {
    using Bits = Vec<uint8_t, Width>;
    const Bits last = load<Bits>(end - Width),
               is_new = load<Bits>(kEdge.bytes + kVector - Width + size);
    if constexpr (std::is_same_v<Operator, Add>) return (V)(last & is_new);
    else if constexpr (std::is_same_v<Operator, Multiply>)
      return (V)((last & is_new) | ((Bits)(V{} + 1) & ~is_new));
    else return (V)last;
  }

  // A vector or more ends at `in + size`, though it may start before `in`.
  template <bool Leads = false>
  static LT_INLINE V leaf(const char* in, size_t size) {
    if (size < Width) return tail(in + size, size);
    if constexpr (Leads) prefetch<4 * Width>(in, kLeadBytes);
    size_t at = size >= 4 * Width ? 4 * Width : Width;
    V total = size >= 4 * Width ? tree<V, 4>(in, Width) : load<V>(in);
    for (; at + 4 * Width <= size; at += 4 * Width) {
      if constexpr (Leads) prefetch<4 * Width>(in + at, kLeadBytes);
      total = Operator::apply(total, tree<V, 4>(in + at, Width));
    }
    LT_ROLLED
    for (; at + Width <= size; at += Width) total = Operator::apply(total, load<V>(in + at));
    return at < size ? Operator::apply(total, tail(in + size, size - at)) : total;
  }

  // Returning the total would make GCC 11 crash, as it tries to turn the recursion into a loop.
  __attribute__((noinline)) static void halves(const char* in, size_t size, Lookahead* lookahead,
                                               V& total) {
    if (size <= kLeaf) {
      if (lookahead) Fetcher(lookahead).tick_for(size);
      total =
          !lookahead && gains_from_leads(cpu_traits, Width) ? leaf<true>(in, size) : leaf(in, size);
      return;
    }
    const size_t half = (size / 2 + kLeaf - 1) / kLeaf * kLeaf;
    V second;
    halves(in, half, lookahead, total);
    halves(in + half, size - half, lookahead, second);
    total = Operator::apply(total, second);
  }

  // Adds neighbours within each lane: the sums of a's pairs, then those of b's.
  template <size_t... I>
  static LT_INLINE V pairs(V a, V b, std::index_sequence<I...>) {
    constexpr size_t n = kGroup;
    return Operator::apply(
        shuffled<(I / n * n + I % n * 2 % n + I % n * 2 / n * sizeof...(I))...>(a, b),
        shuffled<(I / n * n + I % n * 2 % n + I % n * 2 / n * sizeof...(I) + 1)...>(a, b));
  }

  // Rows have that many vectors, except that 1 means up to two, and 0 any number.
  template <size_t Vectors, size_t Rows>
  static LT_INLINE V group(const char* in, size_t size) {
    if constexpr (Rows > 1)
      return pairs(group<Vectors, Rows / 2>(in, size),
                   group<Vectors, Rows / 2>(in + Rows / 2 * size, size),
                   std::make_index_sequence<Width / kSize>{});
    else if constexpr (Vectors == 1)
      return Operator::apply(load<V>(in), tail(in + size, size - Width));
    else if constexpr (Vectors > 0) return tree<V, Vectors>(in, Width);
    else return leaf(in, size);
  }

  // Rows of a few vectors share the shuffles that bring each one's total to a single element.
  template <size_t Vectors>
  static void short_rows(const char* in, size_t outer, size_t size, char* out,
                         Lookahead* lookahead) {
    Fetcher fetcher(lookahead);
    for (size_t done = 0; done < outer; done += kGroup) {
      fetcher.tick_for(kGroup * size);
      const size_t o = smaller(done, outer - kGroup);
      store(out + o * kSize, from_zero(across<kLane>(group<Vectors, kGroup>(in + o * size, size))));
    }
  }

  static void rows(const char* in, size_t outer, size_t size, char* out, Lookahead* lookahead) {
    if constexpr (Width > kLane) {
      if (size < Width) return Fold<Operator, T, Width / 2>::rows(in, outer, size, out, lookahead);
    } else if (size < Width) {
      for (size_t o = 0; o < outer; ++o, in += size) {
        One total = load<One>(in);
        LT_ROLLED
        for (size_t at = kSize; at < size; at += kSize)
          total = Operator::apply(total, load<One>(in + at));
        store(out + o * kSize, from_zero(total));
      }
      return;
    }
    if constexpr (kSize >= 4 && !std::is_same_v<Operator, Multiply>) {  // Products are rare.
      if (size < 2 * Width && outer >= kGroup)
        return short_rows<1>(in, outer, size, out, lookahead);
      if constexpr (Width == kVector) {
        if (size <= 8 * Width && outer >= kGroup) {
          if (size == 2 * Width) return short_rows<2>(in, outer, size, out, lookahead);
          if (size == 4 * Width) return short_rows<4>(in, outer, size, out, lookahead);
          return short_rows<0>(in, outer, size, out, lookahead);
        }
      }
    }
    for (size_t o = 0; o < outer; ++o, in += size) {
      V total;
      if constexpr (Width < kVector) total = group<1, 1>(in, size);
      else if (size < 4 * Width) total = leaf(in, size);
      else halves(in, size, lookahead, total);
      store(out + o * kSize, from_zero(across<kSize>(total)));
    }
  }

  // Calls `use` with a vector type and an offset, for pieces that cover `size` bytes once each.
  template <size_t Piece = Width, class Use>
  static LT_INLINE void cover(size_t at, size_t size, Use use) {
    if constexpr (Piece == Width) {
      for (; at + Piece <= size; at += Piece) use(Vec<T, Piece>{}, at);
    } else {
      LT_ROLLED
      for (; at + Piece <= size; at += Piece) use(Vec<T, Piece>{}, at);
    }
    if constexpr (Piece > kSize)
      if (at < size) cover<(Piece > kLane ? kLane : kSize)>(at, size, use);
  }

  template <size_t Terms>
  static LT_INLINE void stack(const char* in, size_t stride, size_t size, char* out,
                              Fetcher& fetcher) {
    cover(0, size, [&](auto piece, size_t at) LT_LAMBDA {
      if constexpr (Terms == 4 && sizeof piece == Width) fetcher.tick();
      store(out + at, from_zero(tree<decltype(piece), Terms>(in + at, stride)));
    });
  }

  // Lays the quarters of the rows over one another, again and again. Each quarter is one long
  // run, so this fills the vectors however short a row is.
  static void columns(const char* in, size_t count, size_t row_size, char* out, char* work,
                      Lookahead* lookahead) {
    Fetcher fetcher(lookahead);
    while (count > 1) {
      const size_t terms = count >= 4 ? 4 : 2, kept = count / terms, rest = count % terms;
      char* to = kept + rest == 1 ? out : work;
      if (terms == 4) stack<4>(in, kept * row_size, kept * row_size, to, fetcher);
      else stack<2>(in, kept * row_size, kept * row_size, to, fetcher);
      if (rest) memmove(to + kept * row_size, in + (count - rest) * row_size, rest * row_size);
      in = to;
      count = kept + rest;
    }
    if (in != out) stack<1>(in, 0, row_size, out, fetcher);
  }

  static void fold(const char* in, size_t outer, size_t count, size_t inner, char* out, char* work,
                   Lookahead* lookahead) {
    [[maybe_unused]] const ClearUpperHalves on_return;
    const size_t size = count * inner * kSize;
    if (inner == 1) return rows(in, outer, size, out, lookahead);
    for (size_t o = 0; o < outer; ++o)
      columns(in + o * size, count, inner * kSize, out + o * inner * kSize, work, lookahead);
  }

  // The first round of `columns`, row by row, so that the bits do not depend on the layout.
  static void fold_spaced(const char* in, size_t pitch, size_t count, size_t inner, char* out,
                          char* work, Lookahead* lookahead) {
    [[maybe_unused]] const ClearUpperHalves on_return;
    const size_t size = inner * kSize, kept = count / 4, rest = count % 4;
    Fetcher fetcher(lookahead);
    for (size_t row = 0; row < kept; ++row)
      stack<4>(in + row * pitch, kept * pitch, size, work + row * size, fetcher);
    for (size_t row = 0; row < rest; ++row)
      memcpy(work + (kept + row) * size, in + (4 * kept + row) * pitch, size);
    columns(work, kept + rest, size, out, work, nullptr);
  }

  static void merge(char* total, const char* part, size_t count) {
    cover(0, count * kSize, [&](auto piece, size_t at) LT_LAMBDA {
      using U = decltype(piece);
      store(total + at, Operator::apply(load<U>(total + at), load<U>(part + at)));
    });
  }
};

// Sums 8- and 16-bit integers in int32, which is exact for the planner's tiles, and only then
// converts to the total's type.
template <class T, class Total>
struct SmallSum {
  using Sum = Fold<Add, uint32_t>;
  using V = Vec<uint32_t>;
  static constexpr size_t kSize = sizeof(T), kStep = kVector / 4, kTerms = 8;

  template <size_t Half, class U, size_t... I>
  static LT_INLINE Bytes alternate(U a, U b, std::index_sequence<I...>) {
    constexpr size_t n = sizeof...(I);
    return (Bytes)shuffled<(Half * n / 2 + I / 2 + I % 2 * n)...>(a, b);
  }

  // Even and odd bytes are summed apart in 16 bits, so only their totals have to be shuffled.
  template <size_t Terms>
  static LT_INLINE void stack_bytes(const char* in, size_t stride, char* sums) {
    using W = Wider<T>;
    Vec<W> even{}, odd{};
    LT_UNROLL
    for (size_t t = 0; t < Terms; ++t) {
      const auto pairs = load<Vec<uint16_t>>(in + t * stride);
      even += (Vec<W>)(pairs << 8) >> 8;
      odd += (Vec<W>)pairs >> 8;
    }
    constexpr auto each = std::make_index_sequence<kVector / 2>{};
    const Bytes low = alternate<0>(even, odd, each), high = alternate<1>(even, odd, each);
    const Bytes parts[] = {widen<W, Wider<W>, 0>(low), widen<W, Wider<W>, 1>(low),
                           widen<W, Wider<W>, 0>(high), widen<W, Wider<W>, 1>(high)};
    LT_UNROLL
    for (size_t v = 0; v < 4; ++v)
      store(sums + v * kVector, load<V>(sums + v * kVector) + (V)parts[v]);
  }

  // Adds `Terms` consecutive runs of `count` elements to `sums`.
  template <size_t Terms>
  static LT_INLINE void stack(const char* in, size_t count, char* sums, Fetcher& fetcher) {
    size_t i = 0;
    if constexpr (kSize == 1)
      for (; i + kVector <= count; i += kVector) {
        // The hardware does not see one stream in these strided reads.
        for (size_t at = 0; at < Terms * kVector && !fetcher.is_active(); at += kCacheLine)
          prefetch(in + i * Terms + at + kLeadBytes);
        fetcher.tick_for(Terms * kVector);
        stack_bytes<Terms>(in + i, count, sums + 4 * i);
      }
    for (; i + kStep <= count; i += kStep) {
      if constexpr (Terms > 1) fetcher.tick();
      V total = load<V>(sums + 4 * i);
      LT_UNROLL
      for (size_t t = 0; t < Terms; ++t) total += (V)load_as_int32<T>(in + (t * count + i) * kSize);
      store(sums + 4 * i, total);
    }
    for (; i < count; ++i) {
      int32_t total = load<int32_t>(sums + 4 * i);
      for (size_t t = 0; t < Terms; ++t) total += load<T>(in + (t * count + i) * kSize);
      store(sums + 4 * i, total);
    }
  }

  // Short rows are taken several at a time, enough to fill whole vectors.
  static void fold(const char* in, size_t outer, size_t count, size_t inner, char* out, char* work,
                   Lookahead* lookahead) {
    Fetcher fetcher(lookahead);
    const size_t rows = smaller(count, inner < kCacheLine ? kCacheLine : 1), run = rows * inner;
    for (size_t o = 0; o < outer; ++o, out += inner * sizeof(Total)) {
      memset(work, 0, 4 * run);
      size_t left = count;
      for (; left >= kTerms * rows; left -= kTerms * rows, in += kTerms * run * kSize)
        stack<kTerms>(in, run, work, fetcher);
      for (size_t some; left; left -= some, in += some * inner * kSize) {
        some = smaller(left, rows);
        stack<1>(in, some * inner, work, fetcher);
      }
      Sum::fold(work, 1, rows, inner, work, work, nullptr);
      size_t i = 0;
      for (constexpr size_t n = kVector / sizeof(Total); i + n <= inner; i += n) {
        const auto sums = load<Vec<int32_t, 4 * n>>(work + 4 * i);
        store(out + i * sizeof(Total), __builtin_convertvector(sums, Vec<Total>));
      }
      for (; i < inner; ++i) store(out + i * sizeof(Total), Total(load<int32_t>(work + 4 * i)));
    }
  }
};

template <class T, class Total>
constexpr Reducer kSmallSum = {SmallSum<T, Total>::fold, Fold<Add, Total>::merge, nullptr};

template <class Operator, class T>
constexpr Reducer kReducer = {Fold<Operator, T>::fold, Fold<Operator, T>::merge,
                              Fold<Operator, T>::fold_spaced};

}  // namespace

Reducer find_reducer(Op op, Type type, Type total) {
  if (!((kBools | kReals) >> type & 1)) return {};
  return visit_type(type, [&](auto of) -> Reducer {
    using T = Element<of()>;
    if constexpr (sizeof(T) < 4) {
      if (op == kAdd && total == kF4) return kSmallSum<T, float>;
      if (op == kAdd && total == kF8) return kSmallSum<T, double>;
      if (op == kAdd && (total == kI8 || total == kU8)) return kSmallSum<T, uint64_t>;
    }
    if (kTypes[total].size != sizeof(T)) return {};
    if (op == kAdd) return kReducer<Add, Wrapping<T>>;
    if (op == kMultiply) return kReducer<Multiply, Wrapping<T>>;
    if (op == kMaximum) return kReducer<Extreme<true>, T>;
    if (op == kMinimum) return kReducer<Extreme<false>, T>;
    return {};
  });
}

}  // namespace lt::LT_ISA
