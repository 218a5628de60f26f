/* The prescaling of SpEED and float_vif, as tables that every back end follows. */
#pragma once

#include "base/error.h"
#include "base/memory.h"
#include "metric/filter/tables.h"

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
