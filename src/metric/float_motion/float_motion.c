/* Motion in floating point, as the vmaf_float models read it. */
#include "metric/float_motion/float_motion.h"

#include <math.h>

#include "metric/motion/series.h"

static const Option option_table[] = {
    {"motion_add_scale1", "mdc", "add the motion at half the size", OPTION_BOOL,
     .offset = MOTION_FIELD(add_half_size)},
    {"motion_add_uv", "mau", "add the motion of Cb and Cr", OPTION_BOOL,
     .offset = MOTION_FIELD(add_chroma)},
    MOTION_BLEND_OPTIONS,
    {"motion_filter_size", "mfs", "the blur's taps: 1, 3, or 5 for any other value", OPTION_INT,
     MOTION_FIELD(filter_size), .initial = 5, .max = 9},
    MOTION_SCALE_OPTIONS,
    MOTION_DEBUG_OPTION(1),
    {0},
};

static bool is_forced(const void *options, const Format *format)
{
    (void)format;
    return ((const MotionOptions *)options)->force_zero;
}

static bool is_measured(const void *options, const Format *format)
{
    return !is_forced(options, format);
}

/* motion3 has two rows, since libvmaf's logs list it earlier when it is forced to zero. */
enum { OUT_MOTION2, OUT_MOTION3, OUT_FORCED_MOTION3, OUT_MOTION, OUT_UNCAPPED };

static const Output outputs[] = {
    {"motion2", "VMAF_feature_motion2_score", .flags = OUTPUT_SETTLED},
    {"motion3", "VMAF_feature_motion3_score", OUTPUT_SETTLED, .log_rank = 1, .wanted = is_measured},
    {"motion3", "VMAF_feature_motion3_score", OUTPUT_SETTLED, .wanted = is_forced},
    {"motion", "VMAF_feature_motion_score", .wanted = vx_motion_wants_debug},
    {"uncapped_motion", .flags = OUTPUT_BASE | OUTPUT_HIDDEN},
    {0},
};

static const Gaussian *blur_of(const MotionOptions *options)
{
    static const Gaussian blurs[] = {
        {1, {1}},
        {3, {0.166378498F, 0.667243004F, 0.166378498F}},
        {5, {0.054488685F, 0.244201342F, 0.402619947F, 0.244201342F, 0.054488685F}},
    };
    return &blurs[options->filter_size == 1 ? 0 : options->filter_size == 3 ? 1 : 2];
}

static bool shares(const void *options, const void *other_options)
{
    return blur_of(options) == blur_of(other_options);
}

static VmafxStatus check_format(const Pass *pass, bool chroma, VmafxError *error)
{
    if (chroma && pass->format.chroma == VMAFX_CHROMA_400)
        return vx_fail(error, VMAFX_ERROR_FRAME,
                       "motion_add_uv needs chroma, which 4:0:0 video lacks; leave the option out");
    return vx_require_plane_size(pass, chroma, FLOAT_MOTION_TAPS / 2 + 1, error);
}

static VmafxStatus plan_pass(Pass *pass, VmafxError *error)
{
    bool chroma = false, half_size = false;
    for (int v = 0; v < pass->variant_count; v++) {
        chroma |= ((const MotionOptions *)pass->options[v])->add_chroma;
        half_size |= ((const MotionOptions *)pass->options[v])->add_half_size;
    }
    VX_TRY(check_format(pass, chroma, error));
    pass->sums_size = sizeof(FloatMotionSums);

    FloatMotionPlan *own = pass->plan;
    own->blur = *blur_of(pass->options[0]);
    own->planes = chroma ? 3 : 1;
    for (int p = 0; half_size && p < own->planes; p++) {
        const Extent full = {pass->format.width[p], pass->format.height[p]};
        const Extent half = {VX_CEIL_DIV(full.width, 2), VX_CEIL_DIV(full.height, 2)};
        VX_TRY(vx_resampler_plan(&own->halving[p], RESAMPLE_BILINEAR, full, half, NULL, 0,
                                 &pass->arena, error));
    }
    if (!vx_motion_plan_series(pass))
        return VMAFX_OK;

    pass->measure = vx_float_motion_measure;
    pass->parts = vx_strip_count(pass, pass->format.height[0], 64);
    pass->scratch_size = vx_float_motion_scratch_size(pass->format.width[0]);
    pass->reference_planes = chroma ? PLANES_ALL : PLANES_LUMA;
    pass->reference_history = 1;
    return VMAFX_OK;
}

static double mean_size(uint64_t sum, int width, int height)
{
    return (double)sum / FLOAT_MOTION_UNITS / ((double)width * height);
}

static void score(const Pass *pass, const void *sums, Subject subject, double *values)
{
    const MotionOptions *options = pass->options[subject.variant];
    const FloatMotionPlan *own = pass->plan;
    double motion = 0;
    for (int p = 0; p < (options->add_chroma ? 3 : 1); p++) {
        const uint64_t *sizes = ((const FloatMotionSums *)sums)->size[p];
        motion += mean_size(sizes[0], pass->format.width[p], pass->format.height[p]);
        if (options->add_half_size)
            motion += mean_size(sizes[1], own->halving[p].x.count, own->halving[p].y.count);
    }
    values[OUT_UNCAPPED] = options->force_zero || subject.age == 0 ? 0 : motion * options->weight;
    values[OUT_MOTION] = fmin(values[OUT_UNCAPPED], options->cap);
}

static bool settle(const void *options, const Timeline *timeline, double *values)
{
    values[OUT_FORCED_MOTION3] = 0;
    return vx_motion_settle(options, timeline, &values[OUT_MOTION2], &values[OUT_MOTION3]);
}

const Metric vx_metric_float_motion = {
    .name = "float_motion",
    .summary = "how much the reference changes from frame to frame, in floating point",
    .options = option_table,
    .options_size = sizeof(MotionOptions),
    .outputs = outputs,
    .plan_size = sizeof(FloatMotionPlan),
    .shares = shares,
    .plan = plan_pass,
    .plan_gpu = vx_float_motion_plan_gpu,
    .score = score,
    .settle = settle,
};
