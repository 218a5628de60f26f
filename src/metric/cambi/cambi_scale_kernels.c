/* CAMBI's scales on a GPU: the 10-bit picture with its mask, and the mode filter. */
#include "metric/cambi/cambi_gpu.h"

enum {
    EQUAL_ROWS = CAMBI_MASK_HEIGHT + 2 * CAMBI_MASK_RADIUS,
    MASK_ROWS = EQUAL_ROWS + 2, /* with the lower neighbours, and theirs for smoothing */
    MASK_STRIDE = CAMBI_MASK_WIDTH + 2 * CAMBI_MASK_RADIUS + 2,
    MASK_SAMPLES = MASK_ROWS * MASK_STRIDE,
};

/* Each array starts CAMBI_MASK_RADIUS above and left of the tile. Past a row's end they wrap, but
 * only into results that no one uses. */
typedef struct MaskTile {
    uint16_t unsmoothed[MASK_SAMPLES + MASK_STRIDE + 1];
    uint16_t codes[MASK_SAMPLES];
    GPU_ALIGNED uint8_t equal[EQUAL_ROWS * MASK_STRIDE];
    GPU_ALIGNED uint8_t columns[CAMBI_MASK_HEIGHT * MASK_STRIDE];
} MaskTile;

/* Edges are repeated, which makes them equal their neighbours outside, smoothed or not. */
VX_INLINE void read_codes(GpuThread t, const CambiMaskArguments *args, MaskTile *tile, bool deep,
                          bool resampled)
{
    uint16_t *to = args->smooth ? tile->unsmoothed : tile->codes;
    GPU_UNROLL
    for (int first = 0; first < MASK_SAMPLES; first += CAMBI_THREADS) {
        const int i = VX_MIN(first + t.index, MASK_SAMPLES - 1);
        int x = t.group_x * CAMBI_MASK_WIDTH - CAMBI_MASK_RADIUS + i % MASK_STRIDE;
        int y = t.group_y * CAMBI_MASK_HEIGHT - CAMBI_MASK_RADIUS + i / MASK_STRIDE;
        x = VX_CLAMP(x, 0, args->width - 1);
        y = VX_CLAMP(y, 0, args->height - 1);
        const uint8_t *row = gpu_row(args->luma, t.group_z, resampled ? args->row_from[y] : y);
        const int sample = gpu_sample(row, resampled ? args->column_from[x] : x, deep);
        if (first + t.index < MASK_SAMPLES)
            to[i] = (uint16_t)vx_cambi_code(sample, deep ? args->depth : 8);
    }
    gpu_barrier(t);
    if (!args->smooth)
        return;
    for (int i = t.index; i < MASK_SAMPLES; i += CAMBI_THREADS)
        tile->codes[i] = (to[i] + to[i + 1] + to[i + MASK_STRIDE] + to[i + MASK_STRIDE + 1]) >> 2;
    gpu_barrier(t);
}

VX_INLINE void sum_columns(GpuThread t, const CambiMaskArguments *args, MaskTile *tile)
{
    for (int i = t.index; i < EQUAL_ROWS * MASK_STRIDE; i += CAMBI_THREADS) {
        const unsigned x = t.group_x * CAMBI_MASK_WIDTH - CAMBI_MASK_RADIUS + i % MASK_STRIDE;
        const unsigned y = t.group_y * CAMBI_MASK_HEIGHT - CAMBI_MASK_RADIUS + i / MASK_STRIDE;
        const uint16_t *at = tile->codes + i;
        tile->equal[i] = (x < (unsigned)args->width) & (y < (unsigned)args->height) &
                         (at[0] == at[1]) & (at[0] == at[MASK_STRIDE]);
    }
    gpu_barrier(t);
    for (int i = 4 * t.index; i < CAMBI_MASK_HEIGHT * MASK_STRIDE; i += 4 * CAMBI_THREADS) {
        uint32_t four_sums = 0;
        GPU_UNROLL
        for (int row = 0; row < CAMBI_MASK_SIDE; row++)
            four_sums += gpu_load32(tile->equal + i + row * MASK_STRIDE);
        gpu_store32(tile->columns + i, four_sums);
    }
    gpu_barrier(t);
}

