/*
 * One row of the wavelet, in 16-bit products throughout.
 *
 * Output i reads the pairs of inputs (2i - 1, 2i) and (2i + 1, 2i + 2). The vertical pass leaves
 * such pairs in 32-bit lanes, so the horizontal pass needs no shuffles to find its taps. Every
 * input row begins at the first pair, and counts are in pairs or outputs.
 */
#pragma once

#include "metric/adm/formula.h"
#include "simd/simd.h"

enum { LOW_PASS, HIGH_PASS, FILTERS };

/* What the vertical pass leaves: two rows for each filter. At level 0 they are the even and the
 * odd pairs; at the other levels, the low and the high halves of all pairs. */
typedef struct Columns {
    int32_t *row[FILTERS][2];
} Columns;

VX_INLINE vi32 filter_pairs(int filter, vi32 sum, vi16 first, vi16 second)
{
    if (filter == LOW_PASS)
        return v_dot4_add(sum, first, v_set_pair(TAP0, TAP1), second, v_set_pair(TAP2, TAP3));
    return v_dot4_add(sum, first, v_set_pair(TAP3, -TAP2), second, v_set_pair(TAP1, -TAP0));
}

/* Level 0, vertical. `above` holds the two upper rows interleaved, and gets the two lower. */

typedef enum Samples { SAMPLES_8, SAMPLES_UP_TO_15, SAMPLES_16 } Samples;

typedef struct PictureRows {
    const uint8_t *upper;
    const uint8_t *lower;
    ptrdiff_t ahead; /* bytes to the rows that the next call reads */
    void *above;
} PictureRows;

VX_INLINE void prefetch_rows(PictureRows rows, ptrdiff_t byte)
{
    __builtin_prefetch(rows.upper + byte + rows.ahead);
    __builtin_prefetch(rows.lower + byte + rows.ahead);
}

VX_INLINE vi16 load_samples(const uint8_t *row, ptrdiff_t x, Samples samples)
{
    if (samples == SAMPLES_8)
        return (vi16)v_load_u8_as_16(row + x);
    const vu16 loaded = v_load_u16(row + 2 * x);
    return (vi16)(samples == SAMPLES_16 ? loaded ^ 0x8000 : loaded);
}

VX_INLINE void filter_word_columns(PictureRows rows, int count, Samples samples, int depth,
                                   int filters, Columns out)
{
    const int half = 1 << (depth - 1);
    const vi32 start[FILTERS] = {v_set_i32(samples == SAMPLES_16 ? half : half - TAP_SUM * half),
                                 v_set_i32(half)};
    const vi32 shift = v_set_i32(depth);
    vi16 *above = rows.above;
    for (ptrdiff_t i = 0; i < count; i += LANES16) {
        vi32 pairs[FILTERS][2];
        VX_UNROLL
        for (int k = 0; k < 2; k++, above += 2) {
            const ptrdiff_t x = 2 * i + k * LANES16;
            const vi16 upper = load_samples(rows.upper, x, samples);
            const vi16 lower = load_samples(rows.lower, x, samples);
            const vi16 below[2] = {v_zip_low_16(upper, lower), v_zip_high_16(upper, lower)};
            if (k * V_BYTES % 64 == 0)
                prefetch_rows(rows, samples == SAMPLES_8 ? x : 2 * x);
            VX_UNROLL
            for (int f = 0; f < filters; f++)
                pairs[f][k] = (vi32)v_pack_i16(
                    v_shift_right_i32(filter_pairs(f, start[f], above[0], below[0]), shift),
                    v_shift_right_i32(filter_pairs(f, start[f], above[1], below[1]), shift));
            above[0] = below[0];
            above[1] = below[1];
        }
        VX_UNROLL
        for (int f = 0; f < filters; f++) {
            v_store_i32(out.row[f][0] + i / 2, v_even_32(pairs[f][0], pairs[f][1]));
            v_store_i32(out.row[f][1] + i / 2, v_odd_32(pairs[f][0], pairs[f][1]));
        }
    }
}

#if defined(SIMD_NEON) /* which has no dot product of byte pairs */

enum { BYTE_LOW_PASS_EXCESS, BYTE_HIGH_PASS_EXCESS = 0 };

