/* `ssim`. Its plan is SsimConstants, and its sums are one word of losses for each input. */
#pragma once

#include "metric/metric.h"
#include "metric/ssim/formula.h"

VX_DECLARE_FORMS(MeasureFunction, vx_ssim_measure);
size_t vx_ssim_scratch_size(void);
VmafxStatus vx_ssim_plan_gpu(const Pass *pass, GpuProgram *program, VmafxError *error);
