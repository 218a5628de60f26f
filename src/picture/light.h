/*
 * Between R'G'B' and linear light, in float32 and without a library function. Light is in units of
 * 100 cd/m², so SDR's white is 1.
 */
#pragma once

#include "picture/packed_float.h"
#include "picture/recolouring.h"

VX_INLINE Real weighted_sum(const float *weight, Triple x)
{
    return real_scale_add(x.c[2], weight[2], real_scale_add(x.c[1], weight[1], x.c[0] * weight[0]));
}

VX_INLINE Triple transformed(const float (*matrix)[3], Triple x)
{
    const Triple product = {
        {weighted_sum(matrix[0], x), weighted_sum(matrix[1], x), weighted_sum(matrix[2], x)}};
    return product;
}

/* ---- Powers. The series are Chebyshev fits whose error is below float32's rounding. ---- */

/* x times a polynomial, whose even and odd terms are two chains that run side by side. */
VX_INLINE Real series_of(Real x, const float *even, int evens, const float *odd, int odds)
{
    const Real square = x * x;
    return real_fma(real_polynomial(square, odd, odds), square,
                    real_polynomial(square, even, evens) * x);
}

/* log2(1 + t), for 1 + t between the roots of 1/2 and of 2. */
VX_INLINE Real log2_near_one(Real t)
{
    const float even[] = {1.44269502f, 0.480910748f, 0.287903249f, 0.216078222f, 0.123109683f};
    const float odd[] = {-0.721347451f, -0.360693276f, -0.239169881f, -0.205861881f};
    return series_of(t, even, 5, odd, 4);
}

/* 2^x - 1, for x within 1/2 of 0. */
VX_INLINE Real exp2_less_one(Real x)
{
    const float even[] = {0.693147182f, 0.0555035695f, 0.00133908633f};
    const float odd[] = {0.240226507f, 0.00961808302f, 0.000154531634f};
    return series_of(x, even, 3, odd, 3);
}

/* Both stop at 2^-100, which is black for every purpose and keeps subnormal numbers away. */
VX_INLINE Real real_log2(Real x)
{
    enum { ROOT_OF_HALF = 0x3F3504F3, EXPONENT_ONE = 1 << 23 };
    const Whole bits = real_bits(real_max(x, real(0x1p-100f)));
    const Whole exponent = (bits - (int)ROOT_OF_HALF) >> 23;
    const Real mantissa = real_from_bits(bits - exponent * (int)EXPONENT_ONE);
    return real_from_whole(exponent) + log2_near_one(mantissa - 1.0f);
}

VX_INLINE Real real_exp2(Real x)
{
    x = real_max(x, real(-100));
    const Whole exponent = real_round(x);
    const Real mantissa = exp2_less_one(x - real_from_whole(exponent)) + 1.0f;
    return real_from_bits(real_bits(mantissa) + exponent * (1 << 23));
}

/* 0 for an x that is not positive. */
VX_INLINE Real real_power(Real x, float exponent)
{
    return real_keep(real_greater(x, real(0)), real_exp2(real_log2(x) * exponent));
}

/* ---- The curves ---- */

VX_INLINE Real srgb_light(Real v)
{
    const Real base = real_line(v, (float)(1 / 1.055), (float)(0.055 / 1.055));
    return real_select(real_greater(v, real(0.04045f)), real_power(base, 2.4f),
                       v * (float)(1 / 12.92));
}

VX_INLINE Real srgb_signal(Real light)
{
    return real_select(real_greater(light, real((float)(0.04045 / 12.92))),
                       real_line(real_power(light, (float)(1 / 2.4)), 1.055f, -0.055f),
                       light * 12.92f);
}

/* PQ's usual form cancels in float32. With k = 1 - c1 = c2 - c3, these two do not. */
#define PQ_M1 (2610.0 / 16384)
#define PQ_M2 (2523.0 / 32)
#define PQ_K (21.0f / 128)
#define PQ_C3 (299.0f / 16)

