/* Anti-noise signal-to-noise ratio: the distorted side is blurred more than the reference. */
#include "metric/statistics/statistics.h"

#include "base/exact_math.h"

static const Output outputs[] = {{.name = "float_ansnr"}, {.name = "float_anpsnr"}, {0}};

static int32_t *carve_row(Carver *carver, int width)
{
    enum { MARGIN = VX_ALIGNMENT / sizeof(int32_t) };
    int32_t *row = vx_carve(carver, sizeof(int32_t) * (width + 3 * MARGIN));
    return row ? row + MARGIN : NULL;
}

static AnsnrRows carve_rows(Carver *carver, int width)
{
    AnsnrRows rows = {.reference = carve_row(carver, width)};
    for (size_t i = 0; i < VX_COUNT(rows.columns); i++)
        rows.columns[i] = carve_row(carver, width);
    return rows;
}

static void measure(const Pass *pass, const Frames *frames, int part, void *scratch, void *sums)
{
    const StatisticsForm *form = vx_statistics_form(pass);
    const int width = pass->format.width[0], height = pass->format.height[0];
    const AnsnrRows rows = carve_rows(&(Carver){scratch, 0}, width);
    const int end = vx_part_start(height, part + 1, pass->parts);
    for (int y = vx_part_start(height, part, pass->parts); y < end; y++) {
        for (int side = 0; side <= pass->inputs; side++) {
            const uint8_t *lines[ANSNR_TAPS];
            for (int k = 0; k < ANSNR_TAPS; k++)
                lines[k] = vx_row(vx_luma_of_side(frames, side),
                                  vx_mirror_unevenly(y + k - ANSNR_RADIUS, height));
            AnsnrRowFunction *add = side ? form->add_noise : form->add_signal;
            add(lines, width, pass->format.depth, &rows, (LongSum *)sums + side);
        }
    }
}

static VmafxStatus plan_pass(Pass *pass, VmafxError *error)
{
    VX_TRY(vx_require_size(pass, ANSNR_RADIUS + 1, ANSNR_RADIUS + 1, error));
    Carver carver = {0};
    carve_rows(&carver, pass->format.width[0]);
    pass->scratch_size = carver.used;
    vx_plan_sides(pass, measure, sizeof(LongSum));
    return VMAFX_OK;
}

/* In 8-bit steps, from values that are `total` times the samples. */
static double energy(const Format *format, LongSum sum, double total)
{
    const uint64_t low = sum.wrapped - (sum.high << 32);
    return ((double)sum.high * 0x1p32 + (double)low) / (total * total) / vx_squared_step(format);
}

static void score(const Pass *pass, const void *sums, Subject subject, double *values)
{
    const Format *format = &pass->format;
    const LongSum *sides = sums;
    const double signal = energy(format, sides[0], ANSNR_REFERENCE_TOTAL);
    const double noise =
        energy(format, sides[1 + subject.input], ANSNR_REFERENCE_TOTAL * ANSNR_DISTORTED_TOTAL);
    values[0] = noise == 0 ? vx_decibel_cap(format) : 10 * vx_log10(signal / noise);
    values[1] = vx_peak_decibels(format, vx_luma_area(format), noise);
}

const Metric vx_metric_float_ansnr = {
    .name = "float_ansnr",
    .summary = "anti-noise signal-to-noise ratio of luma",
    .outputs = outputs,
    .plan = plan_pass,
    .plan_gpu = vx_ansnr_plan_gpu,
    .score = score,
};
