/*
 * Sums of cubes, in vectors.
 *
 * Most coefficients lie below their threshold, so a numerator first lists those that do not and
 * then cubes only the list. Rows are padded to whole vectors; `inside` is all ones in the pooled
 * columns, and `floors` is the value to exceed there and INT32_MAX elsewhere.
 */
#pragma once

#include "metric/adm/simd_ops.h"
#include "metric/adm/terms.h"

/* The term of an excess up to this is 0. */
enum { NEGLIGIBLE_EXCESS = 16383 };

/* Keeps terms that wrapped positive, since AVX2 has no signed 64-bit shift. */
#define TERM_BIAS ((uint64_t)1 << 62)

typedef struct Cubes {
    vu64 sum;
    vu64 rounding;
    vu64 shift;
} Cubes;

VX_INLINE Cubes start_cubes(int shift, uint64_t bias)
{
    return (Cubes){.rounding = v_set_u64(bias + ((uint64_t)1 << shift >> 1)),
                   .shift = v_set_u64((uint64_t)shift)};
}

VX_INLINE void add_product(Cubes *cubes, vu64 product)
{
    cubes->sum += v_shift_right_u64(product + cubes->rounding, cubes->shift);
}

/* Of the even lanes. */
VX_INLINE void add_numerator_terms(Cubes *cubes, vi32 excess, int square_shift)
{
    const vu64 square = (vu64)v_mul_even_i32(excess, excess) + (1U << (square_shift - 1));
    add_product(cubes, (vu64)v_mul_even_i32((vi32)(square >> square_shift), excess));
}

/* `count` is that of the lanes added. */
VX_INLINE uint64_t numerator_of(const Cubes *cubes, ptrdiff_t count, int shift)
{
    return v_sum_u64(cubes->sum) - (uint64_t)count * (TERM_BIAS >> shift);
}

/* Pads the list with a vector of zeros. */
VX_INLINE uint64_t cube_list(const int32_t *list, int32_t *end, int square_shift, int shift)
{
    v_store_i32(end, (vi32){0});
    Cubes cubes = start_cubes(shift, TERM_BIAS);
    const int32_t *at = list;
    for (; at < end; at += LANES32) {
        const vi32 excess = v_load_i32(at);
        add_numerator_terms(&cubes, excess, square_shift);
        add_numerator_terms(&cubes, v_odd_to_even(excess), square_shift);
    }
    return numerator_of(&cubes, at - list, shift);
}

static uint64_t wide_denominator(const int32_t *o, const int32_t *inside, int count, int level,
                                 int shift)
{
    const vu64 square_shift = v_set_u64(level == 2 ? 30 : 31);
    Cubes cubes = start_cubes(shift, 0);
    for (int i = 0; i < count; i += LANES32) {
        vu32 magnitude = (vu32)(v_abs_i32(v_load_i32(o + i)) & v_load_i32(inside + i));
        VX_UNROLL
        for (int half = 0; half < 2; half++) {
            const vu64 square =
                v_shift_right_u64(v_mul_even_u32(magnitude, magnitude), square_shift);
            add_product(&cubes, v_mul_even_u32((vu32)(square + 1), magnitude));
            magnitude = (vu32)v_odd_to_even((vi32)magnitude);
        }
    }
    return v_sum_u64(cubes.sum);
}

/* A sum of 32-bit lanes that may overflow: the sum of their high halves gives back the carries. */
typedef struct LongSum {
    vi32 wrapped;
    vi32 high;
} LongSum;

VX_INLINE void add_long(LongSum *sum, vi32 a)
{
    sum->wrapped += a;
#if defined(SIMD_AVX512VNNI)
    sum->high = v_dot2_add(sum->high, (vi16)a, v_set_pair(0, 1));
#else
    sum->high += a >> 16;
#endif
}

VX_INLINE int64_t long_total(LongSum sum)
{
    return v_sum_i32(sum.high) * 65536 + (int64_t)v_sum_u32((vu32)(sum.wrapped - (sum.high << 16)));
}

/* With a^2 = 2^15 * coarse + fine, both of 16 bits. */
static uint64_t narrow_denominator(const int16_t *o, const int16_t *inside, int count)
{
    LongSum coarse = {{0}, {0}}, twice_fine = {{0}, {0}};
    for (int i = 0; i < count; i += LANES16) {
        const vi16 a = v_abs_i16(v_load_i16(o + i)) & v_load_i16(inside + i);
        add_long(&coarse, v_dot2(a, v_mulround_i16(a, a)));
        add_long(&twice_fine, v_dot2(a, (vi16)((vu16)a * ((vu16)a + (vu16)a))));
    }
    return (uint64_t)(long_total(coarse) * 32768 + long_total(twice_fine) / 2);
}

/* What one numerator needs to pool a row. The rows have 16-bit lanes or all have 32-bit ones. */
typedef struct PoolRow {
    void *signal[ADM_BANDS];
    void *centre;        /* the masker's share at its own place, less that to a neighbour */
    void *neighbours[3]; /* its share to each neighbour, in the rows around */
    const int32_t *floors;
    void *column_sums;         /* scratch, with room for one lane more on either side */
    int32_t *lists[ADM_BANDS]; /* scratch */
    int count;
    int length; /* lanes before the padding */
    const uint32_t *weight;
    const int *shift;
} PoolRow;

