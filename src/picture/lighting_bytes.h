/*
 * R'G'B' from the commonest video: 8-bit Y'CbCr whose chroma has half the width. Its chroma sums
 * are exact in float32, so vectors of integers give the same values in half the operations.
 */
#pragma once

#include "picture/lane_rows.h"
#include "picture/lighting.h"
#include "picture/recolour_formula.h"

/* Column 2k + 1 reads chroma from k - 1 to k + 2. */
enum { CHROMA_MARGIN = 3, LIGHT_GROUP = LIGHT_PHASES * LANES };

static inline const uint8_t *chroma_tap_row(const Lighting *how, Plane plane, int y, int tap)
{
    return vx_row(plane, how->shift_y ? line_index((y + 1) / 2 - 2 + tap, how->chroma_height) : y);
}

/* In 128ths. */
static inline int chroma_row_weight(const Lighting *how, int y, int tap)
{
    return how->shift_y ? chroma_weight_down(y, tap) : tap ? 0 : 128;
}

#if LANES_ARE_VECTORS
/* 128 times the chroma of row y, less its zero, from column `first` on. The outer ones of the
 * `count` columns may lie outside the plane. Zeros follow them. */
VX_INLINE void whole_chroma_line(const Lighting *how, Plane plane, int y, int first, int count,
                                 int16_t *restrict to)
{
    const uint8_t *rows[4];
    int weights[4];
    VX_UNROLL
    for (int tap = 0; tap < 4; tap++) {
        rows[tap] = chroma_tap_row(how, plane, y, tap);
        weights[tap] = chroma_row_weight(how, y, tap);
    }
    const int zero = 128 * how->chroma_zero, width = how->chroma_width;
    const int start = first < 0, inside = VX_MIN(count, width - first);
    const int end = inside - start >= LANES16 ? inside : start;
    v_store_i16(to + count, v_set_i16(0));
    for (ptrdiff_t next = start; next < end; next += LANES16) {
        const ptrdiff_t i = VX_MIN(next, end - LANES16);
        vu16 sum = v_set_u16((uint16_t)-zero);
        VX_UNROLL
        for (int tap = 0; tap < 4; tap++)
            sum += v_load_u8_as_16(rows[tap] + first + i) * (uint16_t)weights[tap];
        v_store_u16(to + i, sum);
    }
    for (int i = start ? 0 : end; i < count; i = VX_MAX(i + 1, end)) {
        const int column = line_index(first + i, width);
        int sum = -zero;
        VX_UNROLL
        for (int tap = 0; tap < 4; tap++)
            sum += rows[tap][column] * weights[tap];
        to[i] = (int16_t)sum;
    }
}

/* 2048 times the chroma of a group's phases. The line starts a column before the group's. */
VX_INLINE void chroma_phases(const int16_t *line, Real *phases)
{
    VX_UNROLL
    for (ptrdiff_t i = 0; i < 2; i++) {
        const vi16 left = v_load_i16(line + i), right = v_load_i16(line + i + 2);
        phases[2 * i] = real_from_whole(v_dot2(left, v_set_pair(0, 16)));
        phases[2 * i + 1] =
            real_from_whole(v_dot2_add(v_dot2(left, v_set_pair(-1, 9)), right, v_set_pair(9, -1)));
    }
}

/* From phases to the pixels' own order. */
VX_INLINE void join_phases(Real *group)
{
    Whole halves[2][2];
    VX_UNROLL
    for (int i = 0; i < 2; i++) {
        halves[0][i] = v_weave_low_32((Whole)group[i], (Whole)group[i + 2]);
        halves[1][i] = v_weave_high_32((Whole)group[i], (Whole)group[i + 2]);
    }
    VX_UNROLL
    for (ptrdiff_t i = 0; i < 2; i++) {
        group[2 * i] = (Real)v_weave_low_32(halves[i][0], halves[i][1]);
        group[2 * i + 1] = (Real)v_weave_high_32(halves[i][0], halves[i][1]);
    }
}

VX_INLINE void signal_group(const Lighting *how, const uint8_t *luma, const int16_t *cb_line,
                            const int16_t *cr_line, bool in_phases, float *to)
{
    Real cb[LIGHT_PHASES], cr[LIGHT_PHASES];
    chroma_phases(cb_line, cb);
    chroma_phases(cr_line, cr);
    if (!in_phases) {
        join_phases(cb);
        join_phases(cr);
    }
    VX_UNROLL
    for (ptrdiff_t i = 0; i < LIGHT_PHASES; i++) {
        const vu32 byte = (vu32)(v_index_i32() & 3) * 4 + (0x80808000U + (uint32_t)i);
        const Whole sample = in_phases ? (Whole)v_shuffle_bytes(v_load_u8(luma), (vu8)byte)
                                       : v_load_u8_as_32(luma + i * LANES);
        const Triple signal =
            lighting_signal(how, (Triple){{real_from_whole(sample), cb[i], cr[i]}});
        VX_UNROLL
        for (ptrdiff_t c = 0; c < 3; c++)
            real_store(to + c * LIGHT_SPAN + i * LANES, signal.c[c]);
    }
}

/* Fills whole groups of the three rows. */
VX_INLINE void signal_of_bytes(const Lighting *how, const Picture *picture, int x, int y, int count,
                               bool in_phases, float (*to)[LIGHT_SPAN])
{
    _Alignas(VX_ALIGNMENT) int16_t lines[2][LIGHT_SPAN / 2 + 2 * LANES16];
    for (int p = 0; p < 2; p++)
        whole_chroma_line(how, picture->plane[1 + p], y, x / 2 - 1,
                          VX_CEIL_DIV(count, 2) + CHROMA_MARGIN, lines[p]);
    const Lighting scaled = {.luma_scale = how->luma_scale,
                             .luma_offset = how->luma_offset,
                             .red_of_cr = how->red_of_cr * 0x1p-11F,
                             .green_of_cb = how->green_of_cb * 0x1p-11F,
                             .green_of_cr = how->green_of_cr * 0x1p-11F,
                             .blue_of_cb = how->blue_of_cb * 0x1p-11F};
    const uint8_t *luma = vx_row(picture->plane[0], y) + x;
    const ptrdiff_t whole = count - count % LIGHT_GROUP;
    uint8_t rest[LIGHT_GROUP] = {0};
    if (whole < count)
        v_store_u8(rest, v_load_part(luma + whole, (size_t)(count - whole)));
    for (ptrdiff_t i = 0; i < count; i += LIGHT_GROUP)
        signal_group(&scaled, i < whole ? luma + i : rest, lines[0] + i / 2, lines[1] + i / 2,
                     in_phases, (float *)to + i);
}
#endif
