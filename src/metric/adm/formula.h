/* The integer arithmetic of fixed-point ADM for one coefficient, for hosts and devices alike. */
#pragma once

#include "gpu/kernel.h"

#include "metric/adm/geometry.h"

/* Each pools one part of the distorted detail where the other part does not mask it. */
enum { POOL_DETAIL, POOL_AIM, ADM_POOLS };

/* Daubechies-2, where 2^15 is 1. The high-pass filter is (TAP3, -TAP2, TAP1, -TAP0). */
enum { TAP0 = 15826, TAP1 = 27411, TAP2 = 7345, TAP3 = -4240 };
enum { TAP_SUM = TAP0 + TAP1 + TAP2 + TAP3 };

/* The shares of levels 1 to 3, where 2^32 is 1. */
enum { THIRTIETH = 143165577, FIFTEENTH = 286331153 };

/* The squared cosine of one degree, where 2^24 is 1. */
enum { COS_SQUARED = 16772106 };

/* Only between these tangents can the roundings in the test for alignment matter. */
#define SURELY_WITHIN 0.017444F
#define SURELY_BEYOND 0.017466F

/* Below this magnitude of o, the restored part at level 0 is the median of 0, o and t. */
enum { MEDIAN_LIMIT = 16384 };

VX_INLINE int64_t round_shift(int64_t x, int bits)
{
    return (int64_t)((uint64_t)x + ((uint64_t)1 << bits >> 1)) >> bits;
}

VX_INLINE uint64_t round_shift_unsigned(uint64_t x, int bits)
{
    return (x + ((uint64_t)1 << bits >> 1)) >> bits;
}

VX_INLINE void filter_taps(const int32_t x[4], int shift, int32_t *low, int32_t *high)
{
    const int64_t a = x[0], b = x[1], c = x[2], d = x[3];
    *low = (int32_t)round_shift(TAP0 * a + TAP1 * b + TAP2 * c + TAP3 * d, shift);
    *high = (int32_t)round_shift(TAP3 * a + -TAP2 * b + TAP1 * c + -TAP0 * d, shift);
}

/* a * b + c * d, exact until it is rounded to float. */
VX_INLINE float rounded_dot(int64_t a, int64_t b, int64_t c, int64_t d)
{
    return (float)(int64_t)((uint64_t)(a * b) + (uint64_t)(c * d));
}

/* The part of the distorted coefficient t that restores the reference's o, before any gain. */
VX_INLINE int32_t restored_part(int32_t o, int32_t t)
{
    const uint32_t magnitude = (uint32_t)gpu_abs(o);
    const int excess_bits = VX_MAX(17 - gpu_clz32(magnitude), 0);
    const uint32_t divisor = (magnitude + (1U << excess_bits >> 1)) >> excess_bits;
    const int32_t reciprocal = (int32_t)((1U << 30) / VX_MAX(divisor, 1U));
    const int64_t product = (int64_t)(o < 0 ? -reciprocal : reciprocal) * t;
    const int64_t quotient = round_shift(product, 15 + excess_bits);
    const int32_t ratio = (int32_t)VX_CLAMP(quotient, 0, 1 << 15);
    return (int32_t)round_shift((int64_t)ratio * o, 15);
}

/* The median of 0, a and t. */
VX_INLINE int32_t bounded_by(int32_t a, int32_t t)
{
    const int32_t low = VX_MIN(t, 0), high = VX_MAX(t, 0);
    return VX_CLAMP(a, low, high);
}

/* (x * factor + half) >> bits, wrapped to a signed 16-bit number. */
VX_INLINE int32_t scaled_to_16_bits(uint32_t x, uint32_t factor, int bits)
{
    return (int32_t)(x * (factor << (16 - bits)) + 32768) >> 16;
}

/* How strongly a coefficient shows. */
VX_INLINE uint32_t weighted(bool level0, int band, uint32_t weight, int32_t x)
{
    if (!level0)
        return (uint32_t)gpu_abs((int32_t)round_shift((int64_t)weight * x, 28));
    return (uint32_t)gpu_abs(band == BAND_D ? (int32_t)(weight * (uint32_t)x + 65535) >> 17
                                            : scaled_to_16_bits((uint32_t)x, weight, 15));
}

/* A weighted coefficient masks each neighbour with a thirtieth of itself. */
VX_INLINE int32_t neighbour_share(bool level0, uint32_t masker)
{
    return level0 ? scaled_to_16_bits(masker, 4369, 12)
                  : (int32_t)round_shift_unsigned((uint64_t)THIRTIETH * masker, 32) - 1;
}

/* And its own place with a fifteenth, which real pictures can make wrap at level 0. */
VX_INLINE int32_t centre_share(bool level0, uint32_t masker)
{
    return level0 ? scaled_to_16_bits(masker, 8738, 12)
                  : (int32_t)round_shift_unsigned((uint64_t)FIFTEENTH * masker, 32) - 1;
}

/* A coefficient as a signal: like weighted(), but level 0 keeps all bits of the product. */
VX_INLINE uint32_t signal_of(bool level0, int band, uint32_t weight, int32_t x)
{
    return level0 ? weight * (uint32_t)gpu_abs(x) : weighted(false, band, weight, x);
}

/* The bits by which level 0's threshold is raised, and the squares of the terms are lowered. */
#define THRESHOLD_SHIFT(band) ((band) == BAND_D ? 12 : 10)
#define SQUARE_SHIFT(level0, band) ((level0) && (band) != BAND_D ? 29 : 30)
#define DENOMINATOR_SQUARE_SHIFT(level) ((level) == 2 ? 30 : 31)

/* The sum of the shares at a place, in the signal's unit. */
VX_INLINE uint32_t threshold_of(bool level0, int band, uint32_t shares)
{
    return level0 ? shares << THRESHOLD_SHIFT(band) : shares;
}

/* The cube of what a signal exceeds its threshold by. */
VX_INLINE uint64_t numerator_term(bool level0, int band, uint32_t signal, uint32_t threshold,
                                  int shift)
{
    const int32_t difference = (int32_t)(signal - threshold);
    const int32_t excess = VX_MAX(difference, 0);
    const int square_shift = SQUARE_SHIFT(level0, band);
    const int32_t square = (int32_t)round_shift((int64_t)excess * excess, square_shift);
    return (uint64_t)round_shift((int64_t)square * excess, shift);
}

VX_INLINE uint64_t denominator_term(int level, int32_t o, int shift)
{
    const uint32_t magnitude = (uint32_t)gpu_abs(o);
    if (level == 0)
        return (uint64_t)(magnitude * magnitude) * magnitude;
    const uint32_t square =
        (uint32_t)((uint64_t)magnitude * magnitude >> DENOMINATOR_SQUARE_SHIFT(level));
    return round_shift_unsigned((uint64_t)(square + 1) * magnitude, shift);
}
