/* What motion's GPU kernels and their planner share. */
#pragma once

#include "gpu/kernel.h"

/* A thread takes a cell of 4 by 8 pixels. The outer cells of a tile's row are only its margins. */
enum {
    MOTION_THREADS = 128,
    MOTION_CELL_WIDTH = 4,
    MOTION_CELL_HEIGHT = 8,
    MOTION_CELLS = 64,
    MOTION_TILE_WIDTH = (MOTION_CELLS - 2) * MOTION_CELL_WIDTH,
    MOTION_TILE_HEIGHT = MOTION_THREADS / MOTION_CELLS * MOTION_CELL_HEIGHT,
};

typedef struct MotionArguments {
    GpuPlane earlier;
    GpuPlane later;
    int width;
    int height;
    int depth;
    uint64_t *sum;
} MotionArguments;
