#include "shuffle_recipe.h"

#include <algorithm>
#include <cstring>

namespace lt {
namespace {

constexpr ptrdiff_t kLoad = kLane;

// Where a load that covers `byte` starts. It stays between source bytes that lie close together,
// so it cannot touch a page that the source does not.
bool place_load(const std::vector<ptrdiff_t>& sorted, ptrdiff_t byte, ptrdiff_t& start) {
  auto last = std::lower_bound(sorted.begin(), sorted.end(), byte), first = last;
  while (*last < byte + kLoad - 1 && last + 1 != sorted.end() && last[1] - *last <= kLoad) ++last;
  start = std::min(byte, *last - kLoad + 1);
  while (*first > start && first != sorted.begin() && *first - first[-1] <= kLoad) --first;
  return *first <= start;
}

}  // namespace

int make_shuffle_recipe(const std::vector<ptrdiff_t>& sources, size_t vector_bytes, int most_terms,
                        std::vector<ShuffleTerm>& recipe) {
  std::vector<ptrdiff_t> sorted = sources;
  std::sort(sorted.begin(), sorted.end());
  const size_t size = sources.size(), vectors = (size + vector_bytes - 1) / vector_bytes;
  std::vector<ShuffleTerm> all(vectors * most_terms);
  int needed = 0;
  for (size_t v = 0; v < vectors; ++v) {
    ShuffleTerm* terms = &all[v * most_terms];
    for (int t = 0; t < most_terms; ++t) std::memset(terms[t].mask, 0x80, kMaxVector);
    for (size_t lane = 0; lane < vector_bytes / kLane; ++lane) {
      const ptrdiff_t* wanted =
          &sources[std::min(v * vector_bytes, size - vector_bytes) + lane * kLane];
      int used = 0;
      for (unsigned missing = 0xFFFF; missing; ++used) {
        ptrdiff_t lowest = PTRDIFF_MAX, start;
        for (size_t i = 0; i < kLane; ++i)
          if (missing >> i & 1) lowest = std::min(lowest, wanted[i]);
        if (used == most_terms || !place_load(sorted, lowest, start)) return 0;
        for (int t = used; t < most_terms; ++t)
          terms[t].offset[lane] = start;  // Spare terms load too.
        for (size_t i = 0; i < kLane; ++i) {
          if (!(missing >> i & 1) || wanted[i] >= start + kLoad) continue;
          terms[used].mask[lane * kLane + i] = uint8_t(wanted[i] - start);
          missing &= ~(1u << i);
        }
      }
      needed = std::max(needed, used);
    }
  }
  recipe.clear();
  for (size_t v = 0; v < vectors; ++v)
    recipe.insert(recipe.end(), all.begin() + v * most_terms,
                  all.begin() + v * most_terms + needed);
  return needed;
}

}  // namespace lt
