/* SSIMULACRA 2 at one position, in float32: the three channels, the blur and the error maps. */
#pragma once

#include "picture/light.h"

enum { S2_SCALES = 6, S2_CHANNELS = 3, S2_RADIUS = 4 };

/* A channel at a scale has the sums of three maps, and then those of their fourth powers. */
enum { S2_SSIM, S2_RING, S2_LOSS, S2_MAPS, S2_SUMS = 2 * S2_MAPS };

/* Sets of those sums. */
enum {
    S2_OF_SSIM = (1 | 1 << S2_MAPS) << S2_SSIM,
    S2_OF_RING = (1 | 1 << S2_MAPS) << S2_RING,
    S2_OF_ALL = (1 << S2_SUMS) - 1,
};

typedef struct S2Pyramid {
    int scales;
    int width[S2_SCALES];
    int height[S2_SCALES];
    unsigned wanted[S2_SCALES][S2_CHANNELS]; /* the sums that have a weight */
} S2Pyramid;

/* Within 8 % of x^(-1/3), from the upper half of x's bits, which are nearly its logarithm. */
VX_INLINE Real s2_rough_inverse_root(Real x)
{
    enum { BIAS = 0x54A8552D, THIRD = 21845 };
#if LANES_ARE_VECTORS && !defined(SIMD_NEON)
    return (Real)v_dot2_add(v_set_i32(BIAS), (vi16)x, v_set_pair(0, -THIRD));
#else
    return real_from_bits((int)BIAS - (real_bits(x) >> 16) * (int)THIRD);
#endif
}

#define S2_ROOT_GAIN 3.99992346

/*
 * For any r, x^(1/3) = x r^2 t^(-2/3) with t = x r^3. That power of t is a minimax quintic, which
 * the bias of r lets us write as ((w^2 + b)^2 + w + c) w + d.
 */
typedef struct S2Root {
    Real rough, w;
} S2Root;

/* The floor stands for 0. */
VX_INLINE Real s2_positive(Real x)
{
    return real_max(x, real(0x1p-90f));
}

/* For a positive x. */
VX_INLINE S2Root s2_begin_root(Real x)
{
    const Real r = s2_rough_inverse_root(x);
    const Real rough = x * r * r;
    const S2Root root = {rough, real_fma(-rough, r, real(1.33628511f))};
    return root;
}

/* Times the rough root, this is S2_ROOT_GAIN times the cube root, to 2e-7. */
VX_INLINE Real s2_root_factor(Real w)
{
    const Real inner = real_fma(w, w, real(0.417153835f));
    const Real quartic = real_fma(inner, inner, w + 1.47304142f);
    return real_fma(quartic, w, real(3.29692531f));
}

/* X, Y and B from the roots of the three kinds of cone's responses. Those come scaled so that their
 * roots lose the gain, and the first two are halved. */
VX_INLINE Triple s2_mix_roots(Triple rough, Triple factor)
{
    const float y_offset = -0.145954201f; /* 0.01, less the cube root of the cones' bias */
    const Real middle = rough.c[1] * factor.c[1];
    const Real y = real_fma(rough.c[0], factor.c[0], middle + y_offset);
    const Triple channels = {{real_line(real_fma(rough.c[0], factor.c[0], -middle), 14, 0.42f), y,
                              real_fma(rough.c[2], factor.c[2], (0.55f + y_offset) - y)}};
    return channels;
}

VX_INLINE Triple s2_channels(Triple cones)
{
    Triple rough, factor;
    VX_UNROLL
    for (int i = 0; i < 3; i++) {
        const S2Root root = s2_begin_root(s2_positive(cones.c[i]));
        rough.c[i] = root.rough;
        factor.c[i] = s2_root_factor(root.w);
    }
    return s2_mix_roots(rough, factor);
}

/* A sample of the next scale, from the sums of two rows' pairs. */
VX_INLINE Real s2_halved(Real upper_pair, Real lower_pair)
{
    return (upper_pair + lower_pair) * 0.25f;
}

/*
 * The taps are divided by the middle one, which saves a product. Down and then across, a blur is
 * therefore short of the factor S2_GAIN. The outermost tap is rounded so that the whole filter sums
 * to 1 within 2e-9: a variance would show the excess times the square of the mean.
 */
#define S2_GAIN 0.07002433f

VX_INLINE Real s2_blur(const Real *nine)
{
    const Real outer = real_scale_add(nine[0] + nine[8], 0.0355768315f, nine[4]);
    const Real third = real_scale_add(nine[1] + nine[7], 0.13608557f, outer);
    const Real second = real_scale_add(nine[2] + nine[6], 0.413177073f, third);
    return real_scale_add(nine[3] + nine[5], 0.804654598f, second);
}

/*
 * The planes that are blurred. With SSIM they are the sum and the difference of the two pictures,
 * and their squares: in that form nothing cancels. Without it they are the two pictures.
 */
enum { S2_FIRST, S2_SECOND, S2_FIRST_SQUARED, S2_SECOND_SQUARED, S2_PLANES };

VX_INLINE Real s2_plane(Real x, Real y, int plane, bool ssim)
{
    if (!ssim)
        return plane == S2_FIRST ? x : y;
    const Real value = plane % 2 == S2_FIRST ? x + y : x - y;
    return plane < S2_FIRST_SQUARED ? value : value * value;
}

typedef struct S2Errors {
    Real ssim;
    Real edge; /* ringing where it is positive, and lost detail where it is negative */
} S2Errors;

/* x is the reference's sample and y the distorted one. `blurred` has each plane's blur. */
VX_INLINE S2Errors s2_errors(Real x, Real y, const Real *blurred, bool ssim)
{
    const Real first = s2_plane(x, y, S2_FIRST, ssim), second = s2_plane(x, y, S2_SECOND, ssim);
    if (!ssim) {
        const Real a = real_abs(real_scale_add(blurred[S2_FIRST], -S2_GAIN, first));
        const Real b = real_abs(real_scale_add(blurred[S2_SECOND], -S2_GAIN, second));
        const S2Errors only_edge = {real(0), real_divide(b - a, a + 1.0f)};
        return only_edge;
    }
    const Real mean_u = blurred[S2_FIRST] * S2_GAIN, mean_v = blurred[S2_SECOND] * S2_GAIN;
    const Real variance_u = real_fma(-mean_u, blurred[S2_FIRST], blurred[S2_FIRST_SQUARED]);
    const Real variance_v = real_fma(-mean_v, blurred[S2_SECOND], blurred[S2_SECOND_SQUARED]);
    const Real share = real_divide(variance_v, variance_u + variance_v + 0.0018f / S2_GAIN);
    const Real offset = mean_v * mean_v;
    const Real detail_u = first - mean_u, detail_v = second - mean_v;
    const Real a = real_abs(detail_u + detail_v), b = real_abs(detail_u - detail_v);
    const S2Errors errors = {real_max(real_fma(share, real_line(offset, -2, 2), offset), real(0)),
                             real_divide(b - a, a + 2.0f)};
    return errors;
}
