/* The sum of squared differences, which psnr and float_psnr both start from. */
#pragma once

#include "metric/metric.h"

/* One for each input. Planes outside pass->distorted_planes stay 0. */
typedef struct PsnrSums {
    uint64_t squared_error[3];
} PsnrSums;

/* Exact for any 16-bit samples, whatever `depth` promises. */
typedef uint64_t RowErrorFunction(const uint8_t *reference, const uint8_t *distorted, int width,
                                  int depth);
VX_DECLARE_FORMS(RowErrorFunction, vx_psnr_row);

/* Plans a pass that makes PsnrSums for `planes`. It does not use pass->plan. */
void vx_psnr_plan_planes(Pass *pass, unsigned planes);
VmafxStatus vx_psnr_plan_gpu(const Pass *pass, GpuProgram *program, VmafxError *error);
