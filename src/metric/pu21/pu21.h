/* The sums are a PuSums for each input. */
#pragma once

#include "metric/linear_light.h"
#include "metric/pu21/formula.h"

typedef struct PuPlan {
    LinearLight light; /* its first component is luminance in cd/m² */
    PuCurve curve;
} PuPlan;

/* The CPU works down one panel of columns at a time. Each input has a ring of its last rows. */
enum { PU_PANEL = 512 };

typedef struct PuRing {
    float sum[PU_TAPS][PU_PANEL + LIGHT_ROW_STEP];
    float difference[PU_TAPS][PU_PANEL + LIGHT_ROW_STEP];
} PuRing;

VX_DECLARE_FORMS(MeasureFunction, vx_pu21_measure);
VmafxStatus vx_pu21_plan_gpu(const Pass *pass, GpuProgram *program, VmafxError *error);
