#include "move_plan.h"

#include <algorithm>
#include <cstdlib>

#include "shuffle_recipe.h"

namespace lt {
namespace {

constexpr size_t kStreamedRun = 2 * kCacheLine;
constexpr ptrdiff_t kShuffledRun = 256;
constexpr ptrdiff_t kLongestPeriod = 1024;
constexpr ptrdiff_t kListedRepeats = 32;  // Enough work to hide the call of a kernel.
constexpr ptrdiff_t kListedRows = 128;
constexpr ptrdiff_t kShortestStripSource = 512;
constexpr ptrdiff_t kShortestStripRow = 1024;  // Its two ends may be partial lines, which are slow.
constexpr ptrdiff_t kShortestDirectRow = 128, kLoneRow = 2048;
constexpr ptrdiff_t kShortestRaggedRow = 8 << 10;  // One that starts or ends within a lane.
constexpr ptrdiff_t kShortestChannelRun = 64;
constexpr ptrdiff_t kMostChannels = 4;
constexpr ptrdiff_t kFewestRows = 8;  // For a shuffle to run down them.

const Offsets* list_cells(Tables& tables, const Axis* axes, size_t count, Offsets origin) {
  Offsets* offsets = tables.allocate<Offsets>(count);
  list_offsets(offsets, count, origin, axes,
               [](const Axis& axis) { return Offsets{axis.src, axis.dst}; });
  return offsets;
}

// How many blocks make a whole number of vectors, whose size is a power of two.
ptrdiff_t blocks_to_align(ptrdiff_t block, ptrdiff_t vector) {
  return vector >> __builtin_ctzll(block | vector);
}

// Whether rows along an axis can go straight to memory. With no tile to fetch ahead, they must be
// long or many, and no line may be read twice.
bool suits_streaming(const Axis& along, const Axes& outer) {
  const ptrdiff_t read = along.extent * std::abs(along.src), written = along.extent * along.dst;
  ptrdiff_t starts = written, run = written;
  for (const Axis& axis : outer) {
    if (std::abs(axis.src) < read) return false;
    starts |= axis.dst;
    if (axis.dst == run) run *= axis.extent;
  }
  const bool has_many_rows = outer.size() && outer[0].extent * read >= 4 * kLoneRow;
  return read >= (has_many_rows ? kShortestDirectRow : kLoneRow) &&
         (starts % kLane ? written >= kShortestRaggedRow : run >= kLoneRow);
}

// Rows that share too few sets of the second-level cache evict the next strip. Small cells are
// limited by their shuffles, and gain only where a tile would have to copy its rows first.
bool suits_narrow_strips(ptrdiff_t cell, ptrdiff_t width, ptrdiff_t pitch) {
  return width * cell >= 3 * kShortestStripSource && pitch % (32 << 10) &&
         (cell >= 4 || pitch % 2048 == 0);
}

// Whether two strips would share too few sets of the second-level cache.
bool strips_collide(const CpuTraits& cpu, ptrdiff_t cell, ptrdiff_t pitch) {
  if (cpu.copes_with_colliding_strips) return false;
  return pitch % ((cpu.prefers_narrow_strips ? std::min<ptrdiff_t>(cell, 4) : 4) << 13) == 0;
}

// The set whose strips are to move rows that lie `pitch` apart in the source, if any.
const KernelSet* set_for_strips(const KernelSet& set, ptrdiff_t cell, ptrdiff_t width,
                                ptrdiff_t height, ptrdiff_t pitch) {
  if (width * cell < kShortestStripSource || height * cell < kShortestStripRow) return nullptr;
  if (strips_collide(*set.cpu, cell, pitch)) return nullptr;
  // On any CPU, the narrow strips are the faster where fewer rows help the cache.
  const bool has_wide = &set != set.narrow;
  const bool prefers_narrow =
      !has_wide || set.cpu->prefers_narrow_strips || (cell == 4 && pitch % (16 << 10) == 0);
  if (prefers_narrow && suits_narrow_strips(cell, width, pitch) &&
      set.narrow->find_strips(cell, false))
    return set.narrow;
  return has_wide ? &set : nullptr;
}

// The bytes that a strip takes of each source row, so that two strips fit in the second-level
// cache.
ptrdiff_t widest_panel(const KernelSet& set, const KernelSet& used, ptrdiff_t cell, bool is_tall) {
  if (set.cpu->gains_from_wide_panels && &set != set.narrow) return cell == 1 ? 2048 : 4096;
  return &used == set.narrow && !is_tall ? 2048 : 1024;
}

bool suits_wide_squares(const CpuTraits& cpu, ptrdiff_t cell, ptrdiff_t pitch) {
  return !cpu.has_few_l1_ways || cell >= 8 || pitch % 4096;
}

void reverse(Axis& axis, Offsets& origin) {
  origin.src += (axis.extent - 1) * axis.src;
  origin.dst += (axis.extent - 1) * axis.dst;
  axis.src = -axis.src;
  axis.dst = -axis.dst;
}

}  // namespace

MovePlan::MovePlan(const KernelSet& kernels, const Axis* axes, size_t axis_count, size_t cell,
                   bool stream)
    : kernels_(*kernels.narrow) {
  move_.cell = cell;
  src_reach_ = dst_reach_ = {0, ptrdiff_t(cell)};
  Axes box;
  for (size_t i = 0; i < axis_count; ++i) {
    Axis axis = axes[i];
    (axis.src < 0 ? src_reach_.low : src_reach_.high) += (axis.extent - 1) * axis.src;
    (axis.dst < 0 ? dst_reach_.low : dst_reach_.high) += (axis.extent - 1) * axis.dst;
    if (axis.dst < 0) reverse(axis, origin_);
    if (axis.extent > 1) box.push_back(axis);
  }
  normalise(box);
  if (stream && plan_stream(box, kernels)) return;
  if (plan_fill(box)) return;
  if (stream && plan_channels(box, true)) return;
  const bool permutes_widely = &kernels != &kernels_ && kernels.find_shuffle(1, false);
  if (!permutes_widely && plan_channels(box, false)) return;
  if (plan_transpose(box, kernels, stream)) return;
  if (stream && plan_shuffle(box, kernels_, true)) return;
  if (permutes_widely && plan_shuffle(box, kernels, false)) return;
  if (!plan_shuffle(box, kernels_, false)) plan_cells(box);
}

// Orders and merges the axes, and folds one that is contiguous on both sides into the cell.
void MovePlan::normalise(Axes& axes) {
  axes.sort_by([](const Axis& axis) { return axis.dst; });
  size_t kept = 0;
  for (const Axis& axis : axes) {
    Axis* inner = kept ? &axes[kept - 1] : nullptr;
    if (!inner && axis.src == axis.dst && size_t(axis.dst) == move_.cell) move_.cell *= axis.extent;
    else if (inner && axis.src == inner->src * inner->extent &&
             axis.dst == inner->dst * inner->extent)
      inner->extent *= axis.extent;
    else axes[kept++] = axis;
  }
  axes.truncate(kept);
}

// Lists the first few repetitions for the kernel. `walk` shifts that list over the rest.
void MovePlan::repeat_over(const Axis* first, const Axis* last) {
  const Axis* axis = first;
  ptrdiff_t count = 1;
  for (; axis != last && count * axis->extent <= kListedRepeats; ++axis) count *= axis->extent;
  if (axis != last) {
    batch_ = kListedRepeats / count;
    count *= batch_;
    walked_count_ = last - axis;
    Axis* walked = tables_.allocate<Axis>(walked_count_);
    std::copy(axis, last, walked);
    walked_ = walked;
  }
  move_.outer = list_cells(tables_, first, count, origin_);
  move_.outer_count = count;
}

void MovePlan::walk(const Axis* axis, const char* src, char* dst, const MoveState& state) const {
  if (axis != walked_) {
    for (ptrdiff_t i = 0; i < axis->extent; ++i)
      walk(axis - 1, src + i * axis->src, dst + i * axis->dst, state);
    return;
  }
  ptrdiff_t i = 0;
  for (; i + batch_ <= axis->extent; i += batch_)
    call(move_, src + i * axis->src, dst + i * axis->dst, state);
  if (i == axis->extent) return;
  Move rest = move_;
  rest.outer_count = move_.outer_count / batch_ * (axis->extent - i);
  call(rest, src + i * axis->src, dst + i * axis->dst, state);
}

bool MovePlan::plan_stream(const Axes& axes, const KernelSet& set) {
  if (move_.cell < kStreamedRun) return false;
  const Axis along = axes.size() ? axes[0] : Axis{1, 0, 0};
  move_.count = along.extent;
  move_.step = {along.src, along.dst};
  repeat_over(std::min(axes.begin() + 1, axes.end()), axes.end());
  stream_ = set.stream_runs;
  name_ = "stream";
  return true;
}

bool MovePlan::plan_fill(const Axes& axes) {
  if (!axes.size()) return false;
  const Axis& axis = axes[0];
  const bool repeats = axis.src == 0 && size_t(axis.dst) == move_.cell;
  if (!repeats || size_t(axis.extent * axis.dst) < kernels_.vector_bytes) return false;
  if (!(kernel_ = kernels_.find_fill(move_.cell, axis.extent))) return false;
  move_.count = axis.extent;
  repeat_over(axes.begin() + 1, axes.end());
  name_ = "fill";
  return true;
}

// One axis holds the channels, and another the pixels. Of the two sides, one has whole pixels side
// by side, and the other runs of one channel.
bool MovePlan::plan_channels(const Axes& axes, bool stream) {
  const ptrdiff_t cell = move_.cell;
  if (axes.size() < 2 || axes[0].dst != cell) return false;
  const bool weaves = axes[1].src == cell && axes[1].dst == axes[0].extent * cell &&
                      axes[0].extent < axes[1].extent;
  Axes outer(axes.begin() + 1, axes.end());
  Axis* const other =
      weaves ? outer.begin() : std::find_if(outer.begin(), outer.end(), [&](const Axis& axis) {
        return std::abs(axis.src) == cell && axis.extent * cell == axes[0].src;
      });
  if (other == outer.end()) return false;
  const Axis along = weaves ? *other : axes[0];
  Axis channels = weaves ? axes[0] : *other;
  outer.erase(other);
  if (along.extent * cell < kShortestChannelRun || !channels.src) return false;
  if (stream && (!suits_streaming(along, outer) || (!weaves && channels.dst % kLane))) return false;
  if (!(kernel_ = kernels_.find_channels(cell, channels.extent, weaves, stream))) return false;
  if (!weaves && channels.src < 0) reverse(channels, origin_);
  move_.plane_step = weaves ? channels.src : channels.dst;
  move_.period = kernels_.vector_bytes / cell;
  move_.count = along.extent;
  move_.step = {along.src, along.dst};
  repeat_over(outer.begin(), outer.end());
  name_ = weaves ? "weave" : "split";
  is_direct_ = stream;
  return true;
}

// The period is all of an edge's axes but the last, and some steps along that.
Rows MovePlan::list_rows(const Axes& edge, ptrdiff_t Axis::* side, size_t least_period,
                         size_t block) {
  const Axis& last = edge[edge.size() - 1];
  size_t inner = 1;
  for (const Axis* axis = edge.begin(); axis != &last; ++axis) inner *= axis->extent;
  const size_t steps = (least_period + inner - 1) / inner, period = inner * steps;
  const size_t count = inner * last.extent, listed = std::min(count, period + 2 * block);
  ptrdiff_t* offsets = tables_.allocate<ptrdiff_t>(listed);
  list_offsets<ptrdiff_t>(offsets, listed, 0, edge.begin(),
                          [&](const Axis& axis) { return axis.*side; });
  return {count, std::min(period, count), ptrdiff_t(steps) * last.*side, offsets};
}

// Axes that continue one another in the source make one edge of the matrix, and those that do so
// in the destination the other, so several tiny axes serve as well as one long one.
bool MovePlan::plan_transpose(const Axes& axes, const KernelSet& set, bool stream) {
  const ptrdiff_t cell = move_.cell;
  Axes rest(axes.begin(), axes.end()), across, down;
  Offsets origin = origin_;
  ptrdiff_t width = 1, height = 1;
  const bool has_strips = stream && set.find_strips(cell, false);
  const auto extend = [&](bool in_source) {
    ptrdiff_t& length = in_source ? width : height;
    if (length > kListedRows && !(has_strips && length * cell < kShortestStripRow)) return false;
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
  if (width == 1 || height == 1) return false;
  const ptrdiff_t pitch = down[0].src;
  // A shuffle splits a few channels with less work than a block's loops.
  const bool splits_channels = width <= kMostChannels && cell < ptrdiff_t(kLane) &&
                               std::abs(pitch) == width * cell && down[0].extent >= kListedRows;
  if (splits_channels) return false;
  const KernelSet* used = has_strips ? set_for_strips(set, cell, width, height, pitch) : nullptr;
  const bool is_tall = streams_collide(*set.cpu, across[0].dst);
  if (used) {
    strips_ = used->find_strips(cell, is_tall);
  } else {
    const bool is_wide =
        suits_wide_squares(*set.cpu, cell, pitch) && set.find_transpose(cell, height, width);
    used = is_wide ? &set : &kernels_;
    if (!(kernel_ = used->find_transpose(cell, height, width))) return false;
  }
  const ptrdiff_t panel = widest_panel(set, *used, cell, is_tall);
  const ptrdiff_t panels = (width * cell + panel - 1) / panel;
  const ptrdiff_t square = std::max<ptrdiff_t>(1, kCacheLine / (cell % 3 ? cell : cell / 3 * 4));
  move_.count = ((width + panels - 1) / panels + square - 1) / square * square;
  // The inner loop runs across, and stops at the end of each period, so that one is made long.
  const size_t strip = strips_ ? kMaxStrip : used->vector_bytes / cell;
  const size_t columns = (strips_ || used != &kernels_ ? kMaxVector : kLane) / cell;
  move_.src_rows = list_rows(down, &Axis::src, strip, strip);
  move_.dst_rows = list_rows(across, &Axis::dst, kListedRows, columns);
  origin_ = origin;
  repeat_over(rest.begin(), rest.end());
  name_ = strips_ ? "strips" : "transpose";
  is_direct_ = strips_;
  return true;
}

// The period is the short axes at the start of a destination run, and some steps along the next.
// An axis that holds a whole period is stepped along if it can be, so the recipe suits any extent.
bool MovePlan::plan_shuffle(const Axes& axes, const KernelSet& set, bool stream) {
  if (move_.cell >= kLane || !set.find_shuffle(1, false)) return false;
  size_t short_axes = 0;
  ptrdiff_t block = move_.cell;
  for (; short_axes < axes.size(); ++short_axes) {
    const Axis& axis = axes[short_axes];
    if (axis.dst != block || block * axis.extent > kShuffledRun) break;
    if (axis.extent >= blocks_to_align(block, set.vector_bytes) &&
        plan_shuffle_along(axes, set, stream, short_axes, block))
      return true;
    block *= axis.extent;
  }
  return plan_shuffle_along(axes, set, stream, short_axes, block);
}

// The short axes fill `block` bytes of the destination.
bool MovePlan::plan_shuffle_along(const Axes& axes, const KernelSet& set, bool stream,
                                  size_t short_axes, ptrdiff_t block) {
  const ptrdiff_t vector = set.vector_bytes;
  const Axis along = short_axes < axes.size() ? axes[short_axes] : Axis{1, 0, 0};
  const ptrdiff_t longest = along.dst == block ? std::min(along.extent, kLongestPeriod / block) : 1;
  ptrdiff_t period = std::min(blocks_to_align(block, vector), longest);
  if (period * block < vector) return false;
  Axes outer(std::min(axes.begin() + short_axes + 1, axes.end()), axes.end());
  if (stream && (along.dst != block || !set.find_streamed_shuffle(1, period * block) ||
                 !suits_streaming(along, outer)))
    return false;
  Axes run(axes.begin(), axes.begin() + short_axes);
  run.push_back(along);
  ShuffleRecipe recipe;
  for (;; period = std::min(2 * period, longest)) {
    run[short_axes].extent = period;
    recipe = find_shuffle_recipe(run, move_.cell, vector, tables_);
    if (recipe.terms) break;
    // A longer period helps only where the source's bytes were too few to fill a load.
    if (vector == kMaxVector || period == longest || !along.src ||
        period * std::abs(along.src) >= ptrdiff_t(kLane))
      return false;
  }
  move_.terms = recipe.terms;
  move_.period = period;
  move_.period_bytes = period * block;
  move_.count = along.extent;
  move_.step = {along.src, along.dst};
  Axis* const rows = std::find_if(outer.begin(), outer.end(),
                                  [](const Axis& axis) { return axis.extent >= kFewestRows; });
  const bool down = !stream && rows != outer.end() && along.extent * block <= kShuffledRun;
  if (down) {
    move_.row_count = rows->extent;
    move_.row_step = {rows->src, rows->dst};
    outer.erase(rows);
  }
  kernel_ = stream ? set.find_streamed_shuffle(recipe.terms_per_vector, move_.period_bytes)
                   : set.find_shuffle(recipe.terms_per_vector, down);
  if (!kernel_) return false;
  repeat_over(outer.begin(), outer.end());
  is_direct_ = stream;
  name_ = "shuffle";
  return true;
}

// The inner loop follows the source if its cells share lines, else the destination,
// and lists its offsets if that is short.
void MovePlan::plan_cells(Axes& axes) {
  if (move_.cell < kCacheLine) {
    axes.sort_by([](const Axis& axis) {
      const size_t gap = std::abs(axis.src);
      return gap && gap < kCacheLine ? gap : kCacheLine + axis.dst;
    });
  }
  if (!axes.size()) axes.push_back({1, 0, 0});
  size_t inner_axes = 1;
  ptrdiff_t count = axes[0].extent;
  while (count < 32 && inner_axes < axes.size() && count * axes[inner_axes].extent <= 512)
    count *= axes[inner_axes++].extent;
  if (count < 8 && inner_axes < axes.size()) {
    std::rotate(axes.begin(), axes.begin() + inner_axes, axes.begin() + inner_axes + 1);
    inner_axes = 1;
    count = axes[0].extent;
  }
  if (inner_axes > 1) move_.inner = list_cells(tables_, axes.begin(), count, {});
  move_.count = count;
  move_.step = {axes[0].src, axes[0].dst};
  repeat_over(axes.begin() + inner_axes, axes.end());
  kernel_ = kernels_.find_cells(move_.cell, inner_axes > 1);
  name_ = move_.cell >= kLane ? "runs" : "cells";
}

}  // namespace lt
