/* The arguments of the kernels that convert pictures and sum patches. */
#pragma once

#include "gpu/kernel.h"

#include "picture/formula.h"

/* A thread writes a quad: four samples in a row. A group's z is its plane among those of one size.
 */
enum { QUAD = 4, CONVERT_THREADS = 256 };
enum { GATHER_TILE_WIDTH = 64, GATHER_TILE_HEIGHT = CONVERT_THREADS * QUAD / GATHER_TILE_WIDTH };
enum { SCALE_TILE_WIDTH = 128, SCALE_TILE_HEIGHT = 32 };

typedef struct OutputPlanes {
    uint8_t *data[2];
    int stride[2];
    int width;
    int height;
    int depth; /* before the shift */
    int shift;
} OutputPlanes;

typedef enum Gathering { GATHER_SAMPLES, GATHER_COLOURS, GATHER_NEUTRAL } Gathering;

typedef struct GatherArguments {
    Gathering gathering;
    const uint8_t *from[3]; /* each output's plane, or G, B and R */
    int stride[3];
    int step[3]; /* bytes to the next sample of a row */
    ColourMix mix[2];
    OutputPlanes to;
} GatherArguments;

/* ScaleTaps, with their tables on the device. */
typedef struct GpuTaps {
    const int32_t *first;
    const int16_t *weight;
    int inputs;
    int count;
} GpuTaps;

typedef struct ScaleArguments {
    const uint8_t *from[2]; /* aligned to two samples */
    int stride[2];
    GpuTaps across;
    GpuTaps down;
    OutputPlanes to;
} ScaleArguments;

/* A group takes one band of one plane. */
typedef struct PatchArguments {
    GpuPlane luma;
    int32_t *sums;
    int width;
    int height;
    int depth;
} PatchArguments;
