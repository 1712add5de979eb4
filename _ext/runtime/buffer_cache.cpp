#include "buffer_cache.h"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <iterator>

#include "../system/system.h"

namespace lt {
namespace {

constexpr size_t kMostBytes = size_t(256) << 20, kWorthAsking = 1 << 20;

Allocator source{nullptr, [](void*, size_t size) { return std::malloc(size); },
                 [](void*, void* block, size_t) { std::free(block); }};

struct alignas(64) Header {
  size_t capacity;
  void* block;
};

// Lock-free, so that a fork cannot catch it locked.
std::atomic<Header*> kept[4];
std::atomic<size_t> kept_bytes{0}, next_victim{0};

Header* header_of(void* buffer) { return static_cast<Header*>(buffer) - 1; }

Header* take(std::atomic<Header*>& place) {
  Header* header = place.exchange(nullptr);
  if (header) kept_bytes -= header->capacity;
  return header;
}

size_t discard(Header* header) {
  if (!header) return 0;
  const size_t capacity = header->capacity;
  source.release(source.context, header->block, capacity + 2 * sizeof(Header));
  return capacity;
}

bool keep(std::atomic<Header*>& place, Header* header) {
  const size_t capacity = header->capacity;
  Header* vacant = nullptr;
  if ((kept_bytes += capacity) <= kMostBytes && place.compare_exchange_strong(vacant, header))
    return true;
  kept_bytes -= capacity;
  return false;
}

}  // namespace

void take_buffers_from(Allocator allocator) { source = allocator; }

void* allocate_buffer(void*, size_t size) {
  for (auto& place : kept) {
    Header* header = take(place);
    if (!header) continue;
    if (header->capacity >= size && header->capacity - size <= size / 4) return header + 1;
    if (!keep(place, header)) discard(header);
  }
  if (size > PTRDIFF_MAX) return nullptr;
  const size_t padded = size + 2 * sizeof(Header);
  void* block = source.allocate(source.context, padded);
  if (!block && empty_buffer_cache()) block = source.allocate(source.context, padded);
  if (!block) return nullptr;
  const auto start = reinterpret_cast<uintptr_t>(block);
  auto* header = reinterpret_cast<Header*>((start + sizeof(Header) - 1) & -sizeof(Header));
  *header = {size, block};
  return header + 1;
}

void* allocate_zeroed_buffer(void*, size_t count, size_t size) {
  size_t total;
  void* buffer =
      __builtin_mul_overflow(count, size, &total) ? nullptr : allocate_buffer(nullptr, total);
  return buffer ? std::memset(buffer, 0, total) : nullptr;
}

void* resize_buffer(void*, void* buffer, size_t size) {
  void* resized = allocate_buffer(nullptr, size);
  if (resized && buffer) {
    std::memcpy(resized, buffer, std::min(size, header_of(buffer)->capacity));
    release_buffer(nullptr, buffer, 0);
  }
  return resized;
}

void release_buffer(void*, void* buffer, size_t) {
  if (!buffer) return;
  Header* header = header_of(buffer);
  // Under a limit, a kept buffer could be the reason that some other allocation fails. Asking takes
  // two system calls, which would show in a step on a small buffer.
  if (header->capacity >= kWorthAsking && system::is_memory_limited()) {
    empty_buffer_cache();
    discard(header);
    return;
  }
  for (size_t evicted = 0; header->capacity <= kMostBytes && evicted <= std::size(kept);
       ++evicted) {
    for (auto& place : kept)
      if (keep(place, header)) return;
    discard(take(kept[next_victim++ % std::size(kept)]));
  }
  discard(header);
}

size_t empty_buffer_cache() {
  size_t freed = 0;
  for (auto& place : kept) freed += discard(take(place));
  return freed;
}

}  // namespace lt
