#include "metric/xpsnr/xpsnr.h"

VX_INLINE int sample_at(const XpsnrTask *task, int picture, int x, int y)
{
    const uint8_t *row = vx_row(task->planes[picture], VX_MIN(y, task->height - 1));
    return vx_sample(row, VX_MIN(x, task->width - 1), task->depth > 8);
}

VX_INLINE void add_detail(const XpsnrTask *task, int x, int y, int cell, uint64_t *sums)
{
    int filtered = 0;
    VX_UNROLL
    for (int i = 0; i < 3 * cell; i++) {
        VX_UNROLL
        for (int j = 0; j < 3 * cell; j++)
            filtered +=
                xpsnr_patterns[cell - 1][i][j] * sample_at(task, 0, x - cell + j, y - cell + i);
    }
    sums[0] += (uint64_t)gpu_abs(filtered);
}

VX_INLINE void add_change(const XpsnrTask *task, int x, int y, int cell, uint64_t *sums)
{
    const int order = task->plan->order;
    int cells[3] = {0};
    for (int age = 0; age <= order; age++) {
        for (int i = 0; i < cell * cell; i++)
            cells[age] += sample_at(task, age, x + i % cell, y + i / cell);
    }
    for (int known = 0; known <= order; known++)
        sums[known * xpsnr_blocks(task->plan)] += (uint64_t)xpsnr_change(cells, order, known);
}

VX_INLINE void add_error(const XpsnrTask *task, int x, int y, uint64_t *sums)
{
    const int64_t error = sample_at(task, 0, x, y) - sample_at(task, 1, x, y);
    sums[0] += (uint64_t)(error * error);
}

VX_INLINE void add_cells(const XpsnrTask *task, XpsnrArea area, int kind, int cell)
{
    for (int left = area.left, right; left < area.right; left = right) {
        const int block = left / task->block_width;
        right = VX_MIN((block + 1) * task->block_width, area.right);
        for (int y = area.top; y < area.bottom; y += cell) {
            for (int x = left; x < right; x += cell) {
                if (kind == XPSNR_DETAIL)
                    add_detail(task, x, y, cell, task->sums + block);
                else if (kind == XPSNR_CHANGE)
                    add_change(task, x, y, cell, task->sums + block);
                else
                    add_error(task, x, y, task->sums + block);
            }
        }
    }
}

void vx_xpsnr_add_c(const XpsnrTask *task, XpsnrArea area, void *scratch)
{
    (void)scratch;
    if (task->kind == XPSNR_ERROR)
        add_cells(task, area, XPSNR_ERROR, 1);
    else if (task->plan->cell == 1)
        add_cells(task, area, task->kind, 1);
    else
        add_cells(task, area, task->kind, 2);
}
