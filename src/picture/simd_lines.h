/* What the three ways across share. simd_down.h describes the lines that they make. */
#pragma once

#include "picture/rows.h"
#include "picture/simd_blocks.h"

/* Of the block that begins at column x, below 16 bits. */
VX_INLINE ptrdiff_t line_offset(ptrdiff_t x, ptrdiff_t turns)
{
    return (x & -(turns * LANES32)) * 4 + (x & (4 * turns - 4)) * (V_BYTES / 4) +
           (x >> (2 + turns / 2) & (BLOCKS - 1)) * BLOCK_BYTES;
}

/* Two rows as a line holds them. The pack saturates. */
VX_INLINE vu8 join_rows(vi32 upper, vi32 lower)
{
    static const uint8_t in_turns[] = {0, 1, 8, 9, 2, 3, 10, 11, 4, 5, 12, 13, 6, 7, 14, 15};
    return v_shuffle_bytes((vu8)v_pack_i16(upper, lower), v_load_spaced(in_turns, 0));
}

/* Fetches the next band, row by row, while this one is filtered: the processor does not foresee
 * the reading of 16 rows side by side. */
typedef struct Lookahead {
    const uint8_t *row;
    ptrdiff_t at;
    ptrdiff_t row_bytes;
    ptrdiff_t stride;
    ptrdiff_t step; /* bytes for each call */
} Lookahead;

VX_INLINE Lookahead lookahead_of(const Band *band, int calls)
{
    const ptrdiff_t row_bytes = (ptrdiff_t)band->width << (band->depth > 8);
    return (Lookahead){vx_row(band->samples, BAND_ROWS), 0, row_bytes, band->samples.stride,
                       VX_CEIL_DIV(row_bytes, VX_MAX(calls / BAND_ROWS, 1))};
}

VX_INLINE void look_ahead(Lookahead *ahead, bool shrinks)
{
    const uint8_t *from = ahead->row + ahead->at;
    __builtin_prefetch(from, 0, 2);
    if (shrinks)
        v_prefetch(from + 64, (int)ahead->step - 64);
    else
        __builtin_prefetch(from + ahead->step - 1, 0, 2);
    ahead->at += ahead->step;
    if (ahead->at >= ahead->row_bytes) {
        ahead->at = 0;
        ahead->row += ahead->stride;
    }
}
