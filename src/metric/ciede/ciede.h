/* CIEDE2000. The sums are one word for each input: the differences, in units of 1 / CIEDE_UNIT. */
#pragma once

#include "metric/ciede/formula.h"
#include "metric/metric.h"

VX_DECLARE_FORMS(MeasureFunction, vx_ciede_measure);
VmafxStatus vx_ciede_plan_gpu(const Pass *pass, GpuProgram *program, VmafxError *error);
