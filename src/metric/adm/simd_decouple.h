/*
 * From the two pictures' details to signals and maskers, in vectors.
 *
 * "Wide" rows have 32-bit lanes and serve every level and option. "Narrow" rows have 16-bit lanes
 * and serve level 0 while its coefficients stay below a limit, which natural pictures do.
 */
#pragma once

#include "metric/adm/adm.h"
#include "metric/adm/exact.h"
#include "simd/rounding.h"

typedef struct WideBands {
    int32_t *band[ADM_BANDS];
} WideBands;

typedef struct NarrowBands {
    int16_t *band[ADM_BANDS];
} NarrowBands;

/* One row of what each numerator pools; see PoolRow. */
typedef struct Spread {
    void *signal[ADM_POOLS][ADM_BANDS];
    void *centre[ADM_POOLS];
    void *neighbours[ADM_POOLS];
} Spread;

/* Lanes of `margin` are negative where the angle may be too wide, and those of `doubt` where it
 * may also not be. */
typedef struct Verdict {
    vi32 margin;
    vi32 doubt;
} Verdict;

VX_INLINE Verdict estimate_angle(vf32 cross, vf32 dot)
{
    const vf32 off = -v_abs_f32(cross);
    const vi32 margin = (vi32)v_fma_f32(dot, v_set_f32(SURELY_WITHIN), off);
    return (Verdict){margin, margin ^ (vi32)v_fma_f32(dot, v_set_f32(SURELY_BEYOND), off)};
}

VX_INLINE uint64_t negative_lanes(vi32 a)
{
    return v_bits_32(v_greater_i32((vi32){0}, a));
}

VX_INLINE vi32 settle_angle(Verdict verdict, vi32 oh, vi32 ov, vi32 th, vi32 tv)
{
    int32_t lanes[5][LANES32];
    memcpy(lanes, (vi32[]){oh, ov, th, tv, verdict.margin}, sizeof lanes);
    for (uint64_t open = negative_lanes(verdict.doubt); open; open &= open - 1) {
        const int i = __builtin_ctzll(open);
        lanes[4][i] = is_aligned(lanes[0][i], lanes[1][i], lanes[2][i], lanes[3][i]) ? 0 : -1;
    }
    return v_load_i32(lanes[4]);
}

static void align_wide(WideBands o, WideBands t, int count, vm32 *aligned)
{
    for (ptrdiff_t i = 0; i < count; i += LANES32) {
        const vi32 oh = v_load_i32(o.band[BAND_H] + i), ov = v_load_i32(o.band[BAND_V] + i);
        const vi32 th = v_load_i32(t.band[BAND_H] + i), tv = v_load_i32(t.band[BAND_V] + i);
        const vf32 a = v_i32_to_f32(oh), b = v_i32_to_f32(ov);
        const vf32 c = v_i32_to_f32(th), d = v_i32_to_f32(tv);
        /* Adding +0 keeps the sign of a zero vector's product positive. */
        Verdict verdict =
            estimate_angle(v_fma_f32(a, d, -(b * c)), v_fma_f32(a, c, v_fma_f32(b, d, (vf32){0})));
        if (VX_UNLIKELY(negative_lanes(verdict.doubt)))
            verdict.margin = settle_angle(verdict, oh, ov, th, tv);
        *aligned++ = v_greater_i32(verdict.margin, v_set_i32(-1));
    }
}

static void align_narrow(NarrowBands o, NarrowBands t, int count, vm16 *aligned)
{
    for (ptrdiff_t i = 0; i < count; i += LANES16) {
        const vi16 oh = v_load_i16(o.band[BAND_H] + i), ov = v_load_i16(o.band[BAND_V] + i);
        const vi16 th = v_load_i16(t.band[BAND_H] + i), tv = v_load_i16(t.band[BAND_V] + i);
        const vi16 from[2] = {v_zip_low_16(oh, ov), v_zip_high_16(oh, ov)};
        const vi16 to[2] = {v_zip_low_16(th, tv), v_zip_high_16(th, tv)};
        const vi16 turned[2] = {v_zip_low_16(tv, -th), v_zip_high_16(tv, -th)};
        Verdict verdicts[2];
        VX_UNROLL
        for (int k = 0; k < 2; k++)
            verdicts[k] = estimate_angle(v_i32_to_f32(v_dot2(from[k], turned[k])),
                                         v_i32_to_f32(v_dot2(from[k], to[k])));
        if (VX_UNLIKELY(negative_lanes(verdicts[0].doubt | verdicts[1].doubt))) {
            VX_UNROLL
            for (int k = 0; k < 2; k++)
                verdicts[k].margin =
                    settle_angle(verdicts[k], (vi32)from[k] << 16 >> 16, (vi32)from[k] >> 16,
                                 (vi32)to[k] << 16 >> 16, (vi32)to[k] >> 16);
        }
        *aligned++ =
            v_greater_i16(v_pack_i16(verdicts[0].margin, verdicts[1].margin), v_set_i16(-1));
    }
}

