/*
 * PSNR-HVS: the error of 8x8 DCT coefficients, weighted by contrast sensitivity and masked.
 *
 * A plane's terms go into one float32 running sum, whose rounding is part of the score. So each
 * plane is one part, and sums[3 * input + plane] holds the bits of that float.
 */
#pragma once

#include "metric/metric.h"
#include "metric/psnr_hvs/formula.h"

typedef struct HvsPlan {
    HvsWeights weights[3];
    int across[3]; /* blocks */
    int down[3];
} HvsPlan;

VX_DECLARE_FORMS(MeasureFunction, vx_psnr_hvs_measure);
VmafxStatus vx_psnr_hvs_plan_gpu(const Pass *pass, GpuProgram *program, VmafxError *error);
