#pragma once

#include "picture/lighting_gpu.h"

#include "metric/pu21/formula.h"

/* In both kernels a thread ends with a run of values in one row of its group's tile. */
enum { PU_THREADS = 256, PU_RUN = 4, PU_TILE_WIDTH = 128, PU_TILE_HEIGHT = 8 };

/* The whole runs of windows that lie within a tile's columns. */
enum { PU_TILE_WINDOWS = (PU_TILE_WIDTH - PU_MARGIN) / PU_RUN * PU_RUN };

typedef struct PuArguments {
    GpuLight light;
    PuCurve curve;
    int side;
    int width;
    int height;
    int pitch;        /* of the planes, in floats: a multiple of a run */
    float *reference; /* on the PU21 scale */
    float *distorted;
    uint64_t *sums; /* this side's PuSums */
} PuArguments;
