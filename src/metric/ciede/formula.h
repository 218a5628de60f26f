/*
 * CIEDE2000 of one pixel, in float32 and without a library function. The steps are separate so
 * that the CPU can run each over many pixels: as one chain they are too long to overlap.
 *
 * The polynomials are minimax fits whose error is below float32's rounding.
 */
#pragma once

#include "picture/lanes.h"

/* Differences are summed as multiples of 1 / CIEDE_UNIT. Legal samples stay far below the cap. */
#define CIEDE_UNIT 0x1p21f
#define CIEDE_CAP 1023.0f

/* The metric's weights of lightness and hue; that of chroma is 1. */
#define CIEDE_KL 0.65f
#define CIEDE_KH 4.0f

typedef struct CiedePlan {
    SampleRange luma;
    SampleRange chroma;
    int shift_x; /* of chroma */
    int shift_y;
} CiedePlan;

typedef struct Rgb {
    Real r, g, b;
} Rgb;

typedef struct Lab {
    Real l, a, b;
} Lab;

/* Two colours, with the a axis stretched. */
typedef struct ColourPair {
    Real a1, b1, chroma1;
    Real a2, b2, chroma2;
} ColourPair;

typedef struct HueChange {
    Real cosine, sine; /* of the mean hue */
    Real squared;      /* the square of the hue difference, 2 sqrt(C1 C2) sin(dh / 2) */
    Real turn;         /* has that difference's sign */
} HueChange;

/* Within 4 % of x^(-1/n): a float's bits are nearly its logarithm. */
VX_INLINE Real rough_inverse_root(Real x, float n, float bias)
{
    return real_from_bits(real_round(real_line(real_from_whole(real_bits(x)), -1.0f / n, bias)));
}

/* For any r, x^2.4 = (x r)^3 (1 - e)^(-3/5) with e = 1 - x r^5. */
VX_INLINE Real power_2_4(Real x)
{
    const float series[] = {0.600000501f, 0.480000854f, 0.415840507f,
                            0.374196202f, 0.357599407f, 0.335559249f};
    const Real r = rough_inverse_root(x, 5, 1277904896.0f);
    const Real r2 = r * r;
    const Real xr = x * r;
    const Real e = real_fma(-xr, r2 * r2, real(1));
    const Real rough = xr * xr * xr;
    return real_fma(rough * e, real_polynomial(e, series, 6), rough);
}

/* Likewise x^(1/3) = x r^2 (1 - e)^(-2/3) with e = 1 - x r^3. */
VX_INLINE Real cube_root(Real x)
{
    const float series[] = {0.666666687f, 0.555535913f, 0.493797719f, 0.458635688f, 0.429074198f};
    const Real r = rough_inverse_root(x, 3, 1419899904.0f);
    const Real rough = x * r * r;
    const Real e = real_fma(-rough, r, real(1));
    return real_fma(rough * e, real_polynomial(e, series, 5), rough);
}

VX_INLINE Real linear_light(Real c)
{
    const Real knee = real((float)(10.0 / 255));
    const Real base = real_line(real_max(c, knee), (float)(1 / 1.055), (float)(0.055 / 1.055));
    return real_select(real_greater(c, knee), power_2_4(base), c * (float)(1 / 12.92));
}

VX_INLINE Rgb ciede_linear_rgb(Real y, Real u, Real v)
{
    const Rgb rgb = {linear_light(real_scale_add(v, 1.28033f, y)),
                     linear_light(real_scale_add(v, -0.38059f, real_scale_add(u, -0.21482f, y))),
                     linear_light(real_scale_add(u, 2.12798f, y))};
    return rgb;
}

/* CIELAB's F of one of X, Y and Z over its white. The weight of green is the rest of 1, so that
 * greys have no chroma at all. */
VX_INLINE Real lab_curve(Rgb rgb, float red, float blue)
{
    const Real knee = real((float)(216.0 / 24389));
    const Real t = real_scale_add(rgb.r - rgb.g, red, real_scale_add(rgb.b - rgb.g, blue, rgb.g));
    return real_select(real_greater(t, knee), cube_root(real_max(t, knee)),
                       real_line(t, (float)(24389.0 / 27 / 116), (float)(16.0 / 116)));
}

VX_INLINE Lab ciede_lab(Rgb rgb)
{
    const Real x = lab_curve(rgb, (float)(0.4124564390896921 / 0.95047),
                             (float)(0.18043748326639894 / 0.95047));
    const Real y = lab_curve(rgb, 0.21267285140562248f, 0.07217499330655958f);
    const Real z = lab_curve(rgb, (float)(0.019333895582329317 / 1.08883),
                             (float)(0.9503040785363677 / 1.08883));
    const Lab lab = {real_line(y, 116, -16), (x - y) * 500.0f, (y - z) * 200.0f};
    return lab;
}

VX_INLINE Real squared_length(Real a, Real b)
{
    return real_fma(a, a, b * b);
}

/* c^7 / (c^7 + 25^7) for the mean c of two chromas. The floor only keeps denormals away. */
VX_INLINE Real vividness(Real chroma_sum)
{
    const Real c = real_max(chroma_sum, real(0.125f));
    const Real c2 = c * c;
    const Real c7 = (c2 * c2) * (c2 * c);
    return real_divide(c7, c7 + 781250000000.0f);
}

