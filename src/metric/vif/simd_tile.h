/*
 * VIF's local moments on vectors, for one tile of a band of rows.
 *
 * Products have 32 bits and are filtered as two 16-bit limbs: the rounded sum of the whole is the
 * sum of the high limbs plus the rounded sum of the low limbs. Every limb and sample has its top
 * bit flipped to make it signed, which moves each sum by exactly 2^31.
 */
#pragma once

#include "metric/vif/simd_filter.h"
#include "metric/vif/simd_statistic.h"

enum {
    MARGIN = VIF_RADIUS(0), /* mirrored pixels to the left of every stored row */
    BAND_ROWS = 16,
    BAND_PAIRS = BAND_ROWS / 2 + 2 * REACH(0),
    TILE_WIDTH = VX_MIN(64, 4 * LANES16),
    TILE_UNITS = TILE_WIDTH / LANES16,
    PLACES = BAND_ROWS * TILE_UNITS, /* the units of a tile, numbered down the columns */
    TILE_PIXELS = BAND_ROWS * TILE_WIDTH,
    /* Units of vertical results that a tile needs beyond its width; the next tile inherits them. */
    OVERLAP = VX_CEIL_DIV(2 * MARGIN, LANES16),
    LINE_UNITS = TILE_UNITS + OVERLAP,
    SIGN = 0x8000,
    HALF = 0x8000, /* rounds a sum to its high word */
};

/* The vertical results of one picture. The reference has no CROSS lines. */
enum { MEAN, SQUARE_HIGH, SQUARE_LOW, CROSS_HIGH, CROSS_LOW, LINES };

/*
 * A tile's vertical results for one picture. The next tile's start TILE_UNITS later in memory, so
 * that the end of each line is already the next one's beginning.
 */
typedef vu16 Lines[LINES][BAND_ROWS][LINE_UNITS];

typedef struct Tile {
    Sums inside[TILE_UNITS]; /* all ones for the pixels within the picture */
    Sums reference_mean[PLACES];
    uint16_t textured_lanes[PLACES][2];
    uint64_t textured_places; /* a bit for each that has a textured pixel */
    uint64_t flat_places;
    int textured_pixels;
    int rows;
    int units;
} Tile;

/* One picture's part in a tile. Pair k of its rows starts at rows + offsets[k]. */
typedef struct TilePart {
    const Pair *rows;
    const ptrdiff_t *offsets;
    Lines *lines;
} TilePart;

/* The products of 8-bit samples have no low limb. */
typedef struct Kind {
    int scale;
    bool low_limb;
} Kind;

VX_INLINE int pairs_for(int scale)
{
    return BAND_ROWS / 2 + 2 * REACH(scale);
}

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

