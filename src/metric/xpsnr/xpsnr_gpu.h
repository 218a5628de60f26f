/* What XPSNR's GPU kernels and their planner share. */
#pragma once

#include "metric/xpsnr/formula.h"

/* A group takes one block. Layer 0 of the grid finds activity, and layer 1 + i input i's errors. */
enum { XPSNR_THREADS = 128 };

typedef struct XpsnrArguments {
    GpuPlane luma[3]; /* the reference's, by age */
    GpuPlane reference[3];
    GpuPlane distorted[3];
    Format format;
    XpsnrPlan plan;
    uint64_t *sums;
} XpsnrArguments;
