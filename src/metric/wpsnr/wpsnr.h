#pragma once

#include "metric/metric.h"
#include "metric/wpsnr/formula.h"

VX_DECLARE_FORMS(MeasureFunction, vx_wpsnr_measure);
VmafxStatus vx_wpsnr_plan_gpu(const Pass *pass, GpuProgram *program, VmafxError *error);

/* The scratch memory is a row of weights, which chroma reads up to two vectors too far. */
enum { WPSNR_SPARE_WEIGHTS = 32 };
