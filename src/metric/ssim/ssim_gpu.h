/* What the GPU kernels of the three SSIMs and their planners share. */
#pragma once

#include "metric/gpu_images.h"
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

/* group_z is the image. */
typedef struct SsimShrinkArguments {
    GpuImages from;
    GpuImages to;
    int factor;
} SsimShrinkArguments;

/* Here and below, group_z is the input. */
typedef struct FloatSsimArguments {
    GpuImages images;
    unsigned wanted;
    uint64_t *sums; /* this level's terms for input 0 */
} FloatSsimArguments;

typedef struct SsimArguments {
    GpuImages images;
    SsimConstants constants;
    uint64_t *sums;
} SsimArguments;
