/* The mean colour difference of ITU-R BT.2124. */
#include "metric/delta_e_itp/delta_e_itp.h"

#include <string.h>

#include "base/exact_math.h"
#include "picture/matrices.h"

typedef struct ItpOptions {
    const char *transfer;
    const char *matrix;
    const char *range;
} ItpOptions;

static const Option options[] = {
    {.name = "transfer",
     .help = "the transfer of both inputs, over flags and tags",
     .type = OPTION_STRING,
     .offset = offsetof(ItpOptions, transfer),
     .choices = (const char *const[]){"pq", NULL},
     .merge = MERGE_REFUSE},
    {.name = "matrix",
     .help = "the matrix of both inputs, over flags and tags",
     .type = OPTION_STRING,
     .offset = offsetof(ItpOptions, matrix),
     .choices = (const char *const[]){"bt2020", "bt709", NULL},
     .merge = MERGE_REFUSE},
    {.name = "range",
     .help = "the range of both inputs, over flags and tags",
     .type = OPTION_STRING,
     .offset = offsetof(ItpOptions, range),
     .choices = (const char *const[]){"limited", "full", NULL},
     .merge = MERGE_REFUSE},
    {0},
};

static Colours forced_colours(const ItpOptions *given)
{
    Colours forced = {.transfer = given->transfer ? TRANSFER_PQ : 0};
    if (given->matrix)
        forced.matrix = strcmp(given->matrix, "bt709") == 0 ? MATRIX_BT709 : MATRIX_BT2020;
    if (given->range)
        forced.range = strcmp(given->range, "full") == 0 ? VMAFX_RANGE_FULL : VMAFX_RANGE_LIMITED;
    return forced;
}

static VmafxStatus plan_pass(Pass *pass, VmafxError *error)
{
    double to_cones[3][3]; /* which also makes PQ's peak 1 */
    for (int i = 0; i < 9; i++)
        to_cones[i / 3][i % 3] = vx_lms_of_light.m[i / 3][i % 3] / 100;
    const LightWish wish = {PRIMARIES_BT2020, (const double(*)[3])to_cones,
                            .habit = {forced_colours(pass->options[0]), .transfer = TRANSFER_PQ}};
    ItpPlan *plan = pass->plan;
    VX_TRY(vx_light_plan(pass, &wish, &plan->cones, error));
    for (int i = 0; i < OCTAVES; i++) {
        plan->roots.low[i] = (float)vx_pow(2, i * PQ_M1);
        plan->roots.high[i] = (float)vx_pow(2, (OCTAVES * i - 127) * PQ_M1);
    }
    pass->measure = VX_PICK_FORM(pass->isa, vx_delta_e_itp_measure);
    pass->parts = vx_strip_count(pass, pass->format.height[0], 8);
    pass->cost = 6;
    pass->sums_size = pass->inputs * sizeof(uint64_t);
    return VMAFX_OK;
}

static void score(const Pass *pass, const void *sums, Subject subject, double *values)
{
    const double total = (double)((const uint64_t *)sums)[subject.input] / ITP_UNIT;
    values[0] = 720 * total / ((double)pass->format.width[0] * pass->format.height[0]);
}

const Metric vx_metric_delta_e_itp = {
    .name = "delta_e_itp",
    .summary = "colour difference of HDR video (ITU-R BT.2124); lower is better",
    .options = options,
    .options_size = sizeof(ItpOptions),
    .outputs = (const Output[]){{.name = "delta_e_itp", .flags = OUTPUT_LOWER_IS_BETTER}, {0}},
    .plan_size = sizeof(ItpPlan),
    .reads_light = true,
    .plan = plan_pass,
    .plan_gpu = vx_delta_e_itp_plan_gpu,
    .score = score,
};
