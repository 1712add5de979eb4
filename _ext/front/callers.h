// Tells which compiled library has called a slot of a tensor, where the protocol does not say.
#pragma once

#include <dlfcn.h>
#include <unwind.h>

#include <cstdint>
#include <cstring>
#include <unordered_map>

namespace lt {

enum Caller { kUnknown, kNumpyCore, kNumpyRandom, kTorch, kOurselves };

// The GIL guards the table. Python never unloads a module, so an answer stays true.
static Caller library_at(uintptr_t address) {
  static auto& known = *new std::unordered_map<uintptr_t, Caller>;
  const auto [entry, is_new] = known.try_emplace(address, kUnknown);
  Dl_info theirs, ours;
  if (is_new && dladdr((void*)address, &theirs) && dladdr((void*)&library_at, &ours)) {
    if (theirs.dli_fbase == ours.dli_fbase) entry->second = kOurselves;
    else if (strstr(theirs.dli_fname, "/_multiarray_umath.")) entry->second = kNumpyCore;
    else if (strstr(theirs.dli_fname, "numpy/random/")) entry->second = kNumpyRandom;
    else if (strstr(theirs.dli_fname, "/libtorch_python.")) entry->second = kTorch;
  }
  return entry->second;
}

// Looks past the few frames of Python's C API, but not as far as whoever called Python code.
static Caller compiled_caller() {
  struct Search {
    Caller found = kUnknown;
    int frames_left = 5;
  } search;
  const auto visit = [](_Unwind_Context* frame, void* state) {
    Search& search = *static_cast<Search*>(state);
    const Caller library = library_at(_Unwind_GetIP(frame));
    if (library == kOurselves) return _URC_NO_REASON;
    search.found = library;
    return library == kUnknown && --search.frames_left ? _URC_NO_REASON : _URC_END_OF_STACK;
  };
  _Unwind_Backtrace(visit, &search);
  return search.found;
}

}  // namespace lt
