/* VIF's local moments by Arm's products of bytes, for one tile. */
#pragma once

#if defined(SIMD_I8MM)
#include "metric/vif/neon_ummla.h"
#else
#include "metric/vif/neon_udot.h"
#endif

enum { BAND_BLOCKS = 2 * BAND_PAIRS / BLOCK };

/* One block of rows of one unit. Their signs are still flipped. */
VX_INLINE void load_rows(vu16 rows[BLOCK], const Pair *ring, const ptrdiff_t *offsets, size_t block)
{
    VX_UNROLL
    for (size_t k = 0; k < BLOCK / 2; k++) {
        const Pair *pair = &ring[offsets[block * (BLOCK / 2) + k]];
        rows[2 * k] = pair->part[0];
        rows[2 * k + 1] = pair->part[1];
    }
}

/* Stacks the rows' low or high bytes. */
VX_INLINE void stack_rows(vu8 stacks[STACKS], const vu16 rows[BLOCK], bool high)
{
    vu16 pairs[BLOCK / 2];
    VX_UNROLL
    for (int i = 0; i < BLOCK / 2; i++)
        pairs[i] = (vu16)(high ? vtrn2q_u8(U8(rows[2 * i]), U8(rows[2 * i + 1]))
                               : vtrn1q_u8(U8(rows[2 * i]), U8(rows[2 * i + 1])));
    stack_pairs(stacks, pairs);
}

/* Samples are left-justified, so those of few bits, and their products, lack the low planes. */
VX_INLINE int first_plane_of(int bits, int planes)
{
    return planes - VX_CEIL_DIV(bits, 8);
}

VX_INLINE void stack_samples(Stacks stacks, const vu16 rows[BLOCK], int depth)
{
    if (depth > 8)
        stack_rows(stacks[0], rows, false);
    vu8 flipped[STACKS];
    stack_rows(flipped, rows, true);
    VX_UNROLL
    for (int i = 0; i < STACKS; i++)
        stacks[1][i] = flipped[i] ^ (SIGN >> 8);
}

VX_INLINE void stack_products_of_bytes(Stacks stacks, const vu16 p[BLOCK], const vu16 q[BLOCK])
{
    Stacks x;
    Stacks y;
    stack_samples(x, p, 8);
    stack_samples(y, q, 8);
    VX_UNROLL
    for (int i = 0; i < STACKS; i++) {
        const uint16x8_t left = vmull_u8(vget_low_u8(U8(x[1][i])), vget_low_u8(U8(y[1][i])));
        const uint16x8_t right = vmull_high_u8(U8(x[1][i]), U8(y[1][i]));
        stacks[2][i] = (vu8)vuzp1q_u8(U8(left), U8(right));
        stacks[3][i] = (vu8)vuzp2q_u8(U8(left), U8(right));
    }
}

VX_INLINE void stack_products(Stacks stacks, const vu16 p[BLOCK], const vu16 q[BLOCK], int depth)
{
    if (depth == 8) {
        stack_products_of_bytes(stacks, p, q);
        return;
    }
    vu16 limbs[2][BLOCK];
    VX_UNROLL
    for (int row = 0; row < BLOCK; row++) {
        const uint16x8_t x = U16(p[row] ^ SIGN);
        const uint16x8_t y = U16(q[row] ^ SIGN);
        const Sums products = {
            {(vi32)vmull_u16(vget_low_u16(x), vget_low_u16(y)), (vi32)vmull_high_u16(x, y)}};
        limbs[0][row] = low_words(products);
        limbs[1][row] = high_words(products);
    }
    VX_UNROLL
    for (int plane = first_plane_of(2 * depth, PLANES); plane < PLANES; plane++)
        stack_rows(stacks[plane], limbs[plane / 2], plane % 2);
}

