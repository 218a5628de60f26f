/* The results of exact.h in integers and float32, for devices. */
#pragma once

#include "metric/adm/formula.h"

VX_INLINE uint64_t mantissa_of(float x)
{
    return (gpu_float_bits(x) & 0x7FFFFF) | 0x800000;
}

VX_INLINE int exponent_of(float x)
{
    return (int)(gpu_float_bits(x) >> 23);
}

GPU_COLD bool is_aligned_in_integers(int32_t oh, int32_t ov, int32_t th, int32_t tv)
{
    const float dot = rounded_dot(oh, th, ov, tv);
    const float o_squared = rounded_dot(oh, oh, ov, ov), t_squared = rounded_dot(th, th, tv, tv);
    if (dot <= 0)
        return o_squared == 0 || t_squared == 0;
    const int shift = 2 * exponent_of(dot) - exponent_of(o_squared) - exponent_of(t_squared) + 4;
    if (shift < 0 || shift > 8)
        return shift > 8;
    /* The bound has 72 bits, so it is divided, rounding up, by 2^13 and then by 2^shift. */
    const uint64_t lengths = mantissa_of(o_squared) * mantissa_of(t_squared);
    const uint64_t bound =
        COS_SQUARED * (lengths >> 13) + ((COS_SQUARED * (lengths & 8191) + 8191) >> 13);
    const uint64_t square = mantissa_of(dot) * mantissa_of(dot);
    const uint64_t rounding = 1 + (square >> 47); /* what float64 may take off the bound */
    return (bound + (1U << shift) - 1) >> shift <= 128 * square + rounding;
}

VX_INLINE bool is_aligned_quickly(int32_t oh, int32_t ov, int32_t th, int32_t tv)
{
    const float a = (float)oh, b = (float)ov, c = (float)th, d = (float)tv;
    const float cross = gpu_fabs(gpu_fma(a, d, -(b * c))), dot = gpu_fma(a, c, b * d);
    const bool within = cross <= SURELY_WITHIN * dot;
    if (VX_UNLIKELY(!within && cross <= SURELY_BEYOND * dot))
        return is_aligned_in_integers(oh, ov, th, tv);
    return within;
}

/* A gain of mantissa / 2^fraction_bits, where the mantissa has 53 bits. */
typedef struct Gain {
    uint64_t mantissa;
    int fraction_bits;
    int32_t whole; /* the gain if it is a whole number, else 0 */
    int32_t most;  /* the largest value whose product with that fits */
} Gain;

/* For the host. */
static inline Gain gain_in_integers(double gain)
{
    const int fraction_bits = 52 - __builtin_ilogb(gain);
    const Gain parts = {(uint64_t)__builtin_ldexp(gain, fraction_bits), fraction_bits,
                        gain == (int32_t)gain ? (int32_t)gain : 0, (int32_t)(INT32_MAX / gain)};
    return parts;
}

/* The float64 product, truncated; it saturates. */
GPU_COLD int32_t times_fraction(int32_t value, uint64_t mantissa, int fraction_bits)
{
    const uint64_t magnitude = (uint32_t)gpu_abs(value);
    const uint64_t low = magnitude * (uint32_t)mantissa;
    const uint64_t high = magnitude * (mantissa >> 32) + (low >> 32);
    const int dropped_bits = VX_MAX(96 - gpu_clz64(high) - 53, 0);
    const uint64_t carry = ((low & UINT32_MAX) + ((uint64_t)1 << dropped_bits >> 1)) >> 32;
    const uint64_t product = (high + carry) >> (fraction_bits - 32);
    const int32_t saturated = (int32_t)VX_MIN(product, (uint64_t)INT32_MAX);
    return value < 0 ? -saturated : saturated;
}
