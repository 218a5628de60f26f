/* Visual information fidelity in fixed point: what the descriptor and the kernels share. */
#pragma once

#include "base/overrides.h"
#include "metric/metric.h"
#include "metric/vif/formula.h"

typedef struct VifPlan {
    int first_scale; /* 1 if every variant skips scale 0 */
    double gain_limit[VX_MAX_VARIANTS];
    const uint16_t *log_table; /* only for plain C */
} VifPlan;

/* Sets pass->measure and pass->scratch_size. */
typedef VmafxStatus VifPrepare(Pass *pass, VmafxError *error);
VX_DECLARE_FORMS_AND_OVERRIDES(VifPrepare, vx_vif_prepare);

VmafxStatus vx_vif_plan_gpu(const Pass *pass, GpuProgram *program, VmafxError *error);

/* Strips start at multiples of this, which are even rows of every scale. */
enum { VIF_STRIP_STEP = 16 };

static inline int vif_width(const Pass *pass, int scale)
{
    return pass->format.width[0] >> scale;
}

static inline int vif_height(const Pass *pass, int scale)
{
    return pass->format.height[0] >> scale;
}

static inline int vif_first_row(const Pass *pass, int scale, int part)
{
    if (part == pass->parts)
        return vif_height(pass, scale);
    const int steps = vif_height(pass, 0) / VIF_STRIP_STEP;
    return (vx_part_start(steps, part, pass->parts) * VIF_STRIP_STEP) >> scale;
}

/* Where a scale's block of sums starts. */
static inline int vif_block(const Pass *pass, int scale)
{
    return scale * VIF_BLOCK_WORDS(pass->inputs, pass->variant_count);
}
