#include "metric/float_ssim/float_ssim_gpu.h"

enum { REACH = SSIM_RUN + SSIM_WINDOW - 1 };

/* Up to REACH values down column x from row `top` on. Far outside the image they are arbitrary. */
VX_INLINE void load_column(const GpuImages *images, int side, int x, int top, float *to, int count)
{
    const int column = VX_MAX(vx_reflect(x, images->width), 0);
    int rows[REACH];
    GPU_UNROLL
    for (int i = 0; i < count; i++)
        rows[i] = VX_MAX(vx_reflect(top + i, images->height), 0);
    gpu_image_block(images, side, &column, 1, rows, count, to);
}

GPU_KERNEL(float_ssim_average, SsimShrinkArguments, GpuNoLocal, SSIM_THREADS)
{
    const GpuImages *from = &args->from;
    const int x = t.group_x * SSIM_COLUMNS + t.index % SSIM_COLUMNS;
    const int y = t.group_y * SSIM_LINES + t.index / SSIM_COLUMNS;
    if (x >= args->to.width || y >= args->to.height)
        return;
    const int left = x * args->factor - args->factor / 2;
    const int top = y * args->factor - args->factor / 2;
    int sum = 0;
    for (int i = 0; i < args->factor; i++) {
        const uint8_t *row = gpu_image_row(from, t.group_z, vx_reflect(top + i, from->height));
        for (int j = 0; j < args->factor; j++)
            sum += gpu_sample(row, vx_reflect(left + j, from->width), from->sample_bytes == 2);
    }
    gpu_image_put(&args->to, t.group_z, x, y, (float)sum * from->scale);
}

typedef struct PyramidColumns {
    float at[SSIM_LINES][SSIM_PYRAMID_RADIUS + 1][SSIM_COLUMNS];
} PyramidColumns;

GPU_KERNEL(float_ssim_halve, SsimShrinkArguments, PyramidColumns, SSIM_THREADS)
{
    enum { R = SSIM_PYRAMID_RADIUS };
    const int column = t.index % SSIM_COLUMNS;
    const int line = t.index / SSIM_COLUMNS;
    const int x = t.group_x * SSIM_HALVE_TILE_WIDTH + column;
    const int y = t.group_y * SSIM_LINES + line;
    GPU_UNROLL
    for (int odd = 0; odd < 2; odd++) {
        float values[2 * R + 1];
        load_column(&args->from, t.group_z, 2 * x - R + odd, 2 * y - R, values, 2 * R + 1);
        GPU_UNROLL
        for (int dy = 1; dy <= R; dy++)
            values[R + dy] += values[R - dy];
        GPU_UNROLL
        for (int dx = odd; dx <= R; dx += 2)
            local->at[line][dx][column] = ssim_pyramid_column(values + R, dx);
    }
    gpu_barrier(t);
    if (column >= SSIM_HALVE_TILE_WIDTH || x >= args->to.width || y >= args->to.height)
        return;
    float parts[2 * R + 1];
    GPU_UNROLL
    for (int i = 0; i <= 2 * R; i++)
        parts[i] = local->at[line][i < R ? R - i : i - R][column + i / 2];
    gpu_image_put(&args->to, t.group_z, x, y, ssim_pyramid_sum(parts));
}

enum { MEAN_X, MEAN_Y, SQUARE_X, SQUARE_Y, PRODUCT, WINDOW_MAPS };

typedef struct WindowColumns {
    GPU_ALIGNED float at[WINDOW_MAPS][SSIM_TILE_HEIGHT][SSIM_COLUMNS];
} WindowColumns;

