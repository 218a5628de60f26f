/* Columns at the right edge that do not fill a vector go to plain C. */
#include "picture/simd_across.h"
#include "picture/simd_down.h"
#include "picture/simd_halve.h"
#include "picture/simd_windows.h"

static Band columns_from(const Band *band, int x, ptrdiff_t step)
{
    Band rest = *band;
    rest.samples.data += x * step;
    rest.width -= x;
    return rest;
}

/* Returns the number of columns done, as does transpose_band. */
VX_INLINE int mirror_band(const Band *from, uint8_t *to, ptrdiff_t stride, bool deep)
{
    vu8 backwards;
    for (int i = 0; i < V_BYTES; i++)
        backwards[i] = (uint8_t)((BLOCK_BYTES - 1 - i % BLOCK_BYTES) ^ deep);
    const int bytes = (from->width << deep) & -V_BYTES;
    for (int y = 0; y < from->height; y++) {
        const uint8_t *end = vx_row(from->samples, y) + 1 + deep;
        for (int at = 0; at < bytes; at += V_BYTES) {
            const vu8 blocks = v_load_spaced(end - at - BLOCK_BYTES, -BLOCK_BYTES);
            v_store_u8(to + y * stride + at, v_shuffle_bytes(blocks, backwards));
        }
    }
    return bytes >> deep;
}

/* Transposes the square of samples in each block: each round of zips moves one bit of the index. */
VX_INLINE void transpose_squares(vu8 *v, bool deep)
{
    const int side = BLOCK_BYTES >> deep;
    VX_UNROLL
    for (int round = 0; round < 4 - deep; round++) {
        vu8 zipped[BLOCK_BYTES];
        VX_UNROLL
        for (int i = 0; i < side / 2; i++) {
            const vu8 a = v[i];
            const vu8 b = v[i + side / 2];
            zipped[2 * i] = deep ? (vu8)v_zip_low_16((vi16)a, (vi16)b) : v_zip_low_8(a, b);
            zipped[2 * i + 1] = deep ? (vu8)v_zip_high_16((vi16)a, (vi16)b) : v_zip_high_8(a, b);
        }
        VX_UNROLL
        for (int i = 0; i < side; i++)
            v[i] = zipped[i];
    }
}

/* A column of a whole band is a run of stored samples, forwards or backwards. */
VX_INLINE int transpose_band(const Band *from, ptrdiff_t step, uint8_t *to, ptrdiff_t stride,
                             bool deep)
{
    const int side = BLOCK_BYTES >> deep;
    const int width = from->width & -(side * BLOCKS);
    const uint8_t *runs = from->samples.data;
    if (from->samples.stride < 0) {
        runs = vx_row(from->samples, BAND_ROWS - 1);
        to += (BAND_ROWS - 1) * stride;
        stride = -stride;
    }
    for (int x = 0; x < width; x += side * BLOCKS) {
        for (int top = 0; top < BAND_ROWS; top += side) {
            vu8 v[BLOCK_BYTES];
            VX_UNROLL
            for (int i = 0; i < side; i++)
                v[i] = v_load_spaced(runs + (x + i) * step + (top << deep), side * (int)step);
            transpose_squares(v, deep);
            VX_UNROLL
            for (int i = 0; i < side; i++)
                v_store_u8(to + (top + i) * stride + (x << deep), v[i]);
        }
    }
    return width;
}

static void turn(const Band *from, ptrdiff_t step, uint8_t *to, ptrdiff_t stride)
{
    const bool deep = from->depth > 8;
    int done = 0;
    if (step == -1 - deep)
        done = mirror_band(from, to, stride, deep);
    else if (from->height == BAND_ROWS && spacing_fits(step))
        done = deep ? transpose_band(from, step, to, stride, true)
                    : transpose_band(from, step, to, stride, false);
    const Band rest = columns_from(from, done, step);
    vx_row_steps_c.turn(&rest, step, to + (done << deep), stride);
}

/* LANES16 samples of mix_colour. */
VX_INLINE vu16 mix_lanes(const ColourMix *colour, const uint8_t *const rows[3], int x, int depth)
{
    const vi32 highest = v_set_i32(highest_sample(depth));
    vi32 halves[2];
    VX_UNROLL
    for (int half = 0; half < 2; half++) {
        vi32 sum = v_set_i32(colour->offset);
        VX_UNROLL
        for (int i = 0; i < 3; i++) {
            const vi32 samples = v_load_samples(rows[i], x + half * LANES32, depth > 8);
            sum += (depth > 8 ? v_min_i32(samples, highest) : samples) * colour->weight[i];
        }
        const vi32 limited = v_shift_right_i32(sum, v_set_i32(colour->shift));
        const vu32 stretched =
            (vu32)v_min_i32(limited, v_set_i32(colour->ceiling)) * colour->gain + colour->bias;
        halves[half] = v_shift_right_i32((vi32)stretched, v_set_i32(colour->last_shift));
    }
    return v_min_u16(v_narrow_u16(halves[0], halves[1]),
                     v_set_u16((uint16_t)highest_sample(depth)));
}

static void mix(const ColourMix *colour, const Band from[3], uint8_t *to, ptrdiff_t stride)
{
    const ColourMix own = *colour;
    const int depth = from->depth;
    const int width = from->width & -LANES8;
    for (int y = 0; y < from->height; y++) {
        const uint8_t *const rows[3] = {vx_row(from[0].samples, y), vx_row(from[1].samples, y),
                                        vx_row(from[2].samples, y)};
        uint8_t *row = to + y * stride;
        for (int x = 0; depth == 8 && x < width; x += LANES8)
            v_store_u8(row + x, v_narrow_u8((vi16)mix_lanes(&own, rows, x, 8),
                                            (vi16)mix_lanes(&own, rows, x + LANES16, 8)));
        for (int x = 0; depth > 8 && x < width; x += LANES16)
            v_store_u16(row + 2 * x, mix_lanes(&own, rows, x, depth));
    }
    const ptrdiff_t bytes = 1 + (depth > 8);
    const Band rest[3] = {columns_from(&from[0], width, bytes),
                          columns_from(&from[1], width, bytes),
                          columns_from(&from[2], width, bytes)};
    vx_row_steps_c.mix(colour, rest, to + width * bytes, stride);
}

static void across(const Scaler *scaler, const Band *from, uint8_t *to, ptrdiff_t stride,
                   void *scratch)
{
    const int outputs = scaler->across.outputs;
    const int right = (outputs - HALVING_MARGIN) & -HALVING_MARGIN;
    if (scaler->across.inputs == 2 * outputs && right > HALVING_MARGIN && from->depth < 16) {
        across_transposed(scaler, from, 0, HALVING_MARGIN, to, stride, scratch);
        across_halving(scaler, from, right, to, stride);
        across_transposed(scaler, from, right, outputs, to, stride, scratch);
    } else if (scaler->windows.pairs) {
        across_windows(scaler, from, to, stride, scratch);
    } else {
        across_transposed(scaler, from, 0, outputs, to, stride, scratch);
    }
}

static void copy(const uint8_t *from, OutputRow to)
{
    const bool deep = to.depth > 8;
    const uint16_t factor = (uint16_t)(1 << to.shift);
    for (; to.shift > 0 && to.width >= LANES16; to.width -= LANES16) {
        v_store_u16(to.data, (deep ? v_load_u16(from) : v_load_u8_as_16(from)) * factor);
        from += LANES16 << deep;
        to.data += V_BYTES;
    }
    vx_row_steps_c.copy(from, to);
}

const RowSteps SIMD_NAME(vx_row_steps) = {turn, mix, across, down, down_twins, copy, BLOCKS};
