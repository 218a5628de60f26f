/* What float_vif's GPU kernels and their planner share. */
#pragma once

#include "metric/filter/filter_gpu.h"
#include "metric/float_vif/formula.h"

/* A tile has a thread for each column, the filter's margins included, and FLOAT_VIF_RUN rows. */
enum { FLOAT_VIF_THREADS = 128, FLOAT_VIF_RUN = 8, FLOAT_VIF_VARIANTS = 8 };

VX_INLINE int float_vif_tile_width(int taps)
{
    return FLOAT_VIF_THREADS - (taps - 1);
}

/* One scale of every side, one after another: the reference, then each input. */
typedef struct FloatVifImages {
    float *samples;
    Extent size;
} FloatVifImages;

typedef struct FloatVifLoadArguments {
    GpuSource source[2]; /* [distorted] */
    Resampler resampler;
    FloatVifImages images;
} FloatVifLoadArguments;

typedef struct FloatVifArguments {
    FloatVifImages finer; /* what `images` is decimated from */
    FloatVifImages images;
    Gaussian filter;
    int scale;
    int inputs;
    int variant_count;
    FloatVifVariant variants[FLOAT_VIF_VARIANTS];
    uint64_t *sums;
} FloatVifArguments;
