/* The means of luma and of its square. */
#include "metric/statistics/statistics.h"

static const Output outputs[] = {
    {.name = "float_moment_ref1st"},
    {.name = "float_moment_dis1st"},
    {.name = "float_moment_ref2nd"},
    {.name = "float_moment_dis2nd"},
    {0},
};

static void measure(const Pass *pass, const Frames *frames, int part, void *scratch, void *sums)
{
    (void)scratch;
    const StatisticsForm *form = vx_statistics_form(pass);
    const Format *format = &pass->format;
    const int end = vx_part_start(format->height[0], part + 1, pass->parts);
    for (int side = 0; side <= pass->inputs; side++) {
        for (int y = vx_part_start(format->height[0], part, pass->parts); y < end; y++)
            form->add_moments(vx_row(vx_luma_of_side(frames, side), y), format->width[0],
                              format->depth, (MomentSums *)sums + side);
    }
}

static VmafxStatus plan_pass(Pass *pass, VmafxError *error)
{
    (void)error;
    vx_plan_sides(pass, measure, sizeof(MomentSums));
    return VMAFX_OK;
}

static void score(const Pass *pass, const void *sums, Subject subject, double *values)
{
    const double area = vx_luma_area(&pass->format), squared_step = vx_squared_step(&pass->format);
    for (int distorted = 0; distorted < 2; distorted++) {
        const MomentSums *side = (const MomentSums *)sums + (distorted ? 1 + subject.input : 0);
        values[distorted] = (double)side->first / sqrt(squared_step) / area;
        values[2 + distorted] = (double)side->second / squared_step / area;
    }
}

const Metric vx_metric_float_moment = {
    .name = "float_moment",
    .summary = "the means of each side's luma and of its square",
    .outputs = outputs,
    .plan = plan_pass,
    .plan_gpu = vx_moment_plan_gpu,
    .score = score,
};