/* The first input filters the reference's own maps for all. */
VX_INLINE void filter_down(GpuThread t, const GpuImages *images, int input, WindowColumns *local)
{
    const int column = t.index % SSIM_COLUMNS;
    const int line = t.index / SSIM_COLUMNS * SSIM_RUN;
    float values[WINDOW_MAPS][REACH];
    GPU_UNROLL
    for (int i = 0; i < 2; i++) {
        load_column(images, i ? 1 + input : 0, t.group_x * FLOAT_SSIM_TILE_WIDTH + column,
                    t.group_y * SSIM_TILE_HEIGHT + line, values[MEAN_X + i], REACH);
    }
    GPU_UNROLL
    for (int i = 0; i < REACH; i++) {
        values[SQUARE_X][i] = values[MEAN_X][i] * values[MEAN_X][i];
        values[SQUARE_Y][i] = values[MEAN_Y][i] * values[MEAN_Y][i];
        values[PRODUCT][i] = values[MEAN_X][i] * values[MEAN_Y][i];
    }
    GPU_UNROLL
    for (int map = 0; map < WINDOW_MAPS; map++) {
        if ((map == MEAN_X || map == SQUARE_X) && input > 0)
            continue;
        GPU_UNROLL
        for (int i = 0; i < SSIM_RUN; i++)
            local->at[map][line + i][column] = ssim_window(values[map] + i);
    }
}

/* SSIM_RUN filtered values from `from` on. */
VX_INLINE void filter_across(const float *from, float *to)
{
    float values[VX_ROUND_UP(REACH, 4)];
    GPU_UNROLL
    for (int i = 0; i < REACH; i += 4) {
        const GpuWords4 words = gpu_load128(from + i);
        GPU_UNROLL
        for (int k = 0; k < 4; k++)
            values[i + k] = gpu_bits_float(words.word[k]);
    }
    GPU_UNROLL
    for (int i = 0; i < SSIM_RUN; i++)
        to[i] = ssim_window(values + i);
}

/* The moments of the reference (0) or an input (1) at the SSIM_RUN positions from `column` on. */
VX_INLINE void find_moments(const WindowColumns *local, int distorted, int line, int column,
                            Moments *moments)
{
    float means[SSIM_RUN], squares[SSIM_RUN];
    filter_across(&local->at[MEAN_X + distorted][line][column], means);
    filter_across(&local->at[SQUARE_X + distorted][line][column], squares);
    GPU_UNROLL
    for (int i = 0; i < SSIM_RUN; i++)
        moments[i] = ssim_moments(means[i], squares[i]);
}

/* Adds the terms of those positions, of which the first `inside` exist. */
VX_INLINE void sum_run(const WindowColumns *local, const Moments *reference, int line, int column,
                       int inside, unsigned wanted, uint64_t *sums)
{
    Moments distorted[SSIM_RUN];
    float products[SSIM_RUN];
    find_moments(local, 1, line, column, distorted);
    filter_across(&local->at[PRODUCT][line][column], products);
    GPU_UNROLL
    for (int i = 0; i < SSIM_RUN; i++) {
        float terms[TERM_COUNT] = {0};
        ssim_terms(reference[i], distorted[i], products[i], i < inside ? wanted : 0, terms);
        GPU_UNROLL
        for (int term = 0; term < TERM_COUNT; term++)
            sums[term] += (uint64_t)(int64_t)ssim_fixed(terms[term]);
    }
}

GPU_KERNEL(float_ssim_window, FloatSsimArguments, WindowColumns, SSIM_THREADS)
{
    const int column = t.index % (SSIM_COLUMNS / SSIM_RUN) * SSIM_RUN;
    const int line = t.index / (SSIM_COLUMNS / SSIM_RUN);
    const int inside =
        args->images.width - (SSIM_WINDOW - 1) - t.group_x * FLOAT_SSIM_TILE_WIDTH - column;
    const bool counts = column < FLOAT_SSIM_TILE_WIDTH &&
                        t.group_y * SSIM_TILE_HEIGHT + line + SSIM_WINDOW <= args->images.height;
    Moments reference[SSIM_RUN] = {{0, 0}};
    GPU_NO_UNROLL
    for (int input = 0; input < args->inputs; input++) {
        filter_down(t, &args->images, input, local);
        gpu_barrier(t);
        uint64_t sums[TERM_COUNT] = {0};
        if (counts && input == 0)
            find_moments(local, 0, line, column, reference);
        if (counts)
            sum_run(local, reference, line, column, inside, args->wanted, sums);
        gpu_group_add(t, args->sums + input * SSIM_LEVELS * TERM_COUNT, sums, TERM_COUNT);
    }
}
