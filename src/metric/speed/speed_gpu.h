/* What SpEED's GPU kernels and their planner share. */
#pragma once

#include "metric/filter/filter_gpu.h"

/* A group makes SPEED_THREADS / taps samples of one small row. Its position is (samples, row,
 * plane), with the planes in the order of the sums. */
enum { SPEED_THREADS = 128, SPEED_USUAL_TAPS = 9 };

typedef struct SpeedArguments {
    GpuSource source[2][2]; /* [distorted][pair] */
    Resampler resampler;
    Gaussian anti_alias;
    Extent scaled;
    Extent small;
    int shrink;
    int small_pitch;
    int pairs;
    float *planes;
} SpeedArguments;
