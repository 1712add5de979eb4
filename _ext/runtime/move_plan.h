// Chooses the kernel that copies one box of cells between two layouts, and builds its tables.
#pragma once

#include <vector>

#include "../kernels/api.h"

namespace lt {

struct Axis {
  ptrdiff_t extent, src, dst;
};

// The bytes from `low` up to `high`, counted from some address.
struct Reach {
  ptrdiff_t low, high;
};

class MovePlan {
 public:
  // With `stream`, long runs are written past the cache.
  MovePlan(const KernelSet& kernels, std::vector<Axis> axes, size_t cell, bool stream);
  MovePlan(const MovePlan&) = delete;

  void run(const char* src, char* dst, Lookahead* lookahead = nullptr) const {
    kernel_(move_, src, dst, lookahead);
  }
  const char* name() const { return name_; }
  size_t cell() const { return move_.cell; }
  Reach src_reach() const { return src_reach_; }
  Reach dst_reach() const { return dst_reach_; }
  size_t table_bytes() const;

 private:
  void normalise();
  bool plan_stream();
  bool plan_fill();
  bool plan_transpose();
  bool plan_shuffle();
  void plan_cells();
  void repeat_over(const std::vector<Axis>& axes);

  const KernelSet& kernels_;
  std::vector<Axis> axes_;  // Fastest in the destination first.
  Offsets origin_{};
  Reach src_reach_, dst_reach_;
  Move move_{};
  MoveKernel kernel_ = nullptr;
  const char* name_ = "";
  std::vector<Offsets> outer_, inner_;
  std::vector<ptrdiff_t> src_rows_, dst_rows_;
  std::vector<ShuffleTerm> terms_;
};

}  // namespace lt