/* `first` is OVERLAP if the tile before made these lines too, else 0. */
VX_INLINE void moments_down(const Tile *tile, TilePart source, int first, Kind kind)
{
    const int rows = tile->rows;
    for (int unit = first, end = tile->units + OVERLAP; unit < end; unit++) {
        Pair samples[BAND_PAIRS];
        Limbs limbs;
        VX_UNROLL
        for (int k = 0, pairs = pairs_for(kind.scale); k < pairs; k++) {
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
        for (int k = 0, pairs = pairs_for(kind.scale); k < pairs; k++) {
            const ptrdiff_t at = source.offsets[k] + unit;
            multiply(&limbs, k, reference[at], source.rows[at], kind);
        }
        product_down(source.lines, rows, unit, CROSS_HIGH, &limbs, kind);
    }
}

/* The horizontal sums of a unit's first `count` lines. The means come out unsigned. */
VX_INLINE void moments_across(Sums *sums, int count, const vu16 *lines, size_t place, int scale)
{
    VX_UNROLL
    for (int i = 0; i < count; i++)
        sums[i] = sums_of(i == MEAN ? INT32_MIN : i == SQUARE_LOW || i == CROSS_LOW ? HALF : 0);
    const vu16 *unit = lines + place % BAND_ROWS * LINE_UNITS + place / BAND_ROWS;
    filter_across(sums, count, (const uint16_t *)unit + MARGIN, BAND_ROWS * LINE_UNITS * LANES16,
                  scale);
}

/* The high halves of (p * q + addend). */
VX_INLINE vi32 multiply_high(vi32 p, vi32 q, uint64_t addend)
{
#if defined(SIMD_NEON)
    const uint64x2_t start = vdupq_n_u64(addend);
    return (vi32)vuzp2q_u32(U32(vmlal_u32(start, vget_low_u32(U32(p)), vget_low_u32(U32(q)))),
                            U32(vmlal_high_u32(start, U32(p), U32(q))));
#else
    const vu64 even = v_mul_even_u32((vu32)p, (vu32)q) + addend;
    const vu64 odd = v_mul_even_u32((vu32)((vu64)p >> 32), (vu32)((vu64)q >> 32)) + addend;
#if defined(SIMD_AVX512)
    return (vi32)_mm512_mask_shuffle_epi32((VI)odd, 0x5555, (VI)even, _MM_PERM_DDBB);
#else
    return v_blend_odd_32((vi32)(even >> 32), (vi32)odd);
#endif
#endif
}

VX_INLINE vi32 covariance_of(const Sums *limbs, int half, vi32 mean_p, vi32 mean_q)
{
    /* The product's rounding also carries what the flipped signs took from the limbs' sums. */
    const uint64_t addend = 0x80000000U - (0x80008000ULL << 32);
    return limbs[0].half[half] + (limbs[1].half[half] >> 16) -
           multiply_high(mean_p, mean_q, addend);
}

/* Pixels outside the picture are never textured. */
VX_INLINE vi32 most_flat_variance(vi32 inside)
{
    return (~inside & INT32_MAX) | (VIF_NOISE - 1);
}

/* Sorts the units into flat and textured ones, and lists the textured pixels' variances. */
VX_INLINE void reference_across(Tile *tile, const void *lines, int32_t *variances, int scale)
{
    const size_t rows = tile->rows;
    size_t pixels = 0;
    uint64_t places = 0;
    uint64_t textured = 0;
    for (size_t unit = 0; unit < (size_t)tile->units; unit++) {
        const vi32 most_flat[2] = {most_flat_variance(tile->inside[unit].half[0]),
                                   most_flat_variance(tile->inside[unit].half[1])};
        for (size_t place = unit * BAND_ROWS; place < unit * BAND_ROWS + rows; place++) {
            Sums sums[CROSS_HIGH];
            moments_across(sums, CROSS_HIGH, lines, place, scale);
            const size_t pixels_before = pixels;
            VX_UNROLL
            for (int half = 0; half < 2; half++) {
                const vi32 mean = sums[MEAN].half[half];
                const vi32 a = covariance_of(sums + SQUARE_HIGH, half, mean, mean);
                const unsigned lanes = v_bits_32(v_greater_i32(a, most_flat[half]));
                tile->reference_mean[place].half[half] = mean;
                tile->textured_lanes[place][half] = lanes;
                v_store_i32(variances + pixels, v_compress_32(a, lanes));
                pixels += __builtin_popcount(lanes);
            }
            textured |= (uint64_t)(pixels != pixels_before) << place;
        }
        places |= ((1ULL << rows) - 1) << unit * BAND_ROWS;
    }
    tile->textured_pixels = pixels;
    tile->textured_places = textured;
    tile->flat_places = places & ~textured;
    pad_list(variances, pixels);
}

VX_INLINE Sums distorted_variance(const Sums *sums)
{
    Sums variance;
    VX_UNROLL
    for (int half = 0; half < 2; half++) {
        const vi32 mean = sums[MEAN].half[half];
        variance.half[half] =
            v_max_i32(covariance_of(sums + SQUARE_HIGH, half, mean, mean), (vi32){0});
    }
    return variance;
}

/* a, but zero in the lanes whose bit is set. */
VX_INLINE vi32 drop_lanes(vi32 a, unsigned lanes)
{
#if defined(SIMD_AVX512)
    return (vi32)_mm512_maskz_mov_epi32(~lanes, (VI)a);
#else
    return a & ((v_set_i32(lanes) >> v_index_i32() & 1) - 1);
#endif
}

VX_INLINE vu64 sum_inside(Sums variance, const Sums *inside)
{
    return v_add_halves_u32(
        (vu32)((variance.half[0] & inside->half[0]) + (variance.half[1] & inside->half[1])));
}

/* c where both it and the variance b are positive, else 0. */
VX_INLINE vi32 useful_covariance(vi32 c, vi32 b)
{
    const vi32 positive = v_max_i32(c, (vi32){0});
#if defined(SIMD_AVX2)
    return (vi32)_mm256_sign_epi32((VI)positive, (VI)b);
#else
    return v_keep_32(v_greater_i32(b, (vi32){0}), positive);
#endif
}

/* Lists the textured pixels' moments, and returns the sum of the flat pixels' variances. */
VX_INLINE int64_t distorted_across(const Tile *tile, const void *lines, const Lists lists,
                                   int scale)
{
    vu64 total = {0};
    for (uint64_t left = tile->flat_places; left; left &= left - 1) {
        const size_t place = __builtin_ctzll(left);
        Sums sums[CROSS_HIGH];
        moments_across(sums, CROSS_HIGH, lines, place, scale);
        total += sum_inside(distorted_variance(sums), &tile->inside[place / BAND_ROWS]);
    }
    size_t pixels = 0;
    for (uint64_t left = tile->textured_places; left; left &= left - 1) {
        const size_t place = __builtin_ctzll(left);
        Sums sums[LINES];
        moments_across(sums, LINES, lines, place, scale);
        Sums b = distorted_variance(sums);
        Sums c;
        VX_UNROLL
        for (int half = 0; half < 2; half++) {
            const vi32 mean = tile->reference_mean[place].half[half];
            c.half[half] = useful_covariance(
                covariance_of(sums + CROSS_HIGH, half, mean, sums[MEAN].half[half]), b.half[half]);
        }
        const uint16_t *lanes = tile->textured_lanes[place];
        if ((lanes[0] & lanes[1]) == (1 << LANES32) - 1) {
            VX_UNROLL
            for (int half = 0; half < 2; half++, pixels += LANES32) {
                v_store_i32(lists.distorted + pixels, b.half[half]);
                v_store_i32(lists.covariance + pixels, c.half[half]);
            }
            continue;
        }
        VX_UNROLL
        for (int half = 0; half < 2; half++) {
            const unsigned textured = lanes[half];
            v_store_i32(lists.distorted + pixels, v_compress_32(b.half[half], textured));
            v_store_i32(lists.covariance + pixels, v_compress_32(c.half[half], textured));
            pixels += __builtin_popcount(textured);
            b.half[half] = drop_lanes(b.half[half], textured);
        }
        total += sum_inside(b, &tile->inside[place / BAND_ROWS]);
    }
    pad_list(lists.distorted, pixels);
    pad_list(lists.covariance, pixels);
    return (int64_t)v_sum_u64(total);
}
