/* The prescaling of SpEED and float_vif, as tables that every back end follows. */
#pragma once

#include "base/error.h"
#include "base/memory.h"

#define VX_MAX_RESAMPLE_TAPS 9

typedef enum ResampleMethod {
    RESAMPLE_NEAREST,
    RESAMPLE_BILINEAR,
    RESAMPLE_BICUBIC,
    RESAMPLE_LANCZOS,
    RESAMPLE_CROP, /* cuts, or extends by mirroring; no option names it */
} ResampleMethod;

/* For Option.choices. */
extern const char *const vx_resample_names[];
ResampleMethod vx_resample_method(const char *name);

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

static inline int vx_prescaled(int length, double factor)
{
    return (int)(length * factor + 0.5);
}

/* The least length that prescales to `needed`. */
int vx_least_before_prescale(int needed, double factor);

/* Output column i is columns[i] of the resampled plane; NULL gives them all. */
VmafxStatus vx_resampler_plan(Resampler *resampler, ResampleMethod method, Extent from, Extent to,
                              const int32_t *columns, int column_count, Arena *arena,
                              VmafxError *error);
