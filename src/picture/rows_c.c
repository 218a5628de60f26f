#include "picture/rows.h"

#include <string.h>

VX_INLINE void put_sample(uint8_t *row, int x, bool deep, int sample)
{
    if (deep)
        ((DeepSample *)row)[x] = (uint16_t)sample;
    else
        row[x] = (uint8_t)sample;
}

static void turn(const Band *from, ptrdiff_t step, uint8_t *to, ptrdiff_t stride)
{
    const bool deep = from->depth > 8;
    for (int x = 0; x < from->width; x++) {
        for (int y = 0; y < from->height; y++)
            put_sample(to + y * stride, x, deep,
                       vx_sample(vx_row(from->samples, y) + x * step, 0, deep));
    }
}

static void mix(const ColourMix *colour, const Band from[3], uint8_t *to, ptrdiff_t stride)
{
    const bool deep = from->depth > 8;
    for (int y = 0; y < from->height; y++) {
        for (int x = 0; x < from->width; x++) {
            const int g = vx_sample(vx_row(from[0].samples, y), x, deep);
            const int b = vx_sample(vx_row(from[1].samples, y), x, deep);
            const int r = vx_sample(vx_row(from[2].samples, y), x, deep);
            put_sample(to + y * stride, x, deep, mix_colour(colour, g, b, r, from->depth));
        }
    }
}

static void across(const Scaler *scaler, const Band *from, uint8_t *to, ptrdiff_t stride,
                   void *scratch)
{
    (void)scratch;
    const ScaleTaps *taps = &scaler->across;
    const int depth = from->depth;
    for (int y = 0; y < from->height; y++) {
        const uint8_t *row = vx_row(from->samples, y);
        uint8_t *line = to + y / 2 * stride;
        for (int x = 0; x < taps->outputs; x++) {
            const int16_t *weight = taps->weight + (ptrdiff_t)x * taps->count;
            const int first = taps->first[x];
            int sum = 0;
            for (int j = 0; j < VX_MIN(taps->count, taps->inputs - first); j++)
                sum +=
                    weight[j] * VX_MIN(vx_sample(row, first + j, depth > 8), highest_sample(depth));
            if (depth == 16)
                ((int32_t *)line)[2 * x + y % 2] = end_across(sum, depth);
            else
                ((int16_t *)line)[2 * x + y % 2] = (int16_t)end_across(sum, depth);
        }
    }
}

static void down(const int16_t *weight, int count, const uint8_t *const *lines, ptrdiff_t offset,
                 const OutputRow *to)
{
    const OutputRow row = *to;
    for (int x = 0; x < row.width; x++) {
        uint32_t sum = begin_down(row.depth);
        for (int j = 0; j < count; j++) {
            const uint8_t *line = lines[j / 2] + offset;
            const int at = 2 * x + j % 2;
            const int midway =
                row.depth == 16 ? ((const int32_t *)line)[at] : ((const int16_t *)line)[at];
            sum += (uint32_t)weight[j] * (uint32_t)midway;
        }
        put_sample(row.data, x, row.depth + row.shift > 8, end_down(sum, row.depth) << row.shift);
    }
}

static void copy(const uint8_t *from, OutputRow to)
{
    if (to.shift == 0) {
        memcpy(to.data, from, (size_t)to.width << (to.depth > 8));
        return;
    }
    for (int x = 0; x < to.width; x++)
        put_sample(to.data, x, true, vx_sample(from, x, to.depth > 8) << to.shift);
}

const RowSteps vx_row_steps_c = {turn, mix, across, down, NULL, copy, 0};
