// Boxes of cells that lie in two layouts, and the small tables that are made from them.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "../kernels/api.h"

namespace lt {

struct Axis {
  ptrdiff_t extent, src, dst;
};

// A list of axes on the stack. A box whose cells can be counted has fewer than 64 longer than 1.
class Axes {
 public:
  Axes() {}
  Axes(const Axis* first, const Axis* last) : size_(last - first) { std::copy(first, last, axes_); }
  Axes(const Axes&) = delete;

  size_t size() const { return size_; }
  Axis* begin() { return axes_; }
  Axis* end() { return axes_ + size_; }
  const Axis* begin() const { return axes_; }
  const Axis* end() const { return axes_ + size_; }
  Axis& operator[](size_t index) { return axes_[index]; }
  const Axis& operator[](size_t index) const { return axes_[index]; }

  void push_back(const Axis& axis) { axes_[size_++] = axis; }
  void truncate(size_t size) { size_ = size; }
  void erase(Axis* axis) { size_ = std::copy(axis + 1, end(), axis) - axes_; }

  // Stable, and unlike std::stable_sort takes no memory.
  template <class Key>
  void sort_by(Key key) {
    for (size_t i = 1; i < size_; ++i)
      for (size_t j = i; j && key(axes_[j]) < key(axes_[j - 1]); --j)
        std::swap(axes_[j], axes_[j - 1]);
  }

 private:
  size_t size_ = 0;
  Axis axes_[64];
};

inline Offsets operator+(Offsets a, Offsets b) { return {a.src + b.src, a.dst + b.dst}; }

// Lists the first `count` offsets of a box, the first axis fastest. `step_of` gives an axis's step.
template <class T, class StepOf>
void list_offsets(T* offsets, size_t count, T origin, const Axis* axis, StepOf step_of) {
  offsets[0] = origin;
  for (size_t known = 1; known < count; ++axis) {
    const size_t end = std::min(count, known * axis->extent);
    const T step = step_of(*axis);
    for (size_t first = 0; first < known; ++first) {
      T offset = offsets[first];
      for (size_t i = first + known; i < end; i += known) offsets[i] = offset = offset + step;
    }
    known = end;
  }
}

// Memory for the tables of one plan. The usual ones fit inside it, and need no allocation.
class Tables {
 public:
  Tables() {}
  Tables(const Tables&) = delete;

  template <class T>
  T* allocate(size_t count) {
    static_assert(sizeof(T) % alignof(ptrdiff_t) == 0 && alignof(T) <= alignof(ptrdiff_t));
    const size_t size = count * sizeof(T);
    bytes_ += size;
    if (used_ + size <= sizeof inside_)
      return reinterpret_cast<T*>(inside_ + (used_ += size) - size);
    outside_.push_back(std::unique_ptr<char[]>(new char[size]));
    return reinterpret_cast<T*>(outside_.back().get());
  }

  size_t bytes() const { return bytes_; }

 private:
  size_t used_ = 0, bytes_ = 0;
  std::vector<std::unique_ptr<char[]>> outside_;
  alignas(ptrdiff_t) char inside_[1536];
};

}  // namespace lt
