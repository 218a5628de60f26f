/* SSIMULACRA 2: structural error, ringing and lost detail in three channels at up to six scales. */
#pragma once

#include "metric/linear_light.h"
#include "metric/ssimulacra2/sums.h"

typedef struct S2Plan {
    S2Pyramid pyramid;
    LinearLight cones; /* gives the responses of the three kinds of cone */
    bool positive;     /* whether those of every side are, whatever its samples */
} S2Plan;

/* Strips start at multiples of this many rows, where every scale starts a band. */
static inline int s2_strip_step(const S2Pyramid *pyramid)
{
    return S2_BAND << (pyramid->scales - 1);
}

typedef struct S2Form {
    size_t (*scratch_size)(const Pass *pass);
    MeasureFunction *measure;
} S2Form;
VX_DECLARE_FORMS(const S2Form, vx_ssimulacra2);

/* Of device memory, for the channels of one side. */
size_t vx_ssimulacra2_side_bytes(const S2Pyramid *pyramid);
VmafxStatus vx_ssimulacra2_plan_gpu(const Pass *pass, GpuProgram *program, VmafxError *error);
