/*
 * VIF's filters by UMMLA, which multiplies two blocks of eight bytes by two others.
 *
 * In Lines, a vector is one plane of two rows. Those rows' room in a line holds two planes.
 */
#pragma once

#include "metric/vif/neon_planes.h"

enum { BYTE_SCALES = 2, ROWS_ACROSS = 2 };

static const Piece bands[BYTE_SCALES][12] = {
    {BAND_PIECES(0, 0), BAND_PIECES(0, 4), BAND_PIECES(0, 8)},
    {BAND_PIECES(1, 0), BAND_PIECES(1, 4), BAND_PIECES(1, 8)}};

/* The even words of a and b in turn, or the odd ones. */
VX_INLINE vu16 weave_words(vu16 a, vu16 b, bool odd)
{
    return (vu16)(odd ? vtrn2q_u16(U16(a), U16(b)) : vtrn1q_u16(U16(a), U16(b)));
}

/* From two rows in each word. Stack i has the columns i and i + 4. */
VX_INLINE void stack_pairs(vu8 stacks[STACKS], const vu16 pairs[BLOCK / 2])
{
    VX_UNROLL
    for (int odd = 0; odd < 2; odd++) {
        const vu16 upper = weave_words(pairs[0], pairs[1], odd);
        const vu16 lower = weave_words(pairs[2], pairs[3], odd);
        stacks[odd] = (vu8)vtrn1q_u32(U32(upper), U32(lower));
        stacks[odd + 2] = (vu8)vtrn2q_u32(U32(upper), U32(lower));
    }
}

/* Adds to lane 2 * i + j the dot product of block i of a and block j of b. */
VX_INLINE void add_blocks(vu32 *sum, vu8 a, vu8 b)
{
    __asm__ volatile("ummla %0.4s, %1.16b, %2.16b" : "+w"(*sum) : "w"(a), "w"(b));
}

enum { LAST_PAIR = BLOCK - 2 };

/* sums[i] is two rows of stack i: the block's last, unless window.band has been moved on. */
VX_INLINE void add_down(vu32 sums[SUMS_DOWN], Window window, int plane, int byte)
{
    VX_UNROLL
    for (int block = 0, blocks = blocks_down(window.scale); block < blocks; block++) {
        const vu8 piece =
            piece_at(window, block * BLOCK - VIF_RADIUS(window.scale) - LAST_PAIR, byte);
        const vu8 *from = window.stacks[block][plane];
        const vu8 stacks[STACKS] = {from[0], from[1], from[2], from[3]}; /* loads in pairs */
        VX_UNROLL
        for (int i = 0; i < STACKS; i++)
            add_blocks(&sums[i], piece, stacks[i]);
    }
}

/* sums[i] is two rows of the columns 2 * i and 2 * i + 1 of one half. */
VX_INLINE void add_across(vu32 sums[SUMS_ACROSS], Window window, int plane, int byte)
{
    const int stored = plane - window.first_plane;
    const vu16 *from = window.line + stored / 2 * LINE_STEP + stored % 2 * ROW_STEP;
    const vu16 blocks[] = {from[0], from[1], from[2]};
    const int radius = VIF_RADIUS(window.scale);
    VX_UNROLL
    for (int block = 0; block <= OVERLAP; block++) {
        VX_UNROLL
        for (int i = 0; i < SUMS_ACROSS; i++) {
            const int at = block * BLOCK - MARGIN - window.half * LANES32 - i * PIECE_OUTPUTS;
            if (at + BLOCK > -radius && at - PIECE_OUTPUTS < radius)
                add_blocks(&sums[i], (vu8)blocks[block], piece_at(window, at, byte));
        }
    }
}

/* Hides where a pointer points, or gcc loads more ahead than the registers hold. */
#define HIDE(pointer) __asm__ volatile("" : "+r"(pointer))

/* Fills BLOCK rows of one unit. */
VX_INLINE void filter_block_down(vu16 *line, Window window)
{
    for (size_t y = 0; y < BLOCK; y += 2) {
        window.band = bands[window.scale] + (LAST_PAIR - y) / PIECE_OUTPUTS;
        HIDE(window.band);
        HIDE(window.stacks);
        vu32 sums[SUMS_DOWN];
        filter_planes(sums, window, true);
        VX_UNROLL
        for (int high = 0; high <= window.last_plane / 2; high++) {
            const vu16 even = weave_words((vu16)sums[0], (vu16)sums[2], high);
            const vu16 odd = weave_words((vu16)sums[1], (vu16)sums[3], high);
            vu16 *to = line + high * LINE_STEP + y * ROW_STEP;
            to[0] = (vu16)vtrn1q_u8(U8(even), U8(odd));
            to[ROW_STEP] = (vu16)vtrn2q_u8(U8(even), U8(odd));
        }
    }
}

/* Filters two places for each of the windows. The registers hold the pieces of one half. */
VX_INLINE void filter_places_across(Sums sums[][ROWS_ACROSS], const Window *windows, int count)
{
    VX_UNROLL
    for (int half = 0; half < 2; half++) {
        const Piece *band = bands[windows->scale];
        HIDE(band);
        VX_UNROLL
        for (int i = 0; i < count; i++) {
            Window window = windows[i];
            window.band = band;
            window.half = half;
            HIDE(window.line);
            vu32 columns[SUMS_ACROSS];
            filter_planes(columns, window, false);
            sums[i][0].half[half] = (vi32)vzip1q_u64(U64(columns[0]), U64(columns[1]));
            sums[i][1].half[half] = (vi32)vzip2q_u64(U64(columns[0]), U64(columns[1]));
        }
    }
}
