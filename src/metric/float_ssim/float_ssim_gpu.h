/* What the GPU kernels of float_ssim and float_ms_ssim and their planner share. */
#pragma once

#include "metric/float_ssim/formula.h"
#include "metric/gpu_images.h"
#include "metric/ssim/gpu_tile.h"

enum { FLOAT_SSIM_TILE_WIDTH = 52, SSIM_HALVE_TILE_WIDTH = 60 };

/* group_z is the side. */
typedef struct SsimShrinkArguments {
    GpuImages from;
    GpuImages to;
    int factor;
} SsimShrinkArguments;

/* A group takes one tile, for every input in turn. */
typedef struct FloatSsimArguments {
    GpuImages images;
    int inputs;
    unsigned wanted;
    uint64_t *sums; /* this level's terms for input 0 */
} FloatSsimArguments;
