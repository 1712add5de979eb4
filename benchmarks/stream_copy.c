// A copy whose stores bypass the cache, so that the target's lines are not read first.

#include <immintrin.h>
#include <stddef.h>
#include <string.h>

// `target` is aligned to a cache line.
void stream_copy(char* target, const char* source, size_t nbytes) {
  size_t i = 0;
#if defined(__AVX512F__)
  for (; i + 64 <= nbytes; i += 64)
    _mm512_stream_si512((__m512i*)(target + i), _mm512_loadu_si512(source + i));
#elif defined(__AVX__)
  for (; i + 32 <= nbytes; i += 32)
    _mm256_stream_si256((__m256i*)(target + i), _mm256_loadu_si256((const __m256i*)(source + i)));
#else
  for (; i + 16 <= nbytes; i += 16)
    _mm_stream_si128((__m128i*)(target + i), _mm_loadu_si128((const __m128i*)(source + i)));
#endif
  _mm_sfence();
  memcpy(target + i, source + i, nbytes - i);
}
