#include "metric/float_ssim/float_ssim.h"

#include <math.h>

#include "base/exact_math.h"

typedef struct SsimOptions {
    bool enable_lcs;
    bool enable_db;
    bool clip_db;
    int scale;
} SsimOptions;

#define FLAG(field, text, how)                                                                     \
    {                                                                                              \
        .name = #field, .help = (text), .type = OPTION_BOOL,                                       \
        .offset = offsetof(SsimOptions, field), .merge = (how)                                     \
    }
#define SHARED_OPTIONS                                                                             \
    FLAG(enable_lcs, "also report luminance, contrast and structure", MERGE_EITHER),               \
        FLAG(enable_db, "report the score in decibels", MERGE_KEEP_FIRST),                         \
        FLAG(clip_db, "limit the decibels, as PSNR is limited", MERGE_KEEP_FIRST)

static const Option single_options[] = {
    SHARED_OPTIONS,
    {.name = "scale",
     .help = "shrink the pictures by this factor first; 0 chooses by their size",
     .type = OPTION_INT,
     .offset = offsetof(SsimOptions, scale),
     .max = 10},
    {0}};
static const Option multi_options[] = {SHARED_OPTIONS, {0}};

static bool wants_components(const void *options, const Format *format)
{
    (void)format;
    return ((const SsimOptions *)options)->enable_lcs;
}

// clang-format off
#define COMPONENT(text) {.name = (text), .wanted = wants_components}
#define EACH_SCALE(stem) \
    COMPONENT(stem "0"), COMPONENT(stem "1"), COMPONENT(stem "2"), COMPONENT(stem "3"), COMPONENT(stem "4")

static const Output single_outputs[] = {
    {.name = "float_ssim"}, COMPONENT("float_ssim_l"), COMPONENT("float_ssim_c"), COMPONENT("float_ssim_s"), {0}};
static const Output multi_outputs[] = {
    {.name = "float_ms_ssim"}, EACH_SCALE("float_ms_ssim_l_scale"), EACH_SCALE("float_ms_ssim_c_scale"),
    EACH_SCALE("float_ms_ssim_s_scale"), {0}};
// clang-format on

static void finish_plan(Pass *pass, int factor, int level_count, int least_rows)
{
    SsimPlan *plan = pass->plan;
    plan->factor = factor;
    plan->weight = 1 / (float)(factor * factor) * vx_sample_step(pass->format.depth);
    plan->level_count = level_count;
    pass->measure = VX_PICK_FORM(pass->isa, vx_float_ssim_measure);
    pass->parts = vx_strip_count(pass, plan->levels[0].height, least_rows);
    pass->scratch_size = vx_float_ssim_scratch_size(pass);
    pass->sums_size = pass->inputs * sizeof(SsimSums);
    pass->reference_planes = pass->distorted_planes = PLANES_LUMA;
}

/* Whatever the factor, an odd length gains a sample. */
static int shrunk(int length, int factor)
{
    return factor > 1 ? length / factor + length % 2 : length;
}

static VmafxStatus plan_single(Pass *pass, VmafxError *error)
{
    const SsimOptions *options = pass->options[0];
    const int width = pass->format.width[0];
    const int height = pass->format.height[0];
    const int automatic = VX_MAX(1, (VX_MIN(width, height) + 128) / 256);
    const int factor = options->scale ? options->scale : automatic;
    const SsimLevel level = {shrunk(width, factor), shrunk(height, factor),
                             WANT_PRODUCT | (options->enable_lcs ? WANT_L | WANT_CS : 0)};
    if (level.width < SSIM_WINDOW || level.height < SSIM_WINDOW)
        return vx_require_size(pass, SSIM_WINDOW * factor, SSIM_WINDOW * factor, error);
    ((SsimPlan *)pass->plan)->levels[0] = level;
    finish_plan(pass, factor, 1, 32);
    return VMAFX_OK;
}

