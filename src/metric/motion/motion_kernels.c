#include "metric/motion/motion_gpu.h"

#include "metric/motion/formula.h"

enum { CELL_WIDTH = MOTION_CELL_WIDTH, CELL_HEIGHT = MOTION_CELL_HEIGHT };

typedef struct MotionTile {
    GPU_ALIGNED int32_t blurred[MOTION_TILE_HEIGHT][MOTION_CELLS * CELL_WIDTH];
} MotionTile;

VX_INLINE GpuWords2 load_cell_row(GpuPlane plane, int x, int y, bool deep)
{
    if (deep)
        return gpu_load64(gpu_row(plane, 0, y) + 2 * x);
    const GpuWords2 words = {{gpu_load32(gpu_row(plane, 0, y) + x), 0}};
    return words;
}

VX_INLINE int32_t sample_of(GpuWords2 words, int i, bool deep)
{
    return deep ? words.word[i / 2] >> i % 2 * 16 & 0xffff : words.word[0] >> i * 8 & 0xff;
}

/* `out` is the cell's corner in the tile. */
VX_INLINE void blur_down(const MotionArguments *args, int x, int y, bool deep, int32_t *out)
{
    int32_t columns[CELL_WIDTH][CELL_HEIGHT + 2 * MOTION_RADIUS];
    GPU_UNROLL
    for (int j = 0; j < CELL_HEIGHT + 2 * MOTION_RADIUS; j++) {
        const int row = VX_MAX(vx_mirror(y + j - MOTION_RADIUS, args->height), 0);
        const GpuWords2 earlier = load_cell_row(args->earlier, x, row, deep);
        const GpuWords2 later = load_cell_row(args->later, x, row, deep);
        GPU_UNROLL
        for (int i = 0; i < CELL_WIDTH; i++)
            columns[i][j] = sample_of(earlier, i, deep) - sample_of(later, i, deep);
    }
    const int depth = deep ? args->depth : 8;
    GPU_UNROLL
    for (int j = 0; j < CELL_HEIGHT; j++) {
        GpuWords4 blurred;
        GPU_UNROLL
        for (int i = 0; i < CELL_WIDTH; i++)
            blurred.word[i] = (uint32_t)MOTION_BLUR_32(int32_t, uint32_t, columns[i] + j, depth);
        gpu_store128(out + j * MOTION_CELLS * CELL_WIDTH, blurred);
    }
}

/* One row of a cell. At the frame's sides, its neighbours are mirrored and some pixels left out. */
VX_INLINE uint32_t sum_across(const int32_t *cell, int x, int width, bool at_side)
{
    int32_t row[CELL_WIDTH + 2 * MOTION_RADIUS];
    if (at_side) {
        GPU_UNROLL
        for (int i = 0; i < CELL_WIDTH + 2 * MOTION_RADIUS; i++)
            row[i] = cell[vx_mirror(VX_MIN(x + i - MOTION_RADIUS, width + 1), width) - x];
    } else {
        const GpuWords2 left = gpu_load64(cell - 2), right = gpu_load64(cell + CELL_WIDTH);
        const GpuWords4 own = gpu_load128(cell);
        GPU_UNROLL
        for (int i = 0; i < CELL_WIDTH + 2 * MOTION_RADIUS; i++)
            row[i] = (int32_t)(i < 2   ? left.word[i % 2]
                               : i < 6 ? own.word[(i + 2) % 4]
                                       : right.word[i % 2]);
    }
    uint32_t sum = 0;
    GPU_UNROLL
    for (int i = 0; i < CELL_WIDTH; i++) {
        if (x + i < width)
            sum += gpu_abs(MOTION_BLUR_32(int32_t, uint32_t, row + i, 16));
    }
    return sum;
}

VX_INLINE void measure_tile(GpuThread t, const MotionArguments *args, MotionTile *local, bool deep)
{
    const int column = t.index % MOTION_CELLS, top = t.index / MOTION_CELLS * CELL_HEIGHT;
    const int x = t.group_x * MOTION_TILE_WIDTH + (column - 1) * CELL_WIDTH;
    const int y = t.group_y * MOTION_TILE_HEIGHT + top;
    const bool inside = x >= 0 && x < args->width && y < args->height;
    if (inside)
        blur_down(args, x, y, deep, &local->blurred[top][column * CELL_WIDTH]);
    gpu_barrier(t);

    uint32_t sum = 0;
    if (inside && column > 0 && column < MOTION_CELLS - 1) {
        const bool at_side = x == 0 || x + CELL_WIDTH + MOTION_RADIUS > args->width;
        GPU_UNROLL
        for (int j = 0; j < CELL_HEIGHT; j++) {
            if (y + j < args->height)
                sum += sum_across(&local->blurred[top + j][column * CELL_WIDTH], x, args->width,
                                  at_side);
        }
    }
    /* A tile's 4096 values are each below 2^16. */
    sum = gpu_group_sum32(t, sum);
    if (t.index == 0)
        gpu_atomic_add64(args->sum, sum);
}

GPU_KERNEL(motion_8, MotionArguments, MotionTile, MOTION_THREADS)
{
    measure_tile(t, args, local, false);
}

GPU_KERNEL(motion_deep, MotionArguments, MotionTile, MOTION_THREADS)
{
    measure_tile(t, args, local, true);
}
