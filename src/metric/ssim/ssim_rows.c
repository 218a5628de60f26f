/*
 * `ssim` on the CPU, in every form: plain loops, which the compiler vectorises for each
 * instruction set. Zeros stand for samples outside the picture, which drops their taps.
 */
#include <string.h>

#include "metric/lane_scratch.h"
#include "metric/ssim/ssim.h"

/* A tile is a column of the picture, narrow enough for its rows to stay in the first cache. */
enum { TILE = 128, PADDED = TILE + MOST_LANES, BAND = 128 };

typedef struct Rows {
    uint32_t samples[2][PADDED];
    uint32_t maps[MAP_COUNT][PADDED];
    uint32_t ring[SSIM_TAPS][MAP_COUNT][TILE]; /* filtered across */
    uint32_t filtered[MAP_COUNT][TILE];
    uint32_t weights[TILE];
    uint32_t kept[BAND][TILE]; /* MAP_X, which the first input filters for all */
} Rows;

#if !LANES_ARE_VECTORS
size_t vx_ssim_scratch_size(void)
{
    return sizeof(Rows);
}
#endif

VX_INLINE void load_row(uint32_t *restrict to, const Format *format, Plane plane, int left, int y,
                        bool deep)
{
    const int first = left - SSIM_RADIUS;
    const int start = VX_MAX(first, 0);
    const int count = VX_MIN(first + PADDED, format->width[0]) - start;
    const bool inside = y >= 0 && y < format->height[0];
    if (!inside || count < PADDED)
        memset(to, 0, sizeof(uint32_t) * PADDED);
    if (!inside)
        return;
    const uint8_t *row = vx_row(plane, y) + (start << deep);
    to += start - first;
    for (int x = 0; x < count; x++)
        to[x] = vx_sample(row, x, deep);
}

VX_INLINE void filter_across(Rows *restrict rows, int slot, int first_map, int width, bool deep)
{
    for (int x = 0; x < PADDED; x++) {
        VX_UNROLL
        for (int map = 0; map < SSIM_MAPS(deep); map++)
            rows->maps[map][x] = ssim_map(rows->samples[0][x], rows->samples[1][x], map);
    }
    for (int map = first_map; map < SSIM_MAPS(deep); map++) {
        for (int x = 0; x < width; x++)
            rows->ring[slot][map][x] = ssim_filter(&rows->maps[map][x]);
    }
}

/* `slot` holds the top row of the window. */
VX_INLINE void filter_down(uint32_t *restrict to, const Rows *rows, int slot, int map, int width)
{
    const uint32_t *from[SSIM_TAPS];
    VX_UNROLL
    for (int k = 0; k < SSIM_TAPS; k++)
        from[k] = rows->ring[slot + k - (slot + k < SSIM_TAPS ? 0 : SSIM_TAPS)][map];
    for (int x = 0; x < width; x++) {
        uint32_t column[SSIM_TAPS];
        VX_UNROLL
        for (int k = 0; k < SSIM_TAPS; k++)
            column[k] = from[k][x];
        to[x] = ssim_filter(column);
    }
}

VX_INLINE uint64_t sum_losses(const Rows *rows, const uint32_t *means, int width,
                              uint32_t row_weight, SsimConstants constants, bool deep)
{
    uint64_t sum = 0;
    for (int x = 0; x < width; x++) {
        uint32_t moments[MAP_COUNT] = {means[x]};
        VX_UNROLL
        for (int map = MAP_Y; map < SSIM_MAPS(deep); map++)
            moments[map] = rows->filtered[map][x];
        sum += (uint32_t)ssim_loss(moments, deep, rows->weights[x] * row_weight, constants);
    }
    return sum;
}

VX_INLINE uint64_t sum_tile(const Pass *pass, const Frames *frames, int input, Rows *rows, int left,
                            int top, int end, bool deep)
{
    const Format *format = &pass->format;
    const int width = VX_MIN(TILE, format->width[0] - left);
    const Plane planes[2] = {vx_luma_of_side(frames, 0), vx_luma_of_side(frames, 1 + input)};
    for (int x = 0; input == 0 && x < width; x++)
        rows->weights[x] = ssim_weight(left + x, format->width[0]);
    uint64_t sum = 0;
    int slot = 0;
    for (int y = top - 2 * SSIM_RADIUS; y < end; y++) {
        for (int i = 0; i < 2; i++)
            load_row(rows->samples[i], format, planes[i], left, y + SSIM_RADIUS, deep);
        filter_across(rows, slot, input ? MAP_Y : MAP_X, width, deep);
        slot = (slot + 1) % SSIM_TAPS;
        if (y < top)
            continue;
        uint32_t *means = pass->inputs > 1 ? rows->kept[y - top] : rows->filtered[MAP_X];
        if (input == 0)
            filter_down(means, rows, slot, MAP_X, width);
        for (int map = MAP_Y; map < SSIM_MAPS(deep); map++)
            filter_down(rows->filtered[map], rows, slot, map, width);
        sum += sum_losses(rows, means, width, ssim_weight(y, format->height[0]),
                          *(const SsimConstants *)pass->plan, deep);
    }
    return sum;
}

void LANE_FORM(vx_ssim_measure)(const Pass *pass, const Frames *frames, int part, void *scratch,
                                void *sums)
{
    const int start = vx_part_start(pass->format.height[0], part, pass->parts);
    const int end = vx_part_start(pass->format.height[0], part + 1, pass->parts);
    for (int top = start; top < end; top += BAND) {
        const int bottom = VX_MIN(top + BAND, end);
        for (int left = 0; left < pass->format.width[0]; left += TILE) {
            for (int input = 0; input < pass->inputs; input++) {
                ((uint64_t *)sums)[input] +=
                    pass->format.depth > 8
                        ? sum_tile(pass, frames, input, scratch, left, top, bottom, true)
                        : sum_tile(pass, frames, input, scratch, left, top, bottom, false);
            }
        }
    }
}
