/* Visual information fidelity in floating point, as the vmaf_float models read it. */
#include "metric/float_vif/float_vif.h"

#include <math.h>
#include <string.h>

#include "metric/filter/gaussian.h"

typedef struct FloatVifOptions {
    bool debug;
    double gain_limit;
    double kernel_scale;
    double prescale;
    const char *prescale_method;
    double least[FLOAT_VIF_SCALES];
    double noise;
    bool skip_scale0;
} FloatVifOptions;

// clang-format off
#define FIELD(name) offsetof(FloatVifOptions, name)
#define LEAST_OPTION(s) \
    {"vif_scale" #s "_min_val", "s" #s "miv", "the least value of scale " #s, \
     OPTION_DOUBLE, FIELD(least[s]), .max = 1}
// clang-format on

static const Option option_table[] = {
    {"debug", NULL, "also report the numerators, denominators and their overall ratio", OPTION_BOOL,
     FIELD(debug), .merge = MERGE_EITHER},
    {"vif_enhn_gain_limit", "egl", "the most credit for added contrast; 1 gives none",
     OPTION_DOUBLE, FIELD(gain_limit), .initial = 100, .min = 1, .max = 100},
    {"vif_kernelscale", "ks", "widens or narrows the filters", OPTION_DOUBLE, FIELD(kernel_scale),
     .initial = 1, .min = 0.1, .max = 4},
    {"vif_prescale", "ps", "resizes the frames first", OPTION_DOUBLE, FIELD(prescale), .initial = 1,
     .min = 0.1, .max = 4},
    {"vif_prescale_method", "pm", "how to resize", OPTION_STRING, FIELD(prescale_method),
     .initial_text = "nearest", .choices = vx_resample_names},
    LEAST_OPTION(1),
    LEAST_OPTION(2),
    LEAST_OPTION(3),
    {"vif_sigma_nsq", "snsq", "the variance of the neural noise", OPTION_DOUBLE, FIELD(noise),
     .initial = 2, .min = 1e-10, .max = 5},
    {"vif_skip_scale0", "ssclz", "report 0 for the finest scale", OPTION_BOOL,
     .offset = FIELD(skip_scale0)},
    {0},
};

static bool wants_debug(const void *options, const Format *format)
{
    (void)format;
    return ((const FloatVifOptions *)options)->debug;
}

enum { OUT_RATIO = FLOAT_VIF_SCALES, OUT_NUMERATOR, OUT_DENOMINATOR, OUT_SCALE_SUMS };

// clang-format off
#define SCALE_OUTPUT(s) {"vif_scale" #s, .key = "VMAF_feature_vif_scale" #s "_score"}
#define DEBUG_OUTPUT(name) {name, .wanted = wants_debug}
#define SUM_OUTPUTS(s) DEBUG_OUTPUT("vif_num_scale" #s), DEBUG_OUTPUT("vif_den_scale" #s)
static const Output outputs[] = {
    SCALE_OUTPUT(0), SCALE_OUTPUT(1), SCALE_OUTPUT(2), SCALE_OUTPUT(3),
    DEBUG_OUTPUT("vif"), DEBUG_OUTPUT("vif_num"), DEBUG_OUTPUT("vif_den"),
    SUM_OUTPUTS(0), SUM_OUTPUTS(1), SUM_OUTPUTS(2), SUM_OUTPUTS(3),
    {0},
};
// clang-format on

static VmafxStatus check(const void *options, VmafxError *error)
{
    const double kernel_scale = ((const FloatVifOptions *)options)->kernel_scale;
    return vx_check_kernel_scale("vif_kernelscale", kernel_scale, error);
}

static bool shares(const void *options, const void *other_options)
{
    const FloatVifOptions *a = options, *b = other_options;
    return a->kernel_scale == b->kernel_scale && a->prescale == b->prescale &&
           (a->prescale == 1 || strcmp(a->prescale_method, b->prescale_method) == 0);
}

