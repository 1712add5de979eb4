// Sorts short lines, one in each lane, by a network of exchanges on signed keys.
#include "../kernels.h"

namespace lt::LT_ISA {
namespace {

constexpr size_t kVectors = 4;  // For each exchange, so that looking it up costs little.

// Batcher's merge exchange, as in Knuth's algorithm 5.2.2M.
struct Network {
  uint8_t pairs[191][2];
  size_t size = 0;

  explicit Network(size_t count) {
    size_t top = 1;
    while (2 * top < count) top *= 2;
    for (size_t p = top; p; p /= 2)
      for (size_t q = 2 * top, r = 0, d = p; q > p; q /= 2, r = p, d = q - p)
        for (size_t i = 0; i + d < count; ++i)
          if ((i & p) == r) pairs[size][0] = i, pairs[size++][1] = i + d;
  }
};
static_assert(kLongestSort == 32, "the network has room for 191 exchanges");

// From elements of NumPy's `kind`, and back again. A NaN loses its sign so as to come last, and the
// kind 'k' turns the keys of floats back.
template <class S>
LT_INLINE Vec<S> as_keys(Vec<S> bits, char kind) {
  constexpr S kMagnitude = Unsigned<sizeof(S)>(-1) >> 1;
  if constexpr (sizeof(S) >= 4) {
    constexpr S kInfinity = sizeof(S) == 4 ? 0x7F800000 : 0x7FF0000000000000;
    const Vec<S> size = bits & kMagnitude;
    if (kind == 'f') return size > kInfinity ? size : bits < 0 ? bits ^ kMagnitude : bits;
    if (kind == 'k') return bits < 0 ? bits ^ kMagnitude : bits;
  }
  return kind == 'i' ? bits : bits ^ S(~kMagnitude);
}

template <class S>
__attribute__((noinline)) void sort_as(const Lines& job, char kind) {
  constexpr size_t kLines = kVectors * kVector / sizeof(S);
  const Network network(job.count);
  const ptrdiff_t pitch = job.pitch;
  Vec<S> keys[kLongestSort][kVectors];
  memset(keys, 0, job.count * sizeof keys[0]);
  const auto convert = [&](char from) LT_LAMBDA {
    for (size_t i = 0; i < job.count && from != 'i'; ++i)
      for (Vec<S>& some : keys[i]) some = as_keys<S>(some, from);
  };
  for (size_t first = 0; first < job.lines; first += kLines) {
    const size_t lines = smaller(kLines, job.lines - first);
    const auto copy = [&](bool is_back) LT_LAMBDA {
      for (size_t i = 0; i < job.count; ++i) {
        char *line = job.data + first * pitch + i * job.step, *key = (char*)keys[i];
        if (pitch == sizeof(S) && lines == kLines) {
          memcpy(is_back ? line : key, is_back ? key : line, sizeof keys[i]);
          continue;
        }
#pragma GCC unroll 4
        for (size_t k = 0; k < lines; ++k, line += pitch, key += sizeof(S))
          memcpy(is_back ? line : key, is_back ? key : line, sizeof(S));
      }
    };
    copy(false);
    convert(kind);
    for (size_t k = 0; k < network.size; ++k) {
      Vec<S>*low = keys[network.pairs[k][0]], *high = keys[network.pairs[k][1]];
      LT_UNROLL
      for (size_t v = 0; v < kVectors; ++v) {
        const Vec<S> a = low[v], b = high[v];
        low[v] = a < b ? a : b;
        high[v] = a < b ? b : a;
      }
    }
    convert(kind == 'f' ? 'k' : kind);
    copy(true);
  }
}

template <Type Of>
void sort(const Lines& job) {
  sort_as<Signed<kTypes[Of].size>>(job, kTypes[Of].kind);
}

}  // namespace

ScanKernel find_sort(Type type) {
  return visit_type(type, [](auto of) -> ScanKernel { return sort<of()>; });
}

}  // namespace lt::LT_ISA
