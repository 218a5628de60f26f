/* Mean absolute error of luma. Its sums are one word for each input: the total error. */
#pragma once

#include "metric/metric.h"

typedef uint64_t MaeRowFunction(const uint8_t *reference, const uint8_t *distorted, int width,
                                bool deep);
VX_DECLARE_FORMS(MaeRowFunction, vx_mae_row);

VmafxStatus vx_mae_plan_gpu(const Pass *pass, GpuProgram *program, VmafxError *error);
