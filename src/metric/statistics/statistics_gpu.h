/* What the GPU kernels of float_moment and float_ansnr and their planner share. */
#pragma once

#include "gpu/kernel.h"

/* A thread walks down STATISTICS_ROWS rows of one column. A group's z is its side. */
enum { STATISTICS_THREADS = 256, STATISTICS_ROWS = 16 };

typedef struct StatisticsArguments {
    GpuPlane reference;
    GpuPlane distorted;
    int width;
    int height;
    int depth;
    uint64_t *sums; /* two for each side */
} StatisticsArguments;
