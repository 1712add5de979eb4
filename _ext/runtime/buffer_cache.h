// A NumPy memory handler that keeps a few freed buffers for the next results.
#pragma once

#include <cstddef>

namespace lt {

constexpr size_t kLargeBuffer = 128 << 10;

struct Allocator {
  void* context;
  void* (*allocate)(void* context, size_t size);
  void (*release)(void* context, void* block, size_t size);
};

// Call before the first allocation. The default is malloc.
void take_buffers_from(Allocator allocator);

void* allocate_buffer(void*, size_t size);
void* allocate_zeroed_buffer(void*, size_t count, size_t size);
void* resize_buffer(void*, void* buffer, size_t size);
void release_buffer(void*, void* buffer, size_t);

// Returns the number of bytes given back.
size_t empty_buffer_cache();

}  // namespace lt
