/* Fixed-point ADM: detail lost and impairment added, in a wavelet of the luma plane. */
#include "metric/adm/adm.h"

#include <math.h>
#include <string.h>

#include "base/exact_math.h"
#include "metric/adm/options.h"
#include "metric/adm/scores.h"

typedef struct Options {
    AdmOptions adm;
    bool skip_aim;
    double extra_view_dist; /* the engine makes a second request of it */
} Options;

enum { CSF_WATSON, CSF_BARTEN, CSF_FIRST_BLEND };

/* Viewing distance times display height: three heights from 1080 lines. */
static const double nearest_view = 3240;

static const Option option_table[] = {
    ADM_ROW_CSF_DIAG_SCALE,
    ADM_ROW_CSF_MODE(3, "contrast sensitivity: 0 Watson, 1 Barten, 2 and 3 blends of the two"),
    ADM_ROW_CSF_SCALE,
    ADM_ROW_DLM_WEIGHT,
    ADM_ROW_ENHN_GAIN_LIMIT,
    ADM_ROW_MIN_VAL,
    ADM_ROW_NOISE_WEIGHT,
    ADM_ROW_NORM_VIEW_DIST,
    ADM_ROW_AT("norm_view_dist_extra", offsetof(Options, extra_view_dist), NULL, OPTION_DOUBLE, 0,
               0, 24, "also give all outputs at this viewing distance; 0: no"),
    ADM_ROW_REF_DISPLAY_HEIGHT("rdh"),
    {.name = "adm_skip_aim",
     .help = "take aim as 0, which is faster",
     .type = OPTION_BOOL,
     .offset = offsetof(Options, skip_aim),
     .max = 1,
     .merge = MERGE_BOTH},
    ADM_ROW_SKIP_SCALE0,
    ADM_ROW_DEBUG,
    {0},
};

static const Output outputs[] = {
    {.name = "integer_adm2", .key = "VMAF_integer_feature_adm2_score"},
    {.name = "integer_aim",
     .key = "VMAF_integer_feature_aim_score",
     .flags = OUTPUT_LOWER_IS_BETTER},
    {.name = "integer_adm3", .key = "VMAF_integer_feature_adm3_score"},
    {.name = "integer_adm_scale0"},
    {.name = "integer_adm_scale1"},
    {.name = "integer_adm_scale2"},
    {.name = "integer_adm_scale3"},
    {.name = "integer_adm", .wanted = vx_adm_wants_debug},
    ADM_DEBUG_PAIRS("integer_adm"),
    {0},
};

static const Sensitivity *blend_of(const AdmOptions *options)
{
    return vx_adm_blend(options->csf_mode - CSF_FIRST_BLEND, options->norm_view_dist,
                        options->ref_display_height);
}

static VmafxStatus check(const void *values, VmafxError *error)
{
    const AdmOptions *options = values;
    if (options->norm_view_dist * options->ref_display_height < nearest_view)
        return vx_fail(error, VMAFX_ERROR_OPTION,
                       "adm_norm_view_dist times adm_ref_display_height must be at least %g, "
                       "not %g times %d",
                       nearest_view, options->norm_view_dist, options->ref_display_height);
    if (options->csf_mode >= CSF_FIRST_BLEND && !blend_of(options))
        return vx_fail(error, VMAFX_ERROR_OPTION,
                       "adm_csf_mode %d has no table for adm_ref_display_height %d at "
                       "adm_norm_view_dist %g; it has 720 at 5, 1080 at 3 or 5, and 2160 at 1.5, "
                       "3 or 5",
                       options->csf_mode, options->ref_display_height, options->norm_view_dist);
    return VMAFX_OK;
}

static Sensitivity sensitivity_of(const AdmOptions *options, int level)
{
    const float resolution =
        vx_adm_pixels_per_degree(options->norm_view_dist, options->ref_display_height);
    if (options->csf_mode == CSF_WATSON)
        return vx_adm_watson(resolution, level);
    if (options->csf_mode == CSF_BARTEN)
        return vx_adm_barten(resolution, level, options->csf_scale, options->csf_diag_scale);
    return blend_of(options)[level];
}

