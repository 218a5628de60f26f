/* Floating-point ADM, for the vmaf_float models. */
#include "metric/float_adm/float_adm.h"

#include <math.h>

#include "base/exact_math.h"
#include "metric/adm/options.h"
#include "metric/adm/scores.h"
#include "metric/adm/sensitivity.h"

typedef struct Options {
    AdmOptions adm;
    bool adm3_apply_hm;
    int bypass_cm;
    double f1s[ADM_LEVELS];
    double f2s[ADM_LEVELS];
    double p_norm;
    int skip_aim_scale;
} Options;

enum { CSF_BARTEN = 1, CSF_MANNOS = 2 };

// clang-format off
#define OWN_ROW(name, field, ...) ADM_ROW_AT(name, offsetof(Options, field), __VA_ARGS__)
#define WEIGHT_ROW(field, level, bands) \
    OWN_ROW(#field #level, field[level], #field #level, OPTION_DOUBLE, -1, -1, 10, \
            "unless negative, the " bands " sensitivity at scale " #level)
#define WEIGHT_ROWS(field, bands) \
    WEIGHT_ROW(field, 0, bands), WEIGHT_ROW(field, 1, bands), WEIGHT_ROW(field, 2, bands), WEIGHT_ROW(field, 3, bands)

static const Option option_table[] = {
    OWN_ROW("adm3_apply_hm", adm3_apply_hm, "aah", OPTION_BOOL, 0, 0, 1, "make adm3 the harmonic mean of adm2 and aim"),
    OWN_ROW("bypass_cm", bypass_cm, "bcm", OPTION_INT, 0, 0, 1, "1 leaves out contrast masking"),
    ADM_ROW_CSF_DIAG_SCALE,
    ADM_ROW_CSF_MODE(9, "contrast sensitivity: 1 Barten, 2 Mannos and Sakrison, otherwise Watson"),
    ADM_ROW_CSF_SCALE,
    ADM_ROW_DLM_WEIGHT,
    ADM_ROW_ENHN_GAIN_LIMIT,
    WEIGHT_ROWS(f1s, "horizontal and vertical"),
    WEIGHT_ROWS(f2s, "diagonal"),
    ADM_ROW_MIN_VAL,
    ADM_ROW_NOISE_WEIGHT,
    ADM_ROW_NORM_VIEW_DIST,
    OWN_ROW("p_norm", p_norm, "apn", OPTION_DOUBLE, 3, 1, 20, "exponent of the pooling over positions"),
    ADM_ROW_REF_DISPLAY_HEIGHT("rdf"),
    OWN_ROW("skip_aim_scale", skip_aim_scale, "sasc", OPTION_INT, -1, 0, 3, "a scale to leave out of aim"),
    ADM_ROW_SKIP_SCALE0,
    ADM_ROW_DEBUG,
    {0},
};

#define FEATURE(stem) {.name = stem, .key = "VMAF_feature_" stem "_score"}

static const Output outputs[] = {
    FEATURE("adm2"),
    {.name = "aim", .key = "VMAF_feature_aim_score", .flags = OUTPUT_LOWER_IS_BETTER},
    FEATURE("adm3"),
    FEATURE("adm_scale0"), FEATURE("adm_scale1"), FEATURE("adm_scale2"), FEATURE("adm_scale3"),
    {.name = "adm", .flags = OUTPUT_NO_SUFFIX, .wanted = vx_adm_wants_debug},
    ADM_DEBUG_PAIRS("adm"),
    {0},
};
// clang-format on

/* Mannos and Sakrison (1974), for cycles per degree. */
static float mannos(double frequency)
{
    return (float)((0.31 + 0.69 * frequency) * vx_exp(-0.29 * frequency));
}

static Sensitivity sensitivity_of(const Options *options, int level)
{
    const AdmOptions *adm = &options->adm;
    const float resolution = vx_adm_pixels_per_degree(adm->norm_view_dist, adm->ref_display_height);
    const double frequency = (double)resolution / (2 << level);
    Sensitivity factors = vx_adm_watson(resolution, level);
    if (adm->csf_mode == CSF_BARTEN)
        factors = vx_adm_barten(resolution, level, adm->csf_scale, adm->csf_diag_scale);
    if (adm->csf_mode == CSF_MANNOS)
        factors = (Sensitivity){mannos(frequency), mannos(frequency / 0.7)};
    if (options->f1s[level] >= 0)
        factors.straight = (float)options->f1s[level];
    if (options->f2s[level] >= 0)
        factors.diagonal = (float)options->f2s[level];
    return factors;
}

static FloatAdmVariant plan_variant(const Options *options, int first_word)
{
    FloatAdmVariant variant = {.gain = (float)options->adm.enhn_gain_limit,
                               .norm = (float)options->p_norm,
                               .masked = !options->bypass_cm,
                               .first_level = options->adm.skip_scale0,
                               .bins = FLOAT_ADM_BINS_PER_POWER * (int)ceil(options->p_norm),
                               .first = first_word};
    for (int level = 0; level < ADM_LEVELS; level++) {
        const Sensitivity factors = sensitivity_of(options, level);
        for (int band = 0; band < ADM_BANDS; band++)
            variant.weight[level][band] = vx_adm_band_factor(factors, band);
    }
    return variant;
}

static VmafxStatus plan_pass(Pass *pass, VmafxError *error)
{
    VX_TRY(vx_require_size(pass, ADM_LEAST_SIZE, ADM_LEAST_SIZE, error));
    FloatAdmPlan *plan = pass->plan;
    vx_adm_axes(pass->format.width[0], 0, 1, plan->columns);
    vx_adm_axes(pass->format.height[0], 0, 1, plan->rows);
    const int depth = pass->format.depth;
    plan->range = (SampleRange){(float)(1 << (depth - 1)), vx_sample_step(depth)};
    int words = 0;
    for (int i = 0; i < pass->variant_count; i++) {
        plan->variants[i] = plan_variant(pass->options[i], words);
        words = float_adm_word(&plan->variants[i], float_adm_pool(pass->inputs, 0), 0, 0);
    }
    pass->measure = VX_PICK_FORM(pass->isa, vx_float_adm_measure);
    pass->parts = vx_strip_count(pass, pass->format.height[0], ADM_STRIP_ROWS);
    pass->scratch_size = vx_float_adm_scratch_size(pass);
    pass->sums_size = words * sizeof(uint64_t);
    pass->reference_planes = pass->distorted_planes = PLANES_LUMA;
    return VMAFX_OK;
}

/* The sum of the bands' roots, each raised by `noise`. The sums may be beyond float32. */
static float pooled(const FloatAdmVariant *variant, const uint64_t *sums, int pool, int level,
                    float noise)
{
    const int least = float_adm_least_exponent(variant->bins) - 23;
    float total = 0;
    for (int band = 0; band < ADM_BANDS; band++) {
        const uint64_t *bins = sums + float_adm_word(variant, pool, level, band);
        double sum = 0;
        for (int i = 0; i < variant->bins; i++)
            sum += bins[i] ? ldexp((double)bins[i], least + i * FLOAT_ADM_BIN_BITS) : 0;
        total += (float)vx_pow(sum, (double)(1 / variant->norm)) + noise;
    }
    return total;
}

static double aim_of(const AdmPooled *levels, int skipped_level)
{
    double aim = 0;
    double denominator = 0;
    for (int level = 0; level < ADM_LEVELS; level++) {
        aim += level == skipped_level ? 0 : levels[level].aim;
        denominator += level == skipped_level ? 0 : levels[level].denominator;
    }
    return denominator > 0 ? fmin(aim / denominator, 1) : 0;
}

static void score(const Pass *pass, const void *sums, Subject subject, double *values)
{
    const FloatAdmPlan *plan = pass->plan;
    const FloatAdmVariant *variant = &plan->variants[subject.variant];
    const Options *options = pass->options[subject.variant];
    AdmPooled levels[ADM_LEVELS] = {ADM_SKIPPED_LEVEL};
    for (int level = variant->first_level; level < ADM_LEVELS; level++) {
        const double area = (double)vx_interval_length(plan->columns[level].pooled) *
                            vx_interval_length(plan->rows[level].pooled);
        const float noise = vx_powf((float)(area * options->adm.noise_weight), 1 / variant->norm);
        levels[level] = (AdmPooled){
            pooled(variant, sums, float_adm_pool(subject.input, PART_RESTORED), level, noise),
            pooled(variant, sums, POOL_REFERENCE, level, noise),
            pooled(variant, sums, float_adm_pool(subject.input, PART_ADDED), level, 0)};
    }
    vx_adm_ratios(levels, &pass->format, values);
    const double adm2 = values[ADM_OUT_ADM2];
    const double aim = values[ADM_OUT_AIM] = aim_of(levels, options->skip_aim_scale);
    const double harmonic = adm2 + aim > 0 ? 2 * adm2 * aim / (adm2 + aim) : 0;
    values[ADM_OUT_ADM3] = options->adm3_apply_hm
                               ? fmax(harmonic, options->adm.min_val)
                               : vx_adm3(adm2, aim, options->adm.dlm_weight, options->adm.min_val);
}

const Metric vx_metric_float_adm = {
    .name = "float_adm",
    .summary = "detail lost and impairment added, in floating point",
    .options = option_table,
    .options_size = sizeof(Options),
    .outputs = outputs,
    .plan_size = sizeof(FloatAdmPlan),
    .shares = vx_always_shares,
    .plan = plan_pass,
    .plan_gpu = vx_float_adm_plan_gpu,
    .score = score,
};
