#include "metric/xpsnr/xpsnr_gpu.h"

/* A thread takes patches of PATCH x PATCH samples, which tile a block of luma. */
enum { PATCH = 4 };

/* x is a multiple of PATCH. Past the row's ends the samples are arbitrary. */
VX_INLINE void load_samples(const uint8_t *row, int x, bool deep, int *to)
{
    if (deep) {
        const GpuWords2 words = gpu_load64(row + 2 * x);
        GPU_UNROLL
        for (int i = 0; i < PATCH; i++)
            to[i] = (int)(words.word[i / 2] >> i % 2 * 16 & 0xffff);
    } else {
        const uint32_t word = gpu_load32(row + x);
        GPU_UNROLL
        for (int i = 0; i < PATCH; i++)
            to[i] = (int)(word >> 8 * i & 0xff);
    }
}

/* The same of the reference's luma, extended to whole cells. */
VX_INLINE void load_luma(const XpsnrArguments *args, int age, int x, int y, int cell, bool deep,
                         int *to)
{
    const int last_row = args->format.height[0] - 1;
    load_samples(gpu_row(args->luma[age], 0, VX_CLAMP(y, 0, last_row)), x, deep, to);
    GPU_UNROLL
    for (int i = 1; i < PATCH; i += 2) {
        /* Read first, or a compiler may choose between the addresses and keep an array. */
        const int before = to[i - 1], own = to[i];
        to[i] = cell == 2 && x + i == args->format.width[0] ? before : own;
    }
}

VX_INLINE uint32_t patch_detail(const XpsnrArguments *args, int x, int y, int cell, bool deep)
{
    int filtered[PATCH][PATCH] = {{0}};
    GPU_UNROLL
    for (int line = -cell; line < PATCH + cell; line++) {
        int row[3 * PATCH];
        GPU_UNROLL
        for (int i = 0; i < 3 * PATCH; i += PATCH)
            load_luma(args, 0, x - PATCH + i, y + line, cell, deep, row + i);
        GPU_UNROLL
        for (int i = 0; i < PATCH * PATCH; i++) {
            const int down = i / PATCH, across = i % PATCH, tap = line - down + cell;
            if (down % cell || across % cell || tap < 0 || tap >= 3 * cell)
                continue;
            GPU_UNROLL
            for (int j = 0; j < 3 * cell; j++)
                filtered[down][across] +=
                    xpsnr_patterns[cell - 1][tap][j] * row[PATCH + across - cell + j];
        }
    }
    uint32_t sum = 0;
    GPU_UNROLL
    for (int i = 0; i < PATCH * PATCH; i++) {
        const int row = y + i / PATCH, column = x + i % PATCH;
        const bool inner = column >= cell && column < args->plan.width - cell && row >= cell &&
                           row < args->plan.height - cell;
        sum += inner ? (uint32_t)gpu_abs(filtered[i / PATCH][i % PATCH]) : 0;
    }
    return sum;
}

/* Of the cells of a patch that start at row y. */
VX_INLINE void add_changes(const XpsnrArguments *args, int x, int y, int cell, bool deep,
                           uint32_t *sums)
{
    const int order = args->plan.order;
    int cells[PATCH][3] = {{0}};
    GPU_UNROLL
    for (int n = 0; n < 3 * cell; n++) {
        int row[PATCH] = {0};
        if (n / cell < 2 || order == 2)
            load_luma(args, n / cell, x, y + n % cell, cell, deep, row);
        GPU_UNROLL
        for (int i = 0; i < PATCH; i++)
            cells[i / cell][n / cell] += row[i];
    }
    GPU_UNROLL
    for (int i = 0; i < PATCH / cell; i++) {
        const bool inside = x + i * cell < args->plan.width && y < args->plan.height;
        GPU_UNROLL
        for (int known = 0; known < 3; known++)
            sums[known] += inside ? (uint32_t)xpsnr_change(cells[i], order, known) : 0;
    }
}

/* Adds every thread's `sum` to the group's block in one table. */
VX_INLINE void add_to_block(GpuThread t, const XpsnrArguments *args, int table, uint64_t sum)
{
    const int block = (table * args->plan.rows + t.group_y) * args->plan.columns + t.group_x;
    gpu_group_add(t, args->sums + block, &sum, 1);
}

/* A thread's sums fit 32 bits: it has at most 259 patches, each of at most 192 times a sample. */
VX_INLINE void measure_activity(GpuThread t, const XpsnrArguments *args, int cell, bool deep)
{
    const int side = args->plan.side, across = side / PATCH;
    uint32_t detail = 0, changes[3] = {0};
    for (int n = t.index; n < across * across; n += XPSNR_THREADS) {
        const int x = t.group_x * side + n % across * PATCH;
        const int y = t.group_y * side + n / across * PATCH;
        if (x >= args->plan.width || y >= args->plan.height)
            continue;
        detail += patch_detail(args, x, y, cell, deep);
        GPU_UNROLL
        for (int line = 0; line < PATCH; line += cell)
            add_changes(args, x, y + line, cell, deep, changes);
    }
    add_to_block(t, args, XPSNR_DETAIL, detail);
    GPU_UNROLL
    for (int known = 0; known < 3; known++) {
        if (known <= args->plan.order)
            add_to_block(t, args, XPSNR_CHANGE + known, changes[known]);
    }
}

/* A block of chroma may start or end in the middle of a load. */
VX_INLINE void measure_error(GpuThread t, const XpsnrArguments *args, int plane, bool deep)
{
    const int input = t.group_z - 1;
    const int width = args->plan.side >> (plane ? args->plan.shift_x : 0);
    const int height = args->plan.side >> (plane ? args->plan.shift_y : 0);
    const int left = t.group_x * width, right = VX_MIN(left + width, args->format.width[plane]);
    const int top = t.group_y * height, bottom = VX_MIN(top + height, args->format.height[plane]);
    const int across = VX_CEIL_DIV(right, PATCH) - left / PATCH;
    uint64_t sum = 0;
    for (int n = t.index; n < across * (bottom - top); n += XPSNR_THREADS) {
        const int x = (left / PATCH + n % across) * PATCH, y = top + n / across;
        int a[PATCH], b[PATCH];
        load_samples(gpu_row(args->reference[plane], 0, y), x, deep, a);
        load_samples(gpu_row(args->distorted[plane], input, y), x, deep, b);
        GPU_UNROLL
        for (int i = 0; i < PATCH; i++) {
            const uint32_t error = x + i >= left && x + i < right ? gpu_abs(a[i] - b[i]) : 0;
            sum += (uint64_t)error * error;
        }
    }
    add_to_block(t, args, XPSNR_ERROR + 3 * input + plane, sum);
}

VX_INLINE void measure_block(GpuThread t, const XpsnrArguments *args, int cell, bool deep)
{
    if (t.group_z == 0) {
        measure_activity(t, args, cell, deep);
        return;
    }
    GPU_UNROLL
    for (int plane = 0; plane < 3; plane++) {
        if (plane < args->plan.planes)
            measure_error(t, args, plane, deep);
    }
}

#define XPSNR_KERNEL(name, cell, deep)                                                             \
    GPU_KERNEL(name, XpsnrArguments, GpuNoLocal, XPSNR_THREADS)                                    \
    {                                                                                              \
        measure_block(t, args, cell, deep);                                                        \
    }
XPSNR_KERNEL(xpsnr_pixels_8, 1, false)
XPSNR_KERNEL(xpsnr_pixels_deep, 1, true)
XPSNR_KERNEL(xpsnr_squares_8, 2, false)
XPSNR_KERNEL(xpsnr_squares_deep, 2, true)
