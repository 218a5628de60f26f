/* The descriptors of speed_chroma and speed_temporal. */
#include "metric/speed/compare.h"
#include "metric/speed/forms.h"

#include <math.h>
#include <string.h>

// clang-format off
#define FIELD(name) offsetof(SpeedOptions, name)
#define COMMON_OPTIONS \
    {"speed_kernelscale", "ks", "widens or narrows the filters", \
     OPTION_DOUBLE, FIELD(kernel_scale), .initial = 1, .min = 0.1, .max = 4}, \
    {"speed_max_val", "mxv", "the largest value of speed_chroma", \
     OPTION_DOUBLE, FIELD(cap), .initial = 1000, .max = 1000}, \
    {"speed_nn_floor", "nnf", "how far above the noise a block must be to count", \
     OPTION_DOUBLE, FIELD(noise_floor), .max = 1}, \
    {"speed_prescale", "ps", "resizes the planes first", \
     OPTION_DOUBLE, FIELD(prescale), .initial = 1, .min = 0.1, .max = 4}, \
    {"speed_prescale_method", "psm", "how to resize", OPTION_STRING, FIELD(prescale_method), \
     .initial_text = "nearest", .choices = vx_resample_names}, \
    {"speed_sigma_nn", "snn", "the variance of the neural noise", \
     OPTION_DOUBLE, FIELD(neural_noise), .initial = 0.29, .min = 0.1, .max = 2}
// clang-format on

static const Option chroma_options[] = {
    COMMON_OPTIONS,
    {"speed_weight_var_mode", "wvm", "which side's variance weights each entropy", OPTION_INT,
     FIELD(weight_mode), .max = 6},
    {0},
};

static const Option temporal_options[] = {
    COMMON_OPTIONS,
    {"speed_use_ref_diff", "urd", "subtract the reference from the earlier distorted frame",
     OPTION_BOOL, .offset = FIELD(against_reference)},
    {0},
};

static const Output chroma_outputs[] = {
    {"speed_chroma_u", .key = "Speed_chroma_feature_speed_chroma_u_score",
     .flags = OUTPUT_LOWER_IS_BETTER},
    {"speed_chroma_v", .key = "Speed_chroma_feature_speed_chroma_v_score",
     .flags = OUTPUT_LOWER_IS_BETTER},
    {"speed_chroma_uv", .key = "Speed_chroma_feature_speed_chroma_uv_score",
     .flags = OUTPUT_LOWER_IS_BETTER},
    {0},
};

static const Output temporal_outputs[] = {
    {"speed_temporal", .key = "Speed_temporal_feature_speed_temporal_score",
     .flags = OUTPUT_LOWER_IS_BETTER},
    {0},
};

static VmafxStatus check(const void *options, VmafxError *error)
{
    const double kernel_scale = ((const SpeedOptions *)options)->kernel_scale;
    return vx_check_kernel_scale("speed_kernelscale", kernel_scale, error);
}

static bool shares(const void *options, const void *other_options)
{
    const SpeedOptions *a = options, *b = other_options;
    return a->kernel_scale == b->kernel_scale && a->prescale == b->prescale &&
           a->against_reference == b->against_reference &&
           (a->prescale == 1 || strcmp(a->prescale_method, b->prescale_method) == 0);
}

static VmafxStatus plan_columns(Pass *pass, VmafxError *error)
{
    SpeedPlan *plan = pass->plan;
    const SpeedOptions *options = pass->options[0];
    const int taps = plan->anti_alias.count, count = taps * plan->small.width;
    plan->columns = vx_arena_alloc(&pass->arena, sizeof(int32_t) * count);
    if (!plan->columns)
        return vx_out_of_memory(error);
    for (int i = 0; i < count; i++) {
        const int column = i % plan->small.width * SPEED_SHRINK + i / plan->small.width - taps / 2;
        plan->columns[i] = vx_mirror(column, plan->scaled.width);
    }

    const Extent from = plan->source, to = plan->scaled;
    if (from.width == to.width && from.height == to.height)
        return VMAFX_OK;
    const ResampleMethod method = fabs(options->prescale - 1) < 0.001
                                      ? RESAMPLE_CROP
                                      : vx_resample_method(options->prescale_method);
    plan->halved =
        method == RESAMPLE_BILINEAR && from.width == 2 * to.width && from.height == 2 * to.height;
    return vx_resampler_plan(&plan->resampler, method, from, to, plan->columns, count, &pass->arena,
                             error);
}

