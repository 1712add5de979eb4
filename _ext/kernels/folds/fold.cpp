// Reduces a tile. Terms are combined in a tree, which gives sums the pairwise error bound.
#include "../kernels.h"
#include "../simd/operators.h"

namespace lt::LT_ISA {
namespace {

template <class Operator, class T>
struct Fold {
  using V = Vec<T>;
  using One = Vec<T, sizeof(T)>;  // Lets the vector operators serve single elements too.
  static constexpr size_t kSize = sizeof(T);
  static constexpr size_t kLeaf = 32 * kVector;  // Eight additions in a row, of four vectors each.
  static constexpr size_t kGroup = kLane / kSize;

  template <class U>
  static LT_INLINE One across(U vector) {
    if constexpr (sizeof(U) == kSize) return vector;
    else return across(Operator::apply(half_of<0>(vector), half_of<1>(vector)));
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

  // `size` is a positive multiple of the vector size.
  static LT_INLINE V leaf(const char* in, size_t size) {
    size_t at = size >= 4 * kVector ? 4 * kVector : kVector;
    V total = size >= 4 * kVector ? tree<V, 4>(in, kVector) : load<V>(in);
    for (; at + 4 * kVector <= size; at += 4 * kVector)
      total = Operator::apply(total, tree<V, 4>(in + at, kVector));
    for (; at < size; at += kVector) total = Operator::apply(total, load<V>(in + at));
    return total;
  }

  static V halves(const char* in, size_t size) {
    if (size <= kLeaf) return leaf(in, size);
    const size_t half = (size / 2 + kLeaf - 1) / kLeaf * kLeaf;
    const V first = halves(in, half);
    return Operator::apply(first, halves(in + half, size - half));
  }

  static LT_INLINE One row(const char* in, size_t size) {
    size_t at = size / kVector * kVector;
    One total = at ? across(at <= kLeaf ? leaf(in, at) : halves(in, at)) : load<One>(in);
    for (at = at ? at : kSize; at < size; at += kSize)
      total = Operator::apply(total, load<One>(in + at));
    return from_zero(total);
  }

  // Adds neighbours within each lane: the sums of a's pairs, then those of b's.
  template <size_t... I>
  static LT_INLINE V pairs(V a, V b, std::index_sequence<I...>) {
    constexpr size_t n = kGroup;
    return Operator::apply(
        __builtin_shufflevector(a, b,
                                (I / n * n + I % n * 2 % n + I % n * 2 / n * sizeof...(I))...),
        __builtin_shufflevector(a, b,
                                (I / n * n + I % n * 2 % n + I % n * 2 / n * sizeof...(I) + 1)...));
  }

  template <size_t Vectors, size_t Rows>
  static LT_INLINE V group(const char* in, size_t size) {
    if constexpr (Rows > 1)
      return pairs(group<Vectors, Rows / 2>(in, size),
                   group<Vectors, Rows / 2>(in + Rows / 2 * size, size),
                   std::make_index_sequence<kVector / kSize>{});
    else if constexpr (Vectors > 0) return tree<V, Vectors>(in, kVector);
    else return leaf(in, size);
  }

  // Rows of a few vectors share the shuffles that bring each one's total to a single element.
  template <size_t Vectors>
  static void short_rows(const char* in, size_t outer, size_t size, char* out) {
    for (size_t done = 0; done < outer; done += kGroup) {
      const size_t o = smaller(done, outer - kGroup);
      const V totals = group<Vectors, kGroup>(in + o * size, size);
      if constexpr (kLanes == 1) store(out + o * kSize, from_zero(totals));
      else
        store(out + o * kSize, from_zero(Operator::apply(half_of<0>(totals), half_of<1>(totals))));
    }
  }

  template <size_t Terms>
  static LT_INLINE void stack(const char* in, size_t size, char* out) {
    size_t at = 0;
    for (; at + kVector <= size; at += kVector)
      store(out + at, from_zero(tree<V, Terms>(in + at, size)));
    for (; at < size; at += kSize) store(out + at, from_zero(tree<One, Terms>(in + at, size)));
  }

  // Lays the quarters of the rows over one another, again and again. Each quarter is one long
  // run, so this fills the vectors however short a row is.
  static void columns(const char* in, size_t count, size_t row_size, char* out, char* work) {
    while (count > 1) {
      const size_t terms = count >= 4 ? 4 : 2, kept = count / terms, rest = count % terms;
      char* to = kept + rest == 1 ? out : work;
      if (terms == 4) stack<4>(in, kept * row_size, to);
      else stack<2>(in, kept * row_size, to);
      if (rest) memmove(to + kept * row_size, in + (count - rest) * row_size, rest * row_size);
      in = to;
      count = kept + rest;
    }
    if (in != out) stack<1>(in, row_size, out);
  }

  static void fold(const char* in, size_t outer, size_t count, size_t inner, char* out,
                   char* work) {
    [[maybe_unused]] const ClearUpperHalves on_return;
    const size_t size = count * inner * kSize;
    if constexpr (kSize >= 4) {
      if (inner == 1 && size % kVector == 0 && size <= 8 * kVector && outer >= kGroup) {
        if (size == 2 * kVector) return short_rows<2>(in, outer, size, out);
        if (size == 4 * kVector) return short_rows<4>(in, outer, size, out);
        return short_rows<0>(in, outer, size, out);
      }
    }
    if (inner == 1) {
      for (size_t o = 0; o < outer; ++o) store(out + o * kSize, row(in + o * size, size));
    } else {
      for (size_t o = 0; o < outer; ++o)
        columns(in + o * size, count, inner * kSize, out + o * inner * kSize, work);
    }
  }

  static void merge(char* total, const char* part, size_t count) {
    const size_t size = count * kSize;
    size_t at = 0;
    for (; at + kVector <= size; at += kVector)
      store(total + at, Operator::apply(load<V>(total + at), load<V>(part + at)));
    for (; at < size; at += kSize)
      store(total + at, Operator::apply(load<One>(total + at), load<One>(part + at)));
  }
};

// Sums 8- and 16-bit integers in int32, which is exact for the planner's tiles, and only then
// converts to the total's type.
template <class T, class Total>
struct SmallSum {
  using Sum = Fold<Add, uint32_t>;
  using V = Vec<uint32_t>;
  static constexpr size_t kSize = sizeof(T), kStep = kVector / 4, kTerms = 8;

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
    const Bytes low = interleave<2, 0>((Bytes)even, (Bytes)odd),
                high = interleave<2, 1>((Bytes)even, (Bytes)odd);
    const Bytes parts[] = {widen<W, Wider<W>, 0>(low), widen<W, Wider<W>, 1>(low),
                           widen<W, Wider<W>, 0>(high), widen<W, Wider<W>, 1>(high)};
    LT_UNROLL
    for (size_t v = 0; v < 4; ++v)
      store(sums + v * kVector,
            load<V>(sums + v * kVector) + (V)parts[kLanes == 1 ? v : v % 2 * 2 + v / 2]);
  }