/*
 * The restored part before any gain. Floating point must round toward zero: no step then crosses
 * a boundary of the definition's integer arithmetic, whose shifts follow the exponent for free.
 */
VX_INLINE vi32 restore_truncating(vi32 o, vi32 t)
{
    const vf32 divisor = (vf32)(((vi32)v_i32_to_f32(o) + 0x100) & ~0x1FF); /* 15 bits, rounded */
    const vf32 quotient = 0x1p30F / divisor;
    /* Its whole part, or its first 16 bits if those are more. */
    const vf32 reciprocal =
        (vf32)(((vi32)quotient & ~0xFF) | (vi32)v_i32_to_f32(v_truncate_f32(quotient)));
    const vf32 most = v_i32_to_f32(t), rest = v_i32_to_f32(t - v_truncate_f32(most));
    const vf32 product = v_fma_f32(reciprocal, most, reciprocal * rest);
    const vf32 rounded = v_fma_f32(product, v_set_f32(0x1p-15F), v_set_f32(0.5F));
    const vi32 ratio =
        v_truncate_f32((vf32)v_clamp_i32((vi32)rounded, (vi32){0}, (vi32)v_set_f32(0x1p15F)));
    /* In 16 bits a ratio of 2^15 is negative, which the magnitude undoes. */
    return ratio * (o >> 15) + (vi32)v_abs_i16(v_mulround_i16((vi16)ratio, (vi16)(o & 0x7FFF)));
}

V_OPAQUE void restore_row_truncating(const int32_t *o, const int32_t *t, int count,
                                     int32_t *restored)
{
    for (ptrdiff_t i = 0; i < count; i += LANES32)
        v_store_i32(restored + i, restore_truncating(v_load_i32(o + i), v_load_i32(t + i)));
}

V_OPAQUE void restore_wide(WideBands o, WideBands t, int count, WideBands restored)
{
    const unsigned rounding = v_round_toward_zero();
    for (int band = 0; band < ADM_BANDS; band++)
        restore_row_truncating(o.band[band], t.band[band], count, restored.band[band]);
    v_restore_rounding(rounding);
}

typedef enum GainKind { GAIN_NONE, GAIN_WHOLE, GAIN_FRACTIONAL } GainKind;

VX_INLINE GainKind kind_of_gain(double gain)
{
    return gain == 1 ? GAIN_NONE : gain == (int)gain ? GAIN_WHOLE : GAIN_FRACTIONAL;
}

/* Saturates beyond any coefficient. */
VX_INLINE vi32 times_gain(vi32 a, GainKind kind, double gain)
{
    if (kind == GAIN_NONE)
        return a;
    const int32_t most = (int32_t)(INT32_MAX / gain);
    a = v_clamp_i32(a, v_set_i32(-most), v_set_i32(most));
    if (kind == GAIN_WHOLE)
        return a * (int32_t)gain;
    return v_truncate_f64(v_low_i32_to_f64(a) * gain, v_high_i32_to_f64(a) * gain);
}

VX_INLINE void apply_gain_of_kind(WideBands restored, WideBands t, const vm32 *aligned, int count,
                                  GainKind kind, double gain, WideBands out)
{
    for (ptrdiff_t i = 0; i < count; i += LANES32) {
        const vm32 mask = *aligned++;
        VX_UNROLL
        for (int band = 0; band < ADM_BANDS; band++) {
            const vi32 plain = v_load_i32(restored.band[band] + i);
            const vi32 bound = v_load_i32(t.band[band] + i);
            const vi32 raised = times_gain(plain, kind, gain);
            /* The two have no opposite signs, so this is the one nearer to zero. */
            const vi32 nearer =
                v_clamp_i32(raised, v_min_i32(bound, (vi32){0}), v_max_i32(bound, (vi32){0}));
            v_store_i32(out.band[band] + i, v_select_32(mask, nearer, plain));
        }
    }
}

static void apply_gain(WideBands restored, WideBands t, const vm32 *aligned, int count, double gain,
                       WideBands out)
{
    const GainKind kind = kind_of_gain(gain);
    if (kind == GAIN_NONE)
        apply_gain_of_kind(restored, t, aligned, count, GAIN_NONE, gain, out);
    else if (kind == GAIN_WHOLE)
        apply_gain_of_kind(restored, t, aligned, count, GAIN_WHOLE, gain, out);
    else
        apply_gain_of_kind(restored, t, aligned, count, GAIN_FRACTIONAL, gain, out);
}

