// A list of extents or strides. Most arrays have few axes, and those need no allocation.
#pragma once

#include <algorithm>
#include <cstdint>

namespace lt {

class Ints {
 public:
  Ints() {}
  Ints(const Ints& other) { *this = other; }
  ~Ints() {
    if (data_ != inline_) delete[] data_;
  }

  Ints& operator=(const Ints& other) {
    assign(other);
    return *this;
  }

  // Cython copies an attribute to a temporary before it assigns it, but not before a call.
  __attribute__((always_inline)) void assign(const Ints& other) {
    if (other.size_ > kUsual) return assign_many(other);
    // Word by word, since a wider load would have to wait for the stores that have just filled it.
    const volatile int64_t* from = other.data_;
    int64_t* const to = data_;
    size_ = other.size_;
#pragma GCC unroll 4
    for (int i = 0; i < kUsual; ++i) to[i] = from[i];
  }

  bool operator==(const Ints& other) const {
    if (size_ != other.size_) return false;
    for (int i = 0; i < size_; ++i)
      if (data_[i] != other.data_[i]) return false;
    return true;
  }
  bool operator!=(const Ints& other) const { return !(*this == other); }

  int size() const { return size_; }
  int64_t& operator[](int index) { return data_[index]; }
  int64_t& back() { return data_[size_ - 1]; }
  int64_t* begin() { return data_; }
  int64_t* end() { return data_ + size_; }

  // New items are not initialised.
  void resize(int size) {
    if (size > capacity_) grow(2 * size);
    size_ = size;
  }

  void fill(int size, int64_t value) {
    resize(size);
    std::fill_n(data_, kInline, value);
    if (size > kInline) std::fill_n(data_, size, value);
  }

  void push_back(int64_t value) {
    resize(size_ + 1);
    back() = value;
  }

  void insert(int index, int64_t value) {
    push_back(value);
    std::rotate(data_ + index, end() - 1, end());
  }

  void erase(int index) {
    std::copy(data_ + index + 1, end(), data_ + index);
    --size_;
  }

  void reverse() { std::reverse(begin(), end()); }

 private:
  static constexpr int kInline = 6, kUsual = 4;

  __attribute__((noinline)) void assign_many(const Ints& other) {
    resize(other.size_);
    for (int i = 0; i < size_; ++i) data_[i] = other.data_[i];
  }

  __attribute__((noinline)) void grow(int capacity) {
    int64_t* larger = new int64_t[capacity];
    std::copy_n(data_, size_, larger);
    if (data_ != inline_) delete[] data_;
    data_ = larger;
    capacity_ = capacity;
  }

  int64_t* data_ = inline_;
  int size_ = 0, capacity_ = kInline;
  int64_t inline_[kInline];
};

}  // namespace lt
