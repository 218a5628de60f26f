/* What the GPU kernels of float_moment and float_ansnr and their planner share. */
#pragma once

#include "metric/gpu_images.h"

/* A thread walks down STATISTICS_ROWS rows of one column. In float_moment, a group's z is its side.
 */
enum { STATISTICS_THREADS = 256, STATISTICS_ROWS = 16 };

typedef struct StatisticsArguments {
    GpuImages images;
    int depth;
    int inputs;
    uint64_t *sums; /* two for each side */
} StatisticsArguments;