/* Below this weight, no weighted coefficient of levels 1 to 3 wraps. */
enum { HEAVY_WEIGHT = 350000000 };

VX_INLINE vi32 weigh_wide(vi32 a, uint32_t weight, bool heavy)
{
    const vi32 factor = v_set_i32((int32_t)weight);
    const vu64 even = (vu64)v_mul_even_i32(a, factor) + (1U << 27);
    const vu64 odd = (vu64)v_mul_even_i32(v_odd_to_even(a), factor) + (1U << 27);
    const vi32 product = v_blend_odd_32((vi32)(even >> 28), (vi32)(odd << 4));
    return v_abs_i32(heavy ? product + ((a << 4) & (factor >> 31)) : product);
}

/* Sums of three shares. Each multiply-add rounds its share to the whole numbers of a double near
 * 2^52, and a value becomes such a double by getting the exponent as its high word. */
typedef struct Shares {
    vf64 half[2];
} Shares;

VX_INLINE Shares start_shares(double factor)
{
    const vf64 start = v_set_f64(0x1.8p52 - ADM_BANDS * (factor * 0x1p20 + 1));
    return (Shares){{start, start}};
}

VX_INLINE void add_shares(Shares *shares, vi32 strength, double factor)
{
    const vi32 exponent = v_set_i32(0x43300000);
    const vf64 scale = v_set_f64(factor * 0x1p-32);
    shares->half[0] = v_fma_f64((vf64)v_zip_low_32(strength, exponent), scale, shares->half[0]);
    shares->half[1] = v_fma_f64((vf64)v_zip_high_32(strength, exponent), scale, shares->half[1]);
}

VX_INLINE vi32 total_shares(Shares shares)
{
    return v_even_in_blocks((vi32)shares.half[0], (vi32)shares.half[1]);
}

/* The restored (0) or the added (1) part, which is the signal of that pool. */
VX_INLINE vi32 load_part(WideBands restored, WideBands t, int part, int band, ptrdiff_t i)
{
    const vi32 value = v_load_i32(restored.band[band] + i);
    return part == POOL_DETAIL ? value : v_load_i32(t.band[band] + i) - value;
}

VX_INLINE void store_shares(const Spread *out, int pool, ptrdiff_t i, vi32 neighbours, vi32 centre)
{
    v_store_i32((int32_t *)out->neighbours[pool] + i, neighbours);
    v_store_i32((int32_t *)out->centre[pool] + i, centre - neighbours);
}

/* Levels 1 to 3. */
VX_INLINE void spread_wide(WideBands restored, WideBands t, int count, const uint32_t *weight,
                           bool heavy, Spread out)
{
    const uint32_t straight = weight[BAND_H], diagonal = weight[BAND_D];
    VX_UNROLL
    for (int part = 0; part < ADM_POOLS; part++) {
        for (ptrdiff_t i = 0; i < count; i += LANES32) {
            Shares neighbours = start_shares(THIRTIETH), centre = start_shares(FIFTEENTH);
            VX_UNROLL
            for (int band = 0; band < ADM_BANDS; band++) {
                vi32 strength = weigh_wide(load_part(restored, t, part, band, i),
                                           band == BAND_D ? diagonal : straight, heavy);
                v_store_i32((int32_t *)out.signal[part][band] + i, strength);
                if (heavy)
                    strength -= strength >> 31; /* 2^31 is the only tie, and must round up */
                add_shares(&neighbours, strength, THIRTIETH);
                add_shares(&centre, strength, FIFTEENTH);
            }
            store_shares(&out, 1 - part, i, total_shares(neighbours), total_shares(centre));
        }
    }
}

VX_INLINE vi32 wrap_16(vi32 a)
{
    return a << 16 >> 16;
}

static void spread_wide_level0(WideBands restored, WideBands t, int count, const uint32_t *weight,
                               Spread out)
{
    for (int part = 0; part < ADM_POOLS; part++) {
        for (ptrdiff_t i = 0; i < count; i += LANES32) {
            vi32 neighbours = {0}, centre = {0};
            VX_UNROLL
            for (int band = 0; band < ADM_BANDS; band++) {
                const vi32 value = load_part(restored, t, part, band, i);
                const vi32 product = value * (int32_t)weight[band];
                const vi32 strength = v_abs_i32(
                    wrap_16(band == BAND_D ? (product + 65535) >> 17 : (product + 16384) >> 15));
                v_store_i32((int32_t *)out.signal[part][band] + i, v_abs_i32(value));
                neighbours += wrap_16((strength * 4369 + 2048) >> 12);
                centre += wrap_16((strength * 4369 + 1024) >> 11);
            }
            store_shares(&out, 1 - part, i, neighbours, centre);
        }
    }
}

