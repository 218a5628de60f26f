/* The sums are one word for each input. */
#pragma once

#include "metric/delta_e_itp/formula.h"
#include "metric/linear_light.h"

typedef struct ItpPlan {
    LinearLight cones; /* L, M and S, in units of 10000 cd/m² */
    ItpRoots roots;
} ItpPlan;

VX_DECLARE_FORMS(MeasureFunction, vx_delta_e_itp_measure);
VmafxStatus vx_delta_e_itp_plan_gpu(const Pass *pass, GpuProgram *program, VmafxError *error);
