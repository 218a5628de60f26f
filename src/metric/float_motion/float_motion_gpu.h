/* What float_motion's GPU kernels and their planner share. */
#pragma once

#include "metric/filter/filter_gpu.h"

/* A thread takes one column of a tile; two on each side are only its margins. */
enum {
    FLOAT_MOTION_THREADS = 128,
    FLOAT_MOTION_RADIUS = 2,
    FLOAT_MOTION_TILE_WIDTH = FLOAT_MOTION_THREADS - 2 * FLOAT_MOTION_RADIUS,
    FLOAT_MOTION_TILE_HEIGHT = 16,
};

typedef struct FloatMotionArguments {
    GpuSource source;
    Extent size;
    float taps[2 * FLOAT_MOTION_RADIUS + 1]; /* a shorter filter has zeros around it */
    Resampler halving;
    float *blurred;  /* kept only for halving; else NULL */
    uint64_t *sizes; /* at full and at half size */
} FloatMotionArguments;
