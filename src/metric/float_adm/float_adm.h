/* Floating-point ADM: what the descriptor and the kernels share. */
#pragma once

#include "metric/float_adm/formula.h"
#include "metric/metric.h"

typedef struct FloatAdmPlan {
    AdmAxis columns[ADM_LEVELS];
    AdmAxis rows[ADM_LEVELS]; /* of the whole picture */
    SampleRange range;
    FloatAdmVariant variants[VX_MAX_VARIANTS];
} FloatAdmPlan;

VX_DECLARE_FORMS(MeasureFunction, vx_float_adm_measure);
size_t vx_float_adm_scratch_size(const Pass *pass);
VmafxStatus vx_float_adm_plan_gpu(const Pass *pass, GpuProgram *program, VmafxError *error);
