#include "metric/statistics/statistics_gpu.h"

#include "metric/statistics/formula.h"

GPU_KERNEL(float_moment, StatisticsArguments, GpuNoLocal, STATISTICS_THREADS)
{
    const int x = t.group_x * STATISTICS_THREADS + t.index, top = t.group_y * STATISTICS_ROWS;
    uint64_t sums[2] = {0, 0};
    GPU_UNROLL
    for (int y = top; y < top + STATISTICS_ROWS; y++) {
        const bool inside = x < args->images.width && y < args->images.height;
        const uint32_t sample =
            inside ? gpu_sample(gpu_image_row(&args->images, t.group_z, y), x, args->depth > 8) : 0;
        sums[0] += sample;
        sums[1] += sample * sample;
    }
    gpu_group_add(t, args->sums + 2 * t.group_z, sums, 2);
}

/* A row's samples around column x. */
VX_INLINE void read_across(const StatisticsArguments *args, int side, int x, int y,
                           int32_t samples[ANSNR_TAPS])
{
    const uint8_t *row =
        gpu_image_row(&args->images, side, VX_MAX(vx_mirror_unevenly(y, args->images.height), 0));
    GPU_UNROLL
    for (int k = 0; k < ANSNR_TAPS; k++) {
        const int column = vx_mirror_unevenly(x + k - ANSNR_RADIUS, args->images.width);
        samples[k] = gpu_sample(row, column, args->depth > 8);
    }
}

/* Each thread's column of the filtered reference. */
typedef struct AnsnrReference {
    int32_t filtered[STATISTICS_ROWS][STATISTICS_THREADS];
} AnsnrReference;

VX_INLINE LongSum sum_signal(GpuThread t, const StatisticsArguments *args, AnsnrReference *local,
                             int x, int top, int end)
{
    LongSum sum = {0, 0};
    int32_t above = 0, middle = 0;
    for (int y = top - 2; y < end; y++) {
        int32_t samples[ANSNR_TAPS];
        read_across(args, 0, x, y + 1, samples);
        const int32_t below = samples[1] + 2 * samples[2] + samples[3];
        if (y >= top) {
            const int32_t filtered = local->filtered[y - top][t.index] = above + 2 * middle + below;
            vx_add_square(&sum, filtered - (ANSNR_REFERENCE_TOTAL << (args->depth - 1)));
        }
        above = middle;
        middle = below;
    }
    return sum;
}

/* The 5x5 filter is its own transpose, so each row is filtered across and added to five outputs. */
VX_INLINE LongSum sum_noise(GpuThread t, const StatisticsArguments *args,
                            const AnsnrReference *local, int side, int x, int top, int end)
{
    LongSum sum = {0, 0};
    int32_t pending[ANSNR_TAPS - 1] = {0};
    for (int y = top - 2 * ANSNR_RADIUS; y < end; y++) {
        int32_t samples[ANSNR_TAPS];
        read_across(args, side, x, y + ANSNR_RADIUS, samples);
        const int32_t near = ANSNR_COLUMN_1(samples), far = ANSNR_COLUMN_2(samples);
        if (y >= top)
            vx_add_square(&sum, ANSNR_NOISE(local->filtered[y - top][t.index], pending[0] + far));
        pending[0] = pending[1] + near;
        pending[1] = pending[2] + ANSNR_COLUMN_0(samples);
        pending[2] = pending[3] + near;
        pending[3] = far;
    }
    return sum;
}

GPU_KERNEL(float_ansnr, StatisticsArguments, AnsnrReference, STATISTICS_THREADS)
{
    const int x = t.group_x * STATISTICS_THREADS + t.index, top = t.group_y * STATISTICS_ROWS;
    const int end =
        x < args->images.width ? VX_MIN(top + STATISTICS_ROWS, args->images.height) : INT32_MIN;
    for (int side = 0; side <= args->inputs; side++) {
        const LongSum sum = side ? sum_noise(t, args, local, side, x, top, end)
                                 : sum_signal(t, args, local, x, top, end);
        uint64_t words[2] = {sum.wrapped, sum.high};
        gpu_group_add(t, args->sums + 2 * side, words, 2);
    }
}