static VmafxStatus plan_planes(Pass *pass, int plane, VmafxError *error)
{
    SpeedPlan *plan = pass->plan;
    const SpeedOptions *options = pass->options[0];
    const Format *format = &pass->format;
    const int least = vx_least_before_prescale(SPEED_SHRINK * SPEED_BLOCK, options->prescale);
    VX_TRY(vx_require_plane_size(pass, plane > 0, least, error));

    plan->source = (Extent){format->width[plane], format->height[plane]};
    plan->scaled = (Extent){vx_prescaled(plan->source.width, options->prescale),
                            vx_prescaled(plan->source.height, options->prescale)};
    plan->small = (Extent){plan->scaled.width / SPEED_SHRINK, plan->scaled.height / SPEED_SHRINK};
    plan->blocks = (Extent){plan->small.width / SPEED_BLOCK, plan->small.height / SPEED_BLOCK};
    plan->small_pitch = VX_ROUND_UP(plan->small.width, 2);
    plan->anti_alias = vx_gaussian(9, options->kernel_scale, 2);
    plan->local_mean = vx_gaussian(2, options->kernel_scale, 1);
    plan->rows = VX_PICK_FORM(pass->isa, vx_row_operations);
    plan->form = VX_PICK_FORM(pass->isa, vx_speed_form);
    VX_TRY(plan_columns(pass, error));

    pass->measure = vx_speed_measure;
    pass->parts = vx_strip_count(pass, plan->small.height, 8);
    pass->scratch_size =
        VX_MAX(vx_speed_measure_scratch_size(plan), vx_speed_digest_scratch_size(pass));
    pass->sums_size = vx_speed_result_at(pass, pass->inputs, 0);
    pass->reference_planes = pass->distorted_planes = plane ? PLANES_CHROMA : PLANES_LUMA;
    return VMAFX_OK;
}

static VmafxStatus plan_chroma(Pass *pass, VmafxError *error)
{
    ((SpeedPlan *)pass->plan)->pairs = 2;
    return plan_planes(pass, 1, error);
}

static VmafxStatus plan_temporal(Pass *pass, VmafxError *error)
{
    *(SpeedPlan *)pass->plan = (SpeedPlan){.temporal = true, .pairs = 1};
    pass->reference_history = pass->distorted_history = 1;
    return plan_planes(pass, 0, error);
}

/* Warnings are given here, since only `score` knows which frames count. */
static const SpeedResult *take_result(const Pass *pass, const void *sums, Subject subject)
{
    const size_t at = vx_speed_result_at(pass, subject.input, subject.variant);
    const SpeedResult *result = (const void *)((const uint8_t *)sums + at);
    if (result->singular[0] || result->singular[1])
        vx_warn(pass->warnings, vx_input_number(pass, subject.input), "singular",
                "%s: some planes are too flat or too small to model, and score 0",
                pass->metric->name);
    if (isnan(result->score[0]) || isnan(result->score[1]))
        vx_warn(pass->warnings, vx_input_number(pass, subject.input), "ill_conditioned",
                "%s: some planes are too regular to model, and their scores mean nothing",
                pass->metric->name);
    return result;
}

static void score_chroma(const Pass *pass, const void *sums, Subject subject, double *values)
{
    const SpeedResult *result = take_result(pass, sums, subject);
    const double cap = ((const SpeedOptions *)pass->options[subject.variant])->cap;
    const float u = result->score[0], v = result->score[1];
    const float scores[] = {u, v, result->singular[0] ? v : result->singular[1] ? u : (u + v) / 2};
    for (size_t i = 0; i < VX_COUNT(scores); i++)
        values[i] = scores[i] < cap ? scores[i] : cap;
}

static void score_temporal(const Pass *pass, const void *sums, Subject subject, double *values)
{
    values[0] = subject.age == 0 ? 0 : take_result(pass, sums, subject)->score[0];
}

#define SPEED_STEPS                                                                                \
    .options_size = sizeof(SpeedOptions), .plan_size = sizeof(SpeedPlan), .check = check,          \
    .shares = shares, .plan_gpu = vx_speed_plan_gpu, .digest = vx_speed_digest

const Metric vx_metric_speed_chroma = {
    .name = "speed_chroma",
    .summary = "loss of coarse detail in the chroma planes (SpEED)",
    .options = chroma_options,
    .outputs = chroma_outputs,
    .plan = plan_chroma,
    .score = score_chroma,
    SPEED_STEPS,
};

const Metric vx_metric_speed_temporal = {
    .name = "speed_temporal",
    .summary = "loss of coarse detail in the difference between frames (SpEED)",
    .options = temporal_options,
    .outputs = temporal_outputs,
    .plan = plan_temporal,
    .score = score_temporal,
    SPEED_STEPS,
};
