#include "metric/vif/vif.h"

enum { LEAST_SIZE = 16, LEAST_STRIP_ROWS = 64 };

typedef struct VifOptions {
    double gain_limit;
    bool skip_scale0;
    bool debug;
} VifOptions;

static const Option option_table[] = {
    {.name = "debug",
     .help = "also report the numerators and denominators",
     .type = OPTION_BOOL,
     .offset = offsetof(VifOptions, debug),
     .merge = MERGE_EITHER},
    {.name = "vif_enhn_gain_limit",
     .tag = "egl",
     .help = "the most gain that enhancement is credited with; 1 credits none",
     .type = OPTION_DOUBLE,
     .offset = offsetof(VifOptions, gain_limit),
     .initial = 100,
     .min = 1,
     .max = 100},
    {.name = "vif_skip_scale0",
     .tag = "ssclz",
     .help = "leave out the full-size scale",
     .type = OPTION_BOOL,
     .offset = offsetof(VifOptions, skip_scale0)},
    {0},
};

static bool debugging(const void *options, const Format *format)
{
    (void)format;
    return ((const VifOptions *)options)->debug;
}

enum { OUT_SCORES, OUT_TOTAL = VIF_SCALES, OUT_NUMERATOR, OUT_DENOMINATOR, OUT_FRACTIONS };

// clang-format off
#define SCORE(s) {.name = "integer_vif_scale" #s, .key = "VMAF_integer_feature_vif_scale" #s "_score"}
#define DETAIL(suffix) {.name = "integer_vif" suffix, .wanted = debugging}
#define FRACTION(s) DETAIL("_num_scale" #s), DETAIL("_den_scale" #s)
static const Output outputs[] = {
    SCORE(0), SCORE(1), SCORE(2), SCORE(3),
    DETAIL(""), DETAIL("_num"), DETAIL("_den"),
    FRACTION(0), FRACTION(1), FRACTION(2), FRACTION(3),
    {0},
};
// clang-format on

static VmafxStatus plan(Pass *pass, VmafxError *error)
{
    VX_TRY(vx_require_size(pass, LEAST_SIZE, LEAST_SIZE, error));
    VifPlan *vif = pass->plan;
    vif->first_scale = 1;
    for (int variant = 0; variant < pass->variant_count; variant++) {
        const VifOptions *options = pass->options[variant];
        vif->gain_limit[variant] = options->gain_limit;
        if (!options->skip_scale0)
            vif->first_scale = 0;
    }
    pass->parts = vx_strip_count(pass, vif_height(pass, 0), LEAST_STRIP_ROWS);
    pass->sums_size = vif_block(pass, VIF_SCALES) * sizeof(int64_t);
    pass->reference_planes = pass->distorted_planes = PLANES_LUMA;
    return VX_PICK_FORM_OR_OVERRIDE(pass->isa, vx_vif_prepare)(pass, error);
}

typedef struct Fraction {
    float numerator;
    float denominator;
} Fraction;

static Fraction fraction_of_scale(const Pass *pass, const int64_t *sums, Subject subject, int scale)
{
    const int64_t *block = sums + vif_block(pass, scale);
    const int variants = pass->variant_count;
    const int64_t pixels = (int64_t)vif_width(pass, scale) * vif_height(pass, scale);
    const double flat = (double)(pixels - block[VIF_TEXTURED]);
    const double flat_variance = (double)block[VIF_FLAT_VARIANCE(subject.input, variants)];
    const double kept = (double)block[VIF_NUMERATOR(subject.input, variants, subject.variant)];
    return (Fraction){(float)(kept / VIF_LOG_ONE + (flat - flat_variance / 16384 / 65025)),
                      (float)((double)block[VIF_DENOMINATOR] / VIF_LOG_ONE + flat)};
}

static void score(const Pass *pass, const void *sums, Subject subject, double *values)
{
    const VifOptions *options = pass->options[subject.variant];
    double numerator = 0;
    double denominator = 0;
    values[OUT_SCORES] = values[OUT_FRACTIONS] = 0;
    values[OUT_FRACTIONS + 1] = -1;
    for (int scale = options->skip_scale0; scale < VIF_SCALES; scale++) {
        const Fraction fraction = fraction_of_scale(pass, sums, subject, scale);
        values[OUT_SCORES + scale] = fraction.numerator / fraction.denominator;
        values[OUT_FRACTIONS + 2 * scale] = fraction.numerator;
        values[OUT_FRACTIONS + 2 * scale + 1] = fraction.denominator;
        numerator += fraction.numerator;
        denominator += fraction.denominator;
    }
    values[OUT_TOTAL] = numerator / denominator;
    values[OUT_NUMERATOR] = numerator;
    values[OUT_DENOMINATOR] = denominator;
}

const Metric vx_metric_vif = {
    .name = "vif",
    .summary = "visual information fidelity at four scales",
    .options = option_table,
    .options_size = sizeof(VifOptions),
    .outputs = outputs,
    .plan_size = sizeof(VifPlan),
    .shares = vx_always_shares,
    .plan = plan,
    .plan_gpu = vx_vif_plan_gpu,
    .score = score,
};
