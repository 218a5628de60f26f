/* Moving 128-bit blocks between vectors and rows. */
#pragma once

#include "simd/simd.h"

enum { BLOCK_BYTES = 16, BLOCKS = V_BYTES / BLOCK_BYTES };

typedef int32_t Block __attribute__((vector_size(BLOCK_BYTES), may_alias));

typedef union Blocks {
    vi32 whole;
    Block part[BLOCKS];
} Blocks;

/* Whether v_load_spaced can step over up to a block's worth of such rows. */
VX_INLINE bool spacing_fits(ptrdiff_t stride)
{
    enum { MOST = INT32_MAX / V_BYTES };
    return stride > -MOST && stride < MOST;
}

/* Two weights in every 32-bit lane, for v_dot2. */
VX_INLINE vi16 set_weights(const int16_t *pair)
{
    uint32_t both;
    memcpy(&both, pair, sizeof both);
    return (vi16)v_set_u32(both);
}

/* The reverse of v_load_spaced. */
VX_INLINE void store_spaced(uint8_t *to, ptrdiff_t step, vi32 blocks)
{
    const Blocks parts = {blocks};
    VX_UNROLL
    for (int i = 0; i < BLOCKS; i++)
        *(Block *)(to + i * step) = parts.part[i];
}

/* Within each block, lane j of vector i becomes lane i of vector j. */
VX_INLINE void transpose_32(vi32 v[4])
{
    const vi64 upper[2] = {(vi64)v_zip_low_32(v[0], v[1]), (vi64)v_zip_high_32(v[0], v[1])};
    const vi64 lower[2] = {(vi64)v_zip_low_32(v[2], v[3]), (vi64)v_zip_high_32(v[2], v[3])};
    VX_UNROLL
    for (int i = 0; i < 2; i++) {
        v[2 * i] = (vi32)v_zip_low_64(upper[i], lower[i]);
        v[2 * i + 1] = (vi32)v_zip_high_64(upper[i], lower[i]);
    }
}
