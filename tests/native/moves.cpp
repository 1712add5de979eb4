// Moves of random boxes, against a loop over the cells.
#include <algorithm>
#include <numeric>
#include <set>
#include <string>
#include <vector>

#include "check.h"
#include "runtime/move_plan.h"

namespace {

using lt::Axis;
using Side = ptrdiff_t Axis::*;

constexpr size_t kCases = 12000, kMostBytes = 48 << 10;

struct Span {
  ptrdiff_t low, size;
};

std::vector<Axis> random_box(size_t cell) {
  std::vector<Axis> axes;
  for (size_t rank = one_of({0, 1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 5, 7}), size = cell; rank; --rank) {
    ptrdiff_t extent =
        below(3) ? one_of({1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 64, 65})
                 : 1 + below(below(4) ? 300 : 1200);
    extent = std::min<ptrdiff_t>(extent, std::max<size_t>(1, kMostBytes / size));
    size *= extent;
    axes.insert(axes.begin() + below(axes.size() + 1), {extent, 0, 0});
  }
  return axes;
}

// Any order of the axes, with flips, steps and padding. A source may also repeat its cells.
void lay_out(std::vector<Axis>& axes, Side side, size_t cell) {
  std::vector<size_t> order(axes.size());
  std::iota(order.begin(), order.end(), 0);
  if (below(3))
    for (size_t i = 1; i < order.size(); ++i) std::swap(order[i], order[below(i + 1)]);
  const bool is_dense = below(2);
  ptrdiff_t span = cell;
  for (size_t index : order) {
    Axis& axis = axes[index];
    if (!is_dense && side == &Axis::src && below(5) == 0) {
      axis.src = one_of<ptrdiff_t>({0, 0, ptrdiff_t(cell)});
      continue;
    }
    const bool has_gaps = !is_dense && span < 4096;
    span *= has_gaps ? one_of({1, 1, 1, 2, 3}) : 1;
    axis.*side = below(6) ? span : -span;
    span =
        span * axis.extent + (has_gaps ? one_of<ptrdiff_t>({0, 0, 0, 1, ptrdiff_t(cell), 64}) : 0);
  }
}

Span span_of(const std::vector<Axis>& axes, Side side, size_t cell) {
  Span span{0, ptrdiff_t(cell)};
  for (const Axis& axis : axes) {
    span.low += std::min<ptrdiff_t>(0, axis.*side * (axis.extent - 1));
    span.size += std::abs(axis.*side) * (axis.extent - 1);
  }
  return span;
}

void copy_naively(const Axis* axis, const Axis* end, size_t cell, const char* src, char* dst) {
  if (axis == end) return void(memcpy(dst, src, cell));
  for (ptrdiff_t i = 0, extent = axis->extent; i < extent; ++i)
    copy_naively(axis + 1, end, cell, src + i * axis->src, dst + i * axis->dst);
}

std::string describe(const std::vector<Axis>& axes) {
  std::string text;
  for (const Axis& axis : axes)
    text += " {" + std::to_string(axis.extent) + ", " + std::to_string(axis.src) + ", " +
            std::to_string(axis.dst) + "}";
  return text;
}

// Rows a multiple of a page apart take a route of their own, which random layouts seldom reach.
std::vector<Axis> colliding_transpose(ptrdiff_t cell) {
  const ptrdiff_t height = 32 + below(20), inner = one_of({1, 3, 7}),
                  width = 20 + below(4096 / cell / inner - 20);
  return {{height, 4096, cell},
          {inner, cell, width * height * cell},
          {width, inner * cell, height * cell}};
}

// Strips need long rows on both sides. Either edge may be made of two axes, and either may be
// flipped.
std::vector<Axis> large_transpose(ptrdiff_t cell) {
  const ptrdiff_t inner = one_of({1, 1, 3}), lower = one_of({1, 1, 5}),
                  is_wide = cell >= 4 && below(8) == 0;
  const ptrdiff_t width = (is_wide ? 4096 : one_of({512, 1536}) / cell) / inner + 1 + below(70),
                  height = 1024 / cell / lower + 1 + below(is_wide ? 5 : 70);
  const ptrdiff_t row = inner * width * cell;
  const ptrdiff_t src_pitch = below(3) ? row + one_of({0, 1, 64}) : (row / 2048 + 1) * 2048,
                  dst_pitch = lower * height * cell + one_of({0, 1, 64});
  std::vector<Axis> axes = {{inner, cell, width * dst_pitch},
                            {width, inner * cell, dst_pitch},
                            {lower, height * src_pitch, cell},
                            {height, src_pitch, lower * cell}};
  if (below(3) == 0) axes[below(4)].src *= -1;
  return axes;
}

// Pixels of a few channels that are woven, split or reordered, in one long row or many short ones.
std::vector<Axis> rows_of_pixels(ptrdiff_t cell) {
  const ptrdiff_t channels = one_of({2, 3, 3, 4, 8}), pixel = channels * cell;
  const bool is_long = below(2);
  const ptrdiff_t length = is_long ? 8192 / cell + below(100) : one_of({32, 64, 80, 128, 300}),
                  rows = is_long ? 1 + below(3) : 8192 / (length * cell) + 1 + below(9);
  std::vector<Axis> axes = {{channels, 0, 0}, {length, 0, 0}, {rows, 0, 0}};
  for (Side side : {&Axis::src, &Axis::dst}) {
    const bool is_planar = below(3) == 0;
    const ptrdiff_t pitch = length * (is_planar ? cell : pixel) + one_of({0, 0, 0, 1, 16});
    axes[0].*side = is_planar ? rows * pitch + one_of({0, 0, 1}) : cell;
    axes[1].*side = is_planar ? cell : pixel;
    axes[2].*side = pitch;
  }
  for (Axis& axis : axes)
    if (below(3) == 0) axis.src *= -1;
  return axes;
}

void check_tables_are_flat(const lt::KernelSet& kernels) {
  const auto sizes = [&](ptrdiff_t n) {
    const std::vector<Axis> boxes[] = {{{n, 4, 4 * n}, {n, 4 * n, 4}},
                                       {{n, 4 * n, n}, {n, 3, 1}, {3, 1, n * n}},
                                       {{n, 200, 4}, {n, 300 * n, 4 * n}},
                                       {{n, 0, 4}, {n, 4, 4 * n}}};
    std::vector<size_t> bytes;
    for (const auto& box : boxes)
      bytes.push_back(lt::MovePlan(kernels, box.data(), box.size(), box.size() == 3 ? 1 : 4, false)
                          .table_bytes());
    return bytes;
  };
  begin_case("%s tables", kernels.name);
  require(sizes(1000) == sizes(1000000), "no table grows with the box");
}

// Tiles side by side along the rows, mostly in order, so that most tails are continued.
void check_tails(const lt::KernelSet& kernels, lt::Tails& tails) {
  static Fenced source, destination;
  for (int done = 0; done < 200; ++done) {
    const ptrdiff_t run = 128 + below(300), tiles = 1 + below(4),
                    rows = 1 + below(below(8) ? 20 : 2 * lt::kMaxTails);
    const ptrdiff_t pitch = tiles * run + one_of({0, 1, 64}),
                    size = (rows - 1) * pitch + tiles * run;
    begin_case("%s tails of %td tiles of %td rows of %td bytes, %td apart", kernels.name, tiles,
               rows, run, pitch);
    const Axis axis{rows, pitch, pitch};
    const lt::MovePlan plan(kernels, &axis, 1, run, true);
    char *src = source.place(size, done % 2), *dst = destination.place(size, done / 2 % 2);
    fill_randomly(src, size);
    memset(dst, 0x33, size);
    for (ptrdiff_t tile = 0, first = below(tiles); tile < tiles; ++tile, tails.next = 0)
      plan.run(src + (first + tile) % tiles * run, dst + (first + tile) % tiles * run,
               {nullptr, &tails, nullptr});
    kernels.finish_streaming(&tails);
    for (ptrdiff_t at = 0; at < size; ++at)
      require(dst[at] == (at % pitch < tiles * run ? src[at] : 0x33),
              "the runs are copied, and the gaps are untouched");
    destination.require_clean_margin();
  }
}

}  // namespace

