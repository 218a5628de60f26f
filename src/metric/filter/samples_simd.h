/* Reading a picture's row in 32-bit lanes, for vector sources. */
#pragma once

#include "simd/simd.h"

VX_INLINE vi32 v_load_samples(const uint8_t *row, ptrdiff_t x, bool deep)
{
    return deep ? v_load_u16_as_32(row + 2 * x) : v_load_u8_as_32(row + x);
}

/* The first `count` lanes, then zeros. */
VX_INLINE vi32 v_first_lanes(vi32 values, int count)
{
    return v_keep_32(v_greater_i32(v_set_i32(count), v_index_i32()), values);
}
