// Copies of a run of bytes, inlined because runs are often shorter than a call to memcpy takes.
#pragma once

#include "simd.h"

namespace lt::LT_ISA {

// Any size from Piece to 2 * Piece, as two pieces that may overlap.
template <size_t Piece>
LT_INLINE void copy_ends(char* dst, const char* src, size_t size) {
  memcpy(dst, src, Piece);
  memcpy(dst + size - Piece, src + size - Piece, Piece);
}

LT_INLINE void copy_vectors(char* dst, const char* src, size_t size) {
  const size_t last = size - kVector;
  for (size_t at = 0; at < last; at += kVector) store(dst + at, load<Bytes>(src + at));
  store(dst + last, load<Bytes>(src + last));
}

LT_INLINE void copy_bytes(char* dst, const char* src, size_t size) {
  if (size >= kVector) copy_vectors(dst, src, size);
#if defined(LT_HAS_MASKS)
  else store_masked(dst, first_bytes(size), load_masked(src, first_bytes(size)));
#else
  else if (size >= 16) copy_ends<16>(dst, src, size);
  else if (size >= 8) copy_ends<8>(dst, src, size);
  else if (size >= 4) copy_ends<4>(dst, src, size);
  else if (size >= 2) copy_ends<2>(dst, src, size);
  else if (size) *dst = *src;
#endif
}

LT_INLINE size_t bytes_into_line(const char* address) { return uintptr_t(address) % kCacheLine; }
LT_INLINE size_t bytes_to_line(const char* address) { return -(uintptr_t)address % kCacheLine; }

template <size_t Size>
LT_INLINE void stream_lines(char* dst, const char* src) {
  LT_UNROLL
  for (size_t at = 0; at < Size; at += kVector) stream(dst + at, load<Bytes>(src + at));
}

// Returns how many of the bytes that was.
LT_INLINE size_t stream_whole_lines(char* dst, const char* src, size_t size) {
  size_t at = 0;
  for (; at + kCacheLine <= size; at += kCacheLine) stream_lines<kCacheLine>(dst + at, src + at);
  return at;
}

}  // namespace lt::LT_ISA
