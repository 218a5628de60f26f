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

/* The last five rows, filtered across. The 5x5 filter is its own transpose. */
typedef struct AnsnrWindow {
    int32_t reference[ANSNR_TAPS];
    int32_t distorted[ANSNR_TAPS][3];
} AnsnrWindow;

VX_INLINE void take_row(const StatisticsArguments *args, int side, int x, int y,
                        AnsnrWindow *window)
{
    const int row = VX_MAX(vx_mirror_unevenly(y, args->images.height), 0);
    int32_t reference[ANSNR_TAPS], distorted[ANSNR_TAPS];
    GPU_UNROLL
    for (int k = 0; k < ANSNR_TAPS; k++) {
        const int column = vx_mirror_unevenly(x + k - ANSNR_RADIUS, args->images.width);
        reference[k] = gpu_sample(gpu_image_row(&args->images, 0, row), column, args->depth > 8);
        distorted[k] =
            side ? gpu_sample(gpu_image_row(&args->images, side, row), column, args->depth > 8) : 0;
    }
    GPU_UNROLL
    for (int k = 0; k < ANSNR_TAPS - 1; k++) {
        window->reference[k] = window->reference[k + 1];
        GPU_UNROLL
        for (int i = 0; i < 3; i++)
            window->distorted[k][i] = window->distorted[k + 1][i];
    }
    window->reference[4] = reference[1] + 2 * reference[2] + reference[3];
    window->distorted[4][0] = ANSNR_COLUMN_0(distorted);
    window->distorted[4][1] = ANSNR_COLUMN_1(distorted);
    window->distorted[4][2] = ANSNR_COLUMN_2(distorted);
}

GPU_KERNEL(float_ansnr, StatisticsArguments, GpuNoLocal, STATISTICS_THREADS)
{
    const int x = t.group_x * STATISTICS_THREADS + t.index, top = t.group_y * STATISTICS_ROWS;
    const int end =
        x < args->images.width ? VX_MIN(top + STATISTICS_ROWS, args->images.height) : INT32_MIN;
    AnsnrWindow window = {{0}, {{0}}};
    LongSum sum = {0, 0};
    for (int y = top - 2 * ANSNR_RADIUS; y < end; y++) {
        take_row(args, t.group_z, x, y + ANSNR_RADIUS, &window);
        if (y < top)
            continue;
        const int32_t reference =
            window.reference[1] + 2 * window.reference[2] + window.reference[3];
        const int32_t distorted = window.distorted[0][2] + window.distorted[1][1] +
                                  window.distorted[2][0] + window.distorted[3][1] +
                                  window.distorted[4][2];
        vx_add_square(&sum, t.group_z ? ANSNR_NOISE(reference, distorted)
                                      : reference - (ANSNR_REFERENCE_TOTAL << (args->depth - 1)));
    }
    uint64_t words[2] = {sum.wrapped, sum.high};
    gpu_group_add(t, args->sums + 2 * t.group_z, words, 2);
}