/* The signals of level 0 are not yet weighted. */
VX_INLINE void pool_wide(const PoolRow *given, bool level0, uint64_t sums[ADM_BANDS])
{
    const PoolRow row = *given;
    int32_t *columns = row.column_sums;
    for (int i = 0; i < row.count; i += LANES32)
        v_store_i32(columns + i, v_load_i32((const int32_t *)row.neighbours[0] + i) +
                                     v_load_i32((const int32_t *)row.neighbours[1] + i) +
                                     v_load_i32((const int32_t *)row.neighbours[2] + i));
    columns[-1] = columns[1];
    columns[row.length] = columns[row.length - 1];

    int32_t *ends[ADM_BANDS] = {row.lists[0], row.lists[1], row.lists[2]};
    for (int i = 0; i < row.count; i += LANES32) {
        const vi32 threshold = v_load_i32(columns + i - 1) + v_load_i32(columns + i) +
                               v_load_i32(columns + i + 1) +
                               v_load_i32((const int32_t *)row.centre + i);
        const vi32 floor = v_load_i32(row.floors + i);
        VX_UNROLL
        for (int band = 0; band < ADM_BANDS; band++) {
            const vi32 signal = v_load_i32((const int32_t *)row.signal[band] + i);
            const vi32 excess = level0 ? signal * (int32_t)row.weight[band] -
                                             (threshold << (band == BAND_D ? 12 : 10))
                                       : signal - threshold;
            ends[band] = v_append_32(ends[band], excess, v_greater_i32(excess, floor));
        }
    }
    VX_UNROLL
    for (int band = 0; band < ADM_BANDS; band++)
        sums[band] = cube_list(row.lists[band], ends[band], level0 && band != BAND_D ? 29 : 30,
                               row.shift[band]);
}

/* Level 0 in 16 bits lists pairs (threshold - 2^15, signal), by an estimate of the excess that
 * errs upwards and in which a unit of the threshold counts this much. */
enum { ESTIMATE_UNIT = 256 };
enum { NARROW_FLOOR = (32768 + NEGLIGIBLE_EXCESS / 4096) * ESTIMATE_UNIT };

/* Raises the even lanes of `highest` to the list's thresholds. */
VX_INLINE uint64_t cube_pairs(const int32_t *list, int32_t *end, int band, int weight, int shift,
                              vi16 *highest)
{
    const int unit = band == BAND_D ? 4096 : 1024, square_shift = band == BAND_D ? 30 : 29;
    const vi16 taps = v_set_pair(-unit, weight / 2), rest = v_set_pair(0, weight - weight / 2);
    v_store_i32(end, (vi32){0});
    Cubes cubes = start_cubes(shift, 0);
    for (const int32_t *at = list; at < end; at += LANES32) {
        const vi16 pairs = v_load_i16(at);
        const vi32 difference = v_dot4_add(v_set_i32(-32768 * unit), pairs, taps, pairs, rest);
        const vi32 excess = v_max_i32(difference, (vi32){0});
        *highest = v_max_i16(*highest, pairs);
        add_numerator_terms(&cubes, excess, square_shift);
        add_numerator_terms(&cubes, v_odd_to_even(excess), square_shift);
    }
    return v_sum_u64(cubes.sum);
}

/* Thresholds saturate. False if that may have let a coefficient pass. */
static bool pool_narrow(const PoolRow *given, uint64_t sums[ADM_BANDS])
{
    const PoolRow row = *given;
    uint16_t *columns = row.column_sums;
    for (int i = 0; i < row.count; i += LANES16)
        v_store_u16(columns + i,
                    v_adds_u16(v_adds_u16(v_load_u16((const uint16_t *)row.neighbours[0] + i),
                                          v_load_u16((const uint16_t *)row.neighbours[1] + i)),
                               v_load_u16((const uint16_t *)row.neighbours[2] + i)));
    columns[-1] = columns[1];
    columns[row.length] = columns[row.length - 1];

    const vi16 straight =
        v_set_pair(-ESTIMATE_UNIT, VX_CEIL_DIV(row.weight[BAND_H], 1024 / ESTIMATE_UNIT));
    const vi16 diagonal =
        v_set_pair(-ESTIMATE_UNIT, VX_CEIL_DIV(row.weight[BAND_D], 4096 / ESTIMATE_UNIT));
    int32_t *ends[ADM_BANDS] = {row.lists[0], row.lists[1], row.lists[2]};
    for (int i = 0; i < row.count; i += LANES16) {
        const vu16 sides = v_adds_u16(v_load_u16(columns + i - 1), v_load_u16(columns + i + 1));
        const vu16 middle =
            v_adds_u16(v_load_u16(columns + i), v_load_u16((const uint16_t *)row.centre + i));
        const vi16 threshold = (vi16)(v_adds_u16(sides, middle) ^ 0x8000);
        const vi32 floors[2] = {v_load_i32(row.floors + i), v_load_i32(row.floors + i + LANES32)};
        VX_UNROLL
        for (int band = 0; band < ADM_BANDS; band++) {
            const vi16 signal = v_load_i16((const int16_t *)row.signal[band] + i);
            VX_UNROLL
            for (int k = 0; k < 2; k++) {
                const vi16 pairs =
                    k ? v_zip_high_16(threshold, signal) : v_zip_low_16(threshold, signal);
                const vi32 estimate = v_dot2(pairs, band == BAND_D ? diagonal : straight);
                ends[band] =
                    v_append_32(ends[band], (vi32)pairs, v_greater_i32(estimate, floors[k]));
            }
        }
    }
    vi16 highest = {0};
    VX_UNROLL
    for (int band = 0; band < ADM_BANDS; band++)
        sums[band] = cube_pairs(row.lists[band], ends[band], band, (int)row.weight[band],
                                row.shift[band], &highest);
    return !v_any_16(v_equal_16(highest, v_set_i16(INT16_MAX)));
}