size_t check_moves(const lt::KernelSet& kernels) {
  static Fenced source, destination, spare;
  static lt::Tails tails;
  check_tables_are_flat(kernels);
  check_tails(kernels, tails);
  std::set<std::string> names;
  size_t done = 0;
  while (done < kCases) {
    const size_t cell =
        below(8) ? one_of({1, 1, 1, 2, 2, 3, 4, 4, 6, 8, 12, 16}) : 1 + below(below(2) ? 70 : 700);
    std::vector<Axis> axes = random_box(cell);
    lay_out(axes, &Axis::src, cell);
    lay_out(axes, &Axis::dst, cell);
    if (done % 50 == 0 && cell <= 4) axes = colliding_transpose(cell);
    const bool suits_strips = done % 25 == 1 && cell <= 16;
    if (suits_strips) axes = large_transpose(cell);
    const bool has_pixels = done % 5 == 2 && cell <= 16;
    if (has_pixels) axes = rows_of_pixels(cell);
    const Span from = span_of(axes, &Axis::src, cell), to = span_of(axes, &Axis::dst, cell);
    if (size_t(std::max(from.size, to.size)) > (suits_strips ? 64 : 8) * kMostBytes) continue;
    const bool stream = suits_strips || below(3) < 1 + size_t(has_pixels);
    begin_case("%s move of cell %zu, stream %d, axes%s", kernels.name, cell, stream,
               describe(axes).c_str());
    const lt::MovePlan plan(kernels, axes.data(), axes.size(), cell, stream);
    names.insert((plan.is_direct() ? "direct " : "") + std::string(plan.name()));
    require(plan.table_bytes() <= 128 << 10, "the tables are bounded");

    std::vector<char> values(from.size), expected(to.size, 0x33);
    fill_randomly(values.data(), from.size);
    copy_naively(axes.data(), axes.data() + axes.size(), cell, values.data() - from.low,
                 expected.data() - to.low);
    for (bool at_end : {false, true}) {
      char *src = source.place(from.size, at_end), *dst = destination.place(to.size, at_end);
      memcpy(src, values.data(), from.size);
      memset(dst, 0x33, to.size);
      const lt::Bundle next_tile{uintptr_t(src), uintptr_t(src + from.size), 64, 4096, 8192};
      lt::Lookahead lookahead{&next_tile, &next_tile + 1, {}, 100, 0, 0};
      plan.run(src - from.low, dst - to.low,
               {below(2) ? &lookahead : nullptr, &tails, spare.place(plan.spare_bytes(), true)});
      kernels.finish_streaming(&tails);
      require(memcmp(dst, expected.data(), to.size) == 0,
              "the cells are copied, and the gaps are untouched");
      destination.require_clean_margin();
    }
    ++done;
  }
  for (const char* name : {"cells", "fill", "runs", "shuffle", "stream", "transpose",
                           "direct shuffle", "direct split", "direct weave"}) {
    begin_case("%s moves named %s", kernels.name, name);
    require(names.count(name), "some case reaches this kind of kernel");
  }
  require(names.count("direct strips") == bool(kernels.find_strips(1, false)),
          "some case reaches the strips, if there are any");
  return done;
}
