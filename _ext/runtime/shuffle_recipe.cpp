#include "shuffle_recipe.h"

#include <pthread.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <mutex>

namespace lt {
namespace {

constexpr ptrdiff_t kLoadBytes = kLane;
constexpr size_t kMostBytes = 1024, kMostAxes = 10;  // In a run.

// A patch is source bytes that lie close together, such as the part of a row or of a plane that a
// run takes. No load leaves its patch, so recipes are made and kept as if patches lay this far
// apart.
constexpr ptrdiff_t kPatchPitch = 1 << 18;

// All that a recipe depends on.
struct Pattern {
  int32_t cell, vector_bytes;
  int32_t extents[kMostAxes], strides[kMostAxes];  // The extents end with a 0.

  bool operator==(const Pattern& other) const { return !std::memcmp(this, &other, sizeof other); }

  uint32_t hash() const {
    uint32_t mixed = cell * 64 + vector_bytes;
    for (size_t i = 0; i < kMostAxes && extents[i]; ++i)
      mixed = (mixed * 1021 + extents[i]) * 0x9E3779B1 + strides[i];
    return mixed;
  }
};

struct Entry {
  Pattern pattern;
  int terms_per_vector;
  std::vector<ShuffleTerm> terms;
};

// The bytes that one patch spans: it takes in each axis that leaves no gap as wide as a load.
ptrdiff_t patch_span(const Axes& run, size_t cell, ptrdiff_t load_bytes) {
  Axes nearest(run.begin(), run.end());
  nearest.sort_by([](const Axis& axis) { return std::abs(axis.src); });
  ptrdiff_t span = cell;
  for (const Axis& axis : nearest)
    if (std::abs(axis.src) < span + load_bytes) span += (axis.extent - 1) * std::abs(axis.src);
  return span;
}

// The source offset of each byte of the run.
std::vector<ptrdiff_t> sources_of(const Pattern& pattern) {
  Axes bytes;
  bytes.push_back({pattern.cell, 1, 0});
  size_t size = pattern.cell;
  for (size_t i = 0; i < kMostAxes && pattern.extents[i]; size *= pattern.extents[i++])
    bytes.push_back({pattern.extents[i], pattern.strides[i], 0});
  std::vector<ptrdiff_t> sources(size);
  list_offsets<ptrdiff_t>(sources.data(), size, 0, bytes.begin(),
                          [](const Axis& axis) { return axis.src; });
  return sources;
}

// Where a load that covers `byte` starts. It stays between source bytes that lie close together,
// so it cannot touch a page that the source does not.
bool place_load(const std::vector<ptrdiff_t>& sorted, ptrdiff_t byte, ptrdiff_t& start) {
  auto last = std::lower_bound(sorted.begin(), sorted.end(), byte), first = last;
  while (*last < byte + kLoadBytes - 1 && last + 1 != sorted.end() && last[1] - *last <= kLoadBytes)
    ++last;
  start = std::min(byte, *last - kLoadBytes + 1);
  while (*first > start && first != sorted.begin() && *first - first[-1] <= kLoadBytes) --first;
  return *first <= start;
}

// Fills `recipe` with the same number of terms for every vector, and returns that number, or 0.
int make_recipe(const Pattern& pattern, std::vector<ShuffleTerm>& recipe) {
  const size_t cell = pattern.cell, vector_bytes = pattern.vector_bytes;
  // A term costs about as much as copying one cell of a lane by itself.
  const int most_terms =
      std::min<int>(kMaxShuffleTerms, (kLane + cell - 1) / cell * (cell & (cell - 1) ? 2 : 1));
  const std::vector<ptrdiff_t> sources = sources_of(pattern);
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
          if (!(missing >> i & 1) || wanted[i] >= start + kLoadBytes) continue;
          terms[used].mask[lane * kLane + i] = uint8_t(wanted[i] - start);
          missing &= ~(1u << i);
        }
      }
      needed = std::max(needed, used);
    }
  }
  recipe.reserve(vectors * needed);
  for (size_t v = 0; v < vectors; ++v)
    recipe.insert(recipe.end(), all.begin() + v * most_terms,
                  all.begin() + v * most_terms + needed);
  return needed;
}

