#include "metric/float_vif/float_vif_gpu.h"

enum { THREADS = FLOAT_VIF_THREADS, RUN = FLOAT_VIF_RUN, RUNS_ACROSS = THREADS / RUN };

VX_INLINE float *image_row(FloatVifImages images, int side, int y)
{
    return images.samples + ((size_t)side * images.size.height + y) * images.size.width;
}

GPU_KERNEL(float_vif_load, FloatVifLoadArguments, GpuNoLocal, FLOAT_VIF_THREADS)
{
    const int side = t.group_z, input = VX_MAX(side - 1, 0), x = t.group_x * THREADS + t.index;
    const GpuSource source = args->source[side > 0];
    if (x >= args->images.size.width)
        return;
    for (int y = t.group_y * RUN; y < VX_MIN((t.group_y + 1) * RUN, args->images.size.height); y++)
        image_row(args->images, side, y)[x] =
            args->resampler.taps ? gpu_resample(&args->resampler, &source, input, NULL, 0, x, y)
                                 : gpu_source_sample(&source, input, x, y);
}

typedef struct FloatVifColumns {
    float filtered[RUN][THREADS];
} FloatVifColumns;

GPU_KERNEL(float_vif_decimate, FloatVifArguments, FloatVifColumns, FLOAT_VIF_THREADS)
{
    const int taps = args->filter.count, top = t.group_y * RUN;
    const int outputs = float_vif_tile_width(taps) / 2, left = t.group_x * outputs;
    const int column = gpu_mirror(2 * left + t.index - taps / 2, args->finer.size.width);
    float sums[RUN] = {0};
    for (int k = 0; k < taps; k++) {
        GPU_UNROLL
        for (int j = 0; j < RUN; j++) {
            const int y = gpu_mirror(2 * (top + j) + k - taps / 2, args->finer.size.height);
            sums[j] += args->filter.taps[k] * image_row(args->finer, t.group_z, y)[column];
        }
    }
    GPU_UNROLL
    for (int j = 0; j < RUN; j++)
        local->filtered[j][t.index] = sums[j];
    gpu_barrier(t);

    const int i = t.index % (THREADS / 2);
    if (i >= outputs || left + i >= args->images.size.width)
        return;
    for (int j = t.index / (THREADS / 2); j < VX_MIN(RUN, args->images.size.height - top); j += 2) {
        float sum = 0;
        for (int k = 0; k < taps; k++)
            sum += args->filter.taps[k] * local->filtered[j][2 * i + k];
        image_row(args->images, t.group_z, top + j)[left + i] = sum;
    }
}

/* A gap after each run puts the runs of a wave's lanes in different banks. */
typedef struct FloatVifTile {
    float means[MEAN_COUNT][RUN][THREADS + RUNS_ACROSS];
} FloatVifTile;

/* Adds the values at step `at` of a line to each of a run's outputs whose filter covers them. */
VX_INLINE void add_step(const Gaussian *filter, int taps, int at, int first_mean,
                        const float values[MEAN_COUNT], float sums[RUN][MEAN_COUNT])
{
    GPU_UNROLL
    for (int i = 0; i < RUN; i++) {
        if (at < i || at - i >= taps)
            continue;
        GPU_UNROLL
        for (int m = first_mean; m < MEAN_COUNT; m++) {
            const float term = filter->taps[at - i] * values[m];
            sums[i][m] = at == i ? term : sums[i][m] + term;
        }
    }
}

