#include "move_plan.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "shuffle_recipe.h"

namespace lt {
namespace {

constexpr size_t kStreamedRun = 4 * kCacheLine;
constexpr ptrdiff_t kShuffledRun = 256;
constexpr ptrdiff_t kLongestPeriod = 1024;

// Every offset of a box, the first axis fastest.
std::vector<Offsets> offsets_of(const std::vector<Axis>& axes, Offsets origin = {}) {
  std::vector<Offsets> offsets{origin};
  for (const Axis& axis : axes) {
    const size_t known = offsets.size();
    offsets.resize(known * axis.extent);
    for (size_t i = known; i < offsets.size(); ++i)
      offsets[i] = {offsets[i - known].src + axis.src, offsets[i - known].dst + axis.dst};
  }
  return offsets;
}

void reverse(Axis& axis, Offsets& origin) {
  origin.src += (axis.extent - 1) * axis.src;
  origin.dst += (axis.extent - 1) * axis.dst;
  axis.src = -axis.src;
  axis.dst = -axis.dst;
}

}  // namespace

MovePlan::MovePlan(const KernelSet& kernels, std::vector<Axis> axes, size_t cell, bool stream)
    : kernels_(kernels), axes_(std::move(axes)) {
  move_.cell = cell;
  src_reach_ = dst_reach_ = {0, ptrdiff_t(cell)};
  for (const Axis& axis : axes_) {
    (axis.src < 0 ? src_reach_.low : src_reach_.high) += (axis.extent - 1) * axis.src;
    (axis.dst < 0 ? dst_reach_.low : dst_reach_.high) += (axis.extent - 1) * axis.dst;
  }
  normalise();
  if (!(stream && plan_stream()) && !plan_fill() && !plan_transpose() && !plan_shuffle())
    plan_cells();
}

size_t MovePlan::table_bytes() const {
  return (outer_.size() + inner_.size()) * sizeof(Offsets) + terms_.size() * sizeof(ShuffleTerm) +
         (src_rows_.size() + dst_rows_.size()) * sizeof(ptrdiff_t);
}

// Orders and merges the axes, and folds one that is contiguous on both sides into the cell.
void MovePlan::normalise() {
  std::vector<Axis> sorted;
  for (Axis axis : axes_) {
    if (axis.dst < 0) reverse(axis, origin_);
    if (axis.extent > 1) sorted.push_back(axis);
  }
  std::sort(sorted.begin(), sorted.end(),
            [](const Axis& a, const Axis& b) { return a.dst < b.dst; });
  axes_.clear();
  for (const Axis& axis : sorted) {
    Axis* inner = axes_.empty() ? nullptr : &axes_.back();
    if (!inner && axis.src == axis.dst && size_t(axis.dst) == move_.cell) move_.cell *= axis.extent;
    else if (inner && axis.src == inner->src * inner->extent &&
             axis.dst == inner->dst * inner->extent)
      inner->extent *= axis.extent;
    else axes_.push_back(axis);
  }
}

void MovePlan::repeat_over(const std::vector<Axis>& axes) {
  outer_ = offsets_of(axes, origin_);
  move_.outer = outer_.data();
  move_.outer_count = outer_.size();
}

bool MovePlan::plan_stream() {
  if (move_.cell < kStreamedRun) return false;
  repeat_over(axes_);
  kernel_ = kernels_.find_cells(move_.cell, false, true);
  name_ = "stream";
  return true;
}

bool MovePlan::plan_fill() {
  if (axes_.empty()) return false;
  const Axis& axis = axes_[0];
  const bool repeats = axis.src == 0 && size_t(axis.dst) == move_.cell;
  if (!repeats || size_t(axis.extent * axis.dst) < kernels_.vector_bytes) return false;
  if (!(kernel_ = kernels_.find_fill(move_.cell, axis.extent))) return false;
  move_.count = axis.extent;
  repeat_over({axes_.begin() + 1, axes_.end()});
  name_ = "fill";
  return true;
}

// Axes that continue one another in the source make one edge of the matrix, and those that do so
// in the destination the other, so several tiny axes serve as well as one long one.
bool MovePlan::plan_transpose() {
  const ptrdiff_t cell = move_.cell;
  std::vector<Axis> rest = axes_, across, down;
  Offsets origin = origin_;
  ptrdiff_t width = 1, height = 1;
  const auto extend = [&](bool in_source) {
    ptrdiff_t& length = in_source ? width : height;
    const auto next = std::find_if(rest.begin(), rest.end(), [&](const Axis& axis) {
      return (in_source ? std::abs(axis.src) : axis.dst) == length * cell;
    });
    if (next == rest.end()) return false;
    if (in_source && next->src < 0) reverse(*next, origin);
    length *= next->extent;
    (in_source ? across : down).push_back(*next);
    rest.erase(next);
    return true;
  };
  while (extend(width < height) || extend(width >= height)) continue;
  if (width == 1 || !(kernel_ = kernels_.find_transpose(cell, height, width))) return false;
  for (const Offsets& row : offsets_of(down)) src_rows_.push_back(row.src);
  for (const Offsets& row : offsets_of(across)) dst_rows_.push_back(row.dst);
  move_.src_rows = src_rows_.data();
  move_.dst_rows = dst_rows_.data();
  move_.src_row_count = height;
  move_.dst_row_count = width;
  origin_ = origin;
  repeat_over(rest);
  name_ = "transpose";
  return true;
}

// The period is the short axes at the start of a destination run, and some steps along the next.
bool MovePlan::plan_shuffle() {
  const ptrdiff_t cell = move_.cell, vector = kernels_.vector_bytes;
  if (cell >= ptrdiff_t(kLane)) return false;
  size_t short_axes = 0;
  ptrdiff_t block = cell;
  for (; short_axes < axes_.size(); ++short_axes) {
    const Axis& axis = axes_[short_axes];
    if (axis.dst != block || block * axis.extent > kShuffledRun) break;
    block *= axis.extent;
  }
  const Axis along = short_axes < axes_.size() ? axes_[short_axes] : Axis{1, 0, 0};
  ptrdiff_t period = 1, longest = 1;
  if (along.dst == block) {
    longest = std::min(along.extent, kLongestPeriod / block);
    period = std::min(vector / std::gcd(vector, block), longest);
  }
  // A term costs about as much as copying one cell of a lane by itself.
  const int most_terms =
      std::min<int>(kMaxShuffleTerms, (kLane + cell - 1) / cell * (cell & (cell - 1) ? 2 : 1));
  int terms = 0;
  for (; period * block >= vector; period = std::min(2 * period, longest)) {
    std::vector<Axis> bytes{{cell, 1, 1}};
    bytes.insert(bytes.end(), axes_.begin(), axes_.begin() + short_axes);
    bytes.push_back({period, along.src, along.dst});
    std::vector<ptrdiff_t> sources;
    for (const Offsets& byte : offsets_of(bytes)) sources.push_back(byte.src);
    terms = make_shuffle_recipe(sources, vector, most_terms, terms_);
    // A longer period helps only where the source's bytes were too few to fill a load.
    if (terms || period == longest || period * std::abs(along.src) >= ptrdiff_t(kLane) ||
        !along.src)
      break;
  }
  if (!terms) return false;
  kernel_ = kernels_.find_shuffle(terms);
  move_.terms = terms_.data();
  move_.period = period;
  move_.period_bytes = period * block;
  move_.count = along.extent;
  move_.step = {along.src, along.dst};
  repeat_over({axes_.begin() + std::min(short_axes + 1, axes_.size()), axes_.end()});
  name_ = "shuffle";
  return true;
}

// The inner loop follows the source if its cells share lines, else the destination,
// and lists its offsets if that is short.
void MovePlan::plan_cells() {
  std::vector<Axis> axes = axes_;
  if (move_.cell < kCacheLine) {
    const auto nearest = [](const Axis& axis) {
      const size_t gap = std::abs(axis.src);
      return gap && gap < kCacheLine ? gap : kCacheLine + axis.dst;
    };
    std::stable_sort(axes.begin(), axes.end(),
                     [&](const Axis& a, const Axis& b) { return nearest(a) < nearest(b); });
  }
  if (axes.empty()) axes.push_back({1, 0, 0});
  size_t inner_axes = 1;
  ptrdiff_t count = axes[0].extent;
  while (count < 32 && inner_axes < axes.size() && count * axes[inner_axes].extent <= 512)
    count *= axes[inner_axes++].extent;
  if (count < 8 && inner_axes < axes.size()) {
    std::rotate(axes.begin(), axes.begin() + inner_axes, axes.begin() + inner_axes + 1);
    inner_axes = 1;
    count = axes[0].extent;
  }
  if (inner_axes > 1) inner_ = offsets_of({axes.begin(), axes.begin() + inner_axes});
  move_.inner = inner_.data();
  move_.count = count;
  move_.step = {axes[0].src, axes[0].dst};
  repeat_over({axes.begin() + inner_axes, axes.end()});
  kernel_ = kernels_.find_cells(move_.cell, inner_axes > 1, false);
  name_ = move_.cell >= kLane ? "runs" : "cells";
}

}  // namespace lt
