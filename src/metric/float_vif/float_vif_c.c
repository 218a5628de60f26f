#include <string.h>

#include "metric/float_vif/float_vif.h"

static void reference_columns(const Gaussian *filter, const float *const *x, int width,
                              float *const means[MEAN_COUNT])
{
    float *restrict sum_x = memset(means[MEAN_X], 0, sizeof(float) * width);
    float *restrict sum_xx = memset(means[MEAN_XX], 0, sizeof(float) * width);
    for (int k = 0; k < filter->count; k++) {
        const float tap = filter->taps[k], *row = x[k];
        for (int i = 0; i < width; i++) {
            sum_x[i] += tap * row[i];
            sum_xx[i] += tap * (row[i] * row[i]);
        }
    }
}

static void distorted_columns(const Gaussian *filter, const float *const *x, const float *const *y,
                              int width, float *const means[MEAN_COUNT])
{
    reference_columns(filter, y, width, (float *[MEAN_COUNT]){means[MEAN_Y], means[MEAN_YY]});
    float *restrict sum_xy = memset(means[MEAN_XY], 0, sizeof(float) * width);
    for (int k = 0; k < filter->count; k++) {
        const float tap = filter->taps[k], *reference = x[k], *distorted = y[k];
        for (int i = 0; i < width; i++)
            sum_xy[i] += tap * (reference[i] * distorted[i]);
    }
}

static int64_t sum_denominators(FloatVifVariant variant, float *const means[MEAN_COUNT], int width)
{
    int64_t sum = 0;
    for (int i = 0; i < width; i++)
        sum += float_vif_denominator(variant,
                                     (float[MEAN_COUNT]){means[MEAN_X][i], means[MEAN_XX][i]});
    return sum;
}

static int64_t sum_numerators(FloatVifVariant variant, float *const means[MEAN_COUNT], int width)
{
    int64_t sum = 0;
    for (int i = 0; i < width; i++) {
        float mean[MEAN_COUNT];
        for (int m = 0; m < MEAN_COUNT; m++)
            mean[m] = means[m][i];
        sum += float_vif_numerator(variant, mean);
    }
    return sum;
}

typedef struct Rows {
    float *columns[MEAN_COUNT]; /* filtered down */
    float *means[MEAN_COUNT];
} Rows;

static Rows carve_rows(Carver *carver, const FloatVifPlan *plan)
{
    Rows rows;
    for (int m = 0; m < MEAN_COUNT; m++) {
        rows.columns[m] = vx_carve_row(carver, plan->size[0].width + FLOAT_MARGIN);
        rows.means[m] = vx_carve_row(carver, plan->size[0].width);
    }
    return rows;
}

static size_t scratch_size(const Pass *pass)
{
    Carver carver = {0};
    carve_rows(&carver, pass->plan);
    return carver.used;
}

static void measure(const Pass *pass, int scale, const FloatVifWindow *windows, int height,
                    void *scratch, int64_t *sums)
{
    const FloatVifPlan *plan = pass->plan;
    const Gaussian *filter = &plan->filter[scale];
    const int width = plan->size[scale].width, variants = pass->variant_count;
    const Rows rows = carve_rows(&(Carver){scratch, 0}, plan);
    for (int y = 0; y < height; y++) {
        for (int side = 0; side <= pass->inputs; side++) {
            if (side)
                distorted_columns(filter, windows[0] + y, windows[side] + y, width, rows.columns);
            else
                reference_columns(filter, windows[0] + y, width, rows.columns);
            for (int m = side ? MEAN_Y : MEAN_X; m < (side ? MEAN_COUNT : MEAN_Y); m++)
                vx_filter_row(plan->rows, rows.columns[m], width, filter->taps, filter->count,
                              rows.means[m]);
            for (int v = 0; v < variants; v++)
                sums[float_vif_sum_at(side, scale, v, variants)] +=
                    (side ? sum_numerators : sum_denominators)(plan->variants[v], rows.means,
                                                               width);
        }
    }
}

static void decimate(const Pass *pass, int scale, const FloatVifWindow window, int height,
                     void *scratch, float *const *out)
{
    const FloatVifPlan *plan = pass->plan;
    const Gaussian *filter = &plan->filter[scale];
    const int finer_width = plan->size[scale - 1].width;
    float *columns = carve_rows(&(Carver){scratch, 0}, plan).columns[0];
    for (ptrdiff_t y = 0; y < height; y++) {
        plan->rows->combine(window + 2 * y, filter->taps, filter->count, finer_width, columns);
        VX_FILL_MARGINS(columns, finer_width, filter->count / 2, vx_mirror);
        for (int x = 0; x < plan->size[scale].width; x++) {
            float sum = 0;
            for (int k = 0; k < filter->count; k++)
                sum += filter->taps[k] * columns[2 * x + k - filter->count / 2];
            out[y][x] = sum;
        }
    }
}

const FloatVifForm vx_float_vif_form_c = {1, scratch_size, measure, decimate};
