/* From one pixel's samples to linear light, for every form. The series are minimax fits that are
 * good to 4e-7 in float32. */
#pragma once

#include "picture/light.h"
#include "picture/octaves.h"

#define GAMMA_TERMS 6

/* The lowest octaves of the tables, which are black: less than 1e-7 cd/m². */
#define GAMMA_BLACK 0x1p-14f
#define PQ_BLACK 0x1p-16f

/* The way of one picture to light, as plain numbers that a kernel can take. */
typedef struct Lighting {
    int width;
    int height;
    int chroma_width; /* 0: grey */
    int chroma_height;
    int shift_x; /* of chroma */
    int shift_y;
    int deep;
    int rgb;

    float luma_scale; /* also of R', G' and B' */
    float luma_offset;
    int chroma_zero;
    float red_of_cr; /* these four take chroma less its zero */
    float green_of_cb;
    float green_of_cr;
    float blue_of_cb;

    CurveKind curve;
    float gamma[GAMMA_TERMS];
    float power[OCTAVES];
    float pq_root[OCTAVES]; /* 1 - V^(1/m2) at the octave's top */

    int mixes;
    float mix[3][3];
    float bias[3];
} Lighting;

/* R', G' and B' from Y', Cb and Cr less its zero, or from G', B' and R'. */
VX_INLINE Triple lighting_signal(const Lighting *how, Triple samples)
{
    const Real first = real_line(samples.c[0], how->luma_scale, how->luma_offset);
    if (how->rgb) {
        const Triple signal = {{real_line(samples.c[2], how->luma_scale, how->luma_offset), first,
                                real_line(samples.c[1], how->luma_scale, how->luma_offset)}};
        return signal;
    }
    const Triple signal = {{real_scale_add(samples.c[2], how->red_of_cr, first),
                            real_scale_add(samples.c[1], how->green_of_cb,
                                           real_scale_add(samples.c[2], how->green_of_cr, first)),
                            real_scale_add(samples.c[1], how->blue_of_cb, first)}};
    return signal;
}

/* For a signal below 4, which no valid sample reaches. */
VX_INLINE Real gamma_light(const Lighting *how, Real v)
{
    v = real_max(v, real(GAMMA_BLACK));
    return real_polynomial(mantissa_of(v), how->gamma, GAMMA_TERMS) * octave_entry(how->power, v);
}

/* PQ is a power of this. With u = 1 - V^(1/m2), it does not cancel. */
VX_INLINE Real pq_base(const Lighting *how, Real v)
{
    /* (1 - (1 - t/2)^(1/m2)) / t */
    const float terms[] = {0.00634165574f,  0.00156541751f,  0.000516212836f,  0.00021059456f,
                           1.53437268e-05f, 0.000150210937f, -0.000103158462f, 5.65933697e-05f};
    v = real_min(real_max(v, real(PQ_BLACK)), real(1 - 0x1p-24f));
    const Real t = 2.0f - mantissa_of(v);
    const Real at_top = octave_entry(how->pq_root, v);
    const Real u = real_fma(real_polynomial(t, terms, 8), real_fma(-at_top, t, t), at_top);
    return real_divide(PQ_K - u, real_line(u, PQ_C3, PQ_K));
}

VX_INLINE Real pq_power(const Lighting *how, Real base)
{
    /* (1 + t)^(1/m1) */
    const float terms[] = {1.0f,        6.27739239f, 16.5642204f, 23.6162434f,
                           19.3554173f, 8.80046558f, 1.8968817f,  0.0576455183f};
    base = real_max(base, real(GAMMA_BLACK));
    return real_polynomial(mantissa_of(base) - 1.0f, terms, 8) * octave_entry(how->power, base);
}

VX_INLINE Real lighting_curve(const Lighting *how, CurveKind curve, Real v)
{
    if (curve == CURVE_POWER)
        return gamma_light(how, v);
    if (curve == CURVE_PQ)
        return pq_power(how, pq_base(how, v));
    v = real_min(real_max(v, real(0)), real(curve == CURVE_LINEAR ? 4.0f : 1.0f));
    if (curve == CURVE_SRGB)
        return real_select(
            real_greater(v, real(0.04045f)),
            gamma_light(how, real_line(v, (float)(1 / 1.055), (float)(0.055 / 1.055))),
            v * (float)(1 / 12.92));
    if (curve == CURVE_PACKED)
        return unpacked_float(real_round(v * 65535.0f));
    return curve == CURVE_HLG ? hlg_scene(v) : v;
}

VX_INLINE Triple lighting_curves(const Lighting *how, CurveKind curve, Triple signal)
{
    const Triple light = {{lighting_curve(how, curve, signal.c[0]),
                           lighting_curve(how, curve, signal.c[1]),
                           lighting_curve(how, curve, signal.c[2])}};
    return curve == CURVE_HLG ? hlg_gamma(light, 0.2f, 10) : light;
}

VX_INLINE Triple lighting_mixed(const Lighting *how, Triple light)
{
    if (!how->mixes)
        return light;
    Triple mixed;
    VX_UNROLL
    for (int c = 0; c < 3; c++) {
        const Real red = real_line(light.c[0], how->mix[c][0], how->bias[c]);
        mixed.c[c] = real_scale_add(light.c[2], how->mix[c][2],
                                    real_scale_add(light.c[1], how->mix[c][1], red));
    }
    return mixed;
}