VX_INLINE void filter_byte_columns(PictureRows rows, int count, int filters, Columns out)
{
    filter_word_columns(rows, count, SAMPLES_8, 8, filters, out);
}

#else

/* Samples that stay unsigned leave these in the results. The horizontal pass takes them out. */
enum { BYTE_LOW_PASS_EXCESS = 12 * 128, BYTE_HIGH_PASS_EXCESS = -128 };

VX_INLINE vi16 unsigned_taps(vu8 samples, int first, int second)
{
    return v_dot2_bytes(samples, (vi8)v_set_u16((uint16_t)((uint8_t)first | (uint8_t)second << 8)));
}

/* For taps whose products with unsigned samples would saturate. */
VX_INLINE vi16 centred_taps(vu8 samples, int first, int second)
{
    return v_dot2_bytes((vu8)v_set_u16((uint16_t)(first | second << 8)), (vi8)(samples ^ 0x80));
}

/* Each tap is 256 * coarse + fine, both of them bytes. */
VX_INLINE vi32 filter_bytes(int filter, vu8 above, vu8 below)
{
    if (filter == LOW_PASS) {
        const vi16 fine = unsigned_taps(above, -46, 19) + unsigned_taps(below, -79, 112);
        return (vi32)(centred_taps(above, 62, 107) + unsigned_taps(below, 29, -17) +
                      ((fine + (128 - 6 * 128)) >> 8));
    }
    const vi16 fine = centred_taps(above, 112, 79) + unsigned_taps(below, 19, 46);
    return (vi32)(unsigned_taps(above, -17, -29) + unsigned_taps(below, 107, -62) +
                  ((fine + (128 - 65 * 128)) >> 8));
}

VX_INLINE void filter_byte_columns(PictureRows rows, int count, int filters, Columns out)
{
    vu8 *above = rows.above;
    for (ptrdiff_t i = 0; i < count; i += LANES16, above += 2) {
        const vu8 upper = v_load_u8(rows.upper + 2 * i), lower = v_load_u8(rows.lower + 2 * i);
        const vu8 before[2] = {above[0], above[1]};
        const vu8 below[2] = {v_zip_low_8(upper, lower), v_zip_high_8(upper, lower)};
        prefetch_rows(rows, 2 * i);
        above[0] = below[0];
        above[1] = below[1];
        VX_UNROLL
        for (int f = 0; f < filters; f++) {
            const vi32 low = filter_bytes(f, before[0], below[0]);
            const vi32 high = filter_bytes(f, before[1], below[1]);
            v_store_i32(out.row[f][0] + i / 2, v_even_in_blocks(low, high));
            v_store_i32(out.row[f][1] + i / 2, v_odd_in_blocks(low, high));
        }
    }
}

#endif

VX_INLINE void filter_picture_columns(PictureRows rows, int count, int depth, int filters,
                                      Columns out)
{
    if (depth == 8)
        filter_byte_columns(rows, count, filters, out);
    else if (depth == 16)
        filter_word_columns(rows, count, SAMPLES_16, 16, filters, out);
    else
        filter_word_columns(rows, count, SAMPLES_UP_TO_15, depth, filters, out);
}

/* Level 0, horizontal, on one filter's columns, each of which is too high by `excess`. */
static void filter_narrow_row(int32_t *const columns[2], int count, int excess, int16_t *low,
                              int16_t *high)
{
    const int32_t *even_pairs = columns[0], *odd_pairs = columns[1];
    const vi32 start[FILTERS] = {v_set_i32(32768 - excess * TAP_SUM), v_set_i32(32768)};
    int16_t *const out[FILTERS] = {low, high};
    for (ptrdiff_t i = 0; i < count / 2; i += LANES32) {
        const vi16 even = v_load_i16(even_pairs + i), odd = v_load_i16(odd_pairs + i);
        const vi16 next = v_load_i16(even_pairs + i + 1);
        VX_UNROLL
        for (int f = 0; f < FILTERS; f++)
            v_store_i16(out[f] + 2 * i, v_join_high_halves(filter_pairs(f, start[f], even, odd),
                                                           filter_pairs(f, start[f], odd, next)));
    }
}

