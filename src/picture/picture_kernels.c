#include "picture/picture_gpu.h"

#include "picture/patches.h"

VX_INLINE int shown_sample(const GatherArguments *args, int plane, int x, int y)
{
    const ptrdiff_t at = (ptrdiff_t)y * args->stride[plane] + (ptrdiff_t)x * args->step[plane];
    return gpu_sample(args->from[plane] + at, 0, args->to.depth > 8);
}

/* Crop, turn, colour and depth. */
GPU_KERNEL(gather_plane, GatherArguments, GpuNoLocal, CONVERT_THREADS)
{
    const QuadPlace place = gather_place(t);
    const int left = place.left;
    const int y = place.y;
    if (left >= args->to.width || y >= args->to.height)
        return;
    int samples[QUAD];
    GPU_UNROLL
    for (int i = 0; i < QUAD; i++) {
        const int x = VX_MIN(left + i, args->to.width - 1);
        if (args->gathering == GATHER_SAMPLES)
            samples[i] = shown_sample(args, t.group_z, x, y);
        else if (args->gathering == GATHER_COLOURS)
            samples[i] = mix_colour(&args->mix[t.group_z], shown_sample(args, 0, x, y),
                                    shown_sample(args, 1, x, y), shown_sample(args, 2, x, y),
                                    args->to.depth);
        else
            samples[i] = 1 << (args->to.depth - 1);
    }
    store_quad(&args->to, t.group_z, left, y, samples);
}

/* The rows that a tile reads pass through local memory in chunks, so any ratio takes one launch. */
enum { CHUNK_ROWS = 40, ROWS_AT_ONCE = 4 };

typedef struct Chunk {
    GPU_ALIGNED int32_t midway[CHUNK_ROWS][SCALE_TILE_WIDTH];
} Chunk;

VX_INLINE int add_pair(int sum, uint32_t weights, const uint8_t *samples, int depth, bool deep)
{
    if (!deep)
        return gpu_dot2_low_su(weights, (uint32_t)gpu_sample(samples, 0, true), sum);
    const uint32_t pair =
        gpu_min_x2(gpu_load32(samples), (uint32_t)highest_sample(depth) * 0x10001u);
    return sum + (int16_t)weights * (int)(pair & 0xffff) +
           ((int32_t)weights >> 16) * (int)(pair >> 16);
}

/* A thread takes a column of input rows `top` to `bottom` - 1, a few rows at a time. */
VX_INLINE void scale_across(GpuThread t, const ScaleArguments *args, Chunk *chunk, int top,
                            int bottom, bool deep)
{
    enum { TURNS = CONVERT_THREADS / SCALE_TILE_WIDTH };
    const int depth = deep ? args->to.depth : 8;
    const int column = t.index % SCALE_TILE_WIDTH;
    const int x = VX_MIN(t.group_x * SCALE_TILE_WIDTH + column, args->to.width - 1);
    const int first = args->across.first[x];
    const int count = VX_MIN(args->across.count, args->across.inputs - first);
    const int16_t *weight = args->across.weight + x * args->across.count;
    const uint8_t *from = args->from[t.group_z] + (first << deep);
    for (int y = top + t.index / SCALE_TILE_WIDTH * ROWS_AT_ONCE; y < bottom;
         y += TURNS * ROWS_AT_ONCE) {
        const uint8_t *rows[ROWS_AT_ONCE];
        int sums[ROWS_AT_ONCE];
        GPU_UNROLL
        for (int i = 0; i < ROWS_AT_ONCE; i++) {
            rows[i] = from + (ptrdiff_t)VX_MIN(y + i, bottom - 1) * args->stride[t.group_z];
            sums[i] = 0;
        }
        GPU_NO_UNROLL
        for (int j = 0; j < count; j += 2) {
            const uint32_t weights = gpu_load32(weight + j);
            GPU_UNROLL
            for (int i = 0; i < ROWS_AT_ONCE; i++)
                sums[i] = add_pair(sums[i], weights, rows[i] + (j << deep), depth, deep);
        }
        GPU_UNROLL
        for (int i = 0; i < ROWS_AT_ONCE; i++)
            sums[i] = end_across(sums[i], depth);
        if (!deep && args->squeeze.gain) {
            GPU_UNROLL
            for (int i = 0; i < ROWS_AT_ONCE; i++)
                sums[i] = squeezed(args->squeeze, sums[i]);
        }
        GPU_UNROLL
        for (int i = 0; i < ROWS_AT_ONCE; i++)
            chunk->midway[y - top + i][column] = sums[i];
    }
}

