/* The descriptor: all that exists once, whichever form makes the sums. */
#include "metric/mae/mae.h"

typedef struct MaeOptions {
    double cap;
} MaeOptions;

static const Option option_table[] = {
    {"mae_max_val", "max", "the largest value reported", OPTION_DOUBLE, offsetof(MaeOptions, cap),
     .initial = 256, .max = 256},
    {0},
};

static const Output outputs[] = {{.name = "mae"}, {0}};

static void measure(const Pass *pass, const Frames *frames, int part, void *scratch, void *sums)
{
    (void)scratch;
    MaeRowFunction *row_error = VX_PICK_FORM(pass->isa, vx_mae_row);
    const Format *format = &pass->format;
    uint64_t *totals = sums;
    const int end = vx_part_start(format->height[0], part + 1, pass->parts);
    for (int y = vx_part_start(format->height[0], part, pass->parts); y < end; y++) {
        const uint8_t *reference = vx_row(vx_luma_of_side(frames, 0), y);
        for (int input = 0; input < pass->inputs; input++) {
            const uint8_t *distorted = vx_row(vx_luma_of_side(frames, 1 + input), y);
            totals[input] += row_error(reference, distorted, format->width[0], format->depth > 8);
        }
    }
}

static VmafxStatus plan_pass(Pass *pass, VmafxError *error)
{
    (void)error;
    pass->measure = measure;
    pass->parts = vx_strip_count(pass, pass->format.height[0], 64);
    pass->sums_size = pass->inputs * sizeof(uint64_t);
    pass->reference_planes = pass->distorted_planes = PLANES_LUMA;
    return VMAFX_OK;
}

static void score(const Pass *pass, const void *sums, Subject subject, double *values)
{
    const MaeOptions *options = pass->options[subject.variant];
    const double total = (double)((const uint64_t *)sums)[subject.input];
    const double area = (double)pass->format.width[0] * pass->format.height[0];
    values[0] = VX_MIN(total / area * vx_sample_step(pass->format.depth), options->cap);
}

const Metric vx_metric_mae = {
    .name = "mae",
    .summary = "mean absolute error of luma, in 8-bit steps",
    .options = option_table,
    .options_size = sizeof(MaeOptions),
    .outputs = outputs,
    .shares = vx_always_shares, /* the sums do not depend on the cap */
    .plan = plan_pass,
    .plan_gpu = vx_mae_plan_gpu,
    .score = score,
};
