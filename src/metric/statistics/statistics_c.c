#include "metric/statistics/statistics.h"

static void add_moments(const uint8_t *row, int width, int depth, MomentSums *sums)
{
    MomentSums total = *sums;
    for (int x = 0; x < width; x++) {
        const uint64_t sample = vx_sample(row, x, depth > 8);
        total.first += sample;
        total.second += sample * sample;
    }
    *sums = total;
}

static void add_signal(const uint8_t *const lines[ANSNR_TAPS], int width, int depth,
                       const AnsnrRows *rows, LongSum *sum)
{
    const bool deep = depth > 8;
    int32_t *column = rows->columns[0];
    for (int x = 0; x < width; x++)
        column[x] = vx_sample(lines[1], x, deep) + 2 * vx_sample(lines[2], x, deep) +
                    vx_sample(lines[3], x, deep);
    VX_FILL_MARGINS(column, width, ANSNR_RADIUS, vx_mirror_unevenly);
    for (int x = 0; x < width; x++) {
        rows->reference[x] = column[x - 1] + 2 * column[x] + column[x + 1];
        vx_add_square(sum, rows->reference[x] - (ANSNR_REFERENCE_TOTAL << (depth - 1)));
    }
}

static void add_noise(const uint8_t *const lines[ANSNR_TAPS], int width, int depth,
                      const AnsnrRows *rows, LongSum *sum)
{
    int32_t *centre = rows->columns[0], *near = rows->columns[1], *far = rows->columns[2];
    for (int x = 0; x < width; x++) {
        int32_t column[ANSNR_TAPS];
        for (int k = 0; k < ANSNR_TAPS; k++)
            column[k] = vx_sample(lines[k], x, depth > 8);
        centre[x] = ANSNR_COLUMN_0(column);
        near[x] = ANSNR_COLUMN_1(column);
        far[x] = ANSNR_COLUMN_2(column);
    }
    VX_FILL_MARGINS(near, width, ANSNR_RADIUS, vx_mirror_unevenly);
    VX_FILL_MARGINS(far, width, ANSNR_RADIUS, vx_mirror_unevenly);
    for (int x = 0; x < width; x++) {
        const int32_t blurred = far[x - 2] + near[x - 1] + centre[x] + near[x + 1] + far[x + 2];
        vx_add_square(sum, ANSNR_NOISE(rows->reference[x], blurred));
    }
}

const StatisticsForm vx_statistics_form_c = {add_moments, add_signal, add_noise};
