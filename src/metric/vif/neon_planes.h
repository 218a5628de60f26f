/*
 * VIF's filters by Arm's products of bytes: what neon_udot.h and neon_ummla.h share.
 *
 * Values and taps are split into bytes, and byte p of all the values is their plane p. A filter is
 * a band matrix. One instruction multiplies a piece of it by blocks of neighbouring bytes, so every
 * load is aligned. The instructions are written as assembly: with the intrinsics, gcc copies sums.
 */
#pragma once

#include "metric/vif/simd_tile.h"

#if defined(SIMD_I8MM)
enum { BLOCK = 8 }; /* the bytes that one lane sums */
#else
enum { BLOCK = 4 };
#endif

enum {
    PLANES = 4,
    STACKS = LANES16 * BLOCK / LANES8, /* the vectors for a plane of BLOCK rows of a unit */
    SUMS_DOWN = 4,
    SUMS_ACROSS = 2,
    ROW_STEP = LINE_UNITS,
    LINE_STEP = BAND_ROWS * ROW_STEP,
    PIECE_OUTPUTS = LANES8 / BLOCK,
    /* A piece's offset is its first input's position less its first output's. */
    LEAST_OFFSET = PIECE_OUTPUTS - BLOCK - VIF_RADIUS(0),
};

/* Both bytes of each piece, by rising offset. */
typedef vu8 Piece[2];

// clang-format off
#define BAND_TAP(scale, offset) VIF_TAP(scale, (offset) < 0 ? -(offset) : (offset))
#define BAND_BYTE(scale, piece, byte, i) \
    (uint8_t)(BAND_TAP(scale, LEAST_OFFSET + (piece) * PIECE_OUTPUTS + (i) % BLOCK - (i) / BLOCK) >> 8 * (byte))
#define BAND_WORD(s, p, b, i) BAND_BYTE(s, p, b, i), BAND_BYTE(s, p, b, (i) + 1), BAND_BYTE(s, p, b, (i) + 2), BAND_BYTE(s, p, b, (i) + 3)
#define BAND_VECTOR(s, p, b) {BAND_WORD(s, p, b, 0), BAND_WORD(s, p, b, 4), BAND_WORD(s, p, b, 8), BAND_WORD(s, p, b, 12)}
#define BAND_PIECE(s, p) {BAND_VECTOR(s, p, 0), BAND_VECTOR(s, p, 1)}
#define BAND_PIECES(s, p) BAND_PIECE(s, p), BAND_PIECE(s, (p) + 1), BAND_PIECE(s, (p) + 2), BAND_PIECE(s, (p) + 3)
// clang-format on

/* One block of rows of one unit, with each column's bytes side by side. */
typedef vu8 Stacks[PLANES][STACKS];

/* What a filter reads. Its values have only the planes from first_plane to last_plane. */
typedef struct Window {
    int scale;
    int first_plane;
    int last_plane;
    const Stacks *stacks; /* down: from the filter's first row on */
    const vu16 *line;     /* across: a place in Lines */
    const Piece *band;
    int half; /* of the unit, where one step does not cover it */
} Window;

VX_INLINE vu8 piece_at(Window window, int offset, int byte)
{
    return window.band[(offset - LEAST_OFFSET) / PIECE_OUTPUTS][byte];
}

VX_INLINE int blocks_down(int scale)
{
    return 1 + 2 * VIF_RADIUS(scale) / BLOCK;
}

/* Each instruction set has these. They add one plane, filtered by one byte of the taps. */
VX_INLINE void add_down(vu32 sums[SUMS_DOWN], Window window, int plane, int byte);
VX_INLINE void add_across(vu32 sums[SUMS_ACROSS], Window window, int plane, int byte);

VX_INLINE bool has_plane(Window window, int plane)
{
    return window.first_plane <= plane && plane <= window.last_plane;
}

VX_INLINE void add_plane(vu32 *sums, Window window, bool down, int plane, int byte)
{
    if (!has_plane(window, plane))
        return;
    if (down)
        add_down(sums, window, plane, byte);
    else
        add_across(sums, window, plane, byte);
}

/* A zero made this way takes no vector pipe on newer cores, unlike gcc's copy of one. */
VX_INLINE void clear_sums(vu32 *sums, int count)
{
    VX_UNROLL
    for (int i = 0; i < count; i++)
        __asm__ volatile("movi %0.2d, #0" : "=w"(sums[i]));
}

/*
 * The filtered values, divided by 65536 and rounded. Plane p times byte b of the taps has the
 * weight 256^(p + b - 2). Horner's rule gathers the whole weights from above, and the fractions
 * from below, where the dropped bits cannot change the rounding.
 */
VX_INLINE void filter_planes(vu32 *whole, Window window, bool down)
{
    const int count = down ? SUMS_DOWN : SUMS_ACROSS;
    vu32 fraction[SUMS_DOWN];
    clear_sums(whole, count);
    if (has_plane(window, 1))
        clear_sums(fraction, count);
    add_plane(whole, window, down, 3, 1);
    add_plane(fraction, window, down, 0, 0);
    VX_UNROLL
    for (int i = 0; i < count; i++) {
        if (has_plane(window, 3))
            whole[i] <<= 8;
        if (has_plane(window, 0))
            fraction[i] >>= 8;
    }
    add_plane(fraction, window, down, 0, 1);
    add_plane(whole, window, down, 3, 0);
    add_plane(whole, window, down, 2, 1);
    VX_UNROLL
    for (int i = 0; i < count; i++) {
        if (has_plane(window, 3))
            whole[i] <<= 8;
    }
    add_plane(fraction, window, down, 1, 0);
    add_plane(whole, window, down, 2, 0);
    add_plane(whole, window, down, 1, 1);
    VX_UNROLL
    for (int i = 0; i < count; i++) {
        if (has_plane(window, 1))
            whole[i] = (vu32)vrsraq_n_u32(U32(whole[i]), U32(fraction[i]), 8);
    }
}