// A masked load takes just the bytes that are wanted, so it can lie anywhere.
ShuffleTerm masked_term(const ptrdiff_t* wanted, uint64_t missing) {
  ShuffleTerm term{};
  ptrdiff_t start = missing ? PTRDIFF_MAX : 0;
  for (size_t i = 0; i < kMaxVector; ++i)
    if (missing >> i & 1) start = std::min(start, wanted[i]);
  term.offset[0] = start;
  for (size_t i = 0; i < kMaxVector; ++i) {
    if (!(missing >> i & 1) || size_t(wanted[i] - start) >= kMaxVector) continue;
    term.mask[i] = uint8_t(wanted[i] - start);
    term.loaded |= uint64_t(1) << term.mask[i];
    term.supplied |= uint64_t(1) << i;
  }
  return term;
}

// The same, for the widest vectors.
int make_masked_recipe(const Pattern& pattern, std::vector<ShuffleTerm>& recipe) {
  const std::vector<ptrdiff_t> sources = sources_of(pattern);
  const size_t size = sources.size();
  // Each load may touch two lines, so a few wide cells are better copied another way.
  const int most_terms = pattern.cell < 4 ? kMaxPermuteTerms : kMaxPermuteTerms / 2;
  const auto wanted = [&](size_t at) { return &sources[std::min(at, size - kMaxVector)]; };
  int needed = 0;
  for (size_t at = 0; at < size; at += kMaxVector) {
    int used = 0;
    for (uint64_t missing = ~uint64_t(0); missing; ++used) {
      if (used == most_terms) return 0;
      missing &= ~masked_term(wanted(at), missing).supplied;
    }
    needed = std::max(needed, used);
  }
  for (size_t at = 0; at < size; at += kMaxVector) {
    uint64_t missing = ~uint64_t(0);
    for (int t = 0; t < needed; ++t, missing &= ~recipe.back().supplied)
      recipe.push_back(masked_term(wanted(at), missing));
  }
  return needed;
}

// The latest recipes, and the latest patterns that have none.
struct Cache {
  static constexpr size_t kEntries = 64;

  std::mutex mutex;
  uint32_t hashes[kEntries];
  Entry entries[kEntries];
  size_t oldest;

  const Entry& find_or_make(const Pattern& pattern) {
    const uint32_t hash = pattern.hash();
    for (size_t i = 0; i < kEntries; ++i)
      if (hashes[i] == hash && entries[i].pattern == pattern) return entries[i];
    Entry made{pattern, 0, {}};
    const auto make = pattern.vector_bytes == kMaxVector ? make_masked_recipe : make_recipe;
    made.terms_per_vector = make(pattern, made.terms);
    const size_t i = oldest++ % kEntries;
    hashes[i] = hash;
    return entries[i] = std::move(made);
  }
};

// Never destroyed, since other threads may still be planning at exit.
Cache& cache = *new Cache();

// A fork waits for the lock, so that the child finds the cache whole and free.
[[maybe_unused]] const int fork_handlers = pthread_atfork(
    [] { cache.mutex.lock(); }, [] { cache.mutex.unlock(); }, [] { cache.mutex.unlock(); });

}  // namespace

ShuffleRecipe find_shuffle_recipe(const Axes& run, size_t cell, size_t vector_bytes,
                                  Tables& tables) {
  const bool is_masked = vector_bytes == kMaxVector;
  const ptrdiff_t span = patch_span(run, cell, is_masked ? kMaxVector : kLoadBytes);
  if (!is_masked && span < kLoadBytes) return {};
  Pattern pattern{int32_t(cell), int32_t(vector_bytes), {}, {}};
  Axes between_patches;
  size_t rank = 0, patch_count = 1;
  for (const Axis& axis : run) {
    if (axis.extent == 1) continue;
    const bool is_far = std::abs(axis.src) >= span;
    pattern.extents[rank] = axis.extent;
    pattern.strides[rank++] = is_far ? patch_count * kPatchPitch : axis.src;
    if (is_far) between_patches.push_back(axis), patch_count *= axis.extent;
  }
  ptrdiff_t patches[kMostBytes];
  list_offsets<ptrdiff_t>(patches, patch_count, 0, between_patches.begin(),
                          [](const Axis& axis) { return axis.src; });

  const std::lock_guard<std::mutex> lock(cache.mutex);
  const Entry& entry = cache.find_or_make(pattern);
  if (!entry.terms_per_vector) return {};
  ShuffleTerm* terms = tables.allocate<ShuffleTerm>(entry.terms.size());
  for (size_t t = 0; t < entry.terms.size(); ++t) {
    terms[t] = entry.terms[t];
    for (ptrdiff_t& offset : terms[t].offset) {
      const ptrdiff_t patch = size_t(offset + kPatchPitch / 2) / kPatchPitch;
      offset += patches[patch] - patch * kPatchPitch;
    }
  }
  return {terms, entry.terms_per_vector};
}

}  // namespace lt
