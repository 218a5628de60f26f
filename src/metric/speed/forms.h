/* SpEED's heavy loops, for each instruction set and for GPUs. */
#pragma once

#include "metric/speed/plan.h"

/* The views of a plane that are shifted by 0 to 4 samples each way. */
typedef struct SpeedViews {
    const float *samples;
    int pitch; /* at least 16 more than a view's width */
    Extent size;
    float mean[SPEED_ORDER];
} SpeedViews;

typedef struct SpeedMoments {
    double products[SPEED_ORDER][SPEED_PITCH];   /* only the lower triangle counts */
    double deviations[SPEED_BATCH][SPEED_PITCH]; /* scratch */
} SpeedMoments;

struct SpeedForm {
    /* Optional: the vertical anti-alias pass for scaled row y, at full or exactly half size. */
    void (*filter_columns)(const SpeedPlan *plan, const FloatSource *source, int y, float *out);

    /* Adds to zeroed products those of the views' deviations, position by position. */
    void (*add_products)(const SpeedViews *views, SpeedMoments *moments);
};
VX_DECLARE_FORMS(const SpeedForm, vx_speed_form);

__attribute__((nonnull)) MeasureFunction vx_speed_measure;
size_t vx_speed_measure_scratch_size(const SpeedPlan *plan);
VmafxStatus vx_speed_plan_gpu(const Pass *pass, GpuProgram *program, VmafxError *error);