VX_INLINE void filter_down(GpuThread t, const FloatVifArguments *args, FloatVifTile *local,
                           int taps, int side, int first_mean)
{
    const Extent size = args->images.size;
    const int column =
        gpu_mirror(t.group_x * float_vif_tile_width(taps) + t.index - taps / 2, size.width);
    const int top = t.group_y * RUN + gpu_unhoisted_zero(side);
    float sums[RUN][MEAN_COUNT] = {{0}};
    GPU_UNROLL
    for (int at = 0; at < RUN + taps - 1; at++) {
        const int row = gpu_mirror(top + at - taps / 2, size.height);
        const float x = image_row(args->images, 0, row)[column];
        const float y = image_row(args->images, side, row)[column];
        const float values[MEAN_COUNT] = {x, x * x, y, y * y, x * y};
        add_step(&args->filter, taps, at, first_mean, values, sums);
    }
    GPU_UNROLL
    for (int m = first_mean; m < MEAN_COUNT; m++) {
        GPU_UNROLL
        for (int i = 0; i < RUN; i++)
            local->means[m][i][t.index + t.index / RUN] = sums[i][m];
    }
}

VX_INLINE void filter_across(GpuThread t, const FloatVifArguments *args, const FloatVifTile *local,
                             int taps, int first_mean, float means[RUN][MEAN_COUNT])
{
    GPU_UNROLL
    for (int at = 0; at < RUN + taps - 1; at++) {
        const int column = VX_MIN(t.index % RUNS_ACROSS * RUN + at, THREADS - 1);
        float values[MEAN_COUNT] = {0};
        GPU_UNROLL
        for (int m = first_mean; m < MEAN_COUNT; m++)
            values[m] = local->means[m][t.index / RUNS_ACROSS][column + column / RUN];
        add_step(&args->filter, taps, at, first_mean, values, means);
    }
}

/* The first input starts from MEAN_X, and so leaves the reference's means for the others. */
VX_INLINE void measure_side(GpuThread t, const FloatVifArguments *args, FloatVifTile *local,
                            int taps, int side, int first_mean, float means[RUN][MEAN_COUNT])
{
    filter_down(t, args, local, taps, side, first_mean);
    gpu_barrier(t);
    filter_across(t, args, local, taps, first_mean, means);

    const int row = t.index / RUNS_ACROSS, first = t.index % RUNS_ACROSS * RUN;
    const int tile_width = float_vif_tile_width(taps);
    const int columns = VX_MIN(tile_width, args->images.size.width - t.group_x * tile_width);
    const int count = t.group_y * RUN + row < args->images.size.height ? columns - first : 0;
    for (int v = 0; v < args->variant_count; v++) {
        const FloatVifVariant variant = args->variants[v];
        uint64_t numerator = 0, denominator = 0;
        GPU_UNROLL
        for (int i = 0; i < RUN; i++) {
            if (i < count)
                numerator += (uint64_t)float_vif_numerator(variant, means[i]);
            if (i < count && first_mean == MEAN_X)
                denominator += (uint64_t)float_vif_denominator(variant, means[i]);
        }
        const int variants = args->variant_count;
        gpu_group_add(t, args->sums + float_vif_sum_at(side, args->scale, v, variants), &numerator,
                      1);
        if (first_mean == MEAN_X)
            gpu_group_add(t, args->sums + float_vif_sum_at(0, args->scale, v, variants),
                          &denominator, 1);
    }
}

VX_INLINE void measure_tile(GpuThread t, const FloatVifArguments *args, FloatVifTile *local,
                            int taps)
{
    float means[RUN][MEAN_COUNT] = {{0}};
    measure_side(t, args, local, taps, 1, MEAN_X, means);
    GPU_NO_UNROLL
    for (int side = 2; side <= args->inputs; side++)
        measure_side(t, args, local, taps, side, MEAN_Y, means);
}

#define MEASURING_KERNEL(name, taps)                                                               \
    GPU_KERNEL_RESIDENT(name, FloatVifArguments, FloatVifTile, FLOAT_VIF_THREADS, 7)               \
    {                                                                                              \
        measure_tile(t, args, local, taps);                                                        \
    }
MEASURING_KERNEL(float_vif_measure_17, 17)
MEASURING_KERNEL(float_vif_measure_9, 9)
MEASURING_KERNEL(float_vif_measure_5, 5)
MEASURING_KERNEL(float_vif_measure_3, 3)
MEASURING_KERNEL(float_vif_measure, args->filter.count)
