#include "metric/ciede/ciede_gpu.h"

VX_INLINE float scaled_sample(GpuPlane plane, int input, int x, int y, bool deep, SampleRange range)
{
    return ((float)gpu_sample(gpu_row(plane, input, y), x, deep) - range.zero) * range.scale;
}

VX_INLINE Lab colour_at(const CiedeArguments *args, const GpuPlane *planes, int input, int x, int y)
{
    const bool deep = args->format.depth > 8;
    const int column = VX_MIN(x >> args->plan.shift_x, args->format.width[1] - 1);
    const int row = VX_MIN(y >> args->plan.shift_y, args->format.height[1] - 1);
    return ciede_lab(
        ciede_linear_rgb(scaled_sample(planes[0], input, x, y, deep, args->plan.luma),
                         scaled_sample(planes[1], input, column, row, deep, args->plan.chroma),
                         scaled_sample(planes[2], input, column, row, deep, args->plan.chroma)));
}

enum { LINES = CIEDE_THREADS / CIEDE_TILE_WIDTH };

/* The reference's colours, which the first input finds for all. A thread reads only its own. */
typedef struct CiedeTile {
    Lab reference[CIEDE_TILE_HEIGHT][CIEDE_TILE_WIDTH];
} CiedeTile;

GPU_KERNEL(ciede, CiedeArguments, CiedeTile, CIEDE_THREADS)
{
    const int column = t.index % CIEDE_TILE_WIDTH, x = t.group_x * CIEDE_TILE_WIDTH + column;
    const int top = t.group_y * CIEDE_TILE_HEIGHT;
    const int end =
        x < args->format.width[0] ? VX_MIN(top + CIEDE_TILE_HEIGHT, args->format.height[0]) : 0;
    GPU_NO_UNROLL
    for (int input = 0; input < args->inputs; input++) {
        uint64_t sum = 0;
        GPU_NO_UNROLL
        for (int y = top + t.index / CIEDE_TILE_WIDTH; y < end; y += LINES) {
            Lab *one = &local->reference[y - top][column];
            const Lab two = colour_at(args, args->distorted, input, x, y);
            if (input == 0)
                *one = colour_at(args, args->reference, 0, x, y);
            sum += (uint32_t)ciede_fixed(ciede_between(*one, two, CIEDE_KL, CIEDE_KH));
        }
        gpu_group_add(t, args->sums + input, &sum, 1);
    }
}
