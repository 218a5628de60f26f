/* Compares the forms at the stated limits, which random trials do not reach. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "request.h"

typedef struct Limits {
    KernelCase kernel;
    const Request *request;
    uint64_t random;
    int trials;
    bool good;
} Limits;

static bool is_for(const Limits *limits, const char *prefix)
{
    return strncmp(limits->kernel.metric, prefix, strlen(prefix)) == 0;
}

/* A refusal is an answer too, where `may_refuse`, if it gives a reason. */
static void attempt(Limits *limits, const char *options, Sample sample, bool may_refuse)
{
    KernelCase kernel = limits->kernel;
    kernel.options = options;
    sample.number = limits->trials++;
    VmafxError error = {0};
    const Outcome outcome = check_sample(&kernel, sample, limits->request, &limits->random, &error);
    const bool excused = may_refuse && error.message[0] && error.status != VMAFX_ERROR_MEMORY;
    if (outcome == OUTCOME_REFUSED && (!excused || limits->request->verbose))
        printf("%s '%s' %s: %s\n", kernel.metric, options, excused ? "refused" : "FAIL",
               error.message);
    limits->good &= outcome == OUTCOME_AGREED || (outcome == OUTCOME_REFUSED && excused);
}

/* Full-range patterns at the greatest depth give the largest sums. */
static void try_longest_sides(Limits *limits, int least)
{
    /* CAMBI's window grows with the frame, and has a limit. */
    const char *options = is_for(limits, "cambi") ? "window_size=15" : limits->kernel.options;
    Sample sample = {vx_format_of(VMAFX_MAX_SIDE, least, 8, VMAFX_CHROMA_420), 1, PATTERN_LINES, 0};
    attempt(limits, options, sample, false);
    sample.format.depth = is_for(limits, "psnr_hvs") ? 12 : 16;
    attempt(limits, options, sample, false);
    sample.format = vx_format_of(least, VMAFX_MAX_SIDE, 12, VMAFX_CHROMA_420);
    attempt(limits, options, sample, false);
}

/* Of a frame whose rows are all alike, which a stride of 0 makes without the memory. */
static bool score_stripes(const KernelCase *kernel, int height, double values[VX_MAX_OUTPUTS])
{
    Scene scene;
    scene_draw(&scene, vx_format_of(VMAFX_MAX_SIDE, 2, 16, VMAFX_CHROMA_420), 1, PATTERN_EXTREMES,
               1);
    scene.format = vx_format_of(VMAFX_MAX_SIDE, height, 16, VMAFX_CHROMA_420);
    for (int age = 0; age <= SCENE_HISTORY; age++) {
        for (int p = 0; p < 3; p++)
            scene.reference[age].plane[p].stride = scene.distorted[age][0].plane[p].stride = 0;
    }
    Trial trial;
    const Setting setting = {vx_best_isa(0), 1, 0, 1, -1, NULL};
    const bool planned = trial_plan(&trial, kernel, &scene, setting, NULL) == VMAFX_OK;
    if (planned) {
        trial_measure(&trial);
        trial_score(&trial, 0, 0, values);
    }
    trial_close(&trial);
    scene_free(&scene);
    return planned;
}

/* All forms would overflow alike, so the largest frame must score as a slice of it does. That holds
 * for means over the frame, but not for CAMBI, SpEED or PSNR-HVS's float32 running sum, nor where
 * the frame's size or edges weigh in. */
