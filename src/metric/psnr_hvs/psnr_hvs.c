/* PSNR-HVS's descriptor. */
#include "metric/psnr_hvs/psnr_hvs.h"

#include "base/exact_math.h"

enum { MAX_DEPTH = 12, TRIANGLE = HVS_SIDE * (HVS_SIDE + 1) / 2 };

/* Contrast sensitivity of Y, Cb and Cr. It is symmetric, so each row starts at the diagonal. */
// clang-format off
static const float sensitivities[3][TRIANGLE] = {
    {1.6193873F, 2.2901595F, 2.0850976F, 1.4836609F, 1.0022751F, 0.678297F, 0.4662249F,
         0.32650915F,
     1.9432181F, 2.0479307F, 1.687311F, 1.2305667F, 0.8689203F, 0.6128099F, 0.4364058F,
     1.3432902F, 1.0920564F, 0.8757488F, 0.67088294F, 0.50173193F, 0.37250426F,
     0.7728198F, 0.60563636F, 0.48309407F, 0.38042945F, 0.29577404F,
     0.44899625F, 0.35288927F, 0.283007F, 0.22695135F,
     0.27032074F, 0.21501774F, 0.17408067F,
     0.16886954F, 0.13615394F,
     0.109083846F},
    {1.911131F, 2.460742F, 1.1828419F, 1.1498257F, 1.0501708F, 0.89801884F, 0.7472539F,
         0.61510557F,
     1.585293F, 1.2136325F, 1.3819003F, 1.3310019F, 1.1742855F, 0.99640435F, 0.8308904F,
     0.97871244F, 1.0262451F, 1.0314515F, 0.96006036F, 0.8498234F, 0.73122126F,
     0.8613175F, 0.8018211F, 0.7514376F, 0.6853985F, 0.60869473F,
     0.67655545F, 0.6055032F, 0.55002016F, 0.49580455F,
     0.5146744F, 0.45435348F, 0.4070503F,
     0.3892349F, 0.342354F,
     0.29553062F},
    {2.03872F, 2.6250234F, 1.2618095F, 1.1101979F, 1.0139775F, 0.86706936F, 0.72150046F,
         0.5939065F,
     1.6911286F, 1.1718057F, 1.3342743F, 1.28513F, 1.1338147F, 0.96206415F, 0.8022545F,
     0.94498193F, 0.9908764F, 0.9959034F, 0.92697275F, 0.820535F, 0.7060203F,
     0.8316329F, 0.7741871F, 0.7255399F, 0.66177684F, 0.58771664F,
     0.65323853F, 0.584635F, 0.53106415F, 0.47871706F,
     0.49693665F, 0.43869457F, 0.39302167F,
     0.37582025F, 0.33055505F,
     0.2853454F},
};
// clang-format on

static const Output outputs[] = {
    {.name = "psnr_hvs_y"},
    {.name = "psnr_hvs_cb"},
    {.name = "psnr_hvs_cr"},
    {.name = "psnr_hvs"},
    {0},
};

static void fill_weights(HvsWeights *weights, const float *triangle)
{
    for (int u = 0; u < HVS_SIDE; u++) {
        for (int v = u; v < HVS_SIDE; v++)
            weights->sensitivity[u * HVS_SIDE + v] = weights->sensitivity[v * HVS_SIDE + u] =
                *triangle++;
    }
    for (int i = 0; i < HVS_TERMS; i++) {
        const double scaled = 0.3885746225901003 * weights->sensitivity[i];
        weights->masking[i] = (float)(scaled * scaled);
    }
}

static VmafxStatus plan_pass(Pass *pass, VmafxError *error)
{
    const Format *format = &pass->format;
    if (format->depth > MAX_DEPTH)
        return vx_fail(error, VMAFX_ERROR_FRAME,
                       "psnr_hvs takes at most %d bits, and the videos have %d; convert them or "
                       "choose another metric",
                       MAX_DEPTH, format->depth);
    VX_TRY(vx_require_plane_size(pass, true, HVS_SIDE, error));

    HvsPlan *plan = pass->plan;
    for (int p = 0; p < 3; p++) {
        fill_weights(&plan->weights[p], sensitivities[p]);
        plan->across[p] = (format->width[p] - 1) / HVS_STEP;
        plan->down[p] = (format->height[p] - 1) / HVS_STEP;
    }
    pass->measure = VX_PICK_FORM(pass->isa, vx_psnr_hvs_measure);
    pass->parts = 3;
    pass->sums_size = 3 * sizeof(uint64_t) * pass->inputs;
    pass->reference_planes = pass->distorted_planes = PLANES_ALL;
    return VMAFX_OK;
}

static void score(const Pass *pass, const void *sums, Subject subject, double *values)
{
    const HvsPlan *plan = pass->plan;
    const int peak = (1 << pass->format.depth) - 1;
    double errors[3];
    for (int p = 0; p < 3; p++) {
        const float sum = gpu_bits_float((uint32_t)((const uint64_t *)sums)[3 * subject.input + p]);
        errors[p] =
            sum / (float)(HVS_TERMS * plan->across[p] * plan->down[p]) / (float)(peak * peak);
        values[p] = -10 * vx_log10(errors[p]);
    }
    values[3] = -10 * vx_log10(0.8 * errors[0] + 0.1 * (errors[1] + errors[2]));
}

const Metric vx_metric_psnr_hvs = {
    .name = "psnr_hvs",
    .summary = "PSNR of DCT coefficients, weighted and masked as the eye does",
    .outputs = outputs,
    .plan_size = sizeof(HvsPlan),
    .plan = plan_pass,
    .plan_gpu = vx_psnr_hvs_plan_gpu,
    .score = score,
};
