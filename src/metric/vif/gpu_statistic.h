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

typedef struct VifLimit {
    SoftDouble exact;
    uint32_t whole; /* its integer part */
    float harmless; /* 0 for an integer; else no gain estimated below this reaches the limit */
} VifLimit;

/* The distorted variance in two parts: what the reference explains, and the rest. */
typedef struct VifSplit {
    uint32_t signal;
    uint32_t noise;
} VifSplit;

/* Rounds bits * 2^exponent to nearest, ties to even. Lost low bits must have set bit 0. */
VX_INLINE SoftDouble soft_round(uint64_t bits, int exponent)
{
    const int zeros = gpu_clz64(bits);
    bits <<= zeros;
    const uint64_t up = ((bits & 0x7FF) + 0x3FF + (bits >> 11 & 1)) >> 11;
    const SoftDouble value = {(bits >> 11) + up, exponent - zeros + 11};
    return value;
}

VX_INLINE uint32_t soft_truncate(SoftDouble x)
{
    return x.exponent <= -64 ? 0 : (uint32_t)(x.mantissa >> -x.exponent);
}

VX_INLINE bool soft_less(SoftDouble x, SoftDouble y)
{
    x = soft_round(x.mantissa, x.exponent);
    y = soft_round(y.mantissa, y.exponent);
    return x.exponent != y.exponent ? x.exponent < y.exponent : x.mantissa < y.mantissa;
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

VX_INLINE uint32_t soft_signal(SoftDouble gain, uint32_t a)
{
    return soft_truncate(soft_multiply(soft_multiply(gain, gain), soft_round(a, 0)));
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

GPU_COLD VifSplit vif_split_slowly(uint32_t a, uint32_t b, uint32_t c)
{
    const SoftDouble gain = soft_gain(a, c);
    const VifSplit split = {soft_signal(gain, a),
                            soft_noise(b, soft_multiply(gain, soft_round(c, 0)))};
    return split;
}

GPU_COLD uint32_t vif_limit_slowly(uint32_t a, uint32_t c, SoftDouble limit)
{
    const SoftDouble gain = soft_gain(a, c);
    return soft_signal(soft_less(gain, limit) ? gain : limit, a);
}

/* With no limit on the gain. For a >= VIF_NOISE and c >= 0; a c of 0 gives no signal. */
VX_INLINE VifSplit vif_split(uint32_t a, uint32_t b, uint32_t c)
{
    const float inverse = gpu_reciprocal_estimate((float)a);
    const uint32_t guess = (uint32_t)((float)c * inverse * (float)c);
    /* The guess is within 2^-20 of the quotient, so what it leaves has at most 42 bits. */
    const uint64_t left = (uint64_t)c * c - (uint64_t)guess * a;
    const float correction = (float)(int32_t)(left >> 11) * inverse;
    const uint32_t nearest =
        gpu_float_bits(gpu_fma(correction, 2048.0f, VIF_LOG_MAGIC)) - VIF_LOG_MAGIC_BITS;
    const uint32_t over = (uint32_t)left - nearest * a;
    const uint32_t quotient = guess + nearest - (over >> 31);

    VifSplit split = {quotient, (uint32_t)VX_MAX((int32_t)(b - quotient - 1), 0)};
    if (VX_UNLIKELY(over <= (quotient >> 16) + (a >> 23) + 2 && c != 0)) {
        if (over != 0)
            return vif_split_slowly(a, b, c);
        split.signal = quotient - 1;
        split.noise = (uint32_t)VX_MAX((int32_t)(b - quotient), 0);
    }
    return split;
}

/* The signal under a limit, given the unlimited one. */
VX_INLINE uint32_t vif_limited(uint32_t signal, uint32_t a, uint32_t c, const VifLimit *limit)
{
    if (limit->harmless == 0)
        return c > (uint64_t)limit->whole * a ? limit->whole * limit->whole * a : signal;
    return (float)c < limit->harmless * (float)a ? signal : vif_limit_slowly(a, c, limit->exact);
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
