/*
 * VIF's per-pixel statistic without float64, for devices that lack it or run it slowly.
 *
 * With variances a and b and covariance c, the definition truncates float64 values that lie within
 * a known distance of c^2 / a. Integer division settles nearly every pixel. For the few whose
 * quotient is almost whole, the float64 steps are carried out in software.
 */
#pragma once

#include "gpu/kernel.h"
#include "metric/vif/formula.h"

/* A positive float64: mantissa * 2^exponent, the mantissa from 2^52 to 2^53. */
typedef struct SoftDouble {
    uint64_t mantissa;
    int exponent;
} SoftDouble;

/* The square of a gain limit. */
typedef struct VifLimit {
    SoftDouble exact;
    uint32_t whole;   /* the same if it is an integer, else 0 */
    uint32_t largest; /* variance that `whole` can multiply within 32 bits */
} VifLimit;

/* The distorted variance in two parts: what the reference explains, and the rest. */
typedef struct VifSplit {
    uint32_t signal;
    uint32_t noise;
} VifSplit;

/* Rounds bits * 2^exponent to nearest, ties to even. Lost low bits must have set bit 0. */
VX_INLINE SoftDouble soft_round(uint64_t bits, int exponent)
{
    const int zeros = gpu_clz64(bits | 1);
    bits <<= zeros;
    const uint64_t up = ((bits & 0x7FF) + 0x3FF + (bits >> 11 & 1)) >> 11;
    const SoftDouble value = {(bits >> 11) + up, exponent - zeros + 11};
    return value;
}

VX_INLINE uint32_t soft_truncate(SoftDouble x)
{
    return x.exponent <= -64 ? 0 : (uint32_t)(x.mantissa >> -x.exponent);
}

VX_INLINE SoftDouble soft_multiply(SoftDouble x, SoftDouble y)
{
    const uint64_t x_high = x.mantissa >> 22, x_low = x.mantissa & 0x3FFFFF;
    const uint64_t y_high = y.mantissa >> 22, y_low = y.mantissa & 0x3FFFFF;
    const uint64_t low = x_low * y_low;
    const uint64_t middle = x_high * y_low + x_low * y_high + (low >> 22);
    const uint64_t lost = ((middle | low) & 0x3FFFFF) != 0;
    return soft_round((x_high * y_high + (middle >> 22)) | lost, x.exponent + y.exponent + 44);
}

/* c / (a + VIF_EPSILON), for an a of at least VIF_NOISE. */
VX_INLINE SoftDouble soft_gain(uint32_t a, uint32_t c)
{
    const uint64_t epsilon = 0x1B7CDFD9D7BDBB; /* times 2^-70; it is odd, so bits are lost */
    const int shift = gpu_clz64(a);
    const SoftDouble divisor =
        soft_round(((uint64_t)a << shift) + (epsilon >> (70 - shift) | 1), -shift);
    const SoftDouble dividend = soft_round(c, 0);
    uint64_t rest = dividend.mantissa;
    uint64_t quotient = 0;
    GPU_NO_UNROLL
    for (int bit = 0; bit < 57; bit++) {
        const bool fits = rest >= divisor.mantissa;
        quotient = 2 * quotient + fits;
        rest = 2 * (rest - (fits ? divisor.mantissa : 0));
    }
    return soft_round(quotient | (rest != 0), dividend.exponent - divisor.exponent - 56);
}

/* b - x, rounded, truncated and at least 0. */
VX_INLINE uint32_t soft_noise(uint32_t b, SoftDouble x)
{
    const uint32_t whole = soft_truncate(x);
    if (whole >= b)
        return 0;
    const uint32_t above = b - whole;
    const uint64_t fraction = x.mantissa - (whole ? (uint64_t)whole << -x.exponent : 0);
    /* The difference rounds up to `above` if the fraction is within half a step of float64. */
    const int half_step = 32 - gpu_clz32(above - 1) - 54 - x.exponent;
    const uint64_t absorbed = half_step < 0 ? 0 : (uint64_t)1 << VX_MIN(half_step, 63);
    return above - (fraction > absorbed);
}

VX_INLINE VifSplit soft_split(uint32_t a, uint32_t b, uint32_t c)
{
    const SoftDouble gain = soft_gain(a, c);
    const SoftDouble signal = soft_multiply(soft_multiply(gain, gain), soft_round(a, 0));
    const VifSplit split = {soft_truncate(signal),
                            soft_noise(b, soft_multiply(gain, soft_round(c, 0)))};
    return split;
}

/* With no limit on the gain, for a >= VIF_NOISE; a c of 0 gives no signal. Sets *doubt if the
 * quotient is so little above an integer that the result may be wrong. */
VX_INLINE VifSplit vif_split_quickly(uint32_t a, uint32_t b, uint32_t c, bool *doubt)
{
    const float inverse = gpu_reciprocal_estimate((float)a);
    const uint32_t guess = (uint32_t)((float)c * inverse * (float)c);
    /* The guess is within 2^-20 of the quotient, so what it leaves has at most 42 bits. */
    const uint64_t left = (uint64_t)c * c - (uint64_t)guess * a;
    const float correction = (float)(int32_t)(left >> 11) * inverse;
    const uint32_t nearest =
        gpu_float_bits(gpu_fma(correction, 2048.0f, VIF_LOG_MAGIC)) - VIF_LOG_MAGIC_BITS;
    /* `below` is the largest integer under the quotient, which VIF_EPSILON always lowers a little.
     */
    const uint32_t over = (uint32_t)left - nearest * a - 1;
    const int32_t below = (int32_t)(guess + nearest - (over >> 31));

    *doubt |= over < ((uint32_t)below >> 16) + (a >> 23) + 2;
    const VifSplit split = {(uint32_t)VX_MAX(below, 0),
                            (uint32_t)VX_MAX((int32_t)b - 1 - below, 0)};
    return split;
}

GPU_COLD VifSplit vif_split(uint32_t a, uint32_t b, uint32_t c)
{
    bool doubt = false;
    const VifSplit split = vif_split_quickly(a, b, c, &doubt);
    return doubt ? soft_split(a, b, c) : split;
}

/* The signal grows with the gain, roundings included, so a limit on the gain is one on the signal.
 */
VX_INLINE uint32_t vif_most_signal(uint32_t a, VifLimit limit)
{
    return VX_MIN(a, limit.largest) * limit.whole;
}

/* The same for a square that is no integer. As a structure, that might be passed in memory. */
GPU_COLD uint32_t vif_most_signal_slowly(uint32_t a, uint64_t mantissa, int exponent)
{
    const SoftDouble square = {mantissa, exponent};
    const SoftDouble most = soft_multiply(square, soft_round(a, 0));
    return most.exponent > 30 - 52 ? UINT32_MAX : soft_truncate(most);
}

/* L(z + VIF_NOISE) + VIF_LOG_OFFSET, modulo 2^32. */
#define VIF_LOG_OFFSET (VIF_LOG_MAGIC_BITS + 127 * VIF_LOG_ONE)
VX_INLINE uint32_t vif_logarithm(uint32_t z)
{
    const uint32_t bits = gpu_float_bits(gpu_float_toward_zero(z + VIF_NOISE));
    const float t = gpu_bits_float((bits & 0x007FFF00) | 0x3F800000) - VIF_LOG_CENTRE;
    float p = VIF_LOG_COEFFICIENT(0);
    GPU_UNROLL
    for (int k = 1; k < VIF_LOG_TERMS; k++)
        p = gpu_fma(p, t, VIF_LOG_COEFFICIENT(k));
    return gpu_float_bits(p) + (bits >> 23) * VIF_LOG_ONE;
}
