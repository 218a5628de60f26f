#include "metric/ciede/ciede.h"

#include <math.h>

#include "base/exact_math.h"

static VmafxStatus plan_pass(Pass *pass, VmafxError *error)
{
    const Format *format = &pass->format;
    VX_TRY(vx_require_plane_size(pass, true, 1, error));
    CiedePlan *ciede = pass->plan;
    ciede->shift_x = format->chroma != VMAFX_CHROMA_444;
    ciede->shift_y = format->chroma == VMAFX_CHROMA_420;

    const float step = (float)(1 << (format->depth - 8));
    ciede->luma = (SampleRange){16 * step, 1 / (219 * step)};
    ciede->chroma = (SampleRange){128 * step, 1 / (224 * step)};
    pass->measure = VX_PICK_FORM(pass->isa, vx_ciede_measure);
    pass->parts = vx_strip_count(pass, format->height[0], 8);
    pass->sums_size = pass->inputs * sizeof(uint64_t);
    pass->reference_planes = pass->distorted_planes = PLANES_ALL;
    return VMAFX_OK;
}

static void score(const Pass *pass, const void *sums, Subject subject, double *values)
{
    const double total = (double)((const uint64_t *)sums)[subject.input] / CIEDE_UNIT;
    const double mean = total / ((double)pass->format.width[0] * pass->format.height[0]);
    values[0] = mean > 0 ? 45 - 20 * vx_log10(mean) : INFINITY;
}

const Metric vx_metric_ciede = {
    .name = "ciede",
    .summary = "CIEDE2000 colour difference, on a scale where higher is better",
    .outputs = (const Output[]){{.name = "ciede2000"}, {0}},
    .plan_size = sizeof(CiedePlan),
    .plan = plan_pass,
    .plan_gpu = vx_ciede_plan_gpu,
    .score = score,
};
