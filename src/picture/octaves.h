/*
 * Powers with a fixed exponent: x^p is a polynomial of x's mantissa, times a number that a table
 * has for each of 16 octaves. That takes half the work of a logarithm and an exponential.
 */
#pragma once

#include "picture/lanes.h"

#if LANES_ARE_VECTORS
#include "simd/lookup.h"
#endif

#define OCTAVES 16

/* Where a table has the entry for 2^exponent to 2^(exponent + 1). */
VX_INLINE int octave_place(int exponent)
{
    return (exponent + 127) % OCTAVES;
}

VX_INLINE Real octave_entry(const float *table, Real x)
{
#if LANES_ARE_VECTORS
    return v_lookup_16(table, real_bits(x) >> 23);
#else
    return table[real_bits(x) >> 23 & (OCTAVES - 1)];
#endif
}

/* From 1 up to 2. */
VX_INLINE Real mantissa_of(Real x)
{
    return real_from_bits((real_bits(x) & 0x007FFFFF) | 0x3F800000);
}
