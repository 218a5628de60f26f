/* Butteraugli. formula.h has the arithmetic and the layout of the sums. */
#pragma once

#include "metric/butteraugli/formula.h"
#include "metric/linear_light.h"
#include "metric/metric.h"

typedef struct ButteraugliPlan {
    LinearLight cones;
    int size_count; /* the full size, and the halved one unless the frame is too small */
    Axis columns[2];
    Axis rows[2];
} ButteraugliPlan;

typedef struct ButteraugliForm {
    size_t (*scratch_size)(const Pass *pass);
    MeasureFunction *measure;
} ButteraugliForm;

VX_DECLARE_FORMS(const ButteraugliForm, vx_butteraugli_form);
size_t vx_butteraugli_device_bytes(const ButteraugliPlan *plan);
VmafxStatus vx_butteraugli_plan_gpu(const Pass *pass, GpuProgram *program, VmafxError *error);
