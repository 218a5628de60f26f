/* The arguments of the kernels that reformat pictures. */
#pragma once

#include "gpu/kernel.h"

#include "picture/reformat/stages.h"

/* One or two planes of one size. On its way in or out, a sample is rescaled. */
typedef struct Port {
    uint8_t *data[2];
    int stride[2];
    int depth;
    Rescale rescale;
} Port;

/* A thread makes a run of samples in a row. A group's z is its plane. */
enum { STAGE_THREADS = 256, STAGE_COLUMNS = 64, STAGE_ROWS = STAGE_THREADS / STAGE_COLUMNS };
enum { DOWN_RUN = 4, ACROSS_ROWS = 4 };

typedef struct StageArguments {
    Port from; /* a filter does not rescale what it reads */
    Port to;
    Filter filter;
    int width;
    int height;
} StageArguments;

/* A thread takes two columns, and goes down them two rows at a time. Where chroma is halved, the
 * group's first thread only serves its neighbour. */
enum { COLOUR_THREADS = 128, COLOUR_STEPS = 8 };

typedef struct ColourArguments {
    Port from[2]; /* luma and chroma */
    Port to[2];   /* without data: not wanted */
    ColourPath path;
    int width;
    int height;
    bool doubles;
    bool halves;
} ColourArguments;
