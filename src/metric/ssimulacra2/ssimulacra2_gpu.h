/* What SSIMULACRA 2's GPU kernels and their planner share. */
#pragma once

#include "metric/ssimulacra2/sums.h"
#include "picture/lighting_gpu.h"

/* One side's channels: at each scale three planes, whose rows are whole quads. */
typedef struct S2Layout {
    S2Pyramid pyramid;
    int pitch[S2_SCALES];
    size_t start[S2_SCALES + 1]; /* in floats */
} S2Layout;

/* A group makes one tile's channels at every scale. Layer z of the grid is side first_side + z. */
enum { S2_TILE_THREADS = 256, S2_TILE_WIDTH = 64, S2_TILE_HEIGHT = 32 };

typedef struct S2ChannelArguments {
    GpuLight cones;
    S2Layout layout;
    int first_side;
    float *reference;
    float *distorted;
} S2ChannelArguments;

/* A group measures a stack of cells, with a thread for each column that it reads. Along x the grid
 * has the stacks of every scale, and along y the channels. */
enum { S2_STACK_THREADS = S2_CELL_WIDTH + 2 * S2_RADIUS, S2_STACK_HEIGHT = 4 * S2_BAND };

typedef struct S2MapArguments {
    S2Layout layout;
    int first_stack[S2_SCALES + 1];
    const float *reference;
    const float *distorted;
    uint64_t *sums; /* of one input */
} S2MapArguments;
