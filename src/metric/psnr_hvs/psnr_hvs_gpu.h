/* What PSNR-HVS's GPU kernels and their planner share. A group's y is its plane. */
#pragma once

#include "metric/psnr_hvs/formula.h"

enum { HVS_TERM_THREADS = 64, HVS_SUM_THREADS = GPU_MAX_THREADS };

typedef struct HvsArguments {
    GpuPlane reference[3];
    GpuPlane distorted[3];
    int across[3];
    int blocks[3];
    int depth;
    int inputs;
    const HvsWeights *weights; /* for each plane */
    GpuWords4 *terms[3];       /* [input][term / 4][block] */
    uint64_t *sums;
} HvsArguments;
