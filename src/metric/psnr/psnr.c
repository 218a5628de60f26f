/* Peak signal-to-noise ratio of each plane. */
#include "metric/psnr/psnr.h"

#include <float.h>
#include <math.h>

#include "base/exact_math.h"

typedef struct PsnrOptions {
    bool chroma;
    bool mse;
    bool whole_video;
    bool reduced_peak;
    double min_sse;
} PsnrOptions;

#define FIELD(name) offsetof(PsnrOptions, name)
static const Option option_table[] = {
    {"enable_chroma", NULL, "also measure Cb and Cr", OPTION_BOOL, FIELD(chroma), .initial = 1,
     .merge = MERGE_EITHER},
    {"enable_mse", NULL, "also report the mean squared error", OPTION_BOOL, FIELD(mse),
     .merge = MERGE_EITHER},
    {"enable_apsnr", NULL, "also report the PSNR of the whole video", OPTION_BOOL,
     FIELD(whole_video), .merge = MERGE_EITHER},
    {"reduced_hbd_peak", NULL, "take the peak as 255 shifted up to the depth", OPTION_BOOL,
     FIELD(reduced_peak), .merge = MERGE_REFUSE},
    {"min_sse", NULL, "cap the score at that of this squared error", OPTION_DOUBLE, FIELD(min_sse),
     .max = DBL_MAX, .merge = MERGE_REFUSE},
    {0},
};

static bool wants_chroma(const void *options, const Format *format)
{
    return ((const PsnrOptions *)options)->chroma && vx_has_chroma(format);
}

static bool wants_mse(const void *options, const Format *format)
{
    (void)format;
    return ((const PsnrOptions *)options)->mse;
}

static bool wants_whole(const void *options, const Format *format)
{
    (void)format;
    return ((const PsnrOptions *)options)->whole_video;
}

static bool wants_chroma_mse(const void *options, const Format *format)
{
    return wants_chroma(options, format) && wants_mse(options, format);
}

static bool wants_chroma_whole(const void *options, const Format *format)
{
    return wants_chroma(options, format) && wants_whole(options, format);
}

enum { OUT_PSNR, OUT_MSE, OUTPUTS_PER_PLANE, OUT_WHOLE = 3 * OUTPUTS_PER_PLANE };

static const Output outputs[] = {
    {.name = "psnr_y"},
    {"mse_y", .flags = OUTPUT_LOWER_IS_BETTER, .wanted = wants_mse},
    {"psnr_cb", .wanted = wants_chroma},
    {"mse_cb", .flags = OUTPUT_LOWER_IS_BETTER, .wanted = wants_chroma_mse},
    {"psnr_cr", .wanted = wants_chroma},
    {"mse_cr", .flags = OUTPUT_LOWER_IS_BETTER, .wanted = wants_chroma_mse},
    {"apsnr_y", .flags = OUTPUT_AGGREGATE, .wanted = wants_whole},
    {"apsnr_cb", .flags = OUTPUT_AGGREGATE, .wanted = wants_chroma_whole},
    {"apsnr_cr", .flags = OUTPUT_AGGREGATE, .wanted = wants_chroma_whole},
    {0},
};

static void measure(const Pass *pass, const Frames *frames, int part, void *scratch, void *sums)
{
    (void)scratch;
    RowErrorFunction *row_error = VX_PICK_FORM(pass->isa, vx_psnr_row);
    const Format *format = &pass->format;
    PsnrSums *of_input = sums;
    for (int p = 0; p < 3; p++) {
        if (!(pass->distorted_planes >> p & 1))
            continue;
        const int end = vx_part_start(format->height[p], part + 1, pass->parts);
        for (int y = vx_part_start(format->height[p], part, pass->parts); y < end; y++) {
            const uint8_t *reference = vx_row(frames->reference[0]->plane[p], y);
            for (int i = 0; i < pass->inputs; i++) {
                const uint8_t *distorted = vx_row(frames->distorted[0][i].plane[p], y);
                of_input[i].squared_error[p] +=
                    row_error(reference, distorted, format->width[p], format->depth);
            }
        }
    }
}

void vx_psnr_plan_planes(Pass *pass, unsigned planes)
{
    pass->measure = measure;
    pass->parts = vx_strip_count(pass, pass->format.height[0], 64);
    pass->sums_size = pass->inputs * sizeof(PsnrSums);
    pass->reference_planes = pass->distorted_planes = planes;
}

static VmafxStatus plan_pass(Pass *pass, VmafxError *error)
{
    (void)error;
    unsigned planes = PLANES_LUMA;
    for (int v = 0; v < pass->variant_count; v++) {
        if (wants_chroma(pass->options[v], &pass->format))
            planes = PLANES_ALL;
        pass->every_frame |= wants_whole(pass->options[v], &pass->format);
    }
    vx_psnr_plan_planes(pass, planes);
    return VMAFX_OK;
}

static uint64_t squared_peak(const PsnrOptions *options, int depth)
{
    const uint64_t peak = options->reduced_peak ? 255U << (depth - 8) : (1U << depth) - 1;
    return peak * peak;
}

static uint64_t plane_area(const Format *format, int plane)
{
    return (uint64_t)format->width[plane] * format->height[plane];
}

static void score(const Pass *pass, const void *sums, Subject subject, double *values)
{
    const PsnrOptions *options = pass->options[subject.variant];
    const PsnrSums *own = (const PsnrSums *)sums + subject.input;
    const double peak = (double)squared_peak(options, pass->format.depth);
    const int planes = wants_chroma(options, &pass->format) ? 3 : 1;
    for (int p = 0; p < planes; p++) {
        const double area = (double)plane_area(&pass->format, p);
        const double mse = (double)own->squared_error[p] / area;
        const double cap = options->min_sse > 0
                               ? ceil(10 * vx_log10(peak / (options->min_sse / area)))
                               : 6 * pass->format.depth + 12;
        values[p * OUTPUTS_PER_PLANE + OUT_PSNR] =
            fmin(10 * vx_log10(peak / fmax(mse, 1e-16)), cap);
        values[p * OUTPUTS_PER_PLANE + OUT_MSE] = mse;
    }
}

static void aggregate(const Pass *pass, const unsigned __int128 *totals, uint64_t frames,
                      Subject subject, double *values)
{
    const PsnrOptions *options = pass->options[subject.variant];
    const uint64_t peak = squared_peak(options, pass->format.depth);
    const int planes = wants_chroma(options, &pass->format) ? 3 : 1;
    for (int p = 0; p < planes; p++) {
        const unsigned __int128 area = (unsigned __int128)plane_area(&pass->format, p) * frames;
        const double error = (double)totals[subject.input * 3 + p];
        const double cap = ceil(10 * vx_log10((double)(area * peak * 2)));
        const double ratio = vx_log10((double)peak) + vx_log10((double)area) - vx_log10(error);
        values[OUT_WHOLE + p] = fmin(10 * ratio, cap);
    }
}

const Metric vx_metric_psnr = {
    .name = "psnr",
    .summary = "peak signal-to-noise ratio of each plane",
    .options = option_table,
    .options_size = sizeof(PsnrOptions),
    .outputs = outputs,
    .shares = vx_always_shares,
    .plan = plan_pass,
    .plan_gpu = vx_psnr_plan_gpu,
    .score = score,
    .aggregate = aggregate,
};
