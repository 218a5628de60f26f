/* PSNR and SSIM of luminance on the PU21 scale (Mantiuk and Azimi, 2021). */
#include "metric/pu21/pu21.h"

#include <math.h>
#include <string.h>

#include "base/exact_math.h"

typedef struct PuOptions {
    const char *variant;
    const char *transfer;
} PuOptions;

static const char *const variants[] = {"banding_glare", "banding", "peaks", "peaks_glare", NULL};

// clang-format off
static const PuCurve curves[] = {
    {0.353487901F, 0.3734658629F, 8.277049286e-05F, 0.9062562627F, 0.09150303166F, 0.9099517204F, 596.3148142F},
    {1.070275272F, 0.4088273932F, 0.153224308F, 0.2520326168F, 1.063512885F, 1.14115047F, 521.4527484F},
    {1.043882782F, 0.6459495343F, 0.3194584211F, 0.374025247F, 1.114783422F, 1.095360363F, 384.9217577F},
    {816.885024F, 1479.463946F, 0.001253215609F, 0.9329636822F, 0.06746643971F, 1.573435413F, 419.6006374F},
};
// clang-format on

static const Option options[] = {
    {"variant", NULL, "the kind of visibility that the scale follows", OPTION_STRING,
     offsetof(PuOptions, variant), .initial_text = "banding_glare", .choices = variants,
     .merge = MERGE_REFUSE},
    {"transfer", NULL, "the transfer of both inputs, over flags and tags", OPTION_STRING,
     offsetof(PuOptions, transfer), .choices = (const char *const[]){"pq", NULL},
     .merge = MERGE_REFUSE},
    {0},
};

static VmafxStatus plan_pass(Pass *pass, VmafxError *error)
{
    static const double to_luminance[3][3] = {{26.27, 67.80, 5.93}};
    const PuOptions *given = pass->options[0];
    PuPlan *plan = pass->plan;
    const LightWish wish = {
        PRIMARIES_BT2020, to_luminance,
        .habit = {{.transfer = given->transfer ? TRANSFER_PQ : 0}, .transfer = TRANSFER_PQ}};
    VX_TRY(vx_require_size(pass, PU_TAPS, PU_TAPS, error));
    VX_TRY(vx_light_plan(pass, &wish, &plan->light, error));
    for (size_t i = 0; i < VX_COUNT(curves); i++) {
        if (strcmp(variants[i], given->variant) == 0)
            plan->curve = curves[i];
    }
    pass->measure = VX_PICK_FORM(pass->isa, vx_pu21_measure);
    pass->parts = vx_strip_count(pass, pass->format.height[0] - PU_MARGIN, 8 * PU_MARGIN);
    pass->scratch_size = pass->inputs * sizeof(PuRing);
    pass->cost = 7;
    pass->device_bytes = 2 * sizeof(float) * pass->format.width[0] * pass->format.height[0];
    pass->sums_size = pass->inputs * sizeof(PuSums);
    return VMAFX_OK;
}

static void score(const Pass *pass, const void *sums, Subject subject, double *values)
{
    const PuSums *own = (const PuSums *)sums + subject.input;
    const double width = pass->format.width[0];
    const double height = pass->format.height[0];
    const double error =
        ((double)own->error + (double)(int64_t)own->error_rest / PU_REST_UNIT) / PU_ERROR_UNIT;
    values[0] = 10 * vx_log10(256 * 256 / fmax(error / (width * height), 1e-10));
    values[1] = (double)(int64_t)own->similarity / PU_SIMILARITY_UNIT /
                ((width - PU_MARGIN) * (height - PU_MARGIN));
}

const Metric vx_metric_pu21 = {
    .name = "pu21",
    .summary = "PSNR and SSIM of HDR luminance, on a scale of equal visible steps",
    .options = options,
    .options_size = sizeof(PuOptions),
    .outputs = (const Output[]){{.name = "pu21_psnr"}, {.name = "pu21_ssim"}, {0}},
    .plan_size = sizeof(PuPlan),
    .reads_light = true,
    .plan = plan_pass,
    .plan_gpu = vx_pu21_plan_gpu,
    .score = score,
};
