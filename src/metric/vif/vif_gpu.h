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

typedef struct VifArguments {
    GpuPlane reference;
    GpuPlane distorted;
    int width;
    int height;
    int shift; /* that left-justifies deep samples */
    int inputs;
    int variants;
    bool measured;    /* false: only make the next scale */
    uint8_t *smaller; /* the next scale of the reference, then of each input */
    size_t smaller_step;
    int smaller_stride;
    uint64_t *sums; /* this scale's block */
    VifLimit limits[VIF_MOST_VARIANTS];
} VifArguments;

#if !defined(__cplusplus)
static inline VifLimit vif_limit_of(double limit)
{
    int exponent;
    const uint64_t mantissa = (uint64_t)ldexp(frexp(limit, &exponent), 53);
    const float harmless = limit == floor(limit) ? 0 : (float)(limit * (1 - 0x1p-20));
    return (VifLimit){{mantissa, exponent - 53}, (uint32_t)limit, harmless};
}
#endif