/* Narrow rows need magnitudes below this: there the restored part is the median of 0, o and t, no
 * share wraps, and no weighted value is a tie, so that signs do not matter. */
static int narrow_limit(const AdmMasking *masking)
{
    const uint32_t straight = masking->weight[0][BAND_H], diagonal = masking->weight[0][BAND_D];
    if (kind_of_gain(masking->gain) == GAIN_FRACTIONAL || VX_MAX(straight, diagonal) == UINT16_MAX)
        return 0;
    const int unwrapped = 15359 * 32768 / VX_MAX((int)straight, 1);
    const int first_tie = VX_MIN(straight ? 16384 >> __builtin_ctz(straight) : 16384,
                                 diagonal ? 65536 >> __builtin_ctz(diagonal) : 16384);
    return VX_MIN(VX_MIN(unwrapped, first_tie), MEDIAN_LIMIT);
}

VX_INLINE vi16 weigh_narrow(vi16 magnitude, int band, vi16 weight, bool large)
{
    if (band == BAND_D)
        return (vi16)v_average_u16(v_mulhi_u16((vu16)magnitude, (vu16)weight), (vu16){0});
    const vi16 product = v_mulround_i16(magnitude, weight & INT16_MAX);
    return large ? magnitude + product : product;
}

/* Without gain the angle has no effect. `large`: the weight of h and v has bit 15. Returns the
 * largest magnitude in each lane. */
VX_INLINE vu16 spread_narrow(NarrowBands o, NarrowBands t, const vm16 *aligned, int count,
                             const AdmMasking *masking, bool gain, bool large, Spread out)
{
    const vi16 straight = v_set_i16((int16_t)masking->weight[0][BAND_H]);
    const vi16 diagonal = v_set_i16((int16_t)masking->weight[0][BAND_D]);
    const vi16 full_gain = v_set_i16((int16_t)masking->gain);
    const vi16 gain_cap = v_set_i16((int16_t)(INT16_MAX / masking->gain));
    vu16 peak = {0};
    for (ptrdiff_t i = 0; i < count; i += LANES16) {
        const vm16 mask = gain ? *aligned++ : (vm16){0};
        const vi16 factor = v_select_16(mask, full_gain, v_set_i16(1));
        const vi16 cap = v_select_16(mask, gain_cap, v_set_i16(INT16_MAX));
        /* A share is one or two times the strength, and a small excess. */
        vi16 sum[ADM_POOLS] = {0}, once[ADM_POOLS] = {0}, twice[ADM_POOLS] = {0};
        VX_UNROLL
        for (int band = 0; band < ADM_BANDS; band++) {
            const vi16 from = v_load_i16(o.band[band] + i), to = v_load_i16(t.band[band] + i);
            const vi16 original = v_abs_i16(from), whole = v_abs_i16(to);
            peak = v_max_u16(peak, v_max_u16((vu16)original, (vu16)whole));
            const vi16 raised = gain ? v_min_i16(original, cap) * factor : original;
            const vi16 restored =
                v_keep_16(v_greater_i16(from ^ to, v_set_i16(-1)), v_min_i16(raised, whole));
            VX_UNROLL
            for (int part = 0; part < ADM_POOLS; part++) {
                const vi16 magnitude = part == POOL_DETAIL ? restored : whole - restored;
                const vi16 strength =
                    weigh_narrow(magnitude, band, band == BAND_D ? diagonal : straight, large);
                v_store_i16((int16_t *)out.signal[part][band] + i, magnitude);
                sum[part] += strength;
                once[part] += v_mulround_i16(strength, v_set_i16(2184));
                twice[part] += v_mulround_i16(strength, v_set_i16(4368));
            }
        }
        VX_UNROLL
        for (int part = 0; part < ADM_POOLS; part++) {
            v_store_i16((int16_t *)out.neighbours[1 - part] + i, sum[part] + once[part]);
            v_store_i16((int16_t *)out.centre[1 - part] + i, sum[part] + twice[part] - once[part]);
        }
    }
    return peak;
}

/* False if a magnitude reached the limit, which leaves `out` wrong. */
static bool try_spread_narrow(NarrowBands o, NarrowBands t, const vm16 *aligned, int count,
                              const AdmMasking *masking, int limit, Spread out)
{
    const bool large = masking->weight[0][BAND_H] > INT16_MAX;
    vu16 peak;
    if (masking->gain == 1)
        peak = large ? spread_narrow(o, t, aligned, count, masking, false, true, out)
                     : spread_narrow(o, t, aligned, count, masking, false, false, out);
    else
        peak = large ? spread_narrow(o, t, aligned, count, masking, true, true, out)
                     : spread_narrow(o, t, aligned, count, masking, true, false, out);
    return v_is_zero((vu8)v_subs_u16(peak, v_set_u16((uint16_t)(limit - 1))));
}
