#include <string.h>

#include "metric/filter/gaussian.h"
#include "metric/filter/rows.h"

static void convert(const FloatSource *source, int y, float *out)
{
    const bool deep = source->depth > 8;
    const float step = vx_sample_step(source->depth);
    const uint8_t *row = vx_row(source->plane, y);
    const uint8_t *minus = source->minus.data ? vx_row(source->minus, y) : NULL;
    const int middle = 1 << (source->depth - 1), width = source->width;
    for (int x = 0; x < width; x++)
        out[x] =
            (float)(vx_sample(row, x, deep) - (minus ? vx_sample(minus, x, deep) : middle)) * step;
}

static void combine(const float *const *rows, const float *weights, int terms, int count,
                    float *out)
{
    enum { GROUP = 16 };
    for (int start = 0; start < count; start += GROUP) {
        float sums[GROUP] = {0};
        for (int k = 0; k < terms; k++) {
            for (int i = 0; i < GROUP; i++)
                sums[i] += weights[k] * rows[k][start + i];
        }
        memcpy(out + start, sums, sizeof sums);
    }
}

static void resample(const Resampler *resampler, int y, const float *const *rows, float *out)
{
    const ResampleAxis *across = &resampler->x, *down = &resampler->y;
    for (int x = 0; x < across->count; x++) {
        float sum = 0, weights = 0;
        for (int l = 0; l < resampler->taps; l++) {
            for (int k = 0; k < resampler->taps; k++) {
                const int tap = k * across->pitch + x;
                const float weight = across->weight[tap] * down->weight[l * down->pitch + y];
                sum += rows[l][across->index[tap]] * weight;
                weights += weight;
            }
        }
        out[x] = resampler->normalised ? sum / weights : sum;
    }
}

const RowOperations vx_row_operations_c = {convert, combine, resample};

void vx_prescaled_row(const RowOperations *operations, const Resampler *resampler,
                      const FloatSource *source, int y, float *scratch, float *out)
{
    if (resampler->taps == 0) {
        operations->convert(source, y, out);
        return;
    }
    const float *rows[VX_MAX_RESAMPLE_TAPS];
    for (int l = 0; l < resampler->taps; l++) {
        float *row = scratch + l * vx_padded_floats(source->width);
        operations->convert(source, resampler->y.index[l * resampler->y.pitch + y], row);
        rows[l] = row;
    }
    operations->resample(resampler, y, rows, out);
}

void vx_filter_row(const RowOperations *operations, float *row, int count, const float *taps,
                   int tap_count, float *out)
{
    const float *shifted[VX_MAX_TAPS];
    VX_FILL_MARGINS(row, count, tap_count / 2, vx_mirror);
    for (int k = 0; k < tap_count; k++)
        shifted[k] = row + k - tap_count / 2;
    operations->combine(shifted, taps, tap_count, count, out);
}
