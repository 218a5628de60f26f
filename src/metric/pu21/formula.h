/* PU21's scale of equal visible steps, and the terms of PSNR and SSIM on it. */
#pragma once

#include "picture/light.h"

#define PU_TAPS 11
#define PU_MARGIN (PU_TAPS - 1)

/* The seven parameters of Mantiuk and Azimi, in their order. */
typedef struct PuCurve {
    float p1, p2, p3, p4, p5, p6, p7;
} PuCurve;

/* Of one input. A squared error can be tiny, so it has a whole part and a signed remainder. */
typedef struct PuSums {
    uint64_t error;
    uint64_t error_rest;
    uint64_t similarity;
} PuSums;

#define PU_ERROR_UNIT 0x1p11f /* a squared error stays below 2^19 */
#define PU_REST_UNIT 0x1p30f
#define PU_SIMILARITY_UNIT 0x1p28f

/* The curve in two steps, from luminance in cd/m². */
VX_INLINE Real pu_ratio(PuCurve curve, Real luminance)
{
    const Real clipped = real_min(real_max(luminance, real(0.005f)), real(10000));
    const Real t = real_exp2(real_log2(clipped) * curve.p4);
    return real_divide(real_line(t, curve.p2, curve.p1), real_line(t, curve.p3, 1));
}

VX_INLINE Real pu_value(PuCurve curve, Real ratio)
{
    return real_max((real_exp2(real_log2(ratio) * curve.p5) - curve.p6) * curve.p7, real(0));
}

typedef struct PuError {
    Whole whole;
    Whole rest;
} PuError;

VX_INLINE PuError pu_error(Real difference)
{
    const Real square = difference * difference * PU_ERROR_UNIT;
    const Whole whole = real_round(square);
    const PuError error = {whole, real_round((square - real_from_whole(whole)) * PU_REST_UNIT)};
    return error;
}

/* SSIM is taken from the sum and the difference of the two sides. That needs four filters, not
 * five, and is exactly 1 where they are equal. The sum is centred, so that less cancels. */
#define PU_CENTRE 512.0f

VX_INLINE Real pu_sum(Real reference, Real distorted)
{
    return reference + distorted - PU_CENTRE;
}

/* The Gaussian of deviation 1.5, over eleven values or over their squares. */
VX_INLINE Real pu_blurred(const Real *v, bool squares)
{
    const float taps[] = {0.266011715f,  0.213005543f,   0.109360687f,
                          0.0360007733f, 0.00759875821f, 0.00102838012f};
    const Real *middle = v + PU_TAPS / 2;
    Real sum = (squares ? middle[0] * middle[0] : middle[0]) * taps[0];
    VX_UNROLL
    for (int k = 1; k <= PU_TAPS / 2; k++) {
        const Real a = middle[-k];
        const Real b = middle[k];
        sum = real_scale_add(squares ? real_fma(a, a, b * b) : a + b, taps[k], sum);
    }
    return sum;
}

/* The local means of the sum, of its square, of the difference, and of its square. */
#define PU_MOMENTS 4

VX_INLINE Whole pu_similarity(const Real *mean)
{
    const Real brightness = mean[0] + PU_CENTRE;
    const Real light = real_fma(brightness, brightness, real((float)(2 * 2.56 * 2.56)));
    const Real contrast = real_fma(-mean[0], mean[0], mean[1]) + (float)(2 * 7.68 * 7.68);
    const Real shift = mean[2] * mean[2];
    const Real noise = mean[3] - shift;
    return real_round(
        real_divide((light - shift) * (contrast - noise), (light + shift) * (contrast + noise)) *
        PU_SIMILARITY_UNIT);
}
