/*
 * The scaler's pass down. In a line each 32-bit lane holds a column's two rows, ready for v_dot2.
 * A vector of the result comes from two vectors of a line, or four at 8 bits. Their blocks take
 * turns, so that packing them gives the columns in order. At 16 bits the two hold the high 15 bits,
 * and two more vectors the low 4.
 */
#pragma once

#include "picture/rows.h"
#include "picture/simd_blocks.h"
#include "simd/pin.h"

/* Up to this many pairs of taps stay in registers. */
enum { HELD_PAIRS = 5 };

/* What the tables of a bicubic enlargement hold for a row: its four, and a pair to align them. */
enum { TWIN_TAPS = 6 };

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

typedef enum Ending { ENDING_8, ENDING_DEEP, ENDING_SHIFTED, ENDING_16 } Ending;

/* What one vector of the result is made from. */
typedef struct DownSums {
    vi32 of[4];
} DownSums;

/* For the vector at byte `at` of the row. */
VX_INLINE DownSums sum_down(const Down *pass, ptrdiff_t at, Ending ending)
{
    const int vectors = ending == ENDING_8 || ending == ENDING_16 ? 4 : 2;
    DownSums sums = {0};
    _Pragma("GCC unroll 5") for (ptrdiff_t j = 0; j < pass->pairs; j++)
    {
        const vi16 weights = pass->held ? pass->held_weight[j] : set_weights(pass->weight + 2 * j);
        const uint8_t *line = pass->held ? pass->held_line[j] : pass->lines[j] + pass->offset;
        VX_UNROLL
        for (ptrdiff_t i = 0; i < vectors; i++)
            sums.of[i] =
                v_dot2_add(sums.of[i], v_load_i16(line + at * vectors + i * V_BYTES), weights);
    }
    return sums;
}

/* Samples that may be too high. Keeping one more bit until they are packed lets a single average
 * round them all. */
VX_INLINE vu16 round_down(const vi32 sums[2], int depth)
{
    const vi32 shift = v_set_i32(down_shift(depth) - 1);
    const vu16 doubled =
        v_pack_u16(v_shift_right_i32(sums[0], shift), v_shift_right_i32(sums[1], shift));
    return v_average_u16(doubled, (vu16){0});
}

VX_INLINE vu8 vector_down(const Down *pass, ptrdiff_t at, Ending ending)
{
    DownSums sums = sum_down(pass, at, ending);
    if (ending == ENDING_8)
        return v_pack_u8((vi16)round_down(sums.of, 8), (vi16)round_down(sums.of + 2, 8));
    if (ending == ENDING_16) {
        VX_UNROLL
        for (int i = 0; i < 2; i++)
            sums.of[i] =
                (sums.of[i] * 16 + sums.of[i + 2] + (int32_t)begin_down(16)) >> down_shift(16);
        return (vu8)((vu16)v_pack_i16(sums.of[0], sums.of[1]) ^ 0x8000);
    }
    const vu16 samples = v_min_u16(round_down(sums.of, pass->depth),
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

/* Two rows of an enlargement often have their four taps in the same rows of three lines. If those
 * are the middle four, the outer two make one pair. `to` is whole cache lines wide. */
VX_INLINE void filter_twins(const int16_t *weight, const uint8_t *const *lines, ptrdiff_t offset,
                            OutputRow to, bool middle)
{
    const uint8_t *const line[3] = {lines[0] + offset, lines[1] + offset, lines[2] + offset};
    vi16 outer_weight[2];
    vi16 inner_weight[2];
    VX_UNROLL
    for (int y = 0; y < 2; y++, weight += TWIN_TAPS) {
        outer_weight[y] = v_set_pair(weight[middle ? 4 : 0], weight[1]);
        inner_weight[y] = set_weights(weight + 2);
    }
    const vu16 highest = v_set_u16((uint16_t)highest_sample(to.depth));
    for (ptrdiff_t left = 0; left < 2 * to.width; left += 64) {
        __builtin_prefetch(to.data + 2 * to.stride + left, 1);
        __builtin_prefetch(to.data + 3 * to.stride + left, 1);
        VX_UNROLL
        for (ptrdiff_t i = 0; i < 64; i += V_BYTES) {
            vi32 sums[2][2];
            VX_UNROLL
            for (ptrdiff_t k = 0; k < 2; k++) {
                const ptrdiff_t at = 2 * (left + i) + k * V_BYTES;
                vi16 outer = v_load_i16(line[0] + at);
                vi16 inner = v_load_i16(line[1] + at);
                if (middle)
                    outer = v_blend_odd_16(v_load_i16(line[2] + at), outer);
                PIN(outer);
                PIN(inner);
                VX_UNROLL
                for (int y = 0; y < 2; y++)
                    sums[y][k] = v_dot2_add(v_dot2(outer, outer_weight[y]), inner, inner_weight[y]);
            }
            VX_UNROLL
            for (int y = 0; y < 2; y++)
                v_store_u16(to.data + y * to.stride + left + i,
                            v_min_u16(round_down(sums[y], to.depth), highest));
        }
    }
}

static bool down_twins(const int16_t *weight, int count, const uint8_t *const *lines,
                       ptrdiff_t offset, const OutputRow *to)
{
    if (count != TWIN_TAPS || to->depth == 16 || to->shift || to->width % 32 || weight[5] ||
        weight[TWIN_TAPS + 5])
        return false;
    if (!weight[4] && !weight[TWIN_TAPS + 4])
        filter_twins(weight, lines, offset, *to, false);
    else if (!weight[0] && !weight[TWIN_TAPS])
        filter_twins(weight, lines, offset, *to, true);
    else
        return false;
    return true;
}