  // Adds `Terms` consecutive runs of `count` elements to `sums`.
  template <size_t Terms>
  static LT_INLINE void stack(const char* in, size_t count, char* sums) {
    size_t i = 0;
    if constexpr (kSize == 1)
      for (; i + kVector <= count; i += kVector) {
        // The hardware does not see one stream in these strided reads.
        for (size_t at = 0; at < Terms * kVector; at += kCacheLine)
          prefetch(in + i * Terms + at + 3072);
        stack_bytes<Terms>(in + i, count, sums + 4 * i);
      }
    for (; i + kStep <= count; i += kStep) {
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
  static void fold(const char* in, size_t outer, size_t count, size_t inner, char* out,
                   char* work) {
    const size_t rows = smaller(count, inner < kCacheLine ? kCacheLine : 1), run = rows * inner;
    for (size_t o = 0; o < outer; ++o, out += inner * sizeof(Total)) {
      memset(work, 0, 4 * run);
      size_t left = count;
      for (; left >= kTerms * rows; left -= kTerms * rows, in += kTerms * run * kSize)
        stack<kTerms>(in, run, work);
      for (size_t some; left; left -= some, in += some * inner * kSize) {
        some = smaller(left, rows);
        stack<1>(in, some * inner, work);
      }
      Sum::fold(work, 1, rows, inner, work, work);
      for (size_t i = 0; i < inner; ++i)
        store(out + i * sizeof(Total), Total(load<int32_t>(work + 4 * i)));
    }
  }
};

template <class T, class Total>
constexpr Reducer kSmallSum = {SmallSum<T, Total>::fold, Fold<Add, Total>::merge};

template <class Operator, class T>
constexpr Reducer kReducer = {Fold<Operator, T>::fold, Fold<Operator, T>::merge};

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
