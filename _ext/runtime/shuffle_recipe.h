// Works out the loads and byte shuffles that gather a run of the destination.
#pragma once

#include "box.h"

namespace lt {

struct ShuffleRecipe {
  const ShuffleTerm* terms;
  int terms_per_vector;
};

// `run` is a box of at most 1,024 bytes that is contiguous in the destination, its first axis
// fastest. The terms are put in `tables`. They are null if there would be too many to pay, or if a
// load would have to stray from the source's own bytes. Safe from any thread, and across a fork.
ShuffleRecipe find_shuffle_recipe(const Axes& run, size_t cell, size_t vector_bytes,
                                  Tables& tables);

}  // namespace lt