/* Levels 1 to 3. Two 32-bit values are split into a pair of low halves, less 2^15, and a pair of
 * high halves. */
typedef struct Halves {
    vi16 low;
    vi16 high;
} Halves;

VX_INLINE Halves split(vi32 first, vi32 second)
{
    return (Halves){(vi16)((vu16)v_join_low_halves(first, second) ^ 0x8000),
                    v_join_high_halves(first, second)};
}

/* The filter's sum, rounded and shifted by 15 or 16 bits. */
VX_INLINE vi32 filter_halves(int filter, Halves first, Halves second, int shift)
{
    const vi32 lost = v_set_i32(filter == LOW_PASS ? TAP_SUM / 2 : 0);
    const vi32 fine =
        filter_pairs(filter, v_set_i32(1 << (shift - 1)), first.low, second.low) >> shift;
    if (shift == 16)
        return filter_pairs(filter, fine + lost, first.high, second.high);
    const vi32 coarse = filter_pairs(filter, lost, first.high, second.high);
    return fine + coarse + coarse;
}

VX_INLINE void store_halves(int32_t *const rows[2], ptrdiff_t i, vi32 first, vi32 second)
{
    const Halves halves = split(first, second);
    v_store_i16(rows[0] + i, halves.low);
    v_store_i16(rows[1] + i, halves.high);
}

/* Level 1, vertical: 16 bits in, and no rounding. */
static void filter_narrow_columns(const void *const rows[4], int count, Columns out)
{
    const int32_t *const in[4] = {rows[0], rows[1], rows[2], rows[3]};
    for (ptrdiff_t i = 0; i < count; i += LANES32) {
        vi32 r[4];
        VX_UNROLL
        for (int k = 0; k < 4; k++)
            r[k] = v_load_i32(in[k] + i);
        const vi16 first[2] = {v_join_low_halves(r[0], r[1]), v_join_low_halves(r[2], r[3])};
        const vi16 second[2] = {v_join_high_halves(r[0], r[1]), v_join_high_halves(r[2], r[3])};
        VX_UNROLL
        for (int f = 0; f < FILTERS; f++)
            store_halves(out.row[f], i, filter_pairs(f, (vi32){0}, first[0], first[1]),
                         filter_pairs(f, (vi32){0}, second[0], second[1]));
    }
}

/* Levels 2 and 3, vertical. */
static void filter_wide_columns(const void *const rows[4], int count, Columns out)
{
    const int32_t *const in[4] = {rows[0], rows[1], rows[2], rows[3]};
    for (ptrdiff_t i = 0; i < count; i += LANES32) {
        vi32 sums[FILTERS][2];
        VX_UNROLL
        for (int k = 0; k < 2; k++) {
            const ptrdiff_t x = 2 * i + k * LANES32;
            const Halves above = split(v_load_i32(in[0] + x), v_load_i32(in[1] + x));
            const Halves below = split(v_load_i32(in[2] + x), v_load_i32(in[3] + x));
            VX_UNROLL
            for (int f = 0; f < FILTERS; f++)
                sums[f][k] = filter_halves(f, above, below, 16);
        }
        VX_UNROLL
        for (int f = 0; f < FILTERS; f++)
            store_halves(out.row[f], i, v_even_32(sums[f][0], sums[f][1]),
                         v_odd_32(sums[f][0], sums[f][1]));
    }
}

/* Levels 1 to 3, horizontal, on one filter's columns. */
VX_INLINE void filter_wide_row(int32_t *const columns[2], int count, int shift, int32_t *low,
                               int32_t *high)
{
    const int32_t *low_halves = columns[0], *high_halves = columns[1];
    for (ptrdiff_t i = 0; i < count; i += LANES32) {
        const Halves first = {v_load_i16(low_halves + i), v_load_i16(high_halves + i)};
        const Halves second = {v_load_i16(low_halves + i + 1), v_load_i16(high_halves + i + 1)};
        v_store_i32(low + i, filter_halves(LOW_PASS, first, second, shift));
        v_store_i32(high + i, filter_halves(HIGH_PASS, first, second, shift));
    }
}
