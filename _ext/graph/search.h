// The loops of `searchsorted`. Their arguments are the table, the values, its last index and the
// output. They have no branch that depends on a value, so many searches are under way at once.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <type_traits>

namespace lt {

// So written that a NaN comes after everything.
template <bool FromRight, class T>
inline bool precedes(T entry, T value) {
  return FromRight ? !(entry > value) : !(entry >= value);
}

template <class T>
struct Search {
  const T *table, *values;
  intptr_t* out;
  intptr_t count, step, last;

  Search(char** args, const intptr_t* counts, const intptr_t* strides)
      : table((const T*)args[0]),
        values((const T*)args[1]),
        out((intptr_t*)args[3]),
        count(*counts),
        step(strides[1] != 0) {
    std::memcpy(&last, args[2], sizeof last);
  }
};

template <class T, bool FromRight, int Count>
inline void halve_some(const Search<T>& job, intptr_t first) {
  T values[Count];
  intptr_t places[Count] = {};
#pragma GCC unroll 8
  for (int k = 0; k < Count; ++k) values[k] = job.values[(first + k) * job.step];
  for (intptr_t left = job.last + 1; left > 1; left -= left / 2) {
    const intptr_t half = left / 2;
    const T* const middle = job.table + half - 1;
#pragma GCC unroll 8
    for (int k = 0; k < Count; ++k)
      places[k] += half & -intptr_t(precedes<FromRight>(middle[places[k]], values[k]));
  }
#pragma GCC unroll 8
  for (int k = 0; k < Count; ++k)
    job.out[first + k] = places[k] + precedes<FromRight>(job.table[places[k]], values[k]);
}

template <class T, bool FromRight>
void search_by_halves(char** args, const intptr_t* count, const intptr_t* strides, void*) {
  const Search<T> job(args, count, strides);
  intptr_t k = 0;
  for (; k + 8 <= job.count; k += 8) halve_some<T, FromRight, 8>(job, k);
  for (; k < job.count; ++k) halve_some<T, FromRight, 1>(job, k);
}

// The entry that equal steps would make the nearest is the only one in doubt.
template <class T, bool FromRight>
void search_evenly(char** args, const intptr_t* count, const intptr_t* strides, void*) {
  const Search<T> job(args, count, strides);
  const double low = job.table[0], high = job.table[job.last], scale = job.last / (high - low);
  for (intptr_t k = 0; k < job.count; ++k) {
    const T value = job.values[k * job.step];
    const double capped = double(value) < high ? double(value) : high;
    const double distance = (capped > low ? capped : low) - low;
    const intptr_t nearest = std::min<uintptr_t>(intptr_t(distance * scale + 0.5), job.last);
    job.out[k] = nearest + precedes<FromRight>(job.table[nearest], value);
  }
}

template <class T>
void* search_among(bool from_right, bool is_even) {
  if constexpr (std::is_floating_point_v<T>)
    if (is_even) return (void*)(from_right ? search_evenly<T, true> : search_evenly<T, false>);
  return (void*)(from_right ? search_by_halves<T, true> : search_by_halves<T, false>);
}

inline void* find_search(char kind, size_t size, bool from_right, bool is_even) {
  if (kind == 'f' && size == 4) return search_among<float>(from_right, is_even);
  if (size != 8) return nullptr;
  if (kind == 'f') return search_among<double>(from_right, is_even);
  if (kind == 'i') return search_among<int64_t>(from_right, is_even);
  return kind == 'u' ? search_among<uint64_t>(from_right, is_even) : nullptr;
}

}  // namespace lt
