/*
 * VIF's local moments by dot products of 16-bit words, for one tile.
 *
 * Products have 32 bits and are filtered as two 16-bit limbs: the rounded sum of the whole is the
 * sum of the high limbs plus the rounded sum of the low limbs. Every limb and sample has its top
 * bit flipped to make it signed, which moves each sum by exactly 2^31.
 */
#pragma once

#include "metric/vif/simd_tile.h"

/* The products of 8-bit samples have no low limb. */
typedef struct Kind {
    int scale;
    bool low_limb;
} Kind;

VX_INLINE void mean_down(Lines *lines, int rows, int unit, const Pair *samples, int scale)
{
    for (int y = 0; y < rows; y += ROWS_AT_ONCE) {
        Sums sums[ROWS_AT_ONCE];
        VX_UNROLL
        for (int i = 0; i < ROWS_AT_ONCE; i++)
            sums[i] = sums_of(HALF);
        filter_down(sums, ROWS_AT_ONCE, 1, samples + y / 2, scale);
        VX_UNROLL
        for (int i = 0; i < ROWS_AT_ONCE; i++)
            (*lines)[MEAN][y + i][unit] = high_words(sums[i]);
    }
}

typedef struct Limbs {
    Pair high[BAND_PAIRS];
    Pair low[BAND_PAIRS];
} Limbs;

VX_INLINE void multiply(Limbs *limbs, int k, Pair p, Pair q, Kind kind)
{
    VX_UNROLL
    for (int i = 0; i < 2; i++) {
        const vu16 x = p.part[i] ^ SIGN;
        const vu16 y = q.part[i] ^ SIGN;
        limbs->high[k].part[i] = v_mulhi_u16(x, y) ^ SIGN;
        if (kind.low_limb)
            limbs->low[k].part[i] = (x * y) ^ SIGN;
    }
}

VX_INLINE void product_down(Lines *lines, int rows, int unit, int line, const Limbs *limbs,
                            Kind kind)
{
    for (int y = 0; y < rows; y += ROWS_AT_ONCE) {
        Sums sums[ROWS_AT_ONCE];
        VX_UNROLL
        for (int i = 0; i < ROWS_AT_ONCE; i++)
            sums[i] = sums_of(kind.low_limb ? INT32_MIN + HALF : 0);
        if (kind.low_limb) {
            filter_down(sums, ROWS_AT_ONCE, 1, limbs->low + y / 2, kind.scale);
            VX_UNROLL
            for (int i = 0; i < 2 * ROWS_AT_ONCE; i++)
                sums[i / 2].half[i % 2] = (vi32)((vu32)sums[i / 2].half[i % 2] >> 16);
        }
        filter_down(sums, ROWS_AT_ONCE, 1, limbs->high + y / 2, kind.scale);
        VX_UNROLL
        for (int i = 0; i < ROWS_AT_ONCE; i++) {
            (*lines)[line][y + i][unit] = high_words(sums[i]);
            (*lines)[line + 1][y + i][unit] = low_words(sums[i]) ^ SIGN;
        }
    }
}

VX_INLINE void moments_down(const Tile *tile, TilePart source, int first, Kind kind)
{
    const int rows = tile->rows;
    for (int unit = first, end = tile->units + OVERLAP; unit < end; unit++) {
        Pair samples[BAND_PAIRS];
        Limbs limbs;
        VX_UNROLL
        for (int k = 0, pairs = pairs_for(BAND_ROWS, kind.scale); k < pairs; k++) {
            const Pair pair = source.rows[source.offsets[k] + unit];
            samples[k].part[0] = pair.part[0];
            samples[k].part[1] = pair.part[1];
            multiply(&limbs, k, pair, pair, kind);
        }
        mean_down(source.lines, rows, unit, samples, kind.scale);
        product_down(source.lines, rows, unit, SQUARE_HIGH, &limbs, kind);
    }
}

