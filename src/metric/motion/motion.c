/* Motion: the mean size of the blurred difference between frames of the reference. */
#include "metric/motion/motion.h"

#include <math.h>

#include "metric/motion/series.h"

// clang-format off
#define AVERAGE_OPTION \
    {"motion_moving_average", "mma", "average motion3 with the previous frame's", \
     OPTION_BOOL, .offset = MOTION_FIELD(moving_average)}
// clang-format on

static const Option option_table[] = {
    MOTION_BLEND_OPTIONS,
    {"motion_five_frame_window", "mffw", "compare frames two apart, for high frame rates",
     OPTION_BOOL, .offset = MOTION_FIELD(five_frames)},
    MOTION_SCALE_OPTIONS,
    AVERAGE_OPTION,
    MOTION_DEBUG_OPTION(0),
    {0},
};

static const Option v2_option_table[] = {
    MOTION_BLEND_OPTIONS, MOTION_SCALE_OPTIONS, AVERAGE_OPTION, {0}};

enum { OUT_SAD, OUT_MOTION2, OUT_MOTION3, OUT_DEBUG };

static const Output outputs[] = {
    {"VMAF_integer_feature_motion_sad_score", .flags = OUTPUT_BASE},
    {"integer_motion2", "VMAF_integer_feature_motion2_score", OUTPUT_SETTLED, .log_rank = 2},
    {"integer_motion3", "VMAF_integer_feature_motion3_score", OUTPUT_SETTLED, .log_rank = 2},
    {"integer_motion", "VMAF_integer_feature_motion_score", .wanted = vx_motion_wants_debug},
    {0},
};

static const Output v2_outputs[] = {
    {"VMAF_integer_feature_motion_v2_sad_score", .flags = OUTPUT_BASE},
    {"VMAF_integer_feature_motion2_v2_score", .flags = OUTPUT_SETTLED, .log_rank = 2},
    {"VMAF_integer_feature_motion3_v2_score", .flags = OUTPUT_SETTLED, .log_rank = 2},
    {0},
};

static bool shares(const void *options, const void *other_options)
{
    return vx_motion_lag(options) == vx_motion_lag(other_options);
}

static VmafxStatus plan_pass(Pass *pass, VmafxError *error)
{
    VX_TRY(vx_require_size(pass, MOTION_RADIUS + 1, MOTION_RADIUS + 1, error));
    pass->sums_size = sizeof(uint64_t);
    if (!vx_motion_plan_series(pass))
        return VMAFX_OK;

    Carver carver = {0};
    vx_motion_rows(&carver, pass->format.width[0]);
    pass->scratch_size = carver.used;
    pass->measure = VX_PICK_FORM(pass->isa, vx_motion_measure);
    pass->parts = vx_strip_count(pass, pass->format.height[0], 64);
    pass->reference_planes = PLANES_LUMA;
    pass->watches_reference = true;
    pass->reference_history = vx_motion_lag(pass->options[0]);
    return VMAFX_OK;
}

static void score(const Pass *pass, const void *sums, Subject subject, double *values)
{
    const MotionOptions *options = pass->options[subject.variant];
    const double area = (double)pass->format.width[0] * pass->format.height[0];
    const double mean = (double)*(const uint64_t *)sums / 256 / area;
    const bool zero = options->force_zero || subject.age < (uint32_t)vx_motion_lag(options);
    values[OUT_SAD] = zero ? 0 : fmin(mean * options->weight, options->cap);
    if (options->debug)
        values[OUT_DEBUG] = values[OUT_SAD];
}

static bool settle(const void *options, const Timeline *timeline, double *values)
{
    return vx_motion_settle(options, timeline, &values[OUT_MOTION2], &values[OUT_MOTION3]);
}

#define MOTION_STEPS                                                                               \
    .options_size = sizeof(MotionOptions), .shares = shares, .plan = plan_pass, .score = score,    \
    .plan_gpu = vx_motion_plan_gpu, .settle = settle

const Metric vx_metric_motion = {
    .name = "motion",
    .summary = "how much the reference changes from frame to frame",
    .options = option_table,
    .outputs = outputs,
    MOTION_STEPS,
};

const Metric vx_metric_motion_v2 = {
    .name = "motion_v2",
    .summary = "motion, under the names that the VMAFx fork gives it",
    .options = v2_option_table,
    .outputs = v2_outputs,
    MOTION_STEPS,
};
