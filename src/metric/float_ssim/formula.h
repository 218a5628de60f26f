/* The arithmetic of float_ssim and float_ms_ssim at one position, for every form. */
#pragma once

#include "picture/lanes.h"

enum {
    SSIM_WINDOW = 11,
    SSIM_LEVELS = 5,
    SSIM_PYRAMID_RADIUS = 4,
};

/* What is averaged: luminance, contrast, structure, and their product. */
enum { TERM_L, TERM_C, TERM_S, TERM_PRODUCT, TERM_COUNT };
enum {
    WANT_L = 1 << TERM_L,
    WANT_CS = 1 << TERM_C | 1 << TERM_S,
    WANT_PRODUCT = 1 << TERM_PRODUCT,
};

/* Terms are summed as multiples of 1 / SSIM_UNIT. */
#define SSIM_UNIT 0x1p28f

#define SSIM_C1 ((0.01f * 255) * (0.01f * 255))
#define SSIM_C2 ((0.03f * 255) * (0.03f * 255))

typedef struct Moments {
    Real mean;
    Real variance;
} Moments;

/* The window along one axis, over SSIM_WINDOW values. The taps sum to 1.000002, and must. */
VX_INLINE Real ssim_window(const Real *v)
{
    Real sum = (v[0] + v[10]) * 0.001028f;
    sum = real_scale_add(v[1] + v[9], 0.007599f, sum);
    sum = real_scale_add(v[2] + v[8], 0.036001f, sum);
    sum = real_scale_add(v[3] + v[7], 0.109361f, sum);
    sum = real_scale_add(v[4] + v[6], 0.213006f, sum);
    return real_scale_add(v[5], 0.266012f, sum);
}

/* The column of the 9 x 9 pyramid kernel that is `dx` from its centre. folded[0] is the sample on
 * the centre row, folded[dy] the sum of the two that are dy above and below it. */
VX_INLINE Real ssim_pyramid_column(const Real *folded, int dx)
{
    const float kernel[5][5] = {{0.363505f, 0.160885f, -0.047149f, -0.010146f, 0.016114f},
                                {0.160885f, 0.071207f, -0.020867f, -0.004490f, 0.007132f},
                                {-0.047149f, -0.020867f, 0.006115f, 0.001316f, -0.002090f},
                                {-0.010146f, -0.004490f, 0.001316f, 0.000283f, -0.000450f},
                                {0.016114f, 0.007132f, -0.002090f, -0.000450f, 0.000714f}};
    Real sum = folded[4] * kernel[dx][4];
    VX_UNROLL
    for (int dy = 3; dy >= 0; dy--)
        sum = real_scale_add(folded[dy], kernel[dx][dy], sum);
    return sum;
}

/* Adds the kernel's nine columns. */
VX_INLINE Real ssim_pyramid_sum(const Real *c)
{
    return (((c[0] + c[8]) + (c[1] + c[7])) + ((c[2] + c[6]) + (c[3] + c[5]))) + c[4];
}

VX_INLINE Moments ssim_moments(Real mean, Real mean_square)
{
    const Moments moments = {mean, real_max(real_fma(-mean, mean, mean_square), real(0))};
    return moments;
}

/* Fills the wanted terms. Equal pictures give exactly 1 in each. */
VX_INLINE void ssim_terms(Moments x, Moments y, Real mean_product, unsigned wanted, Real *terms)
{
    const Real variances = x.variance * y.variance;
    const Real raw = real_fma(-x.mean, y.mean, mean_product);
    const Real covariance =
        real_select(real_equal(variances, real(0)), real_max(raw, real(0)), raw);
    const Real means = x.mean * y.mean;
    const Real l_above = real_line(means, 2, SSIM_C1);
    const Real l_below = (x.mean * x.mean + y.mean * y.mean) + SSIM_C1;
    const Real c_below = (x.variance + y.variance) + SSIM_C2;
    const Real s_above = real_line(covariance, 2, SSIM_C2);
    if (wanted & WANT_L)
        terms[TERM_L] = real_divide(l_above, l_below);
    if (wanted & WANT_CS) {
        const Real shared = real_line(real_sqrt(variances), 2, SSIM_C2);
        terms[TERM_C] = real_divide(shared, c_below);
        terms[TERM_S] = real_divide(s_above, shared);
    }
    if (wanted & WANT_PRODUCT)
        terms[TERM_PRODUCT] = real_divide(l_above * s_above, l_below * c_below);
}

VX_INLINE Whole ssim_fixed(Real term)
{
    return real_round(term * SSIM_UNIT);
}
