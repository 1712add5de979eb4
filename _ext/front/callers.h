// Tells which compiled library has called a slot of a tensor, where the protocol does not say.
#pragma once

#include <cstdint>
#include <unordered_map>

#include "../system/system.h"

namespace lt {

enum Caller { kUnknown, kNumpyCore, kNumpyRandom, kTorch, kOurselves };

// The graph's lock guards the table. Python never unloads a module, so an answer stays true.
static Caller caller_at(uintptr_t address) {
  static auto& known = *new std::unordered_map<uintptr_t, Caller>;
  if (const auto entry = known.find(address); entry != known.end()) return entry->second;
  const system::Library theirs = system::library_at(address);
  const auto is_named = [&](const char* part) {
    return theirs.path.find(part) != theirs.path.npos;
  };
  Caller caller = kUnknown;
  if (theirs.base == system::library_at(uintptr_t(&caller_at)).base) caller = kOurselves;
  else if (is_named("/_multiarray_umath.")) caller = kNumpyCore;
  else if (is_named("numpy/random/")) caller = kNumpyRandom;
  else if (is_named("torch_python.")) caller = kTorch;
  return known[address] = caller;
}

// Looks past the few frames of Python's C API, but not as far as whoever called Python code.
static Caller compiled_caller() {
  struct Search {
    Caller found = kUnknown;
    int frames_left = 5;
  } search;
  const auto visit = [](uintptr_t address, void* state) {
    Search& search = *static_cast<Search*>(state);
    const Caller library = caller_at(address);
    if (library == kOurselves) return true;
    search.found = library;
    return library == kUnknown && --search.frames_left > 0;
  };
  system::walk_stack(visit, &search);
  return search.found;
}

}  // namespace lt
