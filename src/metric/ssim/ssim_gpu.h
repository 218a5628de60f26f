/* What ssim's GPU kernels and their planner share. */
#pragma once

#include "metric/gpu_images.h"
#include "metric/ssim/formula.h"
#include "metric/ssim/gpu_tile.h"

enum { SSIM_TILE_WIDTH = 56 };

/* A group takes one tile, for every input in turn. */
typedef struct SsimArguments {
    GpuImages images;
    int inputs;
    SsimConstants constants;
    uint64_t *sums;
} SsimArguments;
