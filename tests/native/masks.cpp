// The kernels that move cells by a mask, against a plain loop.
#include <vector>

#include "check.h"

size_t check_masks(const lt::KernelSet& kernels) {
  static Fenced flag_pages, cell_pages, list_pages;
  constexpr size_t kCases = 3000;
  for (size_t number = 0; number < kCases; ++number) {
    const size_t cell = one_of({1, 2, 3, 4, 8, 16}), length = 1 + below(400);
    const size_t stride = cell * one_of({1, 1, 1, 2}), rarity = one_of({1, 2, 2, 20});
    const size_t size = (length - 1) * stride + cell;
    const bool expands = below(2), repeats = expands && below(2), at_end = below(2);
    begin_case("%s: %zu cells of %zu bytes, %zu apart; expands %d, repeats %d", kernels.name,
               length, cell, stride, expands, repeats);
    char* const flags = flag_pages.place(length, at_end);
    size_t count = 0;
    for (size_t i = 0; i < length; ++i) {
      flags[i] = below(rarity) ? 0 : 1 + below(255);
      count += flags[i] != 0;
    }
    require(kernels.count_flags(flags, length) == count, "the flags are counted");
    const size_t room = count - below(2) * below(count / 2 + 1);  // As after a race on the flags.
    const size_t listed_size = (repeats ? 1 : room) * cell;
    char *const cells = cell_pages.place(size, at_end), *const listed =
                                                            list_pages.place(listed_size, at_end);
    fill_randomly(cells, size);
    fill_randomly(listed, listed_size);
    std::vector<char> wanted_cells(cells, cells + size), wanted_list(listed, listed + listed_size);
    for (size_t i = 0, done = 0; i < length && done < room; ++i) {
      if (!flags[i]) continue;
      char *in_array = &wanted_cells[i * stride],
           *in_list = &wanted_list[repeats ? 0 : done * cell];
      memcpy(expands ? in_array : in_list, expands ? in_list : in_array, cell);
      ++done;
    }
    const lt::Masked job{flags, cells, listed, length, room, cell, ptrdiff_t(stride), repeats};
    (expands ? kernels.expand : kernels.compress)(job);
    require(std::equal(wanted_cells.begin(), wanted_cells.end(), cells), "the cells are right");
    require(std::equal(wanted_list.begin(), wanted_list.end(), listed), "the list is right");
    cell_pages.require_clean_margin();
    list_pages.require_clean_margin();
  }
  return kCases;
}
