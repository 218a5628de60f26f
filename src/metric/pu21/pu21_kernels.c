#include "metric/pu21/pu21_gpu.h"

/* Puts one side on the PU21 scale, and adds up a distorted side's squared errors. */
GPU_KERNEL(pu21_values, PuArguments, GpuNoLocal, PU_THREADS)
{
    const int x = t.group_x * PU_TILE_WIDTH + t.index * PU_RUN % PU_TILE_WIDTH;
    const int y = t.group_y * PU_TILE_HEIGHT + t.index * PU_RUN / PU_TILE_WIDTH;
    uint64_t sums[2] = {0, 0};
    const bool inside = x < args->width && y < args->height;
    Triple light[PU_RUN];
    light_run(&args->light, args->side, inside ? x : 0, inside ? y : 0, PU_RUN, light);
    if (inside) {
        GpuWords4 own;
        GPU_UNROLL
        for (int i = 0; i < PU_RUN; i++)
            own.word[i] =
                gpu_float_bits(pu_value(args->curve, pu_ratio(args->curve, light[i].c[0])));
        const int at = y * args->pitch + x;
        gpu_store128((args->side ? args->distorted : args->reference) + at, own);
        const GpuWords4 theirs = args->side ? gpu_load128(args->reference + at) : own;
        GPU_UNROLL
        for (int i = 0; i < PU_RUN; i++) {
            const float difference = gpu_bits_float(theirs.word[i]) - gpu_bits_float(own.word[i]);
            const PuError error = pu_error(x + i < args->width ? difference : 0.0f);
            sums[0] += (uint64_t)error.whole;
            sums[1] += (uint64_t)(int64_t)error.rest;
        }
    }
    if (args->side)
        gpu_group_add(t, args->sums, sums, 2);
}

typedef struct PuTile {
    GPU_ALIGNED float down[PU_MOMENTS][PU_TILE_HEIGHT][PU_TILE_WIDTH];
} PuTile;

/* A thread filters a run of rows in one column. */
VX_INLINE void pu_blur_down(GpuThread t, const PuArguments *args, PuTile *tile)
{
    const int column = t.index % PU_TILE_WIDTH;
    const int first = t.index / PU_TILE_WIDTH * PU_RUN;
    const int x = VX_MIN(t.group_x * PU_TILE_WINDOWS + column, args->width - 1);
    float sum[PU_RUN + PU_MARGIN];
    float difference[PU_RUN + PU_MARGIN];
    GPU_UNROLL
    for (int k = 0; k < PU_RUN + PU_MARGIN; k++) {
        const int y = VX_MIN(t.group_y * PU_TILE_HEIGHT + first + k, args->height - 1);
        const float theirs = args->reference[y * args->pitch + x];
        const float ours = args->distorted[y * args->pitch + x];
        sum[k] = pu_sum(theirs, ours);
        difference[k] = theirs - ours;
    }
    GPU_UNROLL
    for (int i = 0; i < PU_RUN; i++) {
        tile->down[0][first + i][column] = pu_blurred(sum + i, false);
        tile->down[1][first + i][column] = pu_blurred(sum + i, true);
        tile->down[2][first + i][column] = pu_blurred(difference + i, false);
        tile->down[3][first + i][column] = pu_blurred(difference + i, true);
    }
}

VX_INLINE uint64_t pu_run_similarity(const PuTile *tile, int row, int column, int count)
{
    float mean[PU_RUN][PU_MOMENTS];
    GPU_UNROLL
    for (int m = 0; m < PU_MOMENTS; m++) {
        float line[16];
        GPU_UNROLL
        for (int k = 0; k < 16; k += 4) {
            const GpuWords4 four = gpu_load128(&tile->down[m][row][column + k]);
            GPU_UNROLL
            for (int i = 0; i < 4; i++)
                line[k + i] = gpu_bits_float(four.word[i]);
        }
        GPU_UNROLL
        for (int i = 0; i < PU_RUN; i++)
            mean[i][m] = pu_blurred(line + i, false);
    }
    int sum = 0;
    GPU_UNROLL
    for (int i = 0; i < PU_RUN; i++)
        sum += i < count ? pu_similarity(mean[i]) : 0;
    return (uint64_t)(int64_t)sum;
}

GPU_KERNEL(pu21_similarity, PuArguments, PuTile, PU_THREADS)
{
    pu_blur_down(t, args, local);
    gpu_barrier(t);
    const int column = t.index * PU_RUN % PU_TILE_WIDTH;
    const int row = t.index * PU_RUN / PU_TILE_WIDTH;
    const int count = args->width - PU_MARGIN - (t.group_x * PU_TILE_WINDOWS + column);
    uint64_t sum = 0;
    if (column < PU_TILE_WINDOWS && t.group_y * PU_TILE_HEIGHT + row < args->height - PU_MARGIN)
        sum = pu_run_similarity(local, row, column, count);
    gpu_group_add(t, args->sums + 2, &sum, 1);
}
