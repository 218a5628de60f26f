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

/* The metric's own log2. Its polynomial is not fused. */
VX_INLINE Real float_vif_log2(Real value)
{
    const float terms[] = {-0.012671635276421F, 0.064841182402670F,  -0.157048836463065F,
                           0.257167726303123F,  -0.353800560300520F, 0.480131410397451F,
                           -0.721314327952201F, 1.442694803896991F};
    const Whole bits = real_bits(value);
    const Real t = real_from_bits((bits & 0x007FFFFF) | 0x3F800000) - 1.0F;
    Real fraction = terms[0] * t;
    VX_UNROLL
    for (int i = 1; i < 8; i++)
        fraction = (fraction + terms[i]) * t;
    return real_from_whole((bits >> 23) - 127) + fraction;
}

VX_INLINE Whole float_vif_fixed(Real term)
{
    return real_round(term * FLOAT_VIF_UNITS);
}

VX_INLINE Whole float_vif_denominator(FloatVifVariant variant, const Real mean[MEAN_COUNT])
{
    const Real vx = mean[MEAN_XX] - mean[MEAN_X] * mean[MEAN_X];
    const Mask flat = real_greater(real(variant.noise), vx);
    if (can_skip(flat))
        return float_vif_fixed(real(1));
    const Real information = float_vif_log2(1.0F + real_divide(vx, real(variant.noise)));
    return float_vif_fixed(real_select(flat, real(1), information));
}

VX_INLINE Whole float_vif_numerator(FloatVifVariant variant, const Real mean[MEAN_COUNT])
{
    const Real zero = real(0), epsilon = real(FLOAT_VIF_EPSILON);
    const Real vx = mean[MEAN_XX] - mean[MEAN_X] * mean[MEAN_X];
    const Real vy = real_max(mean[MEAN_YY] - mean[MEAN_Y] * mean[MEAN_Y], zero);
    const Real covariance = mean[MEAN_XY] - mean[MEAN_X] * mean[MEAN_Y];
    const Mask flat = real_greater(real(variant.noise), vx);
    const Real if_flat = real_max(1.0F - vy * variant.flat_penalty, real(FLOAT_VIF_LEAST_TERM));
    if (can_skip(flat))
        return float_vif_fixed(if_flat);
    const Mask lost = real_greater(zero, covariance) | real_greater(epsilon, vy);
    if (can_skip(lost))
        return real_bits(zero);

    const Real gain = real_divide(covariance, vx + epsilon);
    const Real residual = real_max(vy - gain * covariance, epsilon);
    const Real limited = real_min(gain, real(variant.gain_limit));
    const Real ratio = real_divide(limited * limited * vx, residual + variant.noise);
    return float_vif_fixed(
        real_select(flat, if_flat, real_drop(lost, float_vif_log2(1.0F + ratio))));
}

/* The sums are signed words. Side 0 has the denominators, and side 1 + i input i's numerators. */
VX_INLINE int float_vif_sum_at(int side, int scale, int variant, int variant_count)
{
    return (side * FLOAT_VIF_SCALES + scale) * variant_count + variant;
}
