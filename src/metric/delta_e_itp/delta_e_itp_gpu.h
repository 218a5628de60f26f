#pragma once

#include "picture/lighting_gpu.h"

#include "metric/delta_e_itp/formula.h"

/* A thread takes a run of pixels in one row. */
enum { ITP_THREADS = 256, ITP_RUN = 4, ITP_TILE_WIDTH = 128 };
enum { ITP_TILE_HEIGHT = ITP_THREADS * ITP_RUN / ITP_TILE_WIDTH };

typedef struct ItpArguments {
    GpuLight light;
    const ItpRoots *roots;
    uint64_t *sums;
    int inputs;
    int width;
    int height;
} ItpArguments;
