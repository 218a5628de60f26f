/* The blur is linear, so the difference of two frames is blurred once in place of each frame. */
#pragma once

#include "metric/filter/rows.h"
#include "metric/float_motion/formula.h"
#include "metric/metric.h"

enum { FLOAT_MOTION_TAPS = 5 };

typedef struct FloatMotionPlan {
    Gaussian blur;
    int planes;
    Resampler halving[3]; /* without taps unless a variant adds the half size */
} FloatMotionPlan;

/* Rows from `first` to `end` of the difference of two planes. */
typedef struct FloatMotionStrip {
    FloatSource source;
    int height; /* of the planes */
    int first;
    int end;
} FloatMotionStrip;

/* Both add up sizes. */
typedef struct FloatMotionForm {
    uint64_t (*sum_row)(const float *row, int count);
    uint64_t (*sum_blurred)(const Gaussian *blur, const FloatMotionStrip *strip, void *scratch);
} FloatMotionForm;
VX_DECLARE_FORMS(const FloatMotionForm, vx_float_motion_form);

MeasureFunction vx_float_motion_measure;
size_t vx_float_motion_scratch_size(int width);
VmafxStatus vx_float_motion_plan_gpu(const Pass *pass, GpuProgram *program, VmafxError *error);
