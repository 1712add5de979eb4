// Weaves a few planes into pixels, and splits pixels into planes. Unlike a recipe, a block makes
// all its vectors from the same loads, so it is short enough to keep up with memory.
#include "../kernels.h"
#include "in_order.h"
#include "transposing.h"

namespace lt::LT_ISA {
namespace {

// Picks what lane `From` of three gives to lane `To`.
template <size_t Cell, bool Weaves, size_t To, size_t From, size_t... I>
LT_INLINE Bytes mask_of_three(std::index_sequence<I...>) {
  constexpr size_t n = kLane / Cell;
  constexpr auto pick = [](size_t byte) {
    const size_t cell = To * n + byte / Cell;
    const size_t source = Weaves ? cell % 3 * n + cell / 3 : cell % n * 3 + cell / n;
    return uint8_t(source / n == From ? source % n * Cell + byte % Cell : 0x80);
  };
  return Bytes{pick(I % kLane)...};
}

template <size_t Cell, bool Weaves, size_t To>
LT_INLINE Bytes gather_of_three(const Bytes* three) {
  constexpr auto bytes = std::make_index_sequence<kVector>{};
  return shuffle_bytes(three[0], mask_of_three<Cell, Weaves, To, 0>(bytes)) |
         shuffle_bytes(three[1], mask_of_three<Cell, Weaves, To, 1>(bytes)) |
         shuffle_bytes(three[2], mask_of_three<Cell, Weaves, To, 2>(bytes));
}

// Rearranges the first lanes of the vectors among themselves, and likewise the second.
template <size_t Cell, size_t Channels, bool Weaves>
LT_INLINE void regroup(Bytes* r) {
  if constexpr (Cell == kLane) {
    return;
  } else if constexpr (Channels == 3) {
    const Bytes three[] = {r[0], r[1], r[2]};
    r[0] = gather_of_three<Cell, Weaves, 0>(three);
    r[1] = gather_of_three<Cell, Weaves, 1>(three);
    r[2] = gather_of_three<Cell, Weaves, 2>(three);
  } else {
    transpose_lanes<Cell, Channels, Weaves ? Channels : kLane / Cell>(r);
  }
}

template <size_t Cell, size_t Channels>
class Weave {
 public:
  static constexpr size_t kPlanes = 1, kBytes = Channels * kVector;
  static constexpr ptrdiff_t kLead = 2048 / Channels;

  LT_INLINE explicit Weave(const Move& move) : plane_step_(move.plane_step) {}

  LT_INLINE void fetch(const char* from, ptrdiff_t lead) const {
    LT_UNROLL
    for (size_t c = 0; c < Channels; ++c) prefetch(from, lead + ptrdiff_t(c) * plane_step_);
  }

  template <class Put>
  LT_INLINE void operator()(const char* from, Put put) const {
    Bytes r[Channels];
    LT_UNROLL
    for (size_t c = 0; c < Channels; ++c) r[c] = load<Bytes>(from + ptrdiff_t(c) * plane_step_);
    regroup<Cell, Channels, true>(r);
    LT_UNROLL
    for (size_t i = 0; i < kLanes * Channels; ++i)
      put(0, i * kLane, lane_of(r[i % Channels], i / Channels));
  }

 private:
  ptrdiff_t plane_step_;
};

template <size_t Cell, size_t Channels>
struct Split {
  static constexpr size_t kPlanes = Channels, kBytes = kVector;
  static constexpr ptrdiff_t kLead = 1024;

  LT_INLINE explicit Split(const Move&) {}

  LT_INLINE void fetch(const char* from, ptrdiff_t lead) const {
    LT_UNROLL
    for (size_t at = 0; at < Channels * kVector; at += kCacheLine) prefetch(from, lead + at);
  }

  template <class Put>
  LT_INLINE void operator()(const char* from, Put put) const {
    Bytes r[Channels];
    LT_UNROLL
    for (size_t c = 0; c < Channels; ++c)
      r[c] = load_lanes(from + c * kLane, from + (c + (kLanes - 1) * Channels) * kLane);
    regroup<Cell, Channels, false>(r);
    LT_UNROLL
    for (size_t c = 0; c < Channels; ++c) put(c, 0, r[c]);
  }
};

template <template <size_t, size_t> class Block, size_t Channels, size_t Cell = 1>
MoveKernel with_cell(size_t cell, bool stream) {
  if (cell == Cell)
    return stream ? stream_in_order<Block<Cell, Channels>> : store_in_order<Block<Cell, Channels>>;
  if constexpr (Cell < kLane) return with_cell<Block, Channels, 2 * Cell>(cell, stream);
  else return nullptr;
}

template <template <size_t, size_t> class Block, size_t... Channels>
MoveKernel with_channels(size_t cell, size_t channels, bool stream) {
  MoveKernel kernel = nullptr;
  ((kernel = channels == Channels ? with_cell<Block, Channels>(cell, stream) : kernel), ...);
  return kernel;
}

}  // namespace

MoveKernel find_channels(size_t cell, size_t channels, bool weaves, bool stream) {
  // A core has too few buffers to stream to more runs at once.
  return weaves ? with_channels<Weave, 2, 3, 4, 8>(cell, channels, stream)
                : with_channels<Split, 2, 3, 4>(cell, channels, stream);
}

}  // namespace lt::LT_ISA
