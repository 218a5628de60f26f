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

static void decimate(const Gaussian *filter, const float *row, int width, float *out)
{
    for (int i = 0; i < width; i++) {
        float sum = 0;
        for (int k = 0; k < filter->count; k++)
            sum += filter->taps[k] * row[2 * i + k - filter->count / 2];
        out[i] = sum;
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

const FloatVifForm vx_float_vif_form_c = {reference_columns, distorted_columns, decimate,
                                          sum_denominators, sum_numerators};
