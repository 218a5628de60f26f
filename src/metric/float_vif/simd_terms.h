/*
 * The sums of a tile's terms. A term is one chain of some forty operations, too long for a
 * processor to overlap with the next. So the chain is cut into stages, and several columns go
 * through a stage together.
 */
#pragma once

#include "metric/float_vif/formula.h"
#include "simd/pin.h"

enum { TILE = 32 };

/* Each map has a vector for each column and a spare one, with a row in each lane. */
typedef struct Means {
    const vf32 *maps[MEAN_COUNT];
    int columns; /* up to TILE */
    int rows;
} Means;

VX_INLINE void load_means(const Means *means, int x, int count, vf32 mean[MEAN_COUNT])
{
    VX_UNROLL
    for (int m = 0; m < MEAN_COUNT; m++)
        mean[m] = m < count ? means->maps[m][x] : v_set_f32(0);
}

VX_INLINE int64_t total_of_rows(vtally tally, int rows)
{
    return v_tally_total(
        (vtally){v_first_lanes(tally.wrapped, rows), v_first_lanes(tally.high, rows)});
}

enum { CHAINS = 8 };

/* Of log2(1 + ratio), plus the addend if there are any. Both are overwritten past the columns. */
VX_INLINE int64_t sum_logarithms(const Means *means, vf32 ratios[TILE], vf32 *addends)
{
    for (int x = means->columns; x % CHAINS; x++) {
        ratios[x] = v_set_f32(0);
        if (addends)
            addends[x] = v_set_f32(0);
    }
    vtally tally = {0};
    for (ptrdiff_t x = 0; x < means->columns; x += CHAINS) {
        vf32 values[CHAINS], t[CHAINS], fractions[CHAINS] = {0};
        VX_UNROLL
        for (int i = 0; i < CHAINS; i++) {
            values[i] = 1.0F + ratios[x + i];
            t[i] = float_vif_above_one(values[i]);
            SETTLE(t[i]);
        }
        VX_UNROLL
        for (int step = 0; step < FLOAT_VIF_LOG_STEPS; step++) {
            VX_UNROLL
            for (int i = 0; i < CHAINS; i++) {
                fractions[i] = float_vif_log_step(step, fractions[i], t[i]);
                SETTLE(fractions[i]);
            }
        }
        VX_UNROLL
        for (int i = 0; i < CHAINS; i++) {
            const vf32 logarithm = float_vif_exponent(values[i]) + fractions[i];
            v_tally_add(&tally, float_vif_fixed(addends ? logarithm + addends[x + i] : logarithm));
            SETTLE(tally.high);
        }
    }
    return total_of_rows(tally, means->rows);
}

static bool all_flat(const Means *means, float noise)
{
    for (int x = 0; x < means->columns; x++) {
        vf32 mean[MEAN_COUNT];
        load_means(means, x, MEAN_Y, mean);
        if (v_any_32(v_at_least_f32(float_vif_reference_variance(mean), v_set_f32(noise))))
            return false;
    }
    return true;
}

/* A flat pixel's ratio is at most 1, and its term is log2(1 + 1). */
static __attribute__((noinline)) int64_t sum_denominators(const Means *means, float noise)
{
    /* The default noise is a power of two, whose inverse is exact. */
    const bool invertible = (gpu_float_bits(noise) & 0x7FFFFF) == 0;
    const float inverse = 1 / noise;
    vf32 ratios[TILE];
    for (int x = 0; x < means->columns; x++) {
        vf32 mean[MEAN_COUNT];
        load_means(means, x, MEAN_Y, mean);
        const vf32 variance = float_vif_reference_variance(mean);
        ratios[x] = v_max_f32(invertible ? variance * inverse : variance / noise, v_set_f32(1));
    }
    return sum_logarithms(means, ratios, NULL);
}

VX_INLINE FloatVifMoments moments_at(const Means *means, int x, int count)
{
    vf32 mean[MEAN_COUNT];
    load_means(means, x, count, mean);
    return float_vif_moments(mean);
}

/* Each column's second division runs beside the next one's first. */
static __attribute__((noinline)) int64_t sum_numerators(const Means *means, FloatVifVariant variant)
{
    vf32 ratios[TILE], if_flat[TILE];
    FloatVifMoments next = moments_at(means, 0, MEAN_COUNT);
    vf32 next_gain = float_vif_gain(next);
    for (int x = 0; x < means->columns; x++) {
        const FloatVifMoments moments = next;
        const vf32 gain = next_gain;
        next = moments_at(means, x + 1, MEAN_COUNT);
        next_gain = float_vif_gain(next);
        SETTLE(next_gain);
        const vm32 flat = v_greater_f32(v_set_f32(variant.noise), moments.vx);
        ratios[x] =
            real_drop(flat | float_vif_lost(moments), float_vif_ratio(variant, moments, gain));
        if_flat[x] = real_keep(flat, float_vif_if_flat(variant, moments));
    }
    return sum_logarithms(means, ratios, if_flat);
}

static int64_t sum_flat_denominators(const Means *means)
{
    return (int64_t)FLOAT_VIF_UNITS * means->columns * means->rows;
}

static int64_t sum_flat_numerators(const Means *means, FloatVifVariant variant)
{
    vtally tally = {0};
    for (int x = 0; x < means->columns; x++)
        v_tally_add(&tally,
                    float_vif_fixed(float_vif_if_flat(variant, moments_at(means, x, MEAN_XY))));
    return total_of_rows(tally, means->rows);
}
