/*
 * VIF's filters by UDOT, whose lanes each sum four products of bytes.
 *
 * In Lines, a lane is one plane of half a unit. So means fill one line, and products one for each
 * half.
 */
#pragma once

#include "metric/vif/neon_planes.h"

enum { BYTE_SCALES = 1, ROWS_ACROSS = 1 };

static const Piece bands[BYTE_SCALES][5] = {{BAND_PIECES(0, 0), BAND_PIECE(0, 4)}};

/* From two rows in each word. Stack i is half i of the unit. */
VX_INLINE void stack_pairs(vu8 stacks[STACKS], const vu16 pairs[BLOCK / 2])
{
    stacks[0] = (vu8)vzip1q_u16(U16(pairs[0]), U16(pairs[1]));
    stacks[1] = (vu8)vzip2q_u16(U16(pairs[0]), U16(pairs[1]));
}

/* Adds the dot product of each lane of a with one lane of b. */
VX_INLINE void add_by_lane(vu32 *sum, vu8 a, vu8 b, int lane)
{
    if (lane == 0)
        __asm__ volatile("udot %0.4s, %1.16b, %2.4b[0]" : "+w"(*sum) : "w"(a), "w"(b));
    else if (lane == 1)
        __asm__ volatile("udot %0.4s, %1.16b, %2.4b[1]" : "+w"(*sum) : "w"(a), "w"(b));
    else if (lane == 2)
        __asm__ volatile("udot %0.4s, %1.16b, %2.4b[2]" : "+w"(*sum) : "w"(a), "w"(b));
    else
        __asm__ volatile("udot %0.4s, %1.16b, %2.4b[3]" : "+w"(*sum) : "w"(a), "w"(b));
}

/* sums[y] is row y of one half. */
VX_INLINE void add_down(vu32 sums[SUMS_DOWN], Window window, int plane, int byte)
{
    VX_UNROLL
    for (int block = 0, blocks = blocks_down(window.scale); block < blocks; block++) {
        const vu8 piece = piece_at(window, block * BLOCK - VIF_RADIUS(window.scale), byte);
        VX_UNROLL
        for (int y = 0; y < SUMS_DOWN; y++)
            add_by_lane(&sums[y], window.stacks[block][plane][window.half], piece, y);
    }
}

/* The sums are the halves of one place. */
VX_INLINE void add_across(vu32 sums[SUMS_ACROSS], Window window, int plane, int byte)
{
    const bool means = !has_plane(window, 0);
    VX_UNROLL
    for (int radius = VIF_RADIUS(window.scale), at = -radius; at <= radius; at += BLOCK) {
        VX_UNROLL
        for (int i = 0; i < SUMS_ACROSS; i++) {
            const int block = (MARGIN + at) / BLOCK + i;
            const int half = block % 2;
            const vu16 planes = window.line[block / 2 + (means ? 0 : half * LINE_STEP)];
            add_by_lane(&sums[i], piece_at(window, at, byte), (vu8)planes,
                        means ? 2 * (plane - window.first_plane) + half : plane);
        }
    }
}

/* Fills BLOCK rows of one unit. */
VX_INLINE void filter_block_down(vu16 *line, Window window)
{
    const vu8 of_means = {0, 2, 4, 6, 8, 10, 12, 14, 1, 3, 5, 7, 9, 11, 13, 15};
    const vu8 of_products = {0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15};
    const bool means = !has_plane(window, 3);
    vu32 sums[2][SUMS_DOWN];
    window.band = bands[window.scale];
    VX_UNROLL
    for (int half = 0; half < 2; half++) {
        window.half = half;
        filter_planes(sums[half], window, true);
        VX_UNROLL
        for (int y = 0; y < SUMS_DOWN; y++) {
            vu16 *to = line + y * ROW_STEP;
            if (!means)
                to[half * LINE_STEP] = (vu16)v_shuffle_bytes((vu8)sums[half][y], of_products);
            else if (half == 1)
                *to = (vu16)v_shuffle_bytes((vu8)vuzp1q_u16(U16(sums[0][y]), U16(sums[1][y])),
                                            of_means);
        }
    }
}

/* Filters one place for each of the windows. */
VX_INLINE void filter_places_across(Sums sums[][ROWS_ACROSS], const Window *windows, int count)
{
    VX_UNROLL
    for (int i = 0; i < count; i++) {
        Window window = windows[i];
        window.band = bands[window.scale];
        vu32 halves[SUMS_ACROSS];
        filter_planes(halves, window, false);
        sums[i][0] = (Sums){{(vi32)halves[0], (vi32)halves[1]}};
    }
}