static VmafxStatus plan_scales(Pass *pass, VmafxError *error)
{
    FloatVifPlan *own = pass->plan;
    const FloatVifOptions *options = pass->options[0];
    const Extent source = {pass->format.width[0], pass->format.height[0]};
    const Extent scaled = {vx_prescaled(source.width, options->prescale),
                           vx_prescaled(source.height, options->prescale)};
    int least = 0;
    for (int s = 0; s < FLOAT_VIF_SCALES; s++) {
        own->size[s] = (Extent){scaled.width >> s, scaled.height >> s};
        own->filter[s] = vx_gaussian((16 >> s) + 1, options->kernel_scale, 1);
        least = VX_MAX(least, (own->filter[s].count / 2 + 1) << s);
    }
    least = vx_least_before_prescale(least, options->prescale);
    VX_TRY(vx_require_size(pass, least, least, error));
    if (scaled.width == source.width && scaled.height == source.height)
        return VMAFX_OK;
    return vx_resampler_plan(&own->resampler, vx_resample_method(options->prescale_method), source,
                             scaled, NULL, 0, &pass->arena, error);
}

static VmafxStatus plan_pass(Pass *pass, VmafxError *error)
{
    VX_TRY(plan_scales(pass, error));
    FloatVifPlan *own = pass->plan;
    own->first_scale = 1;
    for (int v = 0; v < pass->variant_count; v++) {
        const FloatVifOptions *options = pass->options[v];
        const float noise = (float)options->noise;
        own->variants[v] =
            (FloatVifVariant){noise, (float)options->gain_limit, noise * noise / (255 * 255)};
        own->first_scale &= options->skip_scale0;
    }
    own->rows = VX_PICK_FORM(pass->isa, vx_row_operations);
    own->form = VX_PICK_FORM(pass->isa, vx_float_vif_form);

    pass->measure = vx_float_vif_measure;
    pass->parts = vx_strip_count(pass, own->size[0].height, 64);
    pass->scratch_size = vx_float_vif_scratch_size(pass);
    pass->sums_size =
        sizeof(int64_t) * float_vif_sum_at(1 + pass->inputs, 0, 0, pass->variant_count);
    pass->reference_planes = pass->distorted_planes = PLANES_LUMA;
    return VMAFX_OK;
}

static double sum_of(const Pass *pass, const int64_t *sums, int side, int scale, int variant)
{
    return (double)sums[float_vif_sum_at(side, scale, variant, pass->variant_count)] /
           FLOAT_VIF_UNITS;
}

static void score(const Pass *pass, const void *sums, Subject subject, double *values)
{
    const FloatVifOptions *options = pass->options[subject.variant];
    values[0] = values[OUT_NUMERATOR] = values[OUT_DENOMINATOR] = values[OUT_SCALE_SUMS] = 0;
    values[OUT_SCALE_SUMS + 1] = -1;
    for (int s = options->skip_scale0; s < FLOAT_VIF_SCALES; s++) {
        const double numerator = sum_of(pass, sums, 1 + subject.input, s, subject.variant);
        const double denominator = sum_of(pass, sums, 0, s, subject.variant);
        values[s] = s ? fmax(numerator / denominator, options->least[s]) : numerator / denominator;
        values[OUT_NUMERATOR] += values[OUT_SCALE_SUMS + 2 * s] = numerator;
        values[OUT_DENOMINATOR] += values[OUT_SCALE_SUMS + 2 * s + 1] = denominator;
    }
    values[OUT_RATIO] = values[OUT_NUMERATOR] / values[OUT_DENOMINATOR];
}

const Metric vx_metric_float_vif = {
    .name = "float_vif",
    .summary = "visual information fidelity at four scales, in floating point",
    .options = option_table,
    .options_size = sizeof(FloatVifOptions),
    .outputs = outputs,
    .plan_size = sizeof(FloatVifPlan),
    .check = check,
    .shares = shares,
    .plan = plan_pass,
    .plan_gpu = vx_float_vif_plan_gpu,
    .score = score,
};
