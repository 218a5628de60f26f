/* One pixel's terms of float_vif, in fixed point, for every form. */
#pragma once

#include "picture/lanes.h"

#define FLOAT_VIF_SCALES 4
#define FLOAT_VIF_EPSILON 1e-10F
#define FLOAT_VIF_UNITS 0x1p20F

/* No term reaches this but for samples far outside their range, whose terms must still fit. */
#define FLOAT_VIF_LEAST_TERM (-2000.0F)

typedef struct FloatVifVariant {
    float noise; /* its variance */
    float gain_limit;
    float flat_penalty; /* noise^2 / 255^2 */
} FloatVifVariant;

/* The local means of x, x^2, y, y^2 and xy: x is the reference, and y the distorted image. */
enum { MEAN_X, MEAN_XX, MEAN_Y, MEAN_YY, MEAN_XY, MEAN_COUNT };

/*
 * The metric's own log2: a value is 2^exponent (1 + t), and log2(1 + t) a polynomial that is not
 * fused. It is exact at 1 and 2. Its steps are apart so that vectors can take turns.
 */
enum { FLOAT_VIF_LOG_STEPS = 8 };

VX_INLINE Real float_vif_exponent(Real value)
{
    return real_from_whole((real_bits(value) >> 23) - 127);
}

VX_INLINE Real float_vif_above_one(Real value)
{
    return real_from_bits((real_bits(value) & 0x007FFFFF) | 0x3F800000) - 1.0F;
}

VX_INLINE Real float_vif_log_step(int step, Real so_far, Real t)
{
    const float terms[] = {-0.012671635276421F, 0.064841182402670F,  -0.157048836463065F,
                           0.257167726303123F,  -0.353800560300520F, 0.480131410397451F,
                           -0.721314327952201F, 1.442694803896991F};
    return step ? (so_far + terms[step]) * t : terms[0] * t;
}

VX_INLINE Real float_vif_log2(Real value)
{
    Real fraction = real(0);
    VX_UNROLL
    for (int step = 0; step < FLOAT_VIF_LOG_STEPS; step++)
        fraction = float_vif_log_step(step, fraction, float_vif_above_one(value));
    return float_vif_exponent(value) + fraction;
}

VX_INLINE Whole float_vif_fixed(Real term)
{
    return real_round(term * FLOAT_VIF_UNITS);
}

VX_INLINE Real float_vif_reference_variance(const Real mean[MEAN_COUNT])
{
    return mean[MEAN_XX] - mean[MEAN_X] * mean[MEAN_X];
}

VX_INLINE Whole float_vif_denominator(FloatVifVariant variant, const Real mean[MEAN_COUNT])
{
    const Real vx = float_vif_reference_variance(mean);
    const Mask flat = real_greater(real(variant.noise), vx);
    if (can_skip(flat))
        return float_vif_fixed(real(1));
    const Real information = float_vif_log2(1.0F + real_divide(vx, real(variant.noise)));
    return float_vif_fixed(real_select(flat, real(1), information));
}

typedef struct FloatVifMoments {
    Real vx;
    Real vy;
    Real covariance;
} FloatVifMoments;

VX_INLINE FloatVifMoments float_vif_moments(const Real mean[MEAN_COUNT])
{
    const FloatVifMoments moments = {float_vif_reference_variance(mean),
                                     real_max(mean[MEAN_YY] - mean[MEAN_Y] * mean[MEAN_Y], real(0)),
                                     mean[MEAN_XY] - mean[MEAN_X] * mean[MEAN_Y]};
    return moments;
}

/* The numerator where the reference varies less than the noise. */
VX_INLINE Real float_vif_if_flat(FloatVifVariant variant, FloatVifMoments moments)
{
    return real_max(1.0F - moments.vy * variant.flat_penalty, real(FLOAT_VIF_LEAST_TERM));
}

/* Where it does not, whether the numerator is 0. */
VX_INLINE Mask float_vif_lost(FloatVifMoments moments)
{
    return real_greater(real(0), moments.covariance) |
           real_greater(real(FLOAT_VIF_EPSILON), moments.vy);
}

VX_INLINE Real float_vif_gain(FloatVifMoments moments)
{
    return real_divide(moments.covariance, moments.vx + FLOAT_VIF_EPSILON);
}

/* Any other numerator is the logarithm of 1 plus this. */
VX_INLINE Real float_vif_ratio(FloatVifVariant variant, FloatVifMoments moments, Real gain)
{
    const Real residual = real_max(moments.vy - gain * moments.covariance, real(FLOAT_VIF_EPSILON));
    const Real limited = real_min(gain, real(variant.gain_limit));
    return real_divide(limited * limited * moments.vx, residual + variant.noise);
}

VX_INLINE Whole float_vif_numerator(FloatVifVariant variant, const Real mean[MEAN_COUNT])
{
    const FloatVifMoments moments = float_vif_moments(mean);
    const Mask flat = real_greater(real(variant.noise), moments.vx);
    const Real if_flat = float_vif_if_flat(variant, moments);
    if (can_skip(flat))
        return float_vif_fixed(if_flat);
    const Mask lost = float_vif_lost(moments);
    if (can_skip(lost))
        return real_bits(real(0));
    const Real ratio = float_vif_ratio(variant, moments, float_vif_gain(moments));
    return float_vif_fixed(
        real_select(flat, if_flat, real_drop(lost, float_vif_log2(1.0F + ratio))));
}

/* The sums are signed words. Side 0 has the denominators, and side 1 + i input i's numerators. */
VX_INLINE int float_vif_sum_at(int side, int scale, int variant, int variant_count)
{
    return (side * FLOAT_VIF_SCALES + scale) * variant_count + variant;
}
