/* The arithmetic of `ssim` at one pixel: exact integer moments, then float32. */
#pragma once

#include "gpu/kernel.h"

enum { SSIM_RADIUS = 4, SSIM_TAPS = 2 * SSIM_RADIUS + 1 };

/* Weighted losses are summed as multiples of 1 / SSIM_LOSS_UNIT. */
#define SSIM_LOSS_UNIT 0x1p13f

/* The planes that are filtered. Above 8 bits the products are split in halves of 16 bits, so that
 * every filtered value fits 32 bits. */
enum { MAP_X, MAP_Y, MAP_PRODUCT, MAP_ERROR, MAP_PRODUCT_HIGH, MAP_ERROR_HIGH, MAP_COUNT };
#define SSIM_MAPS(deep) (MAP_PRODUCT_HIGH + 2 * (deep))

/* The stabilising constants for a window of weight 1. */
typedef struct SsimConstants {
    float c1;
    float c2;
} SsimConstants;

VX_INLINE uint32_t ssim_map(uint32_t x, uint32_t y, int map)
{
    if (map <= MAP_Y)
        return map == MAP_X ? x : y;
    const uint32_t whole =
        map == MAP_PRODUCT || map == MAP_PRODUCT_HIGH ? x * y : (x - y) * (x - y);
    return map <= MAP_ERROR ? whole & 0xFFFF : whole >> 16;
}

/* The window along one axis, over SSIM_TAPS values. */
VX_INLINE uint32_t ssim_filter(const uint32_t *v)
{
    return 2 * (v[0] + v[8]) + 9 * (v[1] + v[7]) + 28 * (v[2] + v[6]) + 55 * (v[3] + v[5]) +
           68 * v[4];
}

/* The sum of the taps around position i that lie inside the picture. */
VX_INLINE uint32_t ssim_weight(int i, int length)
{
    uint32_t inside[SSIM_TAPS];
    VX_UNROLL
    for (int k = 0; k < SSIM_TAPS; k++)
        inside[k] = i + k >= SSIM_RADIUS && i + k < length + SSIM_RADIUS;
    return ssim_filter(inside);
}

/* By way of signed 32-bit conversions, which every vector unit has. */
VX_INLINE float ssim_float(uint64_t a)
{
    return (float)(int32_t)(a >> 33) * 0x1p33f +
           (float)(int32_t)((uint32_t)(a >> 2) & INT32_MAX) * 4;
}

/*
 * n (1 - SSIM) for a window of weight n with the filtered maps m. Each of SSIM's two factors is
 * taken as 1 minus a quotient, so that rounding errors shrink with the loss. The variances fit
 * 64 bits even where the terms that make them wrap.
 */
VX_INLINE int32_t ssim_loss(const uint32_t *m, bool deep, uint32_t n, SsimConstants constants)
{
    const uint32_t a = m[MAP_X];
    const uint32_t b = m[MAP_Y];
    const uint32_t gap = a > b ? a - b : b - a;
    const uint64_t means = (uint64_t)a * b;
    const uint64_t mean_error = (uint64_t)gap * gap;
    uint64_t covariance = (uint64_t)m[MAP_PRODUCT] * n - means;
    uint64_t error_variance = (uint64_t)m[MAP_ERROR] * n - mean_error;
    if (deep) {
        covariance += (uint64_t)m[MAP_PRODUCT_HIGH] * n << 16;
        error_variance += (uint64_t)m[MAP_ERROR_HIGH] * n << 16;
    }
    const float weight = (float)(int32_t)n;
    const float area = weight * weight;
    const float offset = ssim_float(mean_error);
    const float luminance =
        gpu_divide(offset, offset + 2 * ssim_float(means) + constants.c1 * area);
    const float structure =
        gpu_divide(ssim_float(error_variance),
                   ssim_float(error_variance + 2 * covariance) + constants.c2 * area);
    const float loss = luminance + structure * (1 - luminance);
    return (int32_t)(loss * (weight * SSIM_LOSS_UNIT) + 0.5f);
}
