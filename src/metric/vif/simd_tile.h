/* A tile of a band of VIF's rows, and the way from its local moments to the statistic's lists. */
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
    SIGN = 0x8000, /* is flipped in the rings' samples */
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

/*
 * The steps of one scale. `first` is OVERLAP if the tile before made these lines too, else 0.
 * reference_across lists the textured pixels' variances. distorted_across lists their other
 * moments, and returns the sum of the flat pixels' variances.
 */
typedef struct Stages {
    void (*moments_down)(const Tile *tile, const TilePart *source, int first);
    void (*cross_down)(const Tile *tile, const Pair *reference, const TilePart *source, int first);
    void (*reference_across)(Tile *tile, const void *lines, int32_t *variances);
    int64_t (*distorted_across)(const Tile *tile, const void *lines, const Lists *lists);
} Stages;

VX_INLINE int pairs_for(int rows, int scale)
{
    return (rows + 1) / 2 + 2 * REACH(scale);
}

/* Whether all that the tile's filters read has one value. Every variance is then exactly 0. */
VX_INLINE bool is_level(const Tile *tile, TilePart source, int scale)
{
    const uint16_t level = source.rows[source.offsets[0]].part[0][0];
    for (int k = 0; k < pairs_for(tile->rows, scale); k++) {
        vu16 differences = {0};
        for (int unit = 0; unit < tile->units + OVERLAP; unit++) {
            const Pair *pair = &source.rows[source.offsets[k] + unit];
            differences |= (pair->part[0] ^ level) | (pair->part[1] ^ level);
        }
        if (!v_is_zero((vu8)differences))
            return false;
    }
    return true;
}

/* The filtered samples and products of one place. The products may all be short by a constant. */
typedef struct Moments {
    Sums mean;
    Sums square;
    Sums cross;
    uint32_t shortfall;
} Moments;

/* The progress of a stage through a tile's places. Starts as {0}. */
typedef struct Listing {
    vu64 flat_variance;
    size_t pixels;
    uint64_t textured_places;
} Listing;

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

VX_INLINE vi32 covariance_of(vi32 product, uint32_t shortfall, vi32 mean_p, vi32 mean_q)
{
    return product - multiply_high(mean_p, mean_q, 0x80000000U - ((uint64_t)shortfall << 32));
}

VX_INLINE vi32 variance_of(const Moments *moments, int half)
{
    const vi32 mean = moments->mean.half[half];
    return covariance_of(moments->square.half[half], moments->shortfall, mean, mean);
}

/* Pixels outside the picture are never textured. */
VX_INLINE Sums most_flat_variances(const Sums *inside)
{
    return (Sums){{(~inside->half[0] & INT32_MAX) | (VIF_NOISE - 1),
                   (~inside->half[1] & INT32_MAX) | (VIF_NOISE - 1)}};
}

/* The distorted inputs must then take the textured places in the same order. */
VX_INLINE void list_reference(Listing *listing, Tile *tile, size_t place, const Moments *moments,
                              const Sums *most_flat, int32_t *variances)
{
    const size_t pixels_before = listing->pixels;
    VX_UNROLL
    for (int half = 0; half < 2; half++) {
        const vi32 a = variance_of(moments, half);
        const unsigned lanes = v_bits_32(v_greater_i32(a, most_flat->half[half]));
        tile->reference_mean[place].half[half] = moments->mean.half[half];
        tile->textured_lanes[place][half] = lanes;
        v_store_i32(variances + listing->pixels, v_compress_32(a, lanes));
        listing->pixels += __builtin_popcount(lanes);
    }
    listing->textured_places |= (uint64_t)(listing->pixels != pixels_before) << place;
}

VX_INLINE void end_reference(const Listing *listing, Tile *tile, int32_t *variances)
{
    uint64_t places = 0;
    for (int unit = 0; unit < tile->units; unit++)
        places |= ((1ULL << tile->rows) - 1) << unit * BAND_ROWS;
    tile->textured_pixels = (int)listing->pixels;
    tile->textured_places = listing->textured_places;
    tile->flat_places = places & ~listing->textured_places;
    pad_list(variances, tile->textured_pixels);
}

VX_INLINE Sums distorted_variance(const Moments *moments)
{
    return (Sums){{v_max_i32(variance_of(moments, 0), (vi32){0}),
                   v_max_i32(variance_of(moments, 1), (vi32){0})}};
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

/* Needs no cross products. */
VX_INLINE void add_flat_place(Listing *listing, const Tile *tile, size_t place,
                              const Moments *moments)
{
    listing->flat_variance +=
        sum_inside(distorted_variance(moments), &tile->inside[place / BAND_ROWS]);
}

VX_INLINE void list_distorted(Listing *listing, const Tile *tile, size_t place,
                              const Moments *moments, const Lists lists)
{
    Sums b = distorted_variance(moments);
    Sums c;
    VX_UNROLL
    for (int half = 0; half < 2; half++) {
        const vi32 covariance =
            covariance_of(moments->cross.half[half], moments->shortfall,
                          tile->reference_mean[place].half[half], moments->mean.half[half]);
        c.half[half] = useful_covariance(covariance, b.half[half]);
    }
    const uint16_t *lanes = tile->textured_lanes[place];
    if ((lanes[0] & lanes[1]) == (1 << LANES32) - 1) {
        VX_UNROLL
        for (int half = 0; half < 2; half++, listing->pixels += LANES32) {
            v_store_i32(lists.distorted + listing->pixels, b.half[half]);
            v_store_i32(lists.covariance + listing->pixels, c.half[half]);
        }
        return;
    }
    VX_UNROLL
    for (int half = 0; half < 2; half++) {
        const unsigned textured = lanes[half];
        v_store_i32(lists.distorted + listing->pixels, v_compress_32(b.half[half], textured));
        v_store_i32(lists.covariance + listing->pixels, v_compress_32(c.half[half], textured));
        listing->pixels += __builtin_popcount(textured);
        b.half[half] = drop_lanes(b.half[half], textured);
    }
    listing->flat_variance += sum_inside(b, &tile->inside[place / BAND_ROWS]);
}

VX_INLINE int64_t end_distorted(const Listing *listing, const Lists lists)
{
    pad_list(lists.distorted, (int)listing->pixels);
    pad_list(lists.covariance, (int)listing->pixels);
    return (int64_t)v_sum_u64(listing->flat_variance);
}
