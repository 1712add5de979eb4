// What the standalone checks of the kernels share. They need no Python, so they run under
// emulators.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cmath>
#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <string>
#include <type_traits>

#include "kernels/api.h"

// Each returns how many cases it ran.
size_t check_moves(const lt::KernelSet& kernels);
size_t check_steps(const lt::KernelSet& kernels);
size_t check_masks(const lt::KernelSet& kernels);
size_t check_reducers(const lt::KernelSet& kernels);

void check_loops();
void check_recipe_cache(const lt::KernelSet& kernels, int forks);

// Names the case in hand, for the report of a wrong value or of a fault.
inline char current_case[1024];

__attribute__((format(printf, 1, 2))) inline void begin_case(const char* format, ...) {
  va_list args;
  va_start(args, format);
  vsnprintf(current_case, sizeof current_case, format, args);
  va_end(args);
}

inline void require(bool holds, const char* what) {
  if (holds) return;
  fprintf(stderr, "FAILED: %s\n  in %s\n", what, current_case);
  exit(1);
}

// SplitMix64, so that every platform draws the same cases.
inline uint64_t random_state = 0;

inline uint64_t random_bits() {
  uint64_t z = random_state += 0x9E3779B97F4A7C15;
  z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
  z = (z ^ z >> 27) * 0x94D049BB133111EB;
  return z ^ z >> 31;
}

inline size_t below(size_t limit) { return random_bits() % limit; }

template <class T, size_t N>
T one_of(const T (&choices)[N]) {
  return choices[below(N)];
}

inline void fill_randomly(char* data, size_t size) {
  for (size_t at = 0; at < size; at += 8) {
    const uint64_t bits = random_bits();
    memcpy(data + at, &bits, size - at < 8 ? size - at : 8);
  }
}

template <class T>
T get(const char* data, size_t index = 0) {
  T value;
  memcpy(&value, data + index * sizeof value, sizeof value);
  return value;
}

template <class T>
void put(char* data, size_t index, T value) {
  memcpy(data + index * sizeof value, &value, sizeof value);
}

// Mostly the values at which arithmetic goes wrong.
template <class T>
T awkward() {
  using Limits = std::numeric_limits<T>;
  const uint64_t bits = random_bits();
  if (below(3) == 0) return get<T>(reinterpret_cast<const char*>(&bits));
  if (Limits::has_signaling_NaN && below(32) == 0) return Limits::signaling_NaN();
  if (below(2)) return T(T(int(bits % 41) - 20) / T(1 + below(2)));
  if constexpr (std::is_integral_v<T>)
    return one_of<T>({0, 1, T(-1), Limits::min(), Limits::max(), T(Limits::max() / 2 + 1)});
  else
    return one_of<T>({1, -1}) * one_of<T>({0, Limits::denorm_min(), Limits::min(), Limits::max(),
                                           Limits::infinity(), Limits::quiet_NaN()});
}

template <class T>
const char* name_of() {
  static const char name[] = {std::is_floating_point_v<T> ? 'f'
                              : std::is_signed_v<T>       ? 'i'
                                                          : 'u',
                              char('0' + sizeof(T)), 0};
  return name;
}

inline std::string name_of(lt::Type type) {
  return lt::kTypes[type].kind + std::to_string(lt::kTypes[type].size);
}

inline lt::Type type_named(const std::string& name) {
  int type = 0;
  while (type < lt::kOpaque && name_of(lt::Type(type)) != name) ++type;
  return lt::Type(type);
}

inline lt::Op op_named(const std::string& name) {
  int op = lt::kOpCount - 1;
  while (op && lt::kOperations[op].name != name) --op;
  return lt::Op(op);
}

template <class Visit>
void for_each_type(Visit visit) {
  visit(uint8_t{}), visit(int8_t{}), visit(uint16_t{}), visit(int16_t{}), visit(uint32_t{});
  visit(int32_t{}), visit(uint64_t{}), visit(int64_t{}), visit(float{}), visit(double{});
}

// Memory between two unreadable pages. A buffer lies flush against one or the other, and a margin
// on its open side shows any stray write.
class Fenced {
 public:
  static constexpr size_t kCapacity = 4 << 20, kMargin = 512;

  Fenced() {
    const size_t page = sysconf(_SC_PAGESIZE);
    void* mapped =
        mmap(nullptr, kCapacity + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require(mapped != MAP_FAILED, "mmap");
    start_ = static_cast<char*>(mapped) + page;
    require(mprotect(start_, kCapacity, PROT_READ | PROT_WRITE) == 0, "mprotect");
  }

  char* place(size_t size, bool at_end) {
    require(size + kMargin <= kCapacity, "the case fits its buffer");
    char* data = at_end ? start_ + kCapacity - size : start_;
    margin_ = at_end ? data - kMargin : data + size;
    memset(margin_, 0x5A, kMargin);
    return data;
  }

  void require_clean_margin() const {
    require(*margin_ == 0x5A && memcmp(margin_, margin_ + 1, kMargin - 1) == 0,
            "nothing is written outside the buffer");
  }

 private:
  char *start_, *margin_ = nullptr;
};
