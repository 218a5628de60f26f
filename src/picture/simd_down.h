/*
 * The scaler's pass down. In a line each 32-bit lane holds a column's two rows, ready for v_dot2.
 * LANES16 columns make two vectors, whose blocks take turns, so that packing them gives the columns
 * in order. At 16 bits those hold the high 15 bits, and two more vectors the low 4.
 */
#pragma once

#include "picture/rows.h"
#include "picture/simd_blocks.h"

/* Up to this many pairs of taps stay in registers. */
enum { HELD_PAIRS = 5 };

typedef struct Down {
    const int16_t *weight;
    const uint8_t *const *lines;
    ptrdiff_t offset;
    ptrdiff_t pairs;
    bool held;
    vi16 held_weight[HELD_PAIRS];
    const uint8_t *held_line[HELD_PAIRS];
    int depth;
    int shift;
} Down;

/* The two vectors of sums that begin `at` bytes into the lines. */
VX_INLINE void sum_down(const Down *pass, ptrdiff_t at, vi32 sums[2])
{
    sums[0] = sums[1] = (vi32){0};
    _Pragma("GCC unroll 5") for (ptrdiff_t j = 0; j < pass->pairs; j++)
    {
        const vi16 weights = pass->held ? pass->held_weight[j] : set_weights(pass->weight + 2 * j);
        const uint8_t *line = pass->held ? pass->held_line[j] : pass->lines[j] + pass->offset;
        sums[0] = v_dot2_add(sums[0], v_load_i16(line + at), weights);
        sums[1] = v_dot2_add(sums[1], v_load_i16(line + at + V_BYTES), weights);
    }
}

/* LANES16 samples from column x on, which may be too high. Keeping one more bit until they are
 * packed lets a single average round them all. */
VX_INLINE vu16 samples_down(const Down *pass, ptrdiff_t x, int depth)
{
    vi32 sums[2];
    sum_down(pass, 4 * x, sums);
    const vi32 shift = v_set_i32(down_shift(depth) - 1);
    const vu16 doubled =
        v_pack_u16(v_shift_right_i32(sums[0], shift), v_shift_right_i32(sums[1], shift));
    return v_average_u16(doubled, (vu16){0});
}

VX_INLINE vu16 fine_samples_down(const Down *pass, ptrdiff_t x)
{
    vi32 high[2];
    vi32 low[2];
    sum_down(pass, 8 * x, high);
    sum_down(pass, 8 * x + 2 * V_BYTES, low);
    VX_UNROLL
    for (int i = 0; i < 2; i++)
        low[i] = (high[i] * 16 + low[i] + (int32_t)begin_down(16)) >> down_shift(16);
    return (vu16)v_pack_i16(low[0], low[1]) ^ 0x8000;
}

typedef enum Ending { ENDING_8, ENDING_DEEP, ENDING_SHIFTED, ENDING_16 } Ending;

/* The vector at byte `at` of the row. */
VX_INLINE vu8 vector_down(const Down *pass, ptrdiff_t at, Ending ending)
{
    if (ending == ENDING_8)
        return v_narrow_u8((vi16)samples_down(pass, at, 8),
                           (vi16)samples_down(pass, at + LANES16, 8));
    if (ending == ENDING_16)
        return (vu8)fine_samples_down(pass, at >> 1);
    const vu16 samples = v_min_u16(samples_down(pass, at >> 1, pass->depth),
                                   v_set_u16((uint16_t)highest_sample(pass->depth)));
    return (vu8)(ending == ENDING_SHIFTED ? samples * (uint16_t)(1 << pass->shift) : samples);
}

VX_INLINE void filter_down(Down pass, ptrdiff_t pairs, bool held, const OutputRow *to,
                           Ending ending)
{
    pass.pairs = pairs;
    pass.held = held;
    const ptrdiff_t held_pairs = held ? pairs : 0;
    VX_UNROLL
    for (ptrdiff_t j = 0; j < held_pairs; j++) {
        pass.held_weight[j] = set_weights(pass.weight + 2 * j);
        pass.held_line[j] = pass.lines[j] + pass.offset;
    }
    uint8_t *const row = to->data;
    const uint8_t *const next_row = row + to->stride;
    const ptrdiff_t bytes = VX_ROUND_UP(to->width << (ending != ENDING_8), BLOCK_BYTES);
    ptrdiff_t at = 0;
    for (; at + 64 <= bytes; at += 64) {
        __builtin_prefetch(next_row + at, 1);
        VX_UNROLL
        for (ptrdiff_t i = 0; i < 64; i += V_BYTES)
            v_store_u8(row + at + i, vector_down(&pass, at + i, ending));
    }
    for (; at < bytes; at += V_BYTES) {
        const vu8 last = vector_down(&pass, at, ending);
        for (ptrdiff_t i = 0; i < V_BYTES && at + i < bytes; i += BLOCK_BYTES)
            memcpy(row + at + i, (const uint8_t *)&last + i, BLOCK_BYTES);
    }
}

VX_INLINE void down_by_count(Down pass, const OutputRow *to, Ending ending)
{
    switch (pass.pairs) {
    case 2:
        filter_down(pass, 2, true, to, ending);
        break;
    case 3:
        filter_down(pass, 3, true, to, ending);
        break;
    case 4:
        filter_down(pass, 4, true, to, ending);
        break;
    case 5:
        filter_down(pass, 5, true, to, ending);
        break;
    default:
        filter_down(pass, pass.pairs, false, to, ending);
        break;
    }
}

static void down(const int16_t *weight, int count, const uint8_t *const *lines, ptrdiff_t offset,
                 const OutputRow *to)
{
    /* A row whose taps begin at an even one has a pair to spare. */
    const bool spare = count > 4 && (weight[count - 2] | weight[count - 1]) == 0;
    const Down pass = {
        weight, lines, offset, count / 2 - spare, .depth = to->depth, .shift = to->shift};
    if (to->depth == 16)
        down_by_count(pass, to, ENDING_16);
    else if (to->shift > 0)
        down_by_count(pass, to, ENDING_SHIFTED);
    else if (to->depth > 8)
        down_by_count(pass, to, ENDING_DEEP);
    else
        down_by_count(pass, to, ENDING_8);
}