/* Adds those of output row y's taps that lie in the chunk. */
VX_INLINE void scale_down(const GpuTaps *down, const Chunk *chunk, int top, int bottom, int column,
                          int y, uint32_t *sums)
{
    const int first = down->first[y];
    const int16_t *weight = down->weight + y * down->count;
    const int end = VX_MIN(first + down->count, bottom);
    GPU_NO_UNROLL
    for (int row = VX_MAX(first, top); row < end; row += 2) {
        const uint32_t weights = gpu_load32(weight + (row - first));
        if (weights == 0)
            continue;
        const GpuWords4 upper = gpu_load128(&chunk->midway[row - top][column]);
        const GpuWords4 lower = gpu_load128(&chunk->midway[row - top + 1][column]);
        GPU_UNROLL
        for (int i = 0; i < QUAD; i++)
            sums[i] += (uint32_t)(int16_t)weights * upper.word[i] +
                       (uint32_t)((int32_t)weights >> 16) * lower.word[i];
    }
}

VX_INLINE void scale_tile(GpuThread t, const ScaleArguments *args, Chunk *chunk, bool deep)
{
    enum {
        ROW_THREADS = SCALE_TILE_WIDTH / QUAD,
        ROW_STEP = CONVERT_THREADS / ROW_THREADS,
        OWN_ROWS = SCALE_TILE_HEIGHT / ROW_STEP,
    };
    const int depth = deep ? args->to.depth : 8;
    const int column = t.index % ROW_THREADS * QUAD;
    const int tile_top = t.group_y * SCALE_TILE_HEIGHT;
    const int own_top = tile_top + t.index / ROW_THREADS;
    const int last = VX_MIN(tile_top + SCALE_TILE_HEIGHT, args->to.height) - 1;
    const int end = VX_MIN(args->down.first[last] + args->down.count, args->down.inputs);
    uint32_t sums[OWN_ROWS][QUAD];
    GPU_UNROLL
    for (int i = 0; i < OWN_ROWS * QUAD; i++)
        sums[i / QUAD][i % QUAD] = begin_down(depth);

    for (int top = args->down.first[tile_top]; top < end; top += CHUNK_ROWS) {
        const int bottom = VX_MIN(top + CHUNK_ROWS, end);
        scale_across(t, args, chunk, top, bottom, deep);
        gpu_barrier(t);
        GPU_UNROLL
        for (int k = 0; k < OWN_ROWS; k++)
            scale_down(&args->down, chunk, top, bottom, column,
                       VX_MIN(own_top + k * ROW_STEP, last), sums[k]);
        if (bottom < end)
            gpu_barrier(t);
    }

    const int x = t.group_x * SCALE_TILE_WIDTH + column;
    GPU_UNROLL
    for (int k = 0; k < OWN_ROWS; k++) {
        int samples[QUAD];
        GPU_UNROLL
        for (int i = 0; i < QUAD; i++)
            samples[i] = end_down(sums[k][i], depth);
        if (x < args->to.width && own_top + k * ROW_STEP <= last)
            store_quad(&args->to, t.group_z, x, own_top + k * ROW_STEP, samples);
    }
}

GPU_KERNEL_RESIDENT(scale_plane_8, ScaleArguments, Chunk, CONVERT_THREADS, 4)
{
    scale_tile(t, args, local, false);
}

GPU_KERNEL_RESIDENT(scale_plane_deep, ScaleArguments, Chunk, CONVERT_THREADS, 4)
{
    scale_tile(t, args, local, true);
}

typedef struct PatchColumns {
    int32_t sum[PATCH_COLUMNS * PATCH_WIDTH];
} PatchColumns;

enum {
    PATCH_TURNS = VX_CEIL_DIV(PATCH_COLUMNS * PATCH_WIDTH, GPU_MAX_THREADS),
    PATCH_THREADS = PATCH_COLUMNS * PATCH_WIDTH / PATCH_TURNS,
};

VX_INLINE int sum_column(GpuThread t, const PatchArguments *args, int column)
{
    const int x = patch_left(t.group_y, column / PATCH_WIDTH, args->width) + column % PATCH_WIDTH;
    const int top = patch_top(t.group_y, args->height);
    int sum = 0;
    GPU_UNROLL
    for (int y = 0; y < PATCH_HEIGHT; y++)
        sum += gpu_sample(gpu_row(args->luma, t.group_x, top + y), x, args->depth > 8);
    return sum;
}

GPU_KERNEL(sum_patches, PatchArguments, PatchColumns, PATCH_THREADS)
{
    const int band = t.group_y;
    GPU_UNROLL
    for (int first = 0; first < PATCH_TURNS * PATCH_THREADS; first += PATCH_THREADS)
        local->sum[first + t.index] = sum_column(t, args, first + t.index);
    gpu_barrier(t);
    if (t.index >= PATCH_COLUMNS)
        return;
    int sum = 0;
    for (int i = 0; i < PATCH_WIDTH; i++)
        sum += local->sum[t.index * PATCH_WIDTH + i];
    args->sums[(t.group_x * PATCH_BANDS + band) * PATCH_COLUMNS + t.index] = sum;
}
