/*
 * What Butteraugli's kernels and their planner share. Each stage is a launch from planes to planes.
 * The reference's bands stay, and the inputs take turns, so memory does not grow with their number.
 */
#pragma once

#include "metric/butteraugli/formula.h"
#include "picture/lighting_gpu.h"

/* A picture's bands; add the channel. The reference keeps its channel B in place of a low band. */
enum { BAND_LOW = 0, BAND_MID = 3, BAND_HIGH = 6, BAND_ULTRA = 8, BAND_ACTIVITY = 10, BANDS };

/* The stages write the first two sets of three planes in turn. */
enum {
    PLANE_CONES = 0,
    PLANE_CHANNELS = 3,
    PLANE_DETAILS = PLANE_CONES,
    PLANE_RESTS = PLANE_CHANNELS,
    PLANE_SHARP_ACTIVITY = PLANE_CONES,
    PLANE_MAP = PLANE_CONES,
    PLANE_P = 6,
    PLANE_Q = PLANE_P + BANDS,
    PLANE_COUNT = PLANE_Q + BANDS,
};

enum {
    THREADS = 256,

    /* A thread makes the cones of 4 x 2 pixels. */
    CONE_TILE_WIDTH = 128,
    CONE_TILE_HEIGHT = 16,

    /* A blurring group has a thread for each column, margins included, and holds this many rows of
     * all the planes that its stage needs at once. */
    HELD_ROWS = 24,
    LOW_TILE_WIDTH = THREADS - 2 * LOW_RADIUS,
    BLUR_TILE_WIDTH = THREADS - 2 * 8,

    /* A thread compares a run of POOL_ROWS pixels. */
    MAP_TILE_WIDTH = THREADS * POOL_ROWS / BAND_ROWS,
};

typedef struct GpuSize {
    Axis columns, rows; /* the planes' rows have the pitch of `columns` */
    float *planes;
} GpuSize;

typedef struct ButteraugliArguments {
    GpuLight cones;
    GpuSize sizes[2];
    int size_count;
    int side;
    uint64_t *sums; /* that side's */
} ButteraugliArguments;
