/* The tables of filters and resamplers, which host code and GPU kernels both read. */
#pragma once

#include "base/common.h"

/* The longest Gaussian filter: float_vif's 17 taps, widened by the largest kernel scale. */
#define VX_MAX_TAPS 65
#define VX_MAX_RESAMPLE_TAPS 9

typedef struct Gaussian {
    int count;
    float taps[VX_MAX_TAPS];
} Gaussian;

/* Tap k of output i is at [k * pitch + i]. Outputs from `count` to `pitch` read sample 0. */
typedef struct ResampleAxis {
    int count;
    int pitch;
    int32_t *index;
    float *weight;
} ResampleAxis;

/* An output adds sample * (x weight * y weight) row by row, in one running sum. */
typedef struct Resampler {
    int taps;        /* on each axis; 0 where a plane is used as it is */
    bool normalised; /* the sum is divided by that of the weights */
    ResampleAxis x;
    ResampleAxis y;
} Resampler;

typedef struct Extent {
    int width;
    int height;
} Extent;
