/* Compares each form of a kernel, however the frame is split, with plain C. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "device.h"
#include "request.h"

typedef struct Check {
    const KernelCase *kernel;
    const Request *request;
    Scene scene;
    Pattern pattern;
    int number;
    Trial plain;
} Check;

static void describe(const Check *check, Setting setting)
{
    const Format *format = &check->scene.format;
    printf("%s '%s' trial %d: %dx%d, %d bits, chroma %d, %s, %s, %d parts, %d inputs",
           check->kernel->metric, check->kernel->options, check->number, format->width[0],
           format->height[0], format->depth, format->chroma, pattern_name(check->pattern),
           setting.backend ? setting.backend : vx_isa_name(setting.isa), setting.parts,
           setting.inputs);
}

static bool same_sums(const Check *check, const Trial *trial, Setting setting,
                      const uint64_t *expected)
{
    const size_t words = check->plain.pass.sums_size / sizeof(uint64_t);
    if (trial->pass.sums_size != check->plain.pass.sums_size) {
        describe(check, setting);
        printf("\n  FAIL: the sums differ in size\n");
        return false;
    }
    int wrong = 0;
    for (size_t i = 0; i < words && wrong < 6; i++) {
        if (trial->sums[i] == expected[i])
            continue;
        if (!wrong++)
            describe(check, setting);
        printf("\n  FAIL: word %zu is %lld, plain C has %lld", i, (long long)trial->sums[i],
               (long long)expected[i]);
    }
    if (wrong)
        printf("\n");
    return !wrong;
}

static uint64_t bits_of(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return value == value ? bits : UINT64_MAX;
}

static bool same_scores(const Check *check, const Trial *trial, Setting setting)
{
    for (int n = 0; n < setting.inputs * trial->pass.variant_count; n++) {
        const int input = n % setting.inputs;
        const int variant = n / setting.inputs;
        double expected[VX_MAX_OUTPUTS];
        double values[VX_MAX_OUTPUTS];
        trial_score(&check->plain, setting.first_input + input,
                    VX_MAX(setting.only_variant, variant), expected);
        trial_score(trial, input, variant, values);
        for (int i = 0; i < VX_MAX_OUTPUTS; i++) {
            if (bits_of(values[i]) == bits_of(expected[i]))
                continue;
            describe(check, setting);
            printf("\n  FAIL: %s is %.17g, plain C has %.17g\n",
                   trial->pass.metric->outputs[i].name, values[i], expected[i]);
            return false;
        }
    }
    return true;
}

/* Of more than a guess at the colours. */
static bool has_warned(const Warnings *warnings)
{
    for (size_t i = 0; i < warnings->count; i++) {
        if (!warnings->list[i].is_note && strcmp(warnings->list[i].code, "transfer") != 0)
            return true;
    }
    return false;
}

static bool scores_are_numbers(const Check *check)
{
    const Pass *pass = &check->plain.pass;
    for (int n = 0; n < pass->inputs * pass->variant_count; n++) {
        double values[VX_MAX_OUTPUTS];
        trial_score(&check->plain, n % pass->inputs, n / pass->inputs, values);
        /* Only a metric that warns of it may fail to give a number, or give minus infinity. */
        for (int i = 0; i < VX_MAX_OUTPUTS && !has_warned(&check->plain.warnings); i++) {
            if (values[i] > -INFINITY)
                continue;
            describe(check, (Setting){ISA_C, 1, 0, pass->inputs, -1, NULL});
            printf("\n  FAIL: %s is %g\n", pass->metric->outputs[i].name, values[i]);
            return false;
        }
    }
    return true;
}

/* Without `sums`, the pass has other inputs or variants than plain C's and only scores compare. */
static bool agrees(const Check *check, Setting setting, const uint64_t *sums)
{
    if (check->request->verbose) {
        describe(check, setting);
        printf("\n");
    }
    Trial trial;
    VmafxError error = {0};
    bool good = trial_plan(&trial, check->kernel, &check->scene, setting, &error) == VMAFX_OK;
    if (good && setting.backend)
        good = device_measure(&trial, setting.backend, check->number, &error) == VMAFX_OK;
    else if (good)
        trial_measure(&trial);
    if (good && check->pattern != PATTERN_OVER_RANGE)
        good = (!sums || same_sums(check, &trial, setting, sums)) &&
               trial_digest(&trial, &error) == VMAFX_OK && same_scores(check, &trial, setting);
    if (error.status != VMAFX_OK) {
        describe(check, setting);
        printf("\n  FAIL: %s\n", error.message);
    }
    trial_close(&trial);
    return good;
}