VX_INLINE void cross_down(const Tile *tile, const Pair *reference, TilePart source, int first,
                          Kind kind)
{
    const int rows = tile->rows;
    for (int unit = first, end = tile->units + OVERLAP; unit < end; unit++) {
        Limbs limbs;
        VX_UNROLL
        for (int k = 0, pairs = pairs_for(BAND_ROWS, kind.scale); k < pairs; k++) {
            const ptrdiff_t at = source.offsets[k] + unit;
            multiply(&limbs, k, reference[at], source.rows[at], kind);
        }
        product_down(source.lines, rows, unit, CROSS_HIGH, &limbs, kind);
    }
}

/* From a unit's first `count` lines. */
VX_INLINE Moments moments_across(int count, const vu16 *lines, size_t place, int scale)
{
    Sums sums[LINES];
    VX_UNROLL
    for (int i = 0; i < LINES; i++)
        sums[i] = sums_of(i == MEAN ? INT32_MIN : i == SQUARE_LOW || i == CROSS_LOW ? HALF : 0);
    const vu16 *unit = lines + place % BAND_ROWS * LINE_UNITS + place / BAND_ROWS;
    filter_across(sums, count, (const uint16_t *)unit + MARGIN, BAND_ROWS * LINE_UNITS * LANES16,
                  scale);
    Moments moments = {.mean = sums[MEAN], .shortfall = 0x80008000U}; /* the flipped signs' */
    VX_UNROLL
    for (int half = 0; half < 2; half++) {
        moments.square.half[half] =
            sums[SQUARE_HIGH].half[half] + (sums[SQUARE_LOW].half[half] >> 16);
        moments.cross.half[half] = sums[CROSS_HIGH].half[half] + (sums[CROSS_LOW].half[half] >> 16);
    }
    return moments;
}

VX_INLINE void reference_across(Tile *tile, const void *lines, int32_t *variances, int scale)
{
    const size_t rows = tile->rows;
    Listing listing = {0};
    for (size_t unit = 0; unit < (size_t)tile->units; unit++) {
        const Sums most_flat = most_flat_variances(&tile->inside[unit]);
        for (size_t place = unit * BAND_ROWS; place < unit * BAND_ROWS + rows; place++) {
            const Moments moments = moments_across(CROSS_HIGH, lines, place, scale);
            list_reference(&listing, tile, place, &moments, &most_flat, variances);
        }
    }
    end_reference(&listing, tile, variances);
}

VX_INLINE int64_t distorted_across(const Tile *tile, const void *lines, const Lists lists,
                                   int scale)
{
    Listing listing = {0};
    for (uint64_t left = tile->flat_places; left; left &= left - 1) {
        const size_t place = __builtin_ctzll(left);
        const Moments moments = moments_across(CROSS_HIGH, lines, place, scale);
        add_flat_place(&listing, tile, place, &moments);
    }
    for (uint64_t left = tile->textured_places; left; left &= left - 1) {
        const size_t place = __builtin_ctzll(left);
        const Moments moments = moments_across(LINES, lines, place, scale);
        list_distorted(&listing, tile, place, &moments, lists);
    }
    return end_distorted(&listing, lists);
}

#define DEFINE_DOWN(name, ...)                                                                     \
    static void moments_down_##name(const Tile *tile, const TilePart *source, int first)           \
    {                                                                                              \
        moments_down(tile, *source, first, (Kind){__VA_ARGS__});                                   \
    }                                                                                              \
    static void cross_down_##name(const Tile *tile, const Pair *reference, const TilePart *source, \
                                  int first)                                                       \
    {                                                                                              \
        cross_down(tile, reference, *source, first, (Kind){__VA_ARGS__});                          \
    }
#define DEFINE_STAGES(scale)                                                                       \
    DEFINE_DOWN(scale, scale, true)                                                                \
    static void reference_across_##scale(Tile *tile, const void *lines, int32_t *variances)        \
    {                                                                                              \
        reference_across(tile, lines, variances, scale);                                           \
    }                                                                                              \
    static int64_t distorted_across_##scale(const Tile *tile, const void *lines,                   \
                                            const Lists *lists)                                    \
    {                                                                                              \
        return distorted_across(tile, lines, *lists, scale);                                       \
    }
#define STAGES(down, scale)                                                                        \
    {                                                                                              \
        moments_down_##down, cross_down_##down, reference_across_##scale, distorted_across_##scale \
    }