VX_INLINE void write_marked(GpuThread t, const CambiMaskArguments *args, const MaskTile *tile,
                            int halve)
{
    const int width = CAMBI_MASK_WIDTH >> halve, height = CAMBI_MASK_HEIGHT >> halve;
    for (int i = t.index; i < width * height; i += CAMBI_THREADS) {
        const int x = t.group_x * width + i % width, y = t.group_y * height + i / width;
        const int corner = (i / width * MASK_STRIDE + i % width) << halve;
        int sum = 0;
        GPU_UNROLL
        for (int column = 0; column < CAMBI_MASK_SIDE; column++)
            sum += tile->columns[corner + column];
        const int code = tile->codes[corner + CAMBI_MASK_RADIUS * (MASK_STRIDE + 1)];
        if (x < args->to.width && y < args->to.height)
            plane_row(&args->to, t.group_z, y)[x] =
                (uint16_t)(sum > args->flat_threshold ? code : code | CAMBI_NOT_FLAT);
    }
}

VX_INLINE void mask_tile(GpuThread t, const CambiMaskArguments *args, MaskTile *tile, bool deep,
                         bool resampled)
{
    read_codes(t, args, tile, deep, resampled);
    sum_columns(t, args, tile);
    if (args->halve)
        write_marked(t, args, tile, 1);
    else
        write_marked(t, args, tile, 0);
}

GPU_KERNEL(cambi_mask_8, CambiMaskArguments, MaskTile, CAMBI_THREADS)
{
    mask_tile(t, args, local, false, false);
}

GPU_KERNEL(cambi_mask_deep, CambiMaskArguments, MaskTile, CAMBI_THREADS)
{
    mask_tile(t, args, local, true, false);
}

GPU_KERNEL(cambi_mask_resampled, CambiMaskArguments, MaskTile, CAMBI_THREADS)
{
    mask_tile(t, args, local, args->depth > 8, true);
}

/* A thread takes a few rows of one column. */
GPU_KERNEL(cambi_filter, CambiFilterArguments, GpuNoLocal, CAMBI_THREADS)
{
    enum { ROWS = CAMBI_FILTER_WIDTH * CAMBI_FILTER_HEIGHT / CAMBI_THREADS };
    const int width = args->to.width, height = args->to.height;
    const int x = t.group_x * CAMBI_FILTER_WIDTH + t.index % CAMBI_FILTER_WIDTH;
    const int top = t.group_y * CAMBI_FILTER_HEIGHT + t.index / CAMBI_FILTER_WIDTH * ROWS;
    if (x >= args->to.stride || top >= height)
        return;

    uint16_t marked[ROWS + 2], across[ROWS + 2];
    GPU_UNROLL
    for (int i = 0; i < ROWS + 2; i++) {
        const uint16_t *row =
            plane_row(&args->from, t.group_z, VX_CLAMP(top + i - 1, 0, height - 1) << args->halve);
        marked[i] = row[VX_MIN(x, width - 1) << args->halve];
        across[i] =
            vx_cambi_mode(row[VX_CLAMP(x - 1, 0, width - 1) << args->halve] & ~CAMBI_NOT_FLAT,
                          marked[i] & ~CAMBI_NOT_FLAT,
                          row[VX_MIN(x + 1, width - 1) << args->halve] & ~CAMBI_NOT_FLAT);
    }
    GPU_UNROLL
    for (int i = 0; i < ROWS; i++) {
        const int y = top + i;
        uint16_t result = marked[i + 1];
        if (y > 0 && y < height - 1)
            result =
                (result & CAMBI_NOT_FLAT) | vx_cambi_mode(across[i], across[i + 1], across[i + 2]);
        if (y < height)
            plane_row(&args->to, t.group_z, y)[x] = x < width ? result : CAMBI_NOT_FLAT;
    }
}
