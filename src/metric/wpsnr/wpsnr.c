/* JVET's PSNR for PQ video, which counts errors in bright areas more than in dark ones. */
#include "metric/wpsnr/wpsnr.h"

#include <math.h>

#include "base/exact_math.h"

static VmafxStatus plan_pass(Pass *pass, VmafxError *error)
{
    (void)error;
    const Format *format = &pass->format;
    pass->measure = VX_PICK_FORM(pass->isa, vx_wpsnr_measure);
    pass->parts = vx_strip_count(pass, format->height[0], 64);
    pass->scratch_size = (size_t)(format->width[0] + WPSNR_SPARE_WEIGHTS) * sizeof(int32_t);
    pass->sums_size = (size_t)pass->inputs * WPSNR_WORDS_PER_INPUT * sizeof(uint64_t);
    pass->reference_planes = pass->distorted_planes =
        vx_has_chroma(format) ? PLANES_ALL : PLANES_LUMA;
    return VMAFX_OK;
}

static void score(const Pass *pass, const void *sums, Subject subject, double *values)
{
    const Format *format = &pass->format;
    const uint64_t *halves = (const uint64_t *)sums + subject.input * WPSNR_WORDS_PER_INPUT;
    const double peak = 255 << (format->depth - 8);
    const double cap = 6 * format->depth + 12;
    for (int p = 0; p < (vx_has_chroma(format) ? 3 : 1); p++, halves += 2) {
        const double error =
            ((double)halves[0] + (double)halves[1] * 0x1p32) / (1 << WPSNR_WEIGHT_BITS);
        const double area = (double)format->width[p] * format->height[p];
        values[p] = error > 0 ? fmin(10 * vx_log10(peak * peak * area / error), cap) : cap;
    }
}

const Metric vx_metric_wpsnr = {
    .name = "wpsnr",
    .summary = "PSNR of each plane of PQ video, weighted by brightness",
    .outputs = (const Output[]){{.name = "wpsnr_y"},
                                {"wpsnr_cb", .wanted = vx_wanted_with_chroma},
                                {"wpsnr_cr", .wanted = vx_wanted_with_chroma},
                                {0}},
    .plan = plan_pass,
    .plan_gpu = vx_wpsnr_plan_gpu,
    .score = score,
};
