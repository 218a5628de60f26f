/*
 * The pass across, at any ratio. Each 32-bit lane takes a row of its own: the band is transposed in
 * pairs of samples, so that a pair of taps is one multiplication by a constant.
 */
#pragma once

#include "picture/simd_lines.h"
#include "simd/pin.h"

/* A pair of columns of the band fills this many vectors. */
enum { COLUMN_VECTORS = BAND_ROWS / LANES32 };

/* About as many inputs are transposed at once as stay in the first cache. */
enum { CHUNK_INPUTS = 384 };

/* A block of each row. 16-bit samples lose 2^15, to fit signed lanes. */
VX_INLINE void transpose_block(const uint8_t *from, ptrdiff_t stride, int depth, bool deep,
                               vi16 *pairs)
{
    VX_UNROLL
    for (ptrdiff_t k = 0; k < COLUMN_VECTORS; k++, pairs++) {
        vi32 v[4];
        VX_UNROLL
        for (ptrdiff_t i = 0; i < 4; i++)
            v[i] = (vi32)v_load_spaced(from + (k * LANES32 + i) * stride, 4 * (int)stride);
        if (deep) {
            transpose_32(v);
            const vu16 highest = v_set_u16((uint16_t)highest_sample(depth));
            VX_UNROLL
            for (int i = 0; i < 4; i++)
                pairs[i * COLUMN_VECTORS] =
                    (vi16)(depth == 16 ? (vu16)v[i] ^ 0x8000 : v_min_u16((vu16)v[i], highest));
            continue;
        }
        const vi32 upper[2] = {(vi32)v_zip_low_16((vi16)v[0], (vi16)v[1]),
                               (vi32)v_zip_high_16((vi16)v[0], (vi16)v[1])};
        const vi32 lower[2] = {(vi32)v_zip_low_16((vi16)v[2], (vi16)v[3]),
                               (vi32)v_zip_high_16((vi16)v[2], (vi16)v[3])};
        VX_UNROLL
        for (int i = 0; i < 4; i++) {
            const vu8 bytes = (vu8)(i % 2 ? v_zip_high_32(upper[i / 2], lower[i / 2])
                                          : v_zip_low_32(upper[i / 2], lower[i / 2]));
            pairs[2 * i * COLUMN_VECTORS] = (vi16)v_zip_low_8(bytes, (vu8){0});
            pairs[(2 * i + 1) * COLUMN_VECTORS] = (vi16)v_zip_high_8(bytes, (vu8){0});
        }
    }
}

VX_INLINE void transpose_blocks(const uint8_t *from, ptrdiff_t stride, ptrdiff_t blocks, int depth,
                                bool deep, vi16 *pairs)
{
    for (; blocks > 0; blocks--, from += BLOCK_BYTES, pairs += COLUMN_VECTORS * (deep ? 4 : 8))
        transpose_block(from, stride, depth, deep, pairs);
}

static void transpose_at_depth(const uint8_t *from, ptrdiff_t stride, ptrdiff_t blocks, int depth,
                               vi16 *pairs)
{
    if (depth == 8)
        transpose_blocks(from, stride, blocks, 8, false, pairs);
    else if (depth == 16)
        transpose_blocks(from, stride, blocks, 16, true, pairs);
    else
        transpose_blocks(from, stride, blocks, depth, true, pairs);
}

/* Columns `left` to `right` - 1. At the band's edges a block is copied first, to read nothing
 * beyond them. */
static void transpose_columns(const Band *band, int left, int right, vi16 *pairs)
{
    const bool deep = band->depth > 8;
    const int block_columns = BLOCK_BYTES >> deep;
    const ptrdiff_t stride = band->samples.stride;
    if (band->height == BAND_ROWS && spacing_fits(stride)) {
        const int blocks =
            VX_MIN(VX_CEIL_DIV(right - left, block_columns), (band->width - left) / block_columns);
        transpose_at_depth(band->samples.data + (left << deep), stride, blocks, band->depth, pairs);
        left += blocks * block_columns;
        pairs += blocks * block_columns / 2 * COLUMN_VECTORS;
    }
    for (; left < right; left += block_columns, pairs += block_columns / 2 * COLUMN_VECTORS) {
        uint8_t copy[BAND_ROWS][BLOCK_BYTES] = {0};
        const size_t bytes = (size_t)(band->width - left) << deep;
        for (int y = 0; y < band->height; y++) {
            const uint8_t *from = vx_row(band->samples, y) + (left << deep);
            if (bytes >= BLOCK_BYTES)
                memcpy(copy[y], from, BLOCK_BYTES);
            else
                memcpy(copy[y], from, bytes);
        }
        transpose_at_depth((const uint8_t *)copy, BLOCK_BYTES, 1, band->depth, pairs);
    }
}

typedef struct Across {
    const ScaleTaps *taps;
    const uint8_t *pairs; /* from column `origin` on */
    ptrdiff_t origin;
    int depth;
    int turns;
    uint8_t *lines;
    ptrdiff_t line_stride;
    Lookahead ahead;
} Across;

