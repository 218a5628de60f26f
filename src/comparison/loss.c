#include "comparison/loss.h"

#include <math.h>

enum { BLOCK = 8 };

static double block_ssim(const Sitting *sitting, int left, int top, int width, int height)
{
    const bool deep = sitting->format.depth > 8;
    int64_t sums[2] = {0};
    int64_t squares = 0;
    int64_t products = 0;
    for (int y = top; y < top + height; y++) {
        for (int x = left; x < left + width; x++) {
            const int64_t a = vx_sample(vx_row(sitting->pictures[0].plane[0], y), x, deep);
            const int64_t b = vx_sample(vx_row(sitting->pictures[1].plane[0], y), x, deep);
            sums[0] += a;
            sums[1] += b;
            squares += a * a + b * b;
            products += a * b;
        }
    }
    const double count = width * height;
    const double peak = (1 << sitting->format.depth) - 1;
    const double floors[] = {0.01 * peak * 0.01 * peak, 0.03 * peak * 0.03 * peak};
    const double a = (double)sums[0] / count;
    const double b = (double)sums[1] / count;
    return (2 * a * b + floors[0]) * (2 * ((double)products / count - a * b) + floors[1]) /
           ((a * a + b * b + floors[0]) * ((double)squares / count - a * a - b * b + floors[1]));
}

static uint8_t cell_loss(const Sitting *sitting, const LossMap *map, int column, int row)
{
    const int right = (column + 1) * map->width / map->columns;
    const int bottom = (row + 1) * map->height / map->rows;
    double sum = 0;
    double area = 0;
    for (int y = row * map->height / map->rows; y < bottom; y += BLOCK) {
        for (int x = column * map->width / map->columns; x < right; x += BLOCK) {
            const int width = VX_MIN(BLOCK, right - x);
            const int height = VX_MIN(BLOCK, bottom - y);
            sum += width * height * (1 - block_ssim(sitting, x, y, width, height));
            area += width * height;
        }
    }
    return (uint8_t)lround(255 * sqrt(fmin(fmax(sum / area, 0), 1)));
}

void vx_map_loss(const Sitting *sitting, LossMap *map)
{
    map->width = sitting->format.width[0];
    map->height = sitting->format.height[0];
    const int cell = VX_MAX(VX_CEIL_DIV(VX_MAX(map->width, map->height), LOSS_SIDE), BLOCK);
    map->columns = VX_MAX(map->width / cell, 1);
    map->rows = VX_MAX(map->height / cell, 1);
    for (int i = 0; i < map->columns * map->rows; i++)
        map->cells[i] = cell_loss(sitting, map, i % map->columns, i / map->columns);
}
