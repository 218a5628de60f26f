#include "metric/ssim/ssim_gpu.h"

enum { REACH = SSIM_RUN + SSIM_TAPS - 1 };

typedef struct MomentColumns {
    GPU_ALIGNED uint32_t at[MAP_COUNT][SSIM_TILE_HEIGHT][SSIM_COLUMNS];
} MomentColumns;

/* Zeros stand for samples outside the picture, which drops their taps. The first input filters the
 * reference's own map for all. */
VX_INLINE void filter_down(GpuThread t, const GpuImages *images, int input, MomentColumns *local,
                           bool deep)
{
    const int column = t.index % SSIM_COLUMNS;
    const int line = t.index / SSIM_COLUMNS * SSIM_RUN;
    const int x = t.group_x * SSIM_TILE_WIDTH + column - SSIM_RADIUS;
    uint32_t a[REACH];
    uint32_t b[REACH];
    GPU_UNROLL
    for (int i = 0; i < REACH; i++) {
        const int y = t.group_y * SSIM_TILE_HEIGHT + line + i - SSIM_RADIUS;
        const bool inside = x >= 0 && x < images->width && y >= 0 && y < images->height;
        a[i] = inside ? gpu_sample(gpu_row(images->reference, 0, y), x, deep) : 0;
        b[i] = inside ? gpu_sample(gpu_row(images->distorted, input, y), x, deep) : 0;
    }
    GPU_UNROLL
    for (int map = 0; map < SSIM_MAPS(deep); map++) {
        if (map == MAP_X && input > 0)
            continue;
        uint32_t values[REACH];
        GPU_UNROLL
        for (int i = 0; i < REACH; i++)
            values[i] = ssim_map(a[i], b[i], map);
        GPU_UNROLL
        for (int i = 0; i < SSIM_RUN; i++)
            local->at[map][line + i][column] = ssim_filter(values + i);
    }
}

/* Of the SSIM_RUN pixels from (x, y) on, whose windows start at `column` of `line`. */
VX_INLINE uint64_t sum_run(const SsimArguments *args, const MomentColumns *local, int column,
                           int line, int x, int y, bool deep)
{
    uint32_t moments[SSIM_RUN][MAP_COUNT] = {{0}};
    GPU_UNROLL
    for (int map = 0; map < SSIM_MAPS(deep); map++) {
        uint32_t values[REACH];
        GPU_UNROLL
        for (int i = 0; i < REACH; i++)
            values[i] = gpu_load128(&local->at[map][line][column + i / 4 * 4]).word[i % 4];
        GPU_UNROLL
        for (int i = 0; i < SSIM_RUN; i++)
            moments[i][map] = ssim_filter(values + i);
    }
    const uint32_t row_weight = ssim_weight(y, args->images.height);
    uint64_t sum = 0;
    GPU_UNROLL
    for (int i = 0; i < SSIM_RUN; i++) {
        if (x + i < args->images.width) {
            const uint32_t weight = row_weight * ssim_weight(x + i, args->images.width);
            sum += (uint32_t)ssim_loss(moments[i], deep, weight, args->constants);
        }
    }
    return sum;
}

VX_INLINE void measure_tile(GpuThread t, const SsimArguments *args, MomentColumns *local, bool deep)
{
    const int column = t.index % (SSIM_COLUMNS / SSIM_RUN) * SSIM_RUN;
    const int line = t.index / (SSIM_COLUMNS / SSIM_RUN);
    const int y = t.group_y * SSIM_TILE_HEIGHT + line;
    GPU_NO_UNROLL
    for (int input = 0; input < args->inputs; input++) {
        filter_down(t, &args->images, input, local, deep);
        gpu_barrier(t);
        uint64_t sum = 0;
        if (column < SSIM_TILE_WIDTH && y < args->images.height)
            sum = sum_run(args, local, column, line, t.group_x * SSIM_TILE_WIDTH + column, y, deep);
        gpu_group_add(t, args->sums + input, &sum, 1);
    }
}

GPU_KERNEL_RESIDENT(ssim_8, SsimArguments, MomentColumns, SSIM_THREADS, 3)
{
    measure_tile(t, args, local, false);
}

GPU_KERNEL(ssim_deep, SsimArguments, MomentColumns, SSIM_THREADS)
{
    measure_tile(t, args, local, true);
}
