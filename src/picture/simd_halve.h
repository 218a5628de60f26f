/* The pass across at exactly 2:1. Away from the edges all outputs have the same weights, and each
 * lane of a plain load holds a pair of its output's taps. */
#pragma once

#include "picture/simd_lines.h"

/* No tap of an output this far from an edge is folded. Lanczos has the most pairs. */
enum { HALVING_MARGIN = 16, MOST_HALVING_PAIRS = 6 };

typedef struct Halving {
    vi16 weight[MOST_HALVING_PAIRS];
    int lead; /* output x begins at input 2 x - lead */
    int pairs;
    int depth;
    int turns;
} Halving;

static Halving halving_of(const Scaler *scaler, int depth)
{
    const ScaleTaps *taps = &scaler->across;
    Halving pass = {.depth = depth, .turns = scaler->turns};
    pass.lead = 2 * HALVING_MARGIN - vx_tap_of(taps, HALVING_MARGIN, 0).input;
    for (int j = 0; j < MOST_HALVING_PAIRS; j++) {
        const int even = vx_tap_of(taps, HALVING_MARGIN, 2 * j).weight;
        const int odd = vx_tap_of(taps, HALVING_MARGIN, 2 * j + 1).weight;
        pass.weight[j] = v_set_pair(even, odd);
        pass.pairs = even || odd ? j + 1 : pass.pairs;
    }
    return pass;
}

VX_INLINE vi32 sum_halving(const Halving *pass, const uint8_t *from, int pairs, bool deep)
{
    const vu16 highest = v_set_u16((uint16_t)highest_sample(pass->depth));
    vi32 sum = {0};
    VX_UNROLL
    for (ptrdiff_t j = 0; j < pairs; j++) {
        const vu16 samples =
            deep ? v_min_u16(v_load_u16(from + 4 * j), highest) : v_load_u8_as_16(from + 2 * j);
        sum = v_dot2_add(sum, (vi16)samples, pass->weight[j]);
    }
    return v_shift_right_i32(sum, v_set_i32(across_shift(pass->depth)));
}

VX_INLINE void halve_rows(Halving pass, const Band *from, int right, uint8_t *to, ptrdiff_t stride,
                          int pairs, bool deep)
{
    const Band band = *from;
    const int turns = deep ? 2 : pass.turns;
    for (int y = 0; y < band.height; y += 2, to += stride) {
        const uint8_t *upper = vx_row(band.samples, y) - pass.lead * (1 + deep);
        const uint8_t *lower = upper + (y + 1 < band.height ? band.samples.stride : 0);
        const uint8_t *const ahead[2] = {vx_row(band.samples, y + 2), vx_row(band.samples, y + 3)};
        for (ptrdiff_t x = HALVING_MARGIN; x < right; x += 16) {
            __builtin_prefetch(ahead[0] + (2 * x << deep), 0, 2);
            __builtin_prefetch(ahead[1] + (2 * x << deep), 0, 2);
            uint8_t *line = to + line_offset(x, turns);
            VX_UNROLL
            for (ptrdiff_t i = 0; i < 16; i += LANES32) {
                const ptrdiff_t at = 2 * (x + i) << deep;
                const Blocks both = {(vi32)join_rows(sum_halving(&pass, upper + at, pairs, deep),
                                                     sum_halving(&pass, lower + at, pairs, deep))};
                VX_UNROLL
                for (ptrdiff_t k = 0; k < BLOCKS; k++)
                    *(Block *)(line + line_offset(i + 4 * k, turns)) = both.part[k];
            }
        }
    }
}

VX_INLINE void halve_by_pairs(const Halving *pass, const Band *from, int right, uint8_t *to,
                              ptrdiff_t stride, bool deep)
{
    if (pass->pairs <= 2)
        halve_rows(*pass, from, right, to, stride, 2, deep);
    else if (pass->pairs <= 4)
        halve_rows(*pass, from, right, to, stride, 4, deep);
    else
        halve_rows(*pass, from, right, to, stride, MOST_HALVING_PAIRS, deep);
}

/* The outputs from HALVING_MARGIN to `right`, a multiple of it. */
static void across_halving(const Scaler *scaler, const Band *from, int right, uint8_t *to,
                           ptrdiff_t stride)
{
    const Halving pass = halving_of(scaler, from->depth);
    if (from->depth > 8)
        halve_by_pairs(&pass, from, right, to, stride, true);
    else
        halve_by_pairs(&pass, from, right, to, stride, false);
}
