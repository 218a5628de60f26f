/*
 * VIF's local moments at scale 0 on AMX, for a tile that lies wholly in the picture. Its lines are
 * unsigned. A block is 16 x 16 pixels, and each of its places is two of its rows.
 */
#pragma once

#include "metric/vif/amx_filter.h"

_Static_assert((int)BAND_ROWS == TILE_ROWS && (int)BAND_PAIRS == TILE_ROWS, "a window is a tile");

/* ---- Down. A unit's even and odd columns are windows of their own. ---- */

/* A unit's samples, and the limbs of its products. At 8 bits those have only the high one. */
typedef struct Factors {
    Pair samples[BAND_PAIRS];
    Pair low[BAND_PAIRS];
    Pair high[BAND_PAIRS];
} Factors;

typedef struct Descent {
    const Pair *other; /* the reference's rows, for cross products; else the source's own */
    TilePart source;
    bool cross;
    bool deep;
} Descent;

VX_INLINE void make_factors(Factors *factors, Descent descent, int unit, int k)
{
    const ptrdiff_t at = descent.source.offsets[k] + unit;
    VX_UNROLL
    for (int i = 0; i < 2; i++) {
        const vu16 x = descent.source.rows[at].part[i] ^ SIGN;
        const vu16 y = descent.cross ? descent.other[at].part[i] ^ SIGN : x;
        if (!descent.cross)
            factors->samples[k].part[i] = x;
        if (descent.deep)
            factors->low[k].part[i] = x * y;
        factors->high[k].part[i] = v_mulhi_u16(x, y);
    }
}

VX_INLINE int product_digits(Descent descent)
{
    return descent.deep ? 2 * DIGITS - 1 : DIGITS;
}

#define EVEN(limb) offsetof(Factors, limb)
#define ODD(limb) (EVEN(limb) + V_BYTES)
#define WINDOWS_OF_BYTES {{EVEN(high), WORDS, 0}, {ODD(high), WORDS, 3}, {EVEN(samples), BYTES, 6}, {ODD(samples), BYTES, 9}}
#define WINDOWS_OF_WORDS {{EVEN(low), WORDS, 0}, {EVEN(high), WORDS, 2}, {ODD(low), WORDS, 5}, {ODD(high), WORDS, 7}, {EVEN(samples), WORDS, 10}, {ODD(samples), WORDS, 13}}

/* [deep][cross]. The products' digits come first, and then the means'. */
static const Turn turns_down[2][2] = {
    {{WINDOWS_OF_BYTES, 4, sizeof(Pair), true}, {WINDOWS_OF_BYTES, 2, sizeof(Pair), true}},
    {{WINDOWS_OF_WORDS, 6, sizeof(Pair), true}, {WINDOWS_OF_WORDS, 4, sizeof(Pair), true}}};

VX_INLINE void store_lines(Descent descent, const Digit *digits, int unit, int y)
{
    const int each = product_digits(descent);
    Lines *lines = descent.source.lines;
    Sums sums;
    VX_UNROLL
    for (int i = 0; i < 2; i++)
        sums.half[i] = descent.deep ? sum_of_limbs(digits + i * each, y)
                                     : sum_of_words(digits + i * each, y, true);
    (*lines)[descent.cross ? CROSS_HIGH : SQUARE_HIGH][y][unit] = high_words(sums);
    (*lines)[descent.cross ? CROSS_LOW : SQUARE_LOW][y][unit] = low_words(sums);
    if (descent.cross)
        return;
    VX_UNROLL
    for (int i = 0; i < 2; i++)
        sums.half[i] = sum_of_words(digits + 2 * each + i * DIGITS, y, descent.deep) + HALF;
    (*lines)[MEAN][y][unit] = high_words(sums);
}

/* Three units are under way: one gets its factors, one is filtered and one is stored. */
VX_INLINE void slice_down(Descent descent, Factors *factors, Digits *digits, int first,
                          int unit, int slice)
{
    if (unit + 1 < LINE_UNITS) {
        make_factors(&factors[(unit + 1) % 2], descent, unit + 1, 2 * slice);
        make_factors(&factors[(unit + 1) % 2], descent, unit + 1, 2 * slice + 1);
    }
    if (unit < LINE_UNITS)
        take_slice(&turns_down[descent.deep][descent.cross], &factors[unit % 2],
                   digits->set[unit % 2], slice);
    if (unit > first) {
        store_lines(descent, digits->set[(unit + 1) % 2], unit - 1, 2 * slice);
        store_lines(descent, digits->set[(unit + 1) % 2], unit - 1, 2 * slice + 1);
    }
}

VX_INLINE void tiles_down(const Tile *tile, const Descent descent, int first)
{
    Factors factors[2];
    Digits digits;
    clear_digits(&digits);
    load_bands(tile->tables, true);
    for (int k = 0; k < BAND_PAIRS; k++)
        make_factors(&factors[first % 2], descent, first, k);
    for (int unit = first; unit <= LINE_UNITS; unit++)
        FOR_SLICES(slice_down, descent, factors, &digits, first, unit);
}

/* ---- Across ---- */

