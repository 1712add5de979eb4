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

  LT_INLINE bool is_active() const { return state_.last != nullptr; }

  // Call for about every 256 bytes handled, or give the number of such ticks.
  LT_INLINE void tick(size_t ticks = 1) {
    Bundle& at = state_.current;
    state_.ticks += ticks;
    for (state_.owed += ticks * state_.rate; state_.owed >= kWholeRate; state_.owed -= kWholeRate) {
      if (at.start >= at.end) {
        if (state_.next == state_.last) {
          state_.rate = state_.owed = 0;
          return;
        }
        at = *state_.next++;
      }
      LT_UNROLL
      for (size_t i = 0; i < kStreams; ++i)
        prefetch((const char*)(at.start + i % 2 * at.apart + i / 2 * at.further));
      at.start += at.step;
    }
  }

  LT_INLINE void tick_for(size_t bytes) { tick((bytes + 255) / 256); }

 private:
  Lookahead* shared_;
  Lookahead state_;
};

}  // namespace lt::LT_ISA
