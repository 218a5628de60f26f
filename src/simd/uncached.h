/* Copies that pass the cache by. */
#pragma once

#include <string.h>

#include "base/common.h"

#if defined(__x86_64__)
#include <immintrin.h>

/* For memory that a device reads next: an ordinary store would first fetch each line. `to` is
 * aligned to 16 bytes. Call vx_end_uncached before anyone else may look. */
static inline void vx_copy_uncached(uint8_t *to, const uint8_t *from, size_t bytes)
{
    size_t at = 0;
    for (; at + sizeof(__m128i) <= bytes; at += sizeof(__m128i))
        _mm_stream_si128((__m128i *)(to + at), _mm_loadu_si128((const __m128i *)(from + at)));
    memcpy(to + at, from + at, bytes - at);
}

static inline void vx_end_uncached(void)
{
    _mm_sfence();
}
#else
static inline void vx_copy_uncached(uint8_t *to, const uint8_t *from, size_t bytes)
{
    memcpy(to, from, bytes);
}

static inline void vx_end_uncached(void)
{
}
#endif