VX_INLINE ColourPair ciede_pair(Lab one, Lab two)
{
    const Real chroma_sum =
        real_sqrt(squared_length(one.a, one.b)) + real_sqrt(squared_length(two.a, two.b));
    const Real stretch = real_line(real_sqrt(vividness(chroma_sum)), -0.5f, 1.5f);
    const Real a1 = one.a * stretch;
    const Real a2 = two.a * stretch;
    const ColourPair pair = {a1, one.b, real_sqrt(squared_length(a1, one.b)),
                             a2, two.b, real_sqrt(squared_length(a2, two.b))};
    return pair;
}

/* `a`, negated if `sign` is negative. */
VX_INLINE Real with_sign_of(Real sign, Real a)
{
    return real_from_bits(real_bits(a) ^ (real_bits(sign) & INT32_MIN));
}

/*
 * No angles: bring both hue vectors to one length. Their sum points along the mean hue, and so
 * does their difference turned by a right angle; together they never cancel. Exactly opposite
 * hues turn the way that does not cross 0 degrees.
 */
VX_INLINE HueChange ciede_hue_change(ColourPair p)
{
    const Real zero = real(0);
    const Real tiny = real(0x1p-100f);
    const Real a1 = p.a1 * p.chroma2;
    const Real b1 = p.b1 * p.chroma2;
    const Real a2 = p.a2 * p.chroma1;
    const Real b2 = p.b2 * p.chroma1;
    const Real cross = p.a1 * p.b2 - p.a2 * p.b1;
    const Real opposite = real_select(real_equal(p.b1, zero), p.a1, p.b1);
    const Real turn = real_select(real_equal(cross, zero), opposite, cross);
    const Real a = (a1 + a2) + with_sign_of(turn, b2 - b1);
    const Real b = (b1 + b2) - with_sign_of(turn, a2 - a1);
    const Real unit = real_divide(real(1), real_sqrt(real_max(squared_length(a, b), tiny)));
    const Real product = real_max(p.chroma1 * p.chroma2, tiny);
    const HueChange hue = {a * unit, b * unit,
                           real_divide(squared_length(a2 - a1, b2 - b1), product), turn};
    return hue;
}

/* T, whose cosines of 1 to 4 times the mean hue are expanded in its cosine and sine. */
VX_INLINE Real hue_weight(HueChange hue)
{
    const float even[] = {0.66920191f, -1.10196531f, 1.20638478f, 1.27298808f, -0.726384819f};
    const float odd[] = {-0.0515508913f, 0.712805212f, -0.133796439f, -1.42561042f};
    return real_fma(hue.sine, real_polynomial(hue.cosine, odd, 4),
                    real_polynomial(hue.cosine, even, 5));
}

/*
 * 2 sin(60 degrees * bell), bell = exp(-((mean hue - 275 degrees) / 25 degrees)^2). The bell's
 * eighth root is a polynomial in 1 - cos of that angle. Past 104 degrees the bell is below
 * float32's rounding, and so it is when both hues are under 180 degrees.
 */
VX_INLINE Real blue_rotation(ColourPair p, HueChange hue)
{
    const float root[] = {
        1, -1.31312251f, 0.643291295f, -0.148342356f, 0.017002888f, -9.33672185e-4f};
    const float sine[] = {2.09439492f, -0.382789731f, 0.0209752098f, -5.29531215e-4f};
    const Real away =
        real_scale_add(hue.cosine, -0.0871557427f, real_line(hue.sine, 0.996194698f, 1));
    const Mask near = real_greater(real(1.25f), away) & real_greater(real(0), real_min(p.b1, p.b2));
    const Real eighth = real_keep(near, real_polynomial(away, root, 6));
    const Real fourth = eighth * eighth;
    const Real bell = (fourth * fourth) * (fourth * fourth);
    return bell * real_polynomial(bell * bell, sine, 4);
}

VX_INLINE Real ciede_lightness_term(Real l1, Real l2, float kl)
{
    const Real off_middle = real_line(l1 + l2, 0.5f, -50);
    const Real squared = off_middle * off_middle;
    const Real root = real_sqrt(squared + 20.0f);
    return real_divide((l2 - l1) * root, real_scale_add(squared, 0.015f, root) * kl);
}

VX_INLINE Real ciede_difference(Real lightness, ColourPair p, HueChange hue, float kh)
{
    const Real chroma_sum = p.chroma1 + p.chroma2;
    const Real chroma = real_divide(p.chroma2 - p.chroma1, real_line(chroma_sum, 0.0225f, 1));
    const Real scale = real_line(chroma_sum * hue_weight(hue), 0.0075f * kh, kh);
    const Real hue_squared = real_divide(hue.squared, scale * scale);
    const Real vivid_hue = with_sign_of(hue.turn, real_sqrt(vividness(chroma_sum) * hue_squared));
    const Real rotated = real_fma(-blue_rotation(p, hue), vivid_hue, chroma);
    return real_sqrt(real_fma(lightness, lightness, real_fma(chroma, rotated, hue_squared)));
}

VX_INLINE Whole ciede_fixed(Real difference)
{
    return real_round(real_min(difference, real(CIEDE_CAP)) * CIEDE_UNIT);
}

/* All steps from two colours on. */
VX_INLINE Real ciede_between(Lab one, Lab two, float kl, float kh)
{
    const ColourPair pair = ciede_pair(one, two);
    return ciede_difference(ciede_lightness_term(one.l, two.l, kl), pair, ciede_hue_change(pair),
                            kh);
}
