#include "metric/float_motion/float_motion_gpu.h"

#include "metric/float_motion/formula.h"

enum { RADIUS = FLOAT_MOTION_RADIUS, ROWS = FLOAT_MOTION_TILE_HEIGHT };

typedef struct FloatMotionTile {
    float columns[ROWS][FLOAT_MOTION_THREADS];
} FloatMotionTile;

VX_INLINE float blur(const FloatMotionArguments *args, const float *first)
{
    float sum = args->taps[0] * first[0];
    GPU_UNROLL
    for (int k = 1; k <= 2 * RADIUS; k++)
        sum += args->taps[k] * first[k];
    return sum;
}

GPU_KERNEL(float_motion_blur, FloatMotionArguments, FloatMotionTile, FLOAT_MOTION_THREADS)
{
    const Extent size = args->size;
    const int x = t.group_x * FLOAT_MOTION_TILE_WIDTH + t.index - RADIUS, top = t.group_y * ROWS;
    float column[ROWS + 2 * RADIUS];
    GPU_UNROLL
    for (int j = 0; j < ROWS + 2 * RADIUS; j++)
        column[j] = gpu_source_sample(&args->source, 0, gpu_mirror(x, size.width),
                                      gpu_mirror(top + j - RADIUS, size.height));
    GPU_UNROLL
    for (int j = 0; j < ROWS; j++)
        local->columns[j][t.index] = blur(args, column + j);
    gpu_barrier(t);

    uint64_t sum = 0;
    if (t.index >= RADIUS && t.index < FLOAT_MOTION_THREADS - RADIUS && x < size.width) {
        for (int j = 0; j < VX_MIN(ROWS, size.height - top); j++) {
            const float blurred = blur(args, &local->columns[j][t.index - RADIUS]);
            sum += (uint32_t)float_motion_size(blurred);
            if (args->blurred)
                args->blurred[(size_t)(top + j) * size.width + x] = blurred;
        }
    }
    gpu_group_add(t, args->sizes, &sum, 1);
}

GPU_KERNEL(float_motion_halve, FloatMotionArguments, GpuNoLocal, FLOAT_MOTION_THREADS)
{
    const int x = t.group_x * FLOAT_MOTION_THREADS + t.index, top = t.group_y * ROWS;
    const int end = x < args->halving.x.count ? VX_MIN(top + ROWS, args->halving.y.count) : 0;
    uint64_t sum = 0;
    for (int y = top; y < end; y++)
        sum += (uint32_t)float_motion_size(
            gpu_resample(&args->halving, NULL, 0, args->blurred, args->size.width, x, y));
    gpu_group_add(t, args->sizes + 1, &sum, 1);
}