/* False if a weight does not fit its type. It then wraps, as libvmaf's does. */
static bool set_weights(AdmMasking *masking, const AdmOptions *options, const Sensitivity *factors)
{
    bool fit = true;
    for (int level = 0; level < ADM_LEVELS; level++) {
        for (int band = 0; band < ADM_BANDS; band++) {
            const int bits = level > 0 ? 32 : band == BAND_D ? 23 : 21;
            const uint32_t most = level > 0 ? UINT32_MAX : UINT16_MAX;
            const uint64_t weight = (uint64_t)ldexp(vx_adm_band_factor(factors[level], band), bits);
            masking->weight[level][band] = (uint32_t)(weight & most);
            fit &= weight <= most || level < masking->first_level;
        }
    }
    /* The models were trained with these, which are a little off the formula's. */
    const double view = options->norm_view_dist * options->ref_display_height;
    if (options->csf_mode == CSF_WATSON && fabs(view - nearest_view) < 1e-8) {
        masking->weight[0][BAND_H] = masking->weight[0][BAND_V] = 36453;
        masking->weight[0][BAND_D] = 49417;
    }
    return fit;
}

static int share_masking(AdmPlan *plan, const AdmMasking *wanted)
{
    for (int i = 0; i < plan->masking_count; i++) {
        AdmMasking *known = &plan->masking[i];
        if (known->gain == wanted->gain &&
            !memcmp(known->weight, wanted->weight, sizeof known->weight)) {
            known->first_level = VX_MIN(known->first_level, wanted->first_level);
            known->pools = VX_MAX(known->pools, wanted->pools);
            return i;
        }
    }
    plan->masking[plan->masking_count] = *wanted;
    return plan->masking_count++;
}

static void plan_variant(Pass *pass, int variant)
{
    AdmPlan *plan = pass->plan;
    const Options *options = pass->options[variant];
    AdmMasking masking = {.gain = options->adm.enhn_gain_limit,
                          .first_level = options->adm.skip_scale0,
                          .pools = options->skip_aim ? 1 : ADM_POOLS};
    for (int level = 0; level < ADM_LEVELS; level++)
        plan->sensitivity[variant][level] = sensitivity_of(&options->adm, level);
    if (!set_weights(&masking, &options->adm, plan->sensitivity[variant]))
        vx_warn(pass->warnings, VX_WHOLE_RUN, "adm_weight_overflow",
                "adm: the sensitivities of adm_csf_mode 1 overflow at these scale factors, so the "
                "scores mean nothing; try adm_csf_scale=0.002893 and adm_csf_diag_scale=0.001586");
    plan->masking_of[variant] = share_masking(plan, &masking);
}

static int ceil_log2(int64_t n)
{
    return n > 1 ? 64 - __builtin_clzll((uint64_t)n - 1) : 0;
}

static int64_t pooled_area(const AdmLevel *shape)
{
    return (int64_t)vx_interval_length(shape->columns.pooled) *
           vx_interval_length(shape->rows.pooled);
}

static AdmLevel plan_level(int level, AdmAxis columns, AdmAxis rows)
{
    AdmLevel shape = {.columns = columns, .rows = rows, .row_shift = ceil_log2(rows.length)};
    for (int band = 0; band < ADM_BANDS; band++)
        shape.term_shift[band] = ceil_log2(columns.length) - (level ? 0 : band == BAND_D ? 3 : 4);
    if (level == 0) {
        shape.reference_row_shift = VX_MAX(ceil_log2(pooled_area(&shape)) - 20, 0);
    } else {
        shape.reference_term_shift = ceil_log2(vx_interval_length(columns.pooled));
        shape.reference_row_shift = ceil_log2(vx_interval_length(rows.pooled));
    }
    return shape;
}

