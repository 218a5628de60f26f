/*
 * Sums of cubes, in vectors.
 *
 * Most coefficients lie below their threshold, so a numerator first lists those that do not and
 * then cubes only the list. Rows are padded to whole vectors; `inside` is all ones in the pooled
 * columns, and `floors` is the value to exceed there and INT32_MAX elsewhere.
 */
#pragma once

#include "metric/adm/formula.h"
#include "simd/compress.h"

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
    const vu64 square_shift = v_set_u64(DENOMINATOR_SQUARE_SHIFT(level));
    Cubes cubes = start_cubes(shift, 0);
    for (ptrdiff_t i = 0; i < count; i += LANES32) {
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

/* With a^2 = 2^15 * coarse + fine, both of 16 bits. */
static uint64_t narrow_denominator(const int16_t *o, const int16_t *inside, int count)
{
    vtally coarse = {0}, twice_fine = {0};
    for (ptrdiff_t i = 0; i < count; i += LANES16) {
        const vi16 a = v_abs_i16(v_load_i16(o + i)) & v_load_i16(inside + i);
        v_tally_add(&coarse, v_dot2(a, v_mulround_i16(a, a)));
        v_tally_add(&twice_fine, v_dot2(a, (vi16)((vu16)a * ((vu16)a + (vu16)a))));
    }
    return (uint64_t)(v_tally_total(coarse) * 32768 + v_tally_total(twice_fine) / 2);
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
    int length;    /* lanes before the padding */
    bool at_edges; /* the pooled columns reach those of the band */
    const uint32_t *weight;
    const int *shift;
} PoolRow;

/* One vector of a row. It is loaded a step ahead of its use, and so one step beyond the row's end:
 * a load may have to wait for the addresses of earlier stores, and those of a list come late. */
typedef struct PoolVector {
    vi32 shares;
    vi32 signal[ADM_BANDS];
    vi32 floors[2];
} PoolVector;

VX_INLINE vi32 load_at(const void *row, ptrdiff_t byte)
{
    return v_load_i32((const uint8_t *)row + byte);
}

/* Narrow sums saturate. */
VX_INLINE vi32 add_lanes(vi32 a, vi32 b, ptrdiff_t lane)
{
    return lane == 4 ? a + b : (vi32)v_adds_u16((vu16)a, (vu16)b);
}

/* Here and below, `lane` is a lane's size in bytes and `at` a position in bytes. */
VX_INLINE void add_neighbour_rows(const PoolRow *row, ptrdiff_t lane)
{
    uint8_t *columns = row->column_sums;
    for (ptrdiff_t at = 0; at < row->count * lane; at += V_BYTES) {
        const vi32 two =
            add_lanes(load_at(row->neighbours[0], at), load_at(row->neighbours[1], at), lane);
        v_store_i32(columns + at, add_lanes(two, load_at(row->neighbours[2], at), lane));
    }
    if (row->at_edges) {
        memcpy(columns - lane, columns + lane, (size_t)lane);
        memcpy(columns + row->length * lane, columns + (row->length - 1) * lane, (size_t)lane);
    }
}

VX_INLINE PoolVector load_step(const PoolRow *row, ptrdiff_t at, ptrdiff_t lane)
{
    const void *columns = row->column_sums;
    const vi32 sides = add_lanes(load_at(columns, at - lane), load_at(columns, at + lane), lane);
    const vi32 middle = add_lanes(load_at(columns, at), load_at(row->centre, at), lane);
    PoolVector step = {.shares = add_lanes(sides, middle, lane)};
    VX_UNROLL
    for (int band = 0; band < ADM_BANDS; band++)
        step.signal[band] = load_at(row->signal[band], at);
    VX_UNROLL
    for (int k = 0; k < 4 / lane; k++)
        step.floors[k] = load_at(row->floors, at * (4 / lane) + k * V_BYTES);
    return step;
}

/* The signals of level 0 are not yet weighted. */
VX_INLINE void pool_wide(PoolRow row, bool level0, uint64_t sums[ADM_BANDS])
{
    add_neighbour_rows(&row, 4);
    int32_t *ends[ADM_BANDS] = {row.lists[0], row.lists[1], row.lists[2]};
    PoolVector next = load_step(&row, 0, 4);
    for (ptrdiff_t at = 0; at < (ptrdiff_t)row.count * 4; at += V_BYTES) {
        const PoolVector step = next;
        next = load_step(&row, at + V_BYTES, 4);
        VX_UNROLL
        for (int band = 0; band < ADM_BANDS; band++) {
            const vi32 excess = level0 ? step.signal[band] * (int32_t)row.weight[band] -
                                             (step.shares << THRESHOLD_SHIFT(band))
                                       : step.signal[band] - step.shares;
            ends[band] = v_append_32(ends[band], excess, v_greater_i32(excess, step.floors[0]));
        }
    }
    VX_UNROLL
    for (int band = 0; band < ADM_BANDS; band++)
        sums[band] =
            cube_list(row.lists[band], ends[band], SQUARE_SHIFT(level0, band), row.shift[band]);
}

/* Level 0 in 16 bits lists pairs (threshold - 2^15, signal), by an estimate of the excess that
 * errs upwards and in which a unit of the threshold counts this much. */
enum { ESTIMATE_UNIT = 256 };
enum { NARROW_FLOOR = (32768 + (NEGLIGIBLE_EXCESS >> THRESHOLD_SHIFT(BAND_D))) * ESTIMATE_UNIT };

/* Raises the even lanes of `highest` to the list's thresholds. */
VX_INLINE uint64_t cube_pairs(const int32_t *list, int32_t *end, int band, int weight, int shift,
                              vi16 *highest)
{
    const int unit = 1 << THRESHOLD_SHIFT(band), square_shift = SQUARE_SHIFT(true, band);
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
VX_INLINE bool pool_narrow(PoolRow row, uint64_t sums[ADM_BANDS])
{
    add_neighbour_rows(&row, 2);
    const vi16 straight =
        v_set_pair(-ESTIMATE_UNIT,
                   VX_CEIL_DIV(row.weight[BAND_H], (1 << THRESHOLD_SHIFT(BAND_H)) / ESTIMATE_UNIT));
    const vi16 diagonal =
        v_set_pair(-ESTIMATE_UNIT,
                   VX_CEIL_DIV(row.weight[BAND_D], (1 << THRESHOLD_SHIFT(BAND_D)) / ESTIMATE_UNIT));
    int32_t *ends[ADM_BANDS] = {row.lists[0], row.lists[1], row.lists[2]};
    PoolVector next = load_step(&row, 0, 2);
    for (ptrdiff_t at = 0; at < (ptrdiff_t)row.count * 2; at += V_BYTES) {
        const PoolVector step = next;
        next = load_step(&row, at + V_BYTES, 2);
        const vi16 threshold = (vi16)((vu16)step.shares ^ 0x8000);
        VX_UNROLL
        for (int band = 0; band < ADM_BANDS; band++) {
            const vi16 signal = (vi16)step.signal[band];
            VX_UNROLL
            for (int k = 0; k < 2; k++) {
                const vi16 pairs =
                    k ? v_zip_high_16(threshold, signal) : v_zip_low_16(threshold, signal);
                const vi32 estimate = v_dot2(pairs, band == BAND_D ? diagonal : straight);
                ends[band] =
                    v_append_32(ends[band], (vi32)pairs, v_greater_i32(estimate, step.floors[k]));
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