static void try_largest_frame(Limits *limits)
{
    if (is_for(limits, "cambi") || is_for(limits, "speed") || is_for(limits, "psnr_hvs") ||
        is_for(limits, "xpsnr") || is_for(limits, "ssimulacra2") || is_for(limits, "butteraugli") ||
        is_for(limits, "cvvdp"))
        return;
    KernelCase kernel = limits->kernel;
    kernel.options = is_for(limits, "float_ssim") ? "scale=1" : "";
    double slice[VX_MAX_OUTPUTS], whole[VX_MAX_OUTPUTS];
    if (!score_stripes(&kernel, 256, slice) || !score_stripes(&kernel, VMAFX_MAX_SIDE, whole)) {
        printf("%s FAIL: the largest frame is refused\n", kernel.metric);
        limits->good = false;
        return;
    }
    /* ADM's margins are whole rows, so the weights of its levels differ a little in a slice. */
    const double tolerance = strstr(kernel.metric, "adm") ? 1e-3 : 1e-4;
    for (int i = 0; i < VX_MAX_OUTPUTS; i++) {
        if (fabs(whole[i] - slice[i]) <= tolerance * fmax(fabs(slice[i]), 1))
            continue;
        printf("%s FAIL: output %d is %g in the largest frame, and %g in a slice\n", kernel.metric,
               i, whole[i], slice[i]);
        limits->good = false;
    }
}

/* The variants differ in a number that lets them share a pass, if there is one; a gain limit by
 * preference, since it changes the pixel work. */
static void list_variants(const Metric *metric, char *text, size_t size)
{
    Arena arena = {0};
    void *defaults = vx_arena_alloc(&arena, metric->options_size);
    void *changed = vx_arena_alloc(&arena, metric->options_size);
    const Option *varied = NULL;
    vx_options_default(metric->options, defaults);
    for (const Option *option = metric->options; metric->shares && option->name; option++) {
        if (option->type != OPTION_DOUBLE || !option->tag)
            continue;
        vx_options_default(metric->options, changed);
        *(double *)((char *)changed + option->offset) = option->max / 2;
        if (metric->shares(defaults, changed) && (!varied || strstr(option->name, "gain")))
            varied = option;
    }
    size_t length = vx_format(text, size, "%s", "");
    for (int v = 1; metric->shares && v < VX_MAX_VARIANTS; v++) {
        length += vx_format(text + length, size - length, "|");
        if (varied)
            length += vx_format(text + length, size - length, "%s=%g", varied->name,
                                varied->min + (varied->max - varied->min) / (1 << v));
    }
    vx_arena_free(&arena);
}

static void try_ends_of_options(Limits *limits, const Metric *metric, Format format)
{
    for (const Option *option = metric->options; option && option->name; option++) {
        for (int high = 0; high < 2 && option->type != OPTION_STRING; high++) {
            const double value = option->type == OPTION_BOOL ? high
                                 : high                      ? option->max
                                                             : option->min;
            if (value == option->initial)
                continue;
            char text[100];
            if (option->type == OPTION_BOOL)
                vx_format(text, sizeof text, "%s=%s", option->name, high ? "true" : "false");
            else
                vx_format(text, sizeof text, "%s=%.17g", option->name, value);
            attempt(limits, text, (Sample){format, 1, PATTERN_NATURAL, 0}, true);
            attempt(limits, text, (Sample){format, 1, PATTERN_PATCHES, 0}, true);
        }
    }
}

bool check_limits(const KernelCase *kernel, const Request *request)
{
    Limits limits = {.kernel = *kernel, .request = request, .random = request->seed, .good = true};
    const Metric *metric = trial_metric(kernel->metric);
    const int width = VX_MAX(kernel->least_width, 40), height = VX_MAX(kernel->least_height, 36);
    const Format small = vx_format_of(width, height, 10, VMAFX_CHROMA_420);
    try_longest_sides(&limits, VX_MAX(kernel->least_height, 18));
    try_largest_frame(&limits);

    char variants[500];
    list_variants(metric, variants, sizeof variants);
    attempt(&limits, variants, (Sample){small, VMAFX_MAX_INPUTS, PATTERN_NATURAL, 0}, false);
    attempt(&limits, kernel->options,
            (Sample){vx_format_of(width, height, 8, VMAFX_CHROMA_400), 2, PATTERN_NATURAL, 0},
            true);
    try_ends_of_options(&limits, metric, small);
    return limits.good;
}
