/*
 * float_ssim and float_ms_ssim are one computation over a pyramid: the first has a single level,
 * which may be shrunk by averaging blocks, and the second has five.
 */
#pragma once

#include "metric/float_ssim/formula.h"
#include "metric/metric.h"

typedef struct SsimLevel {
    int width;
    int height;
    unsigned wanted; /* WANT_ flags */
} SsimLevel;

typedef struct SsimPlan {
    int factor;   /* a sample of level 0 is the sum of factor x factor samples, */
    float weight; /* times this */
    int level_count;
    SsimLevel levels[SSIM_LEVELS];
} SsimPlan;

/* One for each input. */
typedef struct SsimSums {
    int64_t terms[SSIM_LEVELS][TERM_COUNT];
} SsimSums;

VX_DECLARE_FORMS(MeasureFunction, vx_float_ssim_measure);
size_t vx_float_ssim_scratch_size(const Pass *pass);
VmafxStatus vx_float_ssim_plan_gpu(const Pass *pass, GpuProgram *program, VmafxError *error);