static bool all_forms_agree(Check *check, uint64_t *random)
{
    const Pass *pass = &check->plain.pass;
    trial_measure(&check->plain);
    uint64_t *sums = vx_arena_alloc(&check->plain.pass.arena, pass->sums_size);
    memcpy(sums, check->plain.sums, pass->sums_size);
    VmafxError error;
    if (trial_digest(&check->plain, &error) != VMAFX_OK && check->pattern != PATTERN_OVER_RANGE) {
        printf("%s FAIL: %s\n", check->kernel->metric, error.message);
        return false;
    }

    bool good = check->pattern == PATTERN_OVER_RANGE || scores_are_numbers(check);
    for (Isa isa = ISA_C; isa < ISA_COUNT; isa++) {
        const int parts = random_below(random, 2) ? 1 : 2 + (int)random_below(random, 4);
        if (request_covers(check->request, isa) && (isa != ISA_C || parts > 1))
            good &= agrees(check, (Setting){isa, parts, 0, pass->inputs, -1, NULL}, sums);
    }

    const Request *request = check->request;
    if (pass->metric->plan_gpu && request->only_isa < 0) {
        const char *backend = request->backend ? request->backend : "emulator";
        good &= agrees(
            check, (Setting){vx_best_isa(0), 1 + check->number % 3, 0, pass->inputs, -1, backend},
            sums);
    }

    /* Sharing changes nothing: one input with one variant scores the same alone. */
    const Setting alone = {vx_best_isa(0),
                           1,
                           pass->inputs - 1,
                           1,
                           (int)random_below(random, pass->variant_count),
                           NULL};
    if (pass->inputs * pass->variant_count > 1 && request_covers(check->request, alone.isa))
        good &= agrees(check, alone, NULL);
    return good;
}

/* The smallest size first; then mostly small ones, for every tail, and some wide or tall ones. */
static Format random_format(const KernelCase *kernel, int number, uint64_t *random)
{
    static const int depths[] = {8, 8, 8, 8, 10, 10, 10, 12, 16, 16, 9, 11, 13, 14, 15};
    const uint32_t wider = number == 0 ? 1 : number % 5 == 2 ? 1200 : 140;
    const uint32_t taller = number == 0 ? 1 : number % 5 == 3 ? 600 : 40;
    const int width = kernel->least_width + (int)random_below(random, wider);
    const int height = kernel->least_height + (int)random_below(random, taller);
    const int depth = depths[random_below(random, VX_COUNT(depths))];
    const VmafxChroma chroma = random_below(random, 2) ? VMAFX_CHROMA_420 : random_below(random, 4);
    return vx_format_of(width, height, depth, chroma);
}

Outcome check_sample(const KernelCase *kernel, Sample sample, const Request *request,
                     uint64_t *random, VmafxError *error)
{
    Check check = {
        .kernel = kernel, .request = request, .pattern = sample.pattern, .number = sample.number};
    scene_draw(&check.scene, sample.format, sample.inputs, sample.pattern,
               random_below(random, UINT32_MAX));
    const Metric *metric = trial_metric(kernel->metric);
    if (metric && metric->reads_light)
        scene_describe(&check.scene, random);
    const Setting plain = {ISA_C, 1, 0, sample.inputs, -1, NULL};
    Outcome outcome = OUTCOME_REFUSED;
    if (trial_plan(&check.plain, kernel, &check.scene, plain, error) == VMAFX_OK)
        outcome = all_forms_agree(&check, random) ? OUTCOME_AGREED : OUTCOME_FAILED;
    trial_close(&check.plain);
    scene_free(&check.scene);
    return outcome;
}

bool check_case(const KernelCase *kernel, int trials, const Request *request)
{
    uint64_t random = request->seed;
    for (const char *c = kernel->options; *c; c++)
        random = random * 31 + (uint8_t)*c;

    bool good = true;
    int ran = 0;
    VmafxError error = {0};
    for (int number = 0; good && ran < trials && number < 4 * trials; number++) {
        Sample sample = {.number = number};
        sample.pattern = ran < PATTERN_COUNT ? (Pattern)ran : random_below(&random, PATTERN_COUNT);
        sample.format = random_format(kernel, number, &random);
        sample.inputs = random_below(&random, 3) ? 1 : 2 + (int)random_below(&random, 2);
        const Outcome outcome = check_sample(kernel, sample, request, &random, &error);
        good = outcome != OUTCOME_FAILED;
        ran += outcome == OUTCOME_AGREED;
    }
    if (good && ran < trials)
        printf("%s '%s' FAIL: mostly refused: %s\n", kernel->metric, kernel->options,
               error.message);
    return good && ran == trials;
}
