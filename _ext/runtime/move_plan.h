// Chooses the kernel that copies one box of cells between two layouts, and builds its tables.
// No table grows with the box, so a plan takes about the same time to make at any size.
#pragma once

#include "box.h"

namespace lt {

// The bytes from `low` up to `high`, counted from some address.
struct Reach {
  ptrdiff_t low, high;
};

// What a thread lends to a move. Only one that streams needs the last two.
struct MoveState {
  Lookahead* lookahead;
  Tails* tails;
  char* spare;  // It holds spare_bytes(), and starts on a line.
};

class MovePlan {
 public:
  // With `stream`, long runs, some shuffles and some transposes are written past the cache.
  MovePlan(const KernelSet& kernels, const Axis* axes, size_t axis_count, size_t cell, bool stream);
  MovePlan(const MovePlan&) = delete;

  void run(const char* src, char* dst, const MoveState& state) const {
    if (walked_count_) walk(walked_ + walked_count_ - 1, src, dst, state);
    else call(move_, src, dst, state);
  }
  // Whether it rearranges cells on their way past the cache, and so needs no buffer.
  bool is_direct() const { return is_direct_; }
  size_t spare_bytes() const { return strips_ ? move_.count * kCacheLine : 0; }
  const char* name() const { return name_; }
  size_t cell() const { return move_.cell; }
  Reach src_reach() const { return src_reach_; }
  Reach dst_reach() const { return dst_reach_; }
  size_t table_bytes() const { return tables_.bytes(); }

 private:
  // These take the axes with the fastest in the destination first.
  void normalise(Axes& axes);
  bool plan_stream(const Axes& axes, const KernelSet& set);
  bool plan_fill(const Axes& axes);
  bool plan_transpose(const Axes& axes, const KernelSet& set, bool stream);
  bool plan_channels(const Axes& axes, bool stream);
  bool plan_shuffle(const Axes& axes, const KernelSet& set, bool stream);
  bool plan_shuffle_along(const Axes& axes, const KernelSet& set, bool stream, size_t short_axes,
                          ptrdiff_t block);
  void plan_cells(Axes& axes);

  Rows list_rows(const Axes& edge, ptrdiff_t Axis::* side, size_t least_period, size_t block);
  void repeat_over(const Axis* first, const Axis* last);
  void walk(const Axis* axis, const char* src, char* dst, const MoveState& state) const;
  void call(const Move& move, const char* src, char* dst, const MoveState& state) const {
    if (kernel_) kernel_(move, src, dst, state.lookahead);
    else if (stream_) stream_(move, src, dst, state.lookahead, state.tails);
    else strips_(move, src, dst, state.spare);
  }

  const KernelSet& kernels_;  // The narrow set.
  Offsets origin_{};
  Reach src_reach_, dst_reach_;
  Move move_{};
  MoveKernel kernel_ = nullptr;
  StreamKernel stream_ = nullptr;
  StripKernel strips_ = nullptr;
  const char* name_ = "";
  bool is_direct_ = false;

  // The axes that `move_.outer` does not cover. A call of the kernel takes `batch_` steps along the
  // first of them.
  const Axis* walked_ = nullptr;
  size_t walked_count_ = 0;
  ptrdiff_t batch_ = 0;
  Tables tables_;
};

}  // namespace lt
