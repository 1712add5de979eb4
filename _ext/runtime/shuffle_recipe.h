// Works out the loads and byte shuffles that gather a run of the destination.
#pragma once

#include <vector>

#include "../kernels/api.h"

namespace lt {

// `sources` holds the source offset of each byte of the run. Fills `recipe` with the same number of
// terms for every vector of the run, and returns that number: 0 if it would exceed `most_terms`, or
// if a load would have to stray from the source's own bytes.
int make_shuffle_recipe(const std::vector<ptrdiff_t>& sources, size_t vector_bytes, int most_terms,
                        std::vector<ShuffleTerm>& recipe);

}  // namespace lt