enum { BLOCKS = TILE_WIDTH / TILE_ROWS, SQUARE_DIGITS = DIGITS, CROSS_DIGITS = 3 * DIGITS - 1 };

#define LINE(which) ((which) * sizeof(Lines) / LINES)
#define WINDOWS_OF_LINES {{LINE(MEAN), WORDS, 0}, {LINE(SQUARE_LOW), WORDS, SQUARE_DIGITS}, {LINE(SQUARE_HIGH), WORDS, SQUARE_DIGITS + 2}, {LINE(CROSS_LOW), WORDS, CROSS_DIGITS}, {LINE(CROSS_HIGH), WORDS, CROSS_DIGITS + 2}}

VX_INLINE void slice_across(const uint16_t *lines, Digits *digits, size_t block, bool cross, int slice)
{
    static const Turn turns[] = {{WINDOWS_OF_LINES, CROSS_HIGH, sizeof(vu16[LINE_UNITS]), false},
                                 {WINDOWS_OF_LINES, LINES, sizeof(vu16[LINE_UNITS]), false}};
    take_slice(&turns[cross], lines + block * TILE_ROWS, digits->set[block % 2], slice);
}

VX_INLINE Moments moments_of(const Digit *digits, int slice, bool cross)
{
    Moments moments = {.shortfall = 0};
    VX_UNROLL
    for (int half = 0; half < 2; half++) {
        const int row = 2 * slice + half;
        moments.mean.half[half] = sum_of_words(digits, row, true);
        moments.square.half[half] = sum_of_limbs(digits + SQUARE_DIGITS, row);
        if (cross)
            moments.cross.half[half] = sum_of_limbs(digits + CROSS_DIGITS, row);
    }
    return moments;
}

/* The tiles filter `block` while the vector units list the one before. */
VX_INLINE void slice_of_reference(Listing *listing, Tile *tile, const void *lines, Digits *digits,
                                  int32_t *variances, size_t block, int slice)
{
    if (block < BLOCKS)
        slice_across(lines, digits, block, false, slice);
    if (block == 0)
        return;
    const Moments moments = moments_of(digits->set[(block - 1) % 2], slice, false);
    const Sums most_flat = sums_of(VIF_NOISE - 1);
    list_reference(listing, tile, (block - 1) * SLICES + slice, &moments, &most_flat, variances);
}

static void reference_on_tiles(Tile *tile, const void *lines, int32_t *variances)
{
    Listing listing = {0};
    Digits digits;
    clear_digits(&digits);
    load_bands(tile->tables, false);
    for (size_t block = 0; block <= BLOCKS; block++)
        FOR_SLICES(slice_of_reference, &listing, tile, lines, &digits, variances, block);
    end_reference(&listing, tile, variances);
}

VX_INLINE bool is_textured(uint64_t places, size_t block)
{
    return block < BLOCKS && (uint8_t)(places >> block * SLICES);
}

VX_INLINE void slice_of_distorted(Listing *listing, const Tile *tile, const void *lines,
                                  Digits *digits, Lists lists, uint64_t textured, size_t block,
                                  int slice)
{
    if (is_textured(textured, block))
        slice_across(lines, digits, block, true, slice);
    else if (block < BLOCKS)
        slice_across(lines, digits, block, false, slice);
    if (block == 0)
        return;
    const size_t place = (block - 1) * SLICES + slice;
    if (is_textured(textured, block - 1)) {
        const Moments moments = moments_of(digits->set[(block - 1) % 2], slice, true);
        list_distorted(listing, tile, place, &moments, lists);
    } else {
        const Moments moments = moments_of(digits->set[(block - 1) % 2], slice, false);
        add_flat_place(listing, tile, place, &moments);
    }
}

static int64_t distorted_on_tiles(const Tile *tile, const void *lines, const Lists *given)
{
    const Lists lists = *given;
    const uint64_t textured = tile->textured_places;
    Listing listing = {0};
    Digits digits;
    clear_digits(&digits);
    load_bands(tile->tables, false);
    for (size_t block = 0; block <= BLOCKS; block++)
        FOR_SLICES(slice_of_distorted, &listing, tile, lines, &digits, lists, textured, block);
    return end_distorted(&listing, lists);
}

#define DEFINE_TILES_DOWN(name, deep)                                                              \
    static void moments_on_tiles_##name(const Tile *tile, const TilePart *source, int first)       \
    {                                                                                              \
        tiles_down(tile, (Descent){source->rows, *source, false, deep}, first);                    \
    }                                                                                              \
    static void cross_on_tiles_##name(const Tile *tile, const Pair *reference,                     \
                                      const TilePart *source, int first)                           \
    {                                                                                              \
        tiles_down(tile, (Descent){reference, *source, true, deep}, first);                        \
    }

DEFINE_TILES_DOWN(bytes, false)
DEFINE_TILES_DOWN(words, true)

static const Stages *stages_on_tiles(int depth)
{
    static const Stages stages[] = {
        {moments_on_tiles_bytes, cross_on_tiles_bytes, reference_on_tiles, distorted_on_tiles},
        {moments_on_tiles_words, cross_on_tiles_words, reference_on_tiles, distorted_on_tiles}};
    return &stages[depth > 8];
}
