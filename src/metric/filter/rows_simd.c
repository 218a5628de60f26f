#include "metric/filter/rows.h"
#include "simd/simd.h"

VX_INLINE void convert_row(const FloatSource *source, int y, bool deep, float *out)
{
    const float step = vx_sample_step(source->depth);
    const uint8_t *row = vx_row(source->plane, y);
    const uint8_t *minus = source->minus.data ? vx_row(source->minus, y) : NULL;
    const vi32 middle = v_set_i32(1 << (source->depth - 1));
    const int width = source->width;
    for (int next = 0; next < width; next += LANES32) {
        const int x = VX_MIN(next, width - LANES32);
        const vi32 value =
            v_load_samples(row, x, deep) - (minus ? v_load_samples(minus, x, deep) : middle);
        v_store_f32(out + x, v_i32_to_f32(value) * step);
    }
}

static void convert(const FloatSource *source, int y, float *out)
{
    if (source->width < LANES32)
        vx_row_operations_c.convert(source, y, out);
    else if (source->depth > 8)
        convert_row(source, y, true, out);
    else
        convert_row(source, y, false, out);
}

enum { GROUP = 6 };

/* Several vectors at once, since each one's additions must wait for one another. */
VX_INLINE void combine_vectors(const float *const *rows, const float *weights, int terms, int x,
                               int vectors, float *out)
{
    vf32 sums[GROUP] = {0};
    for (int k = 0; k < terms; k++) {
        const float *row = rows[k] + x;
        VX_UNROLL
        for (int i = 0; i < vectors; i++)
            sums[i] += weights[k] * v_load_f32(row + i * LANES32);
    }
    VX_UNROLL
    for (int i = 0; i < vectors; i++)
        v_store_f32(out + x + i * LANES32, sums[i]);
}

static void combine(const float *const *rows, const float *weights, int terms, int count,
                    float *out)
{
    int x = 0;
    for (; count - x > (GROUP - 1) * LANES32; x += GROUP * LANES32)
        combine_vectors(rows, weights, terms, x, GROUP, out);
    VX_UNROLL
    for (int vectors = 1; vectors < GROUP; vectors++) {
        if (count > x && VX_CEIL_DIV(count - x, LANES32) == vectors)
            combine_vectors(rows, weights, terms, x, vectors, out);
    }
}

VX_INLINE void resample_taps(const Resampler *resampler, int y, const float *const *rows, int taps,
                             float *out)
{
    const ResampleAxis across = resampler->x, down = resampler->y;
    const bool normalised = resampler->normalised;
    for (int x = 0; x < across.count; x += LANES32) {
        vf32 sum = {0}, weights = {0};
        for (int l = 0; l < taps; l++) {
            for (int k = 0; k < taps; k++) {
                const int tap = k * across.pitch + x;
                const vf32 weight =
                    v_load_f32(across.weight + tap) * down.weight[l * down.pitch + y];
                sum += (vf32)v_gather_32(rows[l], v_load_i32(across.index + tap)) * weight;
                weights += weight;
            }
        }
        v_store_f32(out + x, normalised ? sum / weights : sum);
    }
}

static void resample(const Resampler *resampler, int y, const float *const *rows, float *out)
{
    if (resampler->taps == 2)
        resample_taps(resampler, y, rows, 2, out);
    else
        resample_taps(resampler, y, rows, resampler->taps, out);
}

const RowOperations SIMD_NAME(vx_row_operations) = {convert, combine, resample};
