// A note for each address that has been asked about. A note stays where it is until `clear`.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

namespace lt {

template <class Note>
class Notes {
 public:
  void clear() {
    if (slots_.size() > kKept) *this = Notes();
    ++era_;
    count_ = 0;
  }

  // A new one is all zeros.
  Note* on(const void* key) {
    Slot* slot = find(key);
    return slot->era == era_ ? slot->note : add(key);
  }

 private:
  static constexpr size_t kKept = 1 << 13;

  struct Slot {
    const void* key;
    uint64_t era;  // It is vacant unless this is the current one.
    Note* note;
  };

  Slot* find(const void* key) {
    size_t at = uintptr_t(key) * 0x9E3779B97F4A7C15u >> 32;
    for (;; ++at) {
      Slot* slot = &slots_[at & (slots_.size() - 1)];
      if (slot->era != era_ || slot->key == key) return slot;
    }
  }

  __attribute__((noinline)) Note* add(const void* key) {
    if (2 * count_ >= slots_.size()) {
      std::vector<Slot> old(4 * slots_.size());
      old.swap(slots_);
      for (const Slot& slot : old)
        if (slot.era == era_) *find(slot.key) = slot;
    }
    if (count_ == notes_.size()) notes_.emplace_back();
    Note* note = &(notes_[count_++] = Note());
    *find(key) = {key, era_, note};
    return note;
  }

  std::vector<Slot> slots_ = std::vector<Slot>(64);
  std::deque<Note> notes_;
  size_t count_ = 0;
  uint64_t era_ = 1;
};

}  // namespace lt
