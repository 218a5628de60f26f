/* What VIF's GPU kernels and their planner share. */
#pragma once

#include "metric/vif/gpu_statistic.h"

/* A group measures one tile of one scale for all inputs, and makes the next scale's tile. */
enum {
    VIF_THREADS = 128,
    VIF_MARGIN = VIF_RADIUS(0),
    VIF_TILE_WIDTH = VIF_THREADS - 2 * VIF_MARGIN,
    VIF_TILE_HEIGHT = 16,
    VIF_MOST_VARIANTS = 8,
};

/*
 * With matrix units, a wave takes VIF_STEPS blocks of 16 by 16 pixels side by side, and a group's
 * waves are one above the other.
 */
enum {
    VIF_BLOCK = 16,
    VIF_STEPS = 5,
    VIF_MATRIX_WIDTH = VIF_STEPS * VIF_BLOCK,
    VIF_MATRIX_HEIGHT = VIF_THREADS / GPU_MATRIX_LANES * VIF_BLOCK,
};

/* A lane's share of the banded matrices that filter 32 samples. */
typedef struct VifBands {
    GpuWords4 low; /* the coefficients' low bytes, for 16 outputs */
    GpuWords4 high;
    GpuWords4 smaller; /* the next scale's for 8 outputs: low bytes, then high bytes */
} VifBands;

typedef struct VifArguments {
    const uint8_t *reference;
    const uint8_t *distorted;
    size_t input_step;
    int stride;
    int width;
    int height;
    int shift; /* that left-justifies deep samples */
    int inputs;
    int variants;
    bool measured;    /* false: only make the next scale */
    uint8_t *smaller; /* the next scale of the reference, then of each input; or NULL */
    size_t smaller_step;
    int smaller_stride;
    const VifBands *bands; /* for each lane */
    uint64_t *sums;        /* this scale's block */
    VifLimit limits[VIF_MOST_VARIANTS];
} VifArguments;

#ifndef GPU_ON_DEVICE
static inline VifLimit vif_limit_of(double limit)
{
    const double square = limit * limit;
    int exponent;
    const uint64_t mantissa = (uint64_t)ldexp(frexp(square, &exponent), 53);
    const uint32_t whole = square == floor(square) ? (uint32_t)square : 0;
    return (VifLimit){{mantissa, exponent - 53}, whole, UINT32_MAX / (uint32_t)square};
}
#endif
