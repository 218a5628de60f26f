#include "metric/ssim/ssim.h"

static VmafxStatus plan_pass(Pass *pass, VmafxError *error)
{
    VX_TRY(vx_require_size(pass, 1, 1, error));
    const double peak = (1 << pass->format.depth) - 1;
    *(SsimConstants *)pass->plan =
        (SsimConstants){(float)(peak * peak * 0.01 * 0.01), (float)(peak * peak * 0.03 * 0.03)};
    pass->measure = VX_PICK_FORM(pass->isa, vx_ssim_measure);
    pass->parts = vx_strip_count(pass, pass->format.height[0], 16);
    pass->scratch_size = vx_ssim_scratch_size();
    pass->sums_size = pass->inputs * sizeof(uint64_t);
    pass->reference_planes = pass->distorted_planes = PLANES_LUMA;
    return VMAFX_OK;
}

static double total_weight(int length)
{
    double total = 0;
    for (int i = 0; i < length; i++)
        total += ssim_weight(i, length);
    return total;
}

static void score(const Pass *pass, const void *sums, Subject subject, double *values)
{
    const double loss = (double)((const uint64_t *)sums)[subject.input] / SSIM_LOSS_UNIT;
    values[0] =
        1 - loss / (total_weight(pass->format.width[0]) * total_weight(pass->format.height[0]));
}

const Metric vx_metric_ssim = {
    .name = "ssim",
    .summary = "structural similarity of luma at full size, from integer moments",
    .outputs = (const Output[]){{.name = "ssim"}, {0}},
    .plan_size = sizeof(SsimConstants),
    .plan = plan_pass,
    .plan_gpu = vx_ssim_plan_gpu,
    .score = score,
};
