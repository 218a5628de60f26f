#include "picture/reformat/steps.h"

#include "picture/reformat/formula.h"

static void put(uint8_t *row, int x, int depth, int sample)
{
    if (depth > 8)
        ((DeepSample *)row)[x] = (uint16_t)sample;
    else
        row[x] = (uint8_t)sample;
}

static float load(const uint8_t *row, int x, int depth)
{
    return depth == FLOAT_DEPTH ? ((const float *)row)[x] : (float)vx_sample(row, x, depth > 8);
}

static void store(uint8_t *row, int x, int depth, float sample)
{
    if (depth == FLOAT_DEPTH)
        ((float *)row)[x] = sample;
    else
        put(row, x, depth, rounded(sample, depth));
}

static void rescale(const Stage *stage, const uint8_t *from, uint8_t *to)
{
    for (int x = 0; x < stage->width; x++)
        store(to, x, stage->depth, rescaled(stage->rescale, load(from, x, stage->from_depth)));
}

static void across(const Stage *stage, const uint8_t *from, uint8_t *to)
{
    for (int x = 0; x < stage->width; x++) {
        if (stage->depth == FLOAT_DEPTH)
            ((float *)to)[x] = float_across(&stage->filter, (const float *)from, x);
        else
            put(to, x, stage->depth, whole_across(&stage->filter, from, x, stage->depth));
    }
}

static void down(const Stage *stage, const uint8_t *const *from, int y, uint8_t *to)
{
    const Filter *filter = &stage->filter;
    for (int x = 0; stage->depth == FLOAT_DEPTH && x < stage->width; x++) {
        float sums[2] = {0, 0};
        for (int k = 0; k < filter->count; k++)
            sums[k % 2] =
                fmaf(float_weight(filter, k, y), ((const float *)from[k])[x], sums[k % 2]);
        ((float *)to)[x] = sums[0] + sums[1];
    }
    for (int x = 0; stage->depth != FLOAT_DEPTH && x < stage->width; x++) {
        int sum = FILTER_START;
        for (int k = 0; k < filter->words; k++)
            sum = add_taps(sum, filter->weights[k * filter->outputs + y],
                           vx_sample(from[2 * k], x, true), vx_sample(from[2 * k + 1], x, true));
        put(to, x, stage->depth, end_taps(sum, stage->depth));
    }
}

void vx_reformat_colours_c(const ColourPath *path, const RowPort from[3], const RowPort to[3],
                           int width)
{
    for (int x = 0; x < width; x++) {
        Triple pixel;
        for (int c = 0; c < 3; c++) {
            const RowPort *port = &from[c];
            const float sample = load(port->data, x, port->depth);
            pixel.c[c] = port->second
                             ? sample * port->weights[0] + port->second[x] * port->weights[1]
                             : rescaled(port->rescale, sample);
        }
        pixel = reformatted_pixel(path, pixel, false);
        for (int c = 0; c < 3; c++)
            store(to[c].data, x, to[c].depth, rescaled(to[c].rescale, pixel.c[c]));
    }
}

const ReformatSteps vx_reformat_steps_c = {rescale, across, down, vx_reformat_colours_c};