static VmafxStatus plan_pass(Pass *pass, VmafxError *error)
{
    VX_TRY(vx_require_size(pass, ADM_LEAST_SIZE, ADM_LEAST_SIZE, error));
    AdmPlan *plan = pass->plan;
    AdmAxis columns[ADM_LEVELS], rows[ADM_LEVELS];
    vx_adm_axes(pass->format.width[0], 0, 1, columns);
    vx_adm_axes(pass->format.height[0], 0, 1, rows);
    for (int level = 0; level < ADM_LEVELS; level++)
        plan->level[level] = plan_level(level, columns[level], rows[level]);
    for (int variant = 0; variant < pass->variant_count; variant++)
        plan_variant(pass, variant);

    const AdmForm *form = VX_PICK_FORM(pass->isa, vx_adm_form);
    pass->measure = form->measure;
    pass->parts = vx_strip_count(pass, pass->format.height[0], ADM_STRIP_ROWS);
    pass->scratch_size = form->scratch_size(pass);
    pass->sums_size = (size_t)vx_adm_numerator(plan, pass->inputs, 0, 0) * sizeof(AdmSums);
    pass->reference_planes = pass->distorted_planes = PLANES_LUMA;
    return VMAFX_OK;
}

static const float third = 1.0F / 3;

/* Each root is raised by `noise`. */
static float sum_of_roots(const float sums[ADM_BANDS], float noise)
{
    float pooled = 0;
    for (int band = 0; band < ADM_BANDS; band++)
        pooled += vx_powf(sums[band], third) + noise;
    return pooled;
}

static float pool_numerator(const AdmLevel *shape, int level, const AdmSums *sums, float noise)
{
    static const int fraction_bits[ADM_LEVELS][ADM_BANDS] = {
        {52, 52, 57}, {45, 45, 45}, {39, 39, 39}, {36, 36, 36}};
    float values[ADM_BANDS];
    for (int band = 0; band < ADM_BANDS; band++) {
        const int64_t sum = (int64_t)sums->band[level][band];
        const int bits = fraction_bits[level][band] - shape->term_shift[band] - shape->row_shift;
        /* Level 0 rounds twice. */
        values[band] = level ? ldexpf((float)sum, -bits) : (float)ldexp((double)sum, -bits);
    }
    return sum_of_roots(values, noise);
}

static float pool_denominator(const AdmLevel *shape, int level, const AdmSums *sums,
                              Sensitivity sensitivity, float noise)
{
    static const int fraction_bits[ADM_LEVELS] = {18, 32, 27, 23};
    const int bits =
        fraction_bits[level] - shape->reference_term_shift - shape->reference_row_shift;
    float values[ADM_BANDS];
    for (int band = 0; band < ADM_BANDS; band++) {
        const double factor = vx_adm_band_factor(sensitivity, band);
        const double cubed = factor * factor * factor;
        values[band] = (float)(ldexp((double)sums->band[level][band], -bits) * cubed);
    }
    return sum_of_roots(values, noise);
}

static void score(const Pass *pass, const void *all_sums, Subject subject, double *values)
{
    const AdmPlan *plan = pass->plan;
    const Options *options = pass->options[subject.variant];
    const AdmSums *sums = all_sums;
    const AdmSums *pools =
        &sums[vx_adm_numerator(plan, subject.input, plan->masking_of[subject.variant], 0)];

    AdmPooled levels[ADM_LEVELS] = {ADM_SKIPPED_LEVEL};
    for (int level = options->adm.skip_scale0; level < ADM_LEVELS; level++) {
        const AdmLevel *shape = &plan->level[level];
        const Sensitivity sensitivity = plan->sensitivity[subject.variant][level];
        const float noise =
            vx_powf((float)((double)pooled_area(shape) * options->adm.noise_weight), third);
        levels[level] = (AdmPooled){
            .numerator = pool_numerator(shape, level, &pools[POOL_DETAIL], noise),
            .denominator = pool_denominator(shape, level, &sums[0], sensitivity, noise),
            .aim = options->skip_aim ? 0 : pool_numerator(shape, level, &pools[POOL_AIM], 0)};
    }
    vx_adm_ratios(levels, &pass->format, values);
    values[ADM_OUT_ADM3] = vx_adm3(values[ADM_OUT_ADM2], values[ADM_OUT_AIM],
                                   options->adm.dlm_weight, options->adm.min_val);
}

const Metric vx_metric_adm = {
    .name = "adm",
    .summary = "detail lost and impairment added, in four wavelet scales",
    .options = option_table,
    .options_size = sizeof(Options),
    .outputs = outputs,
    .plan_size = sizeof(AdmPlan),
    .check = check,
    .shares = vx_always_shares,
    .plan = plan_pass,
    .plan_gpu = vx_adm_plan_gpu,
    .score = score,
};
