// Folds and merges, against a running total. Float terms are chosen so that any order is exact.
#include <algorithm>
#include <string>

#include "check.h"

namespace {

using namespace lt;

constexpr size_t kCases = 120;

template <class T>
T combine(Op op, T a, T b) {
  using Ring = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;
  if (op == kAdd) return T(Ring(a) + Ring(b));
  if (op == kMultiply) return T(Ring(a) * Ring(b));
  return a != a || (op == kMaximum ? a > b : a < b) ? a : b;
}

template <class T, class Total>
T draw_term(Op op, size_t count) {
  const bool is_rare = below(count) == 0;
  if constexpr (std::is_floating_point_v<T>) {
    if (is_rare && below(4) == 0) return std::numeric_limits<T>::quiet_NaN();
    if (op == kMultiply) return one_of<T>({1, -1}) * (is_rare ? 3 : 1);
  }
  if (op == kMultiply) return T(random_bits() | 1);
  if (std::is_floating_point_v<Total>)
    return std::is_signed_v<T> ? T(int(below(201)) - 100) : T(below(256));
  return T(random_bits());
}

template <class T>
bool equal(T a, T b) {
  return a == b || (a != a && b != b);
}

template <class T, class Total>
size_t check_reducer(const lt::KernelSet& kernels, Op op) {
  static Fenced terms, totals, work, parts;
  const lt::Reducer reducer =
      kernels.find_reducer(op, type_named(name_of<T>()), type_named(name_of<Total>()));
  for (size_t done = 0; done < kCases; ++done) {
    const size_t outer = 1 + below(below(4) ? 3 : 12),
                 inner = below(2) ? 1 : 1 + below(below(2) ? 5 : 70);
    const size_t count =
        below(5) == 0 ? 2 << below(7) : 1 + below(one_of<size_t>({4, 20, 70, 3000 / inner}));
    const bool at_end = done % 2;
    begin_case("%s %s of %s into %s, shape (%zu, %zu, %zu)", kernels.name, kOperations[op].name,
               name_of<T>(), name_of<Total>(), outer, count, inner);
    require(reducer.fold && reducer.merge, "the reducer has kernels");
    const size_t size = outer * count * inner, kept = outer * inner;
    char *in = terms.place(size * sizeof(T), at_end),
         *out = totals.place(kept * sizeof(Total), at_end);
    for (size_t i = 0; i < size; ++i) put(in, i, draw_term<T, Total>(op, count));
    const Bundle next_tile{uintptr_t(in), uintptr_t(in + size), 64, 4096, 8192};
    Lookahead lookahead{&next_tile, &next_tile + 1, {}, 100, 0, 0};
    reducer.fold(in, outer, count, inner, out,
                 work.place(size * std::max<size_t>(4, sizeof(Total)), at_end),
                 below(2) ? &lookahead : nullptr);

    char* part = parts.place(kept * sizeof(Total), at_end);
    for (size_t k = 0; k < kept; ++k) put(part, k, Total(draw_term<T, Total>(op, 8)));
    const std::string folded(out, kept * sizeof(Total));
    if (reducer.fold_spaced && outer == 1 && count >= 4 && inner > 1) {
      reducer.fold_spaced(in, inner * sizeof(T), count, inner, out,
                          work.place(size * sizeof(Total), at_end), nullptr);
      for (size_t k = 0; k < kept; ++k)
        require(equal(get<Total>(out, k), get<Total>(folded.data(), k)),
                "spaced rows fold as dense ones do");
    }
    reducer.merge(out, part, kept);
    for (size_t k = 0; k < kept; ++k) {
      const size_t first = k / inner * count * inner + k % inner;
      Total total = get<T>(in, first);
      for (size_t i = 1; i < count; ++i)
        total = combine<Total>(op, total, get<T>(in, first + i * inner));
      require(equal(get<Total>(folded.data(), k), total), "a fold gives the running total");
      require(equal(get<Total>(out, k), combine(op, total, get<Total>(part, k))),
              "a merge combines two totals");
    }
    totals.require_clean_margin();
    work.require_clean_margin();
  }
  return kCases;
}

}  // namespace

size_t check_reducers(const lt::KernelSet& kernels) {
  size_t done = 0;
  for_each_type([&](auto value) {
    using T = decltype(value);
    for (Op op : {kAdd, kMultiply, kMaximum, kMinimum}) done += check_reducer<T, T>(kernels, op);
    if constexpr (sizeof(T) < 4)
      done += check_reducer<T, int64_t>(kernels, kAdd) + check_reducer<T, float>(kernels, kAdd) +
              check_reducer<T, double>(kernels, kAdd);
  });
  return done;
}