/* Four outputs go side by side, so that one loop serves them all. */
VX_INLINE void sum_across(const uint8_t *columns, const int32_t first[4], const int16_t *weight,
                          ptrdiff_t count, vi32 sums[4][COLUMN_VECTORS])
{
    const vi16 *pairs[4];
    VX_UNROLL
    for (int i = 0; i < 4; i++) {
        pairs[i] = (const vi16 *)(columns + (ptrdiff_t)first[i] * BAND_ROWS * 2);
        VX_UNROLL
        for (int k = 0; k < COLUMN_VECTORS; k++)
            sums[i][k] = v_dot2(pairs[i][k], set_weights(weight + i * count));
    }
    _Pragma("GCC unroll 4") for (ptrdiff_t j = 1; j < count / 2; j++)
    {
        VX_UNROLL
        for (int i = 0; i < 4; i++) {
            const vi16 weights = set_weights(weight + i * count + 2 * j);
            VX_UNROLL
            for (int k = 0; k < COLUMN_VECTORS; k++) {
                sums[i][k] = v_dot2_add(sums[i][k], pairs[i][j * COLUMN_VECTORS + k], weights);
                PIN(sums[i][k]);
            }
        }
    }
}

/* Four outputs of LANES32 rows become a block of each of their lines. The packs saturate. */
VX_INLINE void store_outputs(uint8_t *to, ptrdiff_t stride, const vi32 outputs[4])
{
    const vi32 left = (vi32)v_pack_i16(outputs[0], outputs[1]);
    const vi32 right = (vi32)v_pack_i16(outputs[2], outputs[3]);
    store_spaced(to, 2 * stride, v_even_in_blocks(left, right));
    store_spaced(to + stride, 2 * stride, v_odd_in_blocks(left, right));
}

VX_INLINE void filter_across(Across *pass, ptrdiff_t left, ptrdiff_t right, ptrdiff_t count,
                             bool fine)
{
    const vi32 shift = v_set_i32(across_shift(pass->depth));
    const int32_t *first = pass->taps->first;
    const int16_t *weight = pass->taps->weight + left * count;
    const uint8_t *pairs = pass->pairs - pass->origin * BAND_ROWS * 2;
    uint8_t *const lines = pass->lines;
    const ptrdiff_t stride = pass->line_stride;
    const ptrdiff_t turns = pass->turns;
    Lookahead ahead = pass->ahead;
    for (ptrdiff_t x = left; x < right; x += 4) {
        look_ahead(&ahead, count > 6);
        vi32 sums[4][COLUMN_VECTORS];
        sum_across(pairs, first + x, weight, count, sums);
        weight += 4 * count;
        uint8_t *to = lines + line_offset(x, turns) + (fine ? (x & -LANES16) * 4 : 0);
        VX_UNROLL
        for (int k = 0; k < COLUMN_VECTORS; k++, to += LANES32 / 2 * stride) {
            vi32 high[4];
            vi32 low[4];
            VX_UNROLL
            for (int i = 0; i < 4; i++) {
                const vi32 whole =
                    v_min_i32((sums[i][k] + (1 << (15 + ACROSS_WEIGHT_BITS))) >> across_shift(16),
                              v_set_i32(highest_sample(midway_bits(16))));
                high[i] = fine ? whole >> 4 : v_shift_right_i32(sums[i][k], shift);
                low[i] = whole & 15;
            }
            store_outputs(to, stride, high);
            if (fine)
                store_outputs(to + 2 * V_BYTES, stride, low);
        }
    }
    pass->ahead = ahead;
}

static void filter_by_count(Across *pass, int left, int right)
{
    const int count = pass->taps->count;
    if (pass->depth == 16)
        filter_across(pass, left, right, count, true);
    else if (count == 4)
        filter_across(pass, left, right, 4, false);
    else if (count == 6)
        filter_across(pass, left, right, 6, false);
    else if (count == 8)
        filter_across(pass, left, right, 8, false);
    else if (count == 10)
        filter_across(pass, left, right, 10, false);
    else
        filter_across(pass, left, right, count, false);
}

/* Outputs `begin` to `end` - 1. */
static void across_transposed(const Scaler *scaler, const Band *from, int begin, int end,
                              uint8_t *to, ptrdiff_t stride, void *scratch)
{
    const ScaleTaps *taps = &scaler->across;
    Across pass = {
        .taps = taps,
        .pairs = scratch,
        .depth = from->depth,
        .turns = scaler->turns,
        .lines = to,
        .line_stride = stride,
        .ahead = lookahead_of(from, taps->outputs / 4),
    };
    const int chunk = VX_ROUND_UP(1 + CHUNK_INPUTS * taps->outputs / taps->inputs, TAPS_PADDING);
    for (int left = begin; left < end; left += chunk) {
        const int right = VX_MIN(left + chunk, end);
        pass.origin = taps->first[left] & -BLOCK_BYTES;
        transpose_columns(from, (int)pass.origin,
                          VX_MIN(taps->first[right - 1] + taps->count, from->width), scratch);
        filter_by_count(&pass, left, right);
    }
}
