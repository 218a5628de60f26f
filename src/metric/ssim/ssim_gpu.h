/* What the GPU kernels of the three SSIMs and their planners share. */
#pragma once

#include "gpu/kernel.h"
#include "metric/ssim/ssim_formula.h"

/*
 * A group filters SSIM_COLUMNS columns vertically into local memory, and then across. In a window
 * kernel each thread makes SSIM_RUN neighbouring values in either direction. The tiles are narrower
 * than SSIM_COLUMNS by what the filter overhangs.
 */
enum {
    SSIM_THREADS = 256,
    SSIM_COLUMNS = 64,
    SSIM_LINES = SSIM_THREADS / SSIM_COLUMNS,
    SSIM_RUN = 4,
    SSIM_TILE_HEIGHT = SSIM_LINES * SSIM_RUN,
    SSIM_TILE_WIDTH = 56,
    FLOAT_SSIM_TILE_WIDTH = 52,
    SSIM_HALVE_TILE_WIDTH = 60,
};

/* The reference and the distorted inputs at one size. */
typedef struct SsimImages {
    GpuPlane reference;
    GpuPlane distorted;
    int width;
    int height;
    int sample_bytes; /* 1 or 2: integers, to be multiplied by `weight`; 4: floats */
    float weight;
} SsimImages;

/* group_z is the image: 0 for the reference, 1 + i for input i. */
typedef struct SsimShrinkArguments {
    SsimImages from;
    float *to; /* the images one after another, without gaps */
    int width;
    int height;
    int factor;
} SsimShrinkArguments;

/* Here and below, group_z is the input. */
typedef struct FloatSsimArguments {
    SsimImages images;
    unsigned wanted;
    uint64_t *sums; /* this level's terms for input 0 */
} FloatSsimArguments;

typedef struct SsimArguments {
    SsimImages images;
    SsimConstants constants;
    uint64_t *sums;
} SsimArguments;