VX_INLINE Real pq_light(Real v)
{
    const Real u = -exp2_less_one(real_max(real_log2(v) * (float)(1 / PQ_M2), real(-0.5f)));
    const Real base = real_divide(PQ_K - u, real_line(u, PQ_C3, PQ_K));
    return real_power(base, (float)(1 / PQ_M1)) * 100.0f;
}

VX_INLINE Real pq_signal(Real light)
{
    const Real t = real_power(light * 0.01f, (float)PQ_M1);
    const Real small = real_divide(real_line(t, PQ_K, -PQ_K), real_line(t, PQ_C3, 1));
    return real_exp2(log2_near_one(small) * (float)PQ_M2);
}

#define HLG_A 0.17883277
#define HLG_C 0.55991072952956202 /* 1/2 - a ln(4a) */
#define HLG_OCTAVE (HLG_A * 0.69314718055994531)

VX_INLINE Real hlg_scene(Real v)
{
    const Real rise = real_exp2((v - (float)HLG_C) * (float)(1 / HLG_OCTAVE));
    return real_select(real_greater(v, real(0.5f)),
                       real_line(rise, (float)(1.0 / 12), (float)((1 - 4 * HLG_A) / 12)),
                       v * v * (float)(1.0 / 3));
}

VX_INLINE Real hlg_signal(Real scene)
{
    const Real octaves = real_log2(real_line(scene, 12, (float)(4 * HLG_A - 1)));
    return real_select(real_greater(scene, real((float)(1.0 / 12))),
                       real_line(octaves, (float)HLG_OCTAVE, (float)HLG_C),
                       real_sqrt(scene * 3.0f));
}

/* HLG's display applies its gamma of 1.2 to the luminance, not to each component. */
VX_INLINE Triple hlg_gamma(Triple x, float exponent, float gain)
{
    const float luminance[] = {0.2627f, 0.6780f, 0.0593f};
    const Real factor = real_power(weighted_sum(luminance, x), exponent) * gain;
    const Triple shown = {{x.c[0] * factor, x.c[1] * factor, x.c[2] * factor}};
    return shown;
}

/* A signal above 1 stays, since the other side of a pair has it too. Only PQ ends there. */
VX_INLINE Real component_light(Curve curve, Real v)
{
    v = real_max(v, real(0));
    if (curve.kind == CURVE_LINEAR)
        return v;
    if (curve.kind == CURVE_POWER)
        return real_power(v, curve.exponent);
    if (curve.kind == CURVE_PACKED)
        return unpacked_float(real_round(v * 65535.0f));
    if (curve.kind == CURVE_SRGB)
        return srgb_light(v);
    return curve.kind == CURVE_PQ ? pq_light(real_min(v, real(1))) : hlg_scene(v);
}

VX_INLINE Real component_signal(Curve curve, Real light)
{
    if (curve.kind == CURVE_LINEAR)
        return light;
    if (curve.kind == CURVE_POWER)
        return real_power(light, curve.exponent);
    if (curve.kind == CURVE_SRGB)
        return srgb_signal(light);
    return curve.kind == CURVE_PQ ? pq_signal(light) : hlg_signal(light);
}

/* What a display does after the curve of each component. */
VX_INLINE Triple displayed(Curve curve, Triple x)
{
    return curve.kind == CURVE_HLG ? hlg_gamma(x, 0.2f, 10) : x;
}

/* The reverse. Colours outside the gamut lose their negative components. */
VX_INLINE Triple undisplayed(Curve curve, Triple x)
{
    VX_UNROLL
    for (int i = 0; i < 3; i++)
        x.c[i] = real_max(x.c[i], real(0));
    return curve.kind == CURVE_HLG ? hlg_gamma(x, (float)(-1.0 / 6), 0.146779927f /* 10^(-5/6) */)
                                   : x;
}
