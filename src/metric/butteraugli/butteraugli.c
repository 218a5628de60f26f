#include "metric/butteraugli/butteraugli.h"

#include <math.h>
#include <string.h>

#include "base/exact_math.h"

typedef struct ButteraugliOptions {
    double intensity_target;
} ButteraugliOptions;

static const Option options[] = {
    {.name = "intensity_target",
     .help = "the luminance of white, in cd/m2",
     .type = OPTION_DOUBLE,
     .offset = offsetof(ButteraugliOptions, intensity_target),
     .initial = 80,
     .min = 1,
     .max = 10000,
     .merge = MERGE_REFUSE},
    {0},
};

enum { LEAST_SIDE = 8, LEAST_SIDE_TO_HALVE = 15 };

static float blur_weight(Blur blur, int at, int length)
{
    double sum = 1;
    for (int k = 1; k <= blur_radius(blur); k++)
        sum += (double)blur_taps[blur][k - 1] * ((at - k >= 0) + (at + k < length));
    return (float)(1 / sum);
}

/* A tap outside the picture moves to the sample that it mirrors. */
static float near_weight(int tap, int at, int length)
{
    static const double bell[NEAR_TAPS] = {0.2493522087772962, 0.7066482778577163, 1,
                                           0.7066482778577163, 0.2493522087772962}; /* sigma 1.2 */
    double weight = 0, sum = 0;
    for (int k = 0; k < NEAR_TAPS; k++) {
        const int i = at + k - NEAR_RADIUS;
        const int inside = i < 0 ? -1 - i : VX_MIN(i, 2 * length - 1 - i);
        weight += inside == at + tap - NEAR_RADIUS ? bell[k] : 0;
        sum += bell[k];
    }
    return (float)(weight / sum);
}

static bool make_axis(Axis *axis, int length, Arena *arena)
{
    const int pitch = VX_ROUND_UP(length, 16);
    float *weights = vx_arena_alloc(arena, sizeof(float) * WEIGHTS * pitch);
    *axis = (Axis){length, pitch, weights};
    for (int at = 0; weights && at < length; at++) {
        for (Blur blur = 0; blur < BLURS; blur++)
            weights[blur * pitch + at] = blur_weight(blur, at, length);
        for (int k = 0; k < NEAR_TAPS; k++)
            weights[(WEIGHT_NEAR + k) * pitch + at] = near_weight(k, at, length);
    }
    return weights;
}

static VmafxStatus plan_cones(Pass *pass, LinearLight *cones, VmafxError *error)
{
    double matrix[3][3] = {{0.29956550340058319, 0.63373087833825936, 0.077705617820981968},
                           {0.22158691104574774, 0.69391388044116142, 0.0987313588422},
                           {0.02, 0.02, 0.20480129041026129}};
    for (int i = 0; i < 9; i++)
        matrix[i / 3][i % 3] *= ((const ButteraugliOptions *)pass->options[0])->intensity_target;
    const LightWish wish = {.primaries = PRIMARIES_BT709,
                            .matrix = (const double(*)[3])matrix,
                            .bias = {DARK_CONE, DARK_CONE, DARK_BLUE_CONE}};
    return vx_light_plan(pass, &wish, cones, error);
}

static VmafxStatus plan_pass(Pass *pass, VmafxError *error)
{
    ButteraugliPlan *plan = pass->plan;
    const int width = pass->format.width[0], height = pass->format.height[0];
    VX_TRY(vx_require_size(pass, LEAST_SIDE, LEAST_SIDE, error));
    VX_TRY(plan_cones(pass, &plan->cones, error));
    plan->size_count = VX_MIN(width, height) < LEAST_SIDE_TO_HALVE ? 1 : 2;
    for (int s = 0; s < plan->size_count; s++) {
        if (!make_axis(&plan->columns[s], (width + s) >> s, &pass->arena) ||
            !make_axis(&plan->rows[s], (height + s) >> s, &pass->arena))
            return vx_out_of_memory(error);
    }

    const ButteraugliForm *form = VX_PICK_FORM(pass->isa, vx_butteraugli_form);
    pass->measure = form->measure;
    pass->scratch_size = form->scratch_size(pass);
    /* A strip repeats about 50 rows' worth of its neighbours' work. */
    pass->parts = vx_strip_count(pass, height, 2 * BAND_ROWS);
    pass->sums_size = sizeof(uint64_t) * pass->inputs * sum_words(height);
    pass->device_bytes = vx_butteraugli_device_bytes(plan);
    pass->cost = 20;
    return VMAFX_OK;
}

static double largest_of(const uint64_t *words, int height)
{
    float largest = 0;
    for (int band = 0; band < VX_CEIL_DIV(height, BAND_ROWS); band++) {
        float value;
        memcpy(&value, (const char *)(words + MAP_OCTAVES * POWERS) + band * sizeof value,
               sizeof value);
        largest = VX_MAX(largest, value);
    }
    return largest;
}

static void score(const Pass *pass, const void *sums, Subject subject, double *values)
{
    static const int powers[POWERS] = {2, 3, 6, 12};
    const int height = pass->format.height[0];
    const uint64_t *words = (const uint64_t *)sums + subject.input * sum_words(height);
    double means[POWERS] = {0};
    for (int i = 0; i < POWERS; i++) {
        for (int octave = 0; octave < MAP_OCTAVES; octave++)
            means[i] += ldexp((double)words[octave * POWERS + i],
                              powers[i] * (FIRST_OCTAVE + octave) - POWER_BITS);
        means[i] /= (double)pass->format.width[0] * height;
    }
    values[0] = (vx_cbrt(means[1]) + vx_cbrt(sqrt(means[2])) + vx_cbrt(sqrt(sqrt(means[3])))) / 3;
    values[1] = sqrt(means[0]);
    values[2] = largest_of(words, height);
}

const Metric vx_metric_butteraugli = {
    .name = "butteraugli",
    .summary = "how visible the difference is; 0 is none, and about 1 is just visible",
    .options = options,
    .options_size = sizeof(ButteraugliOptions),
    .outputs = (const Output[]){{.name = "butteraugli_3norm", .flags = OUTPUT_LOWER_IS_BETTER},
                                {.name = "butteraugli_2norm", .flags = OUTPUT_LOWER_IS_BETTER},
                                {.name = "butteraugli_max", .flags = OUTPUT_LOWER_IS_BETTER},
                                {0}},
    .plan_size = sizeof(ButteraugliPlan),
    .reads_light = true,
    .plan = plan_pass,
    .plan_gpu = vx_butteraugli_plan_gpu,
    .score = score,
};
