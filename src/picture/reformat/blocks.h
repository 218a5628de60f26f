/* What the vector forms share. A row's last block overlaps the one before, and rows narrower than a
 * block are left to plain C. */
#pragma once

#include "picture/lane_rows.h"
#include "picture/reformat/formula.h"
#include "picture/reformat/steps.h"

/* Pixels that a loop takes at once: two vectors of floats, or one of deep samples. */
enum { BLOCK = 2 * LANES };

#define FOR_BLOCKS(x, begin, end)                                                                  \
    for (ptrdiff_t x = (begin), last_ = (end)-BLOCK; x <= last_;                                   \
         x = x == last_ ? x + 1 : VX_MIN(x + BLOCK, last_))

VX_INLINE vu16 narrowed(vi32 a, vi32 b, int depth)
{
    return v_min_u16(v_narrow_u16(a, b), v_set_u16((uint16_t)((1 << depth) - 1)));
}

VX_INLINE Real load_any(const uint8_t *row, ptrdiff_t x, int depth)
{
    return depth == FLOAT_DEPTH ? real_load((const float *)row + x)
                                : real_load_samples(row, x, depth > 8);
}

/* Floats, or deep integers. */
VX_INLINE void store_block(uint8_t *row, ptrdiff_t x, int depth, Real a, Real b)
{
    if (depth == FLOAT_DEPTH) {
        real_store((float *)row + x, a);
        real_store((float *)row + x + LANES, b);
    } else {
        v_store_u16(row + 2 * x, narrowed(real_round(a), real_round(b), depth));
    }
}
