/* Simple statistics of luma. Their samples are defined as floats, but integers sum them exactly. */
#pragma once

#include <math.h>

#include "base/exact_math.h"
#include "metric/metric.h"
#include "metric/statistics/formula.h"

/* The square of an 8-bit step, in samples. */
static inline double vx_squared_step(const Format *format)
{
    return 1 << 2 * (format->depth - 8);
}

static inline double vx_luma_area(const Format *format)
{
    return (double)format->width[0] * format->height[0];
}

static inline double vx_decibel_cap(const Format *format)
{
    return 6 * format->depth + 12;
}

/* The capped ratio of the peak's square over `samples` samples to `noise`, in 8-bit steps. */
static inline double vx_peak_decibels(const Format *format, double samples, double noise)
{
    const double peak = (1 << format->depth) - 1;
    const double signal = peak * peak / vx_squared_step(format) * samples;
    return fmin(10 * vx_log10(signal / fmax(noise, 1e-10)), vx_decibel_cap(format));
}

/* Rows with margins. Each may be read up to a whole vector beyond its right margin. */
typedef struct AnsnrRows {
    int32_t *reference;  /* after both passes */
    int32_t *columns[3]; /* after the vertical pass, by distance from the filter's centre */
} AnsnrRows;

/* `lines` are the five rows around one. */
typedef void AnsnrRowFunction(const uint8_t *const lines[ANSNR_TAPS], int width, int depth,
                              const AnsnrRows *rows, LongSum *sum);

typedef struct StatisticsForm {
    void (*add_moments)(const uint8_t *row, int width, int depth, MomentSums *sums);
    AnsnrRowFunction *add_signal; /* and fills rows->reference */
    AnsnrRowFunction *add_noise;
} StatisticsForm;
VX_DECLARE_FORMS(const StatisticsForm, vx_statistics_form);

/* Vector forms need rows of at least one vector. */
static inline const StatisticsForm *vx_statistics_form(const Pass *pass)
{
    const Isa isa = pass->format.width[0] < 16 ? ISA_C : pass->isa;
    return VX_PICK_FORM(isa, vx_statistics_form);
}

/* Plans a pass over the luma of every side. */
static inline void vx_plan_sides(Pass *pass, MeasureFunction *measure, size_t bytes_per_side)
{
    pass->measure = measure;
    pass->parts = vx_strip_count(pass, pass->format.height[0], 64);
    pass->sums_size = (1 + pass->inputs) * bytes_per_side;
    pass->reference_planes = pass->distorted_planes = PLANES_LUMA;
}

VmafxStatus vx_moment_plan_gpu(const Pass *pass, GpuProgram *program, VmafxError *error);
VmafxStatus vx_ansnr_plan_gpu(const Pass *pass, GpuProgram *program, VmafxError *error);
