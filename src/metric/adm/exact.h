/* The definition of fixed-point ADM for one coefficient. The vector form falls back on it. */
#pragma once

#include <stdlib.h>

#include "metric/adm/adm.h"

/* Daubechies-2, where 2^15 is 1. The high-pass filter is (TAP3, -TAP2, TAP1, -TAP0). */
enum { TAP0 = 15826, TAP1 = 27411, TAP2 = 7345, TAP3 = -4240 };

/* The shares of levels 1 to 3, where 2^32 is 1. */
enum { THIRTIETH = 143165577, FIFTEENTH = 286331153 };

VX_INLINE int64_t round_shift(int64_t x, int bits)
{
    return (int64_t)((uint64_t)x + ((uint64_t)1 << bits >> 1)) >> bits;
}

VX_INLINE uint64_t round_shift_unsigned(uint64_t x, int bits)
{
    return (x + ((uint64_t)1 << bits >> 1)) >> bits;
}

/* Whether the two pictures' (h, v) details point the same way, within one degree. */
VX_INLINE bool is_aligned(int64_t oh, int64_t ov, int64_t th, int64_t tv)
{
    const double cos_squared = 16772106.0 / (1 << 24);
    const double dot = (float)(int64_t)((uint64_t)(oh * th) + (uint64_t)(ov * tv));
    const double o_squared = (float)(int64_t)((uint64_t)(oh * oh) + (uint64_t)(ov * ov));
    const double t_squared = (float)(int64_t)((uint64_t)(th * th) + (uint64_t)(tv * tv));
    return dot >= 0 && dot * dot >= cos_squared * o_squared * t_squared;
}

/* The part of the distorted coefficient t that restores the reference's o. */
VX_INLINE int32_t restored_part(int32_t o, int32_t t, bool aligned, double gain)
{
    if (o == 0)
        return 0;
    const int64_t magnitude = llabs(o);
    const int excess_bits = VX_MAX(64 - __builtin_clzll((uint64_t)magnitude) - 15, 0);
    const int64_t reciprocal = (1 << 30) / (int32_t)round_shift(magnitude, excess_bits);
    const int64_t quotient = round_shift((o < 0 ? -reciprocal : reciprocal) * t, 15 + excess_bits);
    const int64_t ratio = VX_CLAMP(quotient, 0, 1 << 15);
    const int32_t restored = (int32_t)round_shift(ratio * o, 15);
    if (!aligned || ratio == 0)
        return restored;
    const double raised = restored * gain;
    return (int32_t)(o > 0 ? VX_MIN(raised, t) : VX_MAX(raised, t));
}

VX_INLINE int64_t weighted(int level, int band, int64_t weight, int32_t x)
{
    if (level > 0)
        return llabs((int32_t)round_shift(weight * x, 28));
    return abs(
        (int16_t)(band == BAND_D ? (weight * x + 65535) >> 17 : round_shift(weight * x, 15)));
}

/* A weighted coefficient masks each neighbour with a thirtieth of itself. */
VX_INLINE int32_t neighbour_share(int level, int64_t masker)
{
    return level == 0 ? (int16_t)round_shift(4369 * masker, 12)
                      : (int32_t)((THIRTIETH * masker - (1LL << 31)) >> 32);
}

/* And its own place with a fifteenth. */
VX_INLINE int32_t centre_share(int level, int64_t masker)
{
    return level == 0 ? (int16_t)round_shift(8738 * masker, 12)
                      : (int32_t)((FIFTEENTH * masker - (1LL << 31)) >> 32);
}

/* The cube of what a coefficient exceeds its threshold by. */
VX_INLINE int64_t numerator_term(int level, int band, int64_t weight, int32_t signal,
                                 int64_t threshold, int shift)
{
    const int64_t difference =
        level == 0 ? llabs(weight * signal) - threshold * (band == BAND_D ? 4096 : 1024)
                   : weighted(level, band, weight, signal) - threshold;
    const int64_t excess = VX_MAX((int32_t)difference, 0);
    const int square_shift = level == 0 && band != BAND_D ? 29 : 30;
    return round_shift((int32_t)round_shift(excess * excess, square_shift) * excess, shift);
}

VX_INLINE uint64_t denominator_term(int level, int32_t o, int shift)
{
    const uint64_t magnitude = (uint64_t)llabs(o);
    const uint64_t square = magnitude * magnitude;
    if (level == 0)
        return square * magnitude;
    return round_shift_unsigned(((square >> (level == 2 ? 30 : 31)) + 1) * magnitude, shift);
}