VX_INLINE void line_down(vu16 *line, size_t rows, const Stacks *stacks, int scale, int bits,
                         int planes)
{
    Window window = {
        .scale = scale, .first_plane = first_plane_of(bits, planes), .last_plane = planes - 1};
    for (size_t y = 0; y < rows; y += BLOCK) {
        window.stacks = stacks++;
        filter_block_down(line + y * ROW_STEP, window);
    }
}

VX_INLINE size_t blocks_for(int scale)
{
    return 2 * pairs_for(BAND_ROWS, scale) / BLOCK;
}

VX_INLINE void byte_moments_down(const Tile *tile, TilePart source, int first, int scale, int depth)
{
    const int rows = tile->rows;
    for (int unit = first, end = tile->units + OVERLAP; unit < end; unit++) {
        Stacks samples[BAND_BLOCKS];
        Stacks squares[BAND_BLOCKS];
        for (size_t block = 0; block < blocks_for(scale); block++) {
            vu16 x[BLOCK];
            load_rows(x, source.rows + unit, source.offsets, block);
            stack_samples(samples[block], x, depth);
            stack_products(squares[block], x, x, depth);
        }
        line_down(&(*source.lines)[MEAN][0][unit], rows, samples, scale, depth, 2);
        line_down(&(*source.lines)[SQUARE_HIGH][0][unit], rows, squares, scale, 2 * depth, PLANES);
    }
}

VX_INLINE void byte_cross_down(const Tile *tile, const Pair *reference, TilePart source, int first,
                               int scale, int depth)
{
    const int rows = tile->rows;
    for (int unit = first, end = tile->units + OVERLAP; unit < end; unit++) {
        Stacks products[BAND_BLOCKS];
        for (size_t block = 0; block < blocks_for(scale); block++) {
            vu16 x[BLOCK];
            vu16 y[BLOCK];
            load_rows(x, reference + unit, source.offsets, block);
            load_rows(y, source.rows + unit, source.offsets, block);
            stack_products(products[block], x, y, depth);
        }
        line_down(&(*source.lines)[CROSS_HIGH][0][unit], rows, products, scale, 2 * depth, PLANES);
    }
}

/* Of ROWS_ACROSS places, from `place` down. Means are not divided: their planes count as high. */
VX_INLINE void byte_moments_across(Moments moments[ROWS_ACROSS], bool cross, const vu16 *lines,
                                   size_t place, int scale)
{
    const vu16 *unit = lines + place % BAND_ROWS * ROW_STEP + place / BAND_ROWS;
    const Window windows[] = {
        {.scale = scale, .first_plane = 2, .last_plane = 3, .line = unit + MEAN * LINE_STEP},
        {.scale = scale, .last_plane = 3, .line = unit + SQUARE_HIGH * LINE_STEP},
        {.scale = scale, .last_plane = 3, .line = unit + CROSS_HIGH * LINE_STEP},
    };
    Sums sums[3][ROWS_ACROSS];
    filter_places_across(sums, windows, cross ? 3 : 2);
    VX_UNROLL
    for (int y = 0; y < ROWS_ACROSS; y++)
        moments[y] = (Moments){sums[0][y], sums[1][y], cross ? sums[2][y] : sums_of(0), 0};
}

VX_INLINE bool has_row(const Tile *tile, size_t place, int y)
{
    return y == 0 || (int)(place % BAND_ROWS) + y < tile->rows;
}

VX_INLINE void byte_reference_across(Tile *tile, const void *lines, int32_t *variances, int scale)
{
    const size_t rows = tile->rows;
    Listing listing = {0};
    for (size_t unit = 0; unit < (size_t)tile->units; unit++) {
        const Sums most_flat = most_flat_variances(&tile->inside[unit]);
        for (size_t place = unit * BAND_ROWS; place < unit * BAND_ROWS + rows;
             place += ROWS_ACROSS) {
            Moments moments[ROWS_ACROSS];
            byte_moments_across(moments, false, lines, place, scale);
            VX_UNROLL
            for (int y = 0; y < ROWS_ACROSS; y++) {
                if (has_row(tile, place, y))
                    list_reference(&listing, tile, place + y, &moments[y], &most_flat, variances);
            }
        }
    }
    end_reference(&listing, tile, variances);
}

