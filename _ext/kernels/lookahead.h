// Fetches the next tile a few lines at a time, from inside whichever kernel is running, so that
// memory is never idle while a tile is being rearranged or computed.
#pragma once

#include "simd/simd.h"

namespace lt::LT_ISA {

// Holds the state in registers for the length of a kernel.
class Fetcher {
 public:
  LT_INLINE explicit Fetcher(Lookahead* shared)
      : shared_(shared), state_(shared ? *shared : Lookahead{}) {}
  LT_INLINE ~Fetcher() {
    if (shared_) *shared_ = state_;
  }

  LT_INLINE bool is_active() const { return state_.last_run != nullptr; }

  // Call for about every 256 bytes handled.
  LT_INLINE void tick() {
    ++state_.ticks;
    for (size_t left = state_.lines_per_tick; left; --left) {
      if (state_.line >= state_.run_end) {
        if (state_.next_run == state_.last_run) {
          state_.lines_per_tick = 0;
          return;
        }
        state_.line = state_.next_run->start;
        state_.run_end = state_.next_run++->end;
      }
      prefetch((const char*)state_.line);
      state_.line += kCacheLine;
    }
  }

  LT_INLINE void tick_for(size_t bytes) {
    const size_t ticks = (bytes + 255) / 256;
    if (!state_.lines_per_tick) state_.ticks += ticks;
    else
      for (size_t i = 0; i < ticks; ++i) tick();
  }

 private:
  Lookahead* shared_;
  Lookahead state_;
};

}  // namespace lt::LT_ISA
