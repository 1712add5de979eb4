// Shares out the numbered tasks of a job. Each seat has a range of its own, so a thread walks on
// through memory and meets the same part of an array in the next pass. Then it steals from others.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>

namespace lt {

class Tasks {
 public:
  void divide(size_t count, size_t seats) {
    range_count_ = std::min(seats, kMostRanges);
    for (size_t i = 0; i < range_count_; ++i) {
      ranges_[i].next.store(count * i / range_count_, std::memory_order_relaxed);
      ranges_[i].end = count * (i + 1) / range_count_;
    }
  }

  // False when none is left. `turn` is the caller's own, and starts at 0.
  bool claim(size_t seat, size_t& turn, size_t& task) {
    for (; turn < range_count_; ++turn) {
      Range& range = ranges_[(seat + turn) % range_count_];
      if (range.next.load(std::memory_order_relaxed) >= range.end) continue;
      if ((task = range.next.fetch_add(1, std::memory_order_relaxed)) < range.end) return true;
    }
    return false;
  }

  // Exact only while nobody claims.
  size_t left() const {
    size_t count = 0;
    for (const Range* range = ranges_; range != ranges_ + range_count_; ++range)
      count += range->end - std::min(range->end, range->next.load(std::memory_order_relaxed));
    return count;
  }

 private:
  static constexpr size_t kMostRanges = 64;

  // Two lines each, since CPUs fetch lines in pairs.
  struct alignas(128) Range {
    std::atomic<size_t> next;
    size_t end;
  };

  size_t range_count_;
  Range ranges_[kMostRanges];
};

}  // namespace lt