/* The first place of each group of ROWS_ACROSS that has one of these. */
VX_INLINE uint64_t groups_with(uint64_t places)
{
    return ROWS_ACROSS == 1 ? places : (places | places >> 1) & 0x5555555555555555U;
}

VX_INLINE int64_t byte_distorted_across(const Tile *tile, const void *lines, const Lists lists,
                                        int scale)
{
    const uint64_t textured = groups_with(tile->textured_places);
    Listing listing = {0};
    Moments moments[ROWS_ACROSS];
    for (uint64_t left = groups_with(tile->flat_places) & ~textured; left; left &= left - 1) {
        const size_t place = __builtin_ctzll(left);
        byte_moments_across(moments, false, lines, place, scale);
        VX_UNROLL
        for (int y = 0; y < ROWS_ACROSS; y++) {
            if (has_row(tile, place, y))
                add_flat_place(&listing, tile, place + y, &moments[y]);
        }
    }
    for (uint64_t left = textured; left; left &= left - 1) {
        const size_t place = __builtin_ctzll(left);
        byte_moments_across(moments, true, lines, place, scale);
        VX_UNROLL
        for (int y = 0; y < ROWS_ACROSS; y++) {
            if (has_row(tile, place, y))
                list_distorted(&listing, tile, place + y, &moments[y], lists);
        }
    }
    return end_distorted(&listing, lists);
}

#define DEFINE_BYTE_DOWN(scale, depth)                                                             \
    static void byte_moments_down_##scale##_##depth(const Tile *tile, const TilePart *source,      \
                                                    int first)                                     \
    {                                                                                              \
        byte_moments_down(tile, *source, first, scale, depth);                                     \
    }                                                                                              \
    static void byte_cross_down_##scale##_##depth(const Tile *tile, const Pair *reference,         \
                                                  const TilePart *source, int first)               \
    {                                                                                              \
        byte_cross_down(tile, reference, *source, first, scale, depth);                            \
    }
#define DEFINE_BYTE_ACROSS(scale)                                                                  \
    static void byte_reference_across_##scale(Tile *tile, const void *lines, int32_t *variances)   \
    {                                                                                              \
        byte_reference_across(tile, lines, variances, scale);                                      \
    }                                                                                              \
    static int64_t byte_distorted_across_##scale(const Tile *tile, const void *lines,              \
                                                 const Lists *lists)                               \
    {                                                                                              \
        return byte_distorted_across(tile, lines, *lists, scale);                                  \
    }
#define BYTE_STAGES(scale, depth)                                                                  \
    {                                                                                              \
        byte_moments_down_##scale##_##depth, byte_cross_down_##scale##_##depth,                    \
            byte_reference_across_##scale, byte_distorted_across_##scale                           \
    }

DEFINE_BYTE_DOWN(0, 8)
DEFINE_BYTE_DOWN(0, 12)
DEFINE_BYTE_DOWN(0, 16)
DEFINE_BYTE_ACROSS(0)
#if defined(SIMD_I8MM)
DEFINE_BYTE_DOWN(1, 16)
DEFINE_BYTE_ACROSS(1)
#endif

/* For a scale below BYTE_SCALES. The later filters are too short to gain. */
static const Stages *byte_stages_for(int scale, int depth)
{
#if defined(SIMD_I8MM)
    static const Stages of_scale_1 = BYTE_STAGES(1, 16);
    if (scale == 1)
        return &of_scale_1;
#else
    (void)scale;
#endif
    static const Stages by_depth[] = {BYTE_STAGES(0, 8), BYTE_STAGES(0, 12), BYTE_STAGES(0, 16)};
    return &by_depth[(depth > 8) + (depth > 12)];
}
