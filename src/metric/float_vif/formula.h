/* One pixel's terms of float_vif, in fixed point, for plain C and the GPU. */
#pragma once

#include "gpu/kernel.h"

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

/* The metric's own log2(1 + t) for 0 <= t < 1, on a float or a vector. */
#define FLOAT_VIF_LOG2_1P(t)                                                                       \
    ((((((((-0.012671635276421F * (t) + 0.064841182402670F) * (t)-0.157048836463065F) * (t) +      \
          0.257167726303123F) *                                                                    \
         (t)-0.353800560300520F) *                                                                 \
            (t) +                                                                                  \
        0.480131410397451F) *                                                                      \
       (t)-0.721314327952201F) *                                                                   \
          (t) +                                                                                    \
      1.442694803896991F) *                                                                        \
     (t))

VX_INLINE float float_vif_log2(float value)
{
    const uint32_t bits = gpu_float_bits(value);
    const float t = gpu_bits_float((bits & 0x007FFFFF) | 0x3F800000) - 1;
    return (float)((int)(bits >> 23) - 127) + FLOAT_VIF_LOG2_1P(t);
}

VX_INLINE int32_t float_vif_fixed(float term)
{
    return (int32_t)gpu_rint(term * FLOAT_VIF_UNITS);
}

VX_INLINE int32_t float_vif_denominator(FloatVifVariant variant, const float mean[MEAN_COUNT])
{
    const float vx = mean[MEAN_XX] - mean[MEAN_X] * mean[MEAN_X];
    return float_vif_fixed(variant.noise > vx ? 1
                                              : float_vif_log2(1 + gpu_divide(vx, variant.noise)));
}

VX_INLINE int32_t float_vif_numerator(FloatVifVariant variant, const float mean[MEAN_COUNT])
{
    const float vx = mean[MEAN_XX] - mean[MEAN_X] * mean[MEAN_X];
    const float vy = VX_MAX(mean[MEAN_YY] - mean[MEAN_Y] * mean[MEAN_Y], 0.0F);
    const float covariance = mean[MEAN_XY] - mean[MEAN_X] * mean[MEAN_Y];
    if (variant.noise > vx)
        return float_vif_fixed(VX_MAX(1 - vy * variant.flat_penalty, FLOAT_VIF_LEAST_TERM));
    if (covariance < 0 || vy < FLOAT_VIF_EPSILON)
        return 0;
    const float gain = gpu_divide(covariance, vx + FLOAT_VIF_EPSILON);
    const float residual = VX_MAX(vy - gain * covariance, FLOAT_VIF_EPSILON);
    const float limited = VX_MIN(gain, variant.gain_limit);
    const float ratio = gpu_divide(limited * limited * vx, residual + variant.noise);
    return float_vif_fixed(float_vif_log2(1 + ratio));
}

/* The sums are signed words. Side 0 has the denominators, and side 1 + i input i's numerators. */
VX_INLINE int float_vif_sum_at(int side, int scale, int variant, int variant_count)
{
    return (side * FLOAT_VIF_SCALES + scale) * variant_count + variant;
}
