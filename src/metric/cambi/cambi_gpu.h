/* What CAMBI's GPU kernels and their planner share. A group's z is always the picture. */
#pragma once

#include "gpu/kernel.h"

#include "metric/cambi/formula.h"

enum {
    CAMBI_THREADS = 256,
    CAMBI_MASK_WIDTH = 64, /* of a group's tile, before any halving */
    CAMBI_MASK_HEIGHT = 32,
    CAMBI_FILTER_WIDTH = 64,
    CAMBI_FILTER_HEIGHT = 16,
    CAMBI_TILE = 32, /* the side of a tile of banding values */
    CAMBI_CHUNK = 8, /* samples in a wide load */
};

/* Marked samples. Once filtered, those between the width and the stride are not flat. */
typedef struct CambiPlane {
    uint16_t *data;
    int width;
    int height;
    int stride; /* a multiple of CAMBI_CHUNK */
} CambiPlane;

VX_INLINE uint16_t *plane_row(const CambiPlane *plane, int picture, int y)
{
    return plane->data + ((size_t)picture * plane->height + y) * plane->stride;
}

/* For each picture and scale; starts as zeros. */
typedef struct CambiPool {
    uint64_t total;
    uint32_t count; /* of the values that are not 0 */
    uint32_t tally[CAMBI_KEY_DIGITS][CAMBI_DIGITS];
} CambiPool;

typedef struct CambiMaskArguments {
    GpuPlane luma;
    const int32_t *column_from; /* or NULL */
    const int32_t *row_from;
    int width;
    int height;
    int depth;
    int flat_threshold;
    bool smooth;
    bool halve;
    CambiPlane to;
} CambiMaskArguments;

typedef struct CambiFilterArguments {
    CambiPlane from;
    CambiPlane to;
    bool halve;
} CambiFilterArguments;

/* A group's x numbers the tiles of all scales, the smallest scale first: its tiles take longest. */
typedef struct CambiScoreArguments {
    CambiPlane plane[CAMBI_SCALES];
    CambiScale scale[CAMBI_SCALES];
    int first_tile[CAMBI_SCALES];
    CambiSteps steps;
    int window;
    const float *reciprocals;
    CambiPool *pools;
    float *values;       /* those that are not 0, from each scale's start */
    float *heat;         /* or NULL */
    size_t picture_step; /* in both of them */
} CambiScoreArguments;

/* A group's y is the scale. Each round finds a digit of the last pooled value; one more sums. */
typedef struct CambiPoolArguments {
    CambiScale scale[CAMBI_SCALES];
    CambiPool *pools;
    const float *values;
    size_t picture_step;
    uint64_t *sums;
    int groups; /* for each scale */
    int round;
} CambiPoolArguments;
