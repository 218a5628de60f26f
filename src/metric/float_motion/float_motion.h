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

typedef uint64_t SumSizesFunction(const float *row, int count);
VX_DECLARE_FORMS(SumSizesFunction, vx_float_motion_sum);

MeasureFunction vx_float_motion_measure;
size_t vx_float_motion_scratch_size(int width);
VmafxStatus vx_float_motion_plan_gpu(const Pass *pass, GpuProgram *program, VmafxError *error);
