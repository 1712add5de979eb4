// The loops of a gather. Their arguments are the table, the indices, its last index and the output.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace lt {

constexpr intptr_t kRunOfIndices = 32;

template <class Index>
inline bool are_consecutive(const Index* indices) {
  Index differences = 0;
  for (int k = 0; k < kRunOfIndices; ++k) differences |= (indices[k] - indices[0]) ^ k;
  return !differences;
}

// Indices were checked when they were recorded, but may have been overwritten since. So each is
// clamped, unless its type cannot reach beyond the table.
template <class Index, size_t kSize>
void look_up(char** args, const intptr_t* count, const intptr_t* strides, void*) {
  const char* table = args[0];
  const Index* indices = reinterpret_cast<const Index*>(args[1]);
  const intptr_t length = *count;
  char* out = args[3];
  uint64_t last;
  std::memcpy(&last, args[2], sizeof last);
  auto copy = [&](intptr_t to, uint64_t from) {
    std::memcpy(out + to * kSize, table + from * kSize, kSize);
  };
  if (!strides[1]) {
    for (intptr_t k = 0; k < length; ++k) copy(k, std::min<uint64_t>(indices[0], last));
    return;
  }
  if (last >= Index(-1)) {
#pragma GCC unroll 8
    for (intptr_t k = 0; k < length; ++k) copy(k, indices[k]);
    return;
  }
  intptr_t k = 0;
  for (; k + kRunOfIndices <= length; k += kRunOfIndices) {
    const uint64_t first = indices[k], end = indices[k + kRunOfIndices - 1];
    if (end - first == kRunOfIndices - 1 && first < end && end <= last &&
        are_consecutive(indices + k)) {
      std::memcpy(out + k * kSize, table + first * kSize, kRunOfIndices * kSize);
      continue;
    }
#pragma GCC unroll 8
    for (intptr_t i = k; i < k + kRunOfIndices; ++i) copy(i, std::min<uint64_t>(indices[i], last));
  }
  for (; k < length; ++k) copy(k, std::min<uint64_t>(indices[k], last));
}

template <class Index>
auto look_up_by(size_t size) -> decltype(&look_up<Index, 1>) {
  switch (size) {
    case 1: return look_up<Index, 1>;
    case 2: return look_up<Index, 2>;
    case 4: return look_up<Index, 4>;
    case 8: return look_up<Index, 8>;
    case 16: return look_up<Index, 16>;
    default: return nullptr;
  }
}

inline void* find_look_up(size_t index_size, size_t size) {
  return reinterpret_cast<void*>(index_size == 1   ? look_up_by<uint8_t>(size)
                                 : index_size == 2 ? look_up_by<uint16_t>(size)
                                 : index_size == 4 ? look_up_by<uint32_t>(size)
                                                   : look_up_by<uint64_t>(size));
}

}  // namespace lt
