#include "media/hash.h"

#include <string.h>

enum { LANES = 8, BLOCK = LANES * sizeof(uint64_t) };

/* One to one in both arguments, so that a single changed word always shows. */
VX_INLINE uint64_t mix(uint64_t state, uint64_t word)
{
    state = (state ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    return state << 29 | state >> 35;
}

VX_INLINE void mix_block(uint64_t lanes[LANES], const uint8_t *block)
{
    VX_UNROLL
    for (size_t i = 0; i < LANES; i++) {
        uint64_t word;
        memcpy(&word, block + i * sizeof word, sizeof word);
        lanes[i] = mix(lanes[i], word);
    }
}

uint64_t vx_hash_planes(const void *const data[3], const ptrdiff_t stride[3], const Format *stored)
{
    uint64_t lanes[LANES] = {1, 2, 3, 4, 5, 6, 7, 8};
    for (int plane = 0; plane < 3; plane++) {
        const size_t bytes = vx_row_bytes(stored, plane);
        for (int y = 0; y < stored->height[plane]; y++) {
            const uint8_t *row = (const uint8_t *)data[plane] + y * stride[plane];
            size_t x = 0;
            for (; x + BLOCK <= bytes; x += BLOCK)
                mix_block(lanes, row + x);
            uint8_t rest[BLOCK] = {0};
            memcpy(rest, row + x, bytes - x);
            mix_block(lanes, rest);
        }
    }
    uint64_t hash = 0;
    for (size_t i = 0; i < LANES; i++)
        hash = mix(hash, lanes[i]);
    return hash ? hash : 1;
}