static VmafxStatus plan_multi(Pass *pass, VmafxError *error)
{
    const SsimOptions *options = pass->options[0];
    const int least = SSIM_WINDOW << (SSIM_LEVELS - 1);
    VX_TRY(vx_require_size(pass, least, least, error));
    SsimPlan *plan = pass->plan;
    for (int n = 0; n < SSIM_LEVELS; n++) {
        const bool luminance = options->enable_lcs || n == SSIM_LEVELS - 1;
        plan->levels[n] = (SsimLevel){VX_CEIL_DIV(pass->format.width[0], 1 << n),
                                      VX_CEIL_DIV(pass->format.height[0], 1 << n),
                                      WANT_CS | (luminance ? WANT_L : 0)};
    }
    /* Each strip shrinks about 280 rows of its neighbours again. */
    finish_plan(pass, 1, SSIM_LEVELS, 128);
    return VMAFX_OK;
}

/* Rounded to float32, as the definition has it. */
static double mean_term(const Pass *pass, const void *sums, Subject subject, int n, int term)
{
    const SsimLevel *level = &((const SsimPlan *)pass->plan)->levels[n];
    const double positions =
        (double)(level->width - SSIM_WINDOW + 1) * (level->height - SSIM_WINDOW + 1);
    const int64_t sum = ((const SsimSums *)sums)[subject.input].terms[n][term];
    return (float)((double)sum / SSIM_UNIT / positions);
}

/* The main output, then each component at each level. */
static void report(const Pass *pass, const void *sums, Subject subject, double main_value,
                   double *values)
{
    const SsimOptions *options = pass->options[0];
    const int levels = ((const SsimPlan *)pass->plan)->level_count;
    for (int i = 0; options->enable_lcs && i < TERM_PRODUCT * levels; i++)
        values[1 + i] = mean_term(pass, sums, subject, i % levels, i / levels);

    values[0] = main_value;
    if (!options->enable_db)
        return;
    const double peak = (1 << pass->format.depth) - 1;
    const double least_error = 0.5 / ((double)pass->format.width[0] * pass->format.height[0]);
    const double cap = options->clip_db ? ceil(10 * vx_log10(peak * peak / least_error)) : INFINITY;
    values[0] = main_value < 1 ? fmin(0 - 10 * vx_log10(1 - main_value), cap) : cap;
}

static void score_single(const Pass *pass, const void *sums, Subject subject, double *values)
{
    report(pass, sums, subject, mean_term(pass, sums, subject, 0, TERM_PRODUCT), values);
}

static void score_multi(const Pass *pass, const void *sums, Subject subject, double *values)
{
    static const float exponents[SSIM_LEVELS] = {0.0448f, 0.2856f, 0.3001f, 0.2363f, 0.1333f};
    double product = 1;
    for (int n = 0; n < SSIM_LEVELS; n++) {
        /* An inverted picture has negative structure, which has no such power. */
        for (int term = n == SSIM_LEVELS - 1 ? TERM_L : TERM_C; term <= TERM_S; term++)
            product *=
                vx_pow(fmax(mean_term(pass, sums, subject, n, term), 0), (double)exponents[n]);
    }
    report(pass, sums, subject, product, values);
}

const Metric vx_metric_float_ssim = {
    .name = "float_ssim",
    .summary = "structural similarity of luma, shrunk to about 256 lines",
    .options = single_options,
    .options_size = sizeof(SsimOptions),
    .outputs = single_outputs,
    .plan_size = sizeof(SsimPlan),
    .plan = plan_single,
    .plan_gpu = vx_float_ssim_plan_gpu,
    .score = score_single,
};

const Metric vx_metric_float_ms_ssim = {
    .name = "float_ms_ssim",
    .summary = "structural similarity of luma over five scales",
    .options = multi_options,
    .options_size = sizeof(SsimOptions),
    .outputs = multi_outputs,
    .plan_size = sizeof(SsimPlan),
    .plan = plan_multi,
    .plan_gpu = vx_float_ssim_plan_gpu,
    .score = score_multi,
};
