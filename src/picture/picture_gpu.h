/* The arguments of the kernels that convert pictures and sum patches. */
#pragma once

#include "gpu/kernel.h"

#include "picture/formula.h"
#include "picture/recolouring.h"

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

VX_INLINE void store_quad(const OutputPlanes *to, int plane, int x, int y, const int *samples)
{
    uint8_t *row = to->data[plane] + (ptrdiff_t)y * to->stride[plane];
    uint32_t shifted[QUAD];
    GPU_UNROLL
    for (int i = 0; i < QUAD; i++)
        shifted[i] = (uint32_t)samples[i] << to->shift;
    const GpuWords2 halves = {
        {gpu_permute(shifted[0], shifted[1], 0x5410), gpu_permute(shifted[2], shifted[3], 0x5410)}};
    if (to->depth + to->shift > 8)
        gpu_store64(row + 2 * x, halves);
    else
        gpu_store32(row + x, gpu_permute(halves.word[0], halves.word[1], 0x6420));
}

typedef struct QuadPlace {
    int left;
    int y;
} QuadPlace;

VX_INLINE QuadPlace gather_place(GpuThread t)
{
    enum { ROW_THREADS = GATHER_TILE_WIDTH / QUAD };
    const QuadPlace place = {t.group_x * GATHER_TILE_WIDTH + t.index % ROW_THREADS * QUAD,
                             t.group_y * GATHER_TILE_HEIGHT + t.index / ROW_THREADS};
    return place;
}

typedef enum Gathering { GATHER_SAMPLES, GATHER_COLOURS, GATHER_NEUTRAL } Gathering;

typedef struct GatherArguments {
    Gathering gathering;
    const uint8_t *from[3]; /* each output's plane, or G, B and R */
    int stride[3];
    int step[3]; /* bytes to the next sample of a row */
    ColourMix mix[2];
    OutputPlanes to;
} GatherArguments;

typedef struct RecolourArguments {
    Recolouring how;
    ShownPicture from;
    int first_plane;
    int planes;
    OutputPlanes to;
} RecolourArguments;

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
    Squeeze squeeze;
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
