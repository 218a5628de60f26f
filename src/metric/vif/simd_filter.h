/*
 * VIF's filters on vectors: exact sums of signed 16-bit data, modulo 2^32.
 *
 * A unit is LANES16 neighbouring pixels. Its sums fill two vectors, its halves. On x86 those are
 * the even and the odd pixels, and two rows are stored interleaved, because one dot product of a
 * pair of samples serves two outputs. NEON multiplies and accumulates single samples, so there the
 * halves are left and right, and rows stay apart.
 */
#pragma once

#include "metric/vif/formula.h"
#include "simd/pin.h"
#include "simd/simd.h"

enum { MOST_STREAMS = 5, ROWS_AT_ONCE = 4 };

typedef struct Sums {
    vi32 half[2];
} Sums;

/* One unit of an even row and of the row below it. */
typedef struct Pair {
    vu16 part[2];
} Pair;

/* How many pairs of rows, or of pixels, a filter reaches to each side. */
#define REACH(scale) ((VIF_RADIUS(scale) + 1) / 2)

/* The last filter's centre exceeds 15 bits, so that filter runs halved. */
VX_INLINE int tap_at(int scale, int offset)
{
    const int distance = offset < 0 ? -offset : offset;
    return VIF_TAP(scale, distance) >> (scale == 3);
}

VX_INLINE Sums sums_of(int32_t value)
{
    return (Sums){{v_set_i32(value), v_set_i32(value)}};
}

/* Sums start from a given value; a constant zero costs nothing. */
VX_INLINE vi32 begin_sum(vi32 start, int scale)
{
    return scale == 3 ? (vi32){0} : start;
}

VX_INLINE vi32 end_sum(vi32 sum, vi32 start, int scale)
{
    return scale == 3 ? sum + sum + start : sum;
}

#if defined(SIMD_NEON)

VX_INLINE vi32 pixel_of_lane(int half)
{
    return v_index_i32() + half * LANES32;
}

VX_INLINE Pair pair_rows(vu16 upper, vu16 lower)
{
    return (Pair){{upper, lower}};
}

V_OP1(vu16, low_words, Sums, vuzp1q_u16(U16(a.half[0]), U16(a.half[1])))
V_OP1(vu16, high_words, Sums, vuzp2q_u16(U16(a.half[0]), U16(a.half[1])))

typedef struct Taps {
    int16_t tap[2];
} Taps;

VX_INLINE Taps taps_at(int scale, int offset)
{
    return (Taps){{(int16_t)tap_at(scale, offset), (int16_t)tap_at(scale, offset + 1)}};
}

VX_INLINE void add_tap(Sums *sums, vu16 samples, int16_t tap)
{
    if (tap == 0)
        return;
    sums->half[0] = (vi32)vmlal_n_s16(S32(sums->half[0]), vget_low_s16(S16(samples)), tap);
    sums->half[1] = (vi32)vmlal_high_n_s16(S32(sums->half[1]), S16(samples), tap);
}

VX_INLINE void add_rows(Sums *sums, Pair pair, Taps taps)
{
    add_tap(sums, pair.part[0], taps.tap[0]);
    add_tap(sums, pair.part[1], taps.tap[1]);
    PIN(sums->half[0]);
    PIN(sums->half[1]);
}

VX_INLINE void add_columns(Sums *sums, const uint16_t *pixels, Taps even, Taps odd)
{
    (void)odd;
    add_rows(sums, (Pair){{v_load_u16(pixels), v_load_u16(pixels + 1)}}, even);
}

VX_INLINE vi32 filter_even_pixels(const uint16_t *unit, int scale, int32_t start)
{
    vi32 sum = begin_sum(v_set_i32(start), scale);
    VX_UNROLL
    for (int radius = VIF_RADIUS(scale), offset = -radius; offset <= radius; offset += 2) {
        const int16x4x2_t samples = vld2_s16((const int16_t *)unit + offset);
        sum = (vi32)vmlal_n_s16(S32(sum), samples.val[0], (int16_t)tap_at(scale, offset));
        if (offset < radius)
            sum = (vi32)vmlal_n_s16(S32(sum), samples.val[1], (int16_t)tap_at(scale, offset + 1));
    }
    return end_sum(sum, v_set_i32(start), scale);
}

#else

VX_INLINE vi32 pixel_of_lane(int half)
{
    return 2 * v_index_i32() + half;
}

VX_INLINE Pair pair_rows(vu16 upper, vu16 lower)
{
    return (Pair){{(vu16)v_join_low_halves((vi32)upper, (vi32)lower),
                   (vu16)v_join_high_halves((vi32)upper, (vi32)lower)}};
}

V_OP1(vu16, low_words, Sums, v_join_low_halves(a.half[0], a.half[1]))
V_OP1(vu16, high_words, Sums, v_join_high_halves(a.half[0], a.half[1]))

/* The coefficients at an offset from the centre and at the next one. */
typedef struct Taps {
    vi16 pair;
    bool zero;
} Taps;

VX_INLINE Taps taps_at(int scale, int offset)
{
    const int near = tap_at(scale, offset);
    const int far = tap_at(scale, offset + 1);
    vi16 pair = v_set_pair(near, far);
#if defined(SIMD_AVX2)
    /* The registers cannot hold them all: load each once, for all the sums that it serves. */
    if (near != 0 || far != 0)
        PIN(pair);
#endif
    return (Taps){pair, near == 0 && far == 0};
}

VX_INLINE void add_two_taps(vi32 *sum, vu16 samples, Taps taps)
{
    if (taps.zero)
        return;
#if defined(SIMD_AVX512VNNI)
    /* With the intrinsic, gcc copies the sum at every step. */
    __asm__ volatile("vpdpwssd %2, %1, %0" : "+v"(*sum) : "v"(samples), "v"(taps.pair));
#elif defined(SIMD_AVXVNNI)
    __asm__ volatile("%{vex%} vpdpwssd %2, %1, %0" : "+x"(*sum) : "x"(samples), "x"(taps.pair));
#else
    *sum = v_dot2_add(*sum, (vi16)samples, taps.pair);
    PIN(*sum);
#endif
}

VX_INLINE void add_rows(Sums *sums, Pair pair, Taps taps)
{
    add_two_taps(&sums->half[0], pair.part[0], taps);
    add_two_taps(&sums->half[1], pair.part[1], taps);
}

/* Adds two neighbouring pixels, which the even and the odd outputs weigh differently. */
VX_INLINE void add_columns(Sums *sums, const uint16_t *pixels, Taps even, Taps odd)
{
    vu16 samples = v_load_u16(pixels);
    PIN(samples);
    add_two_taps(&sums->half[0], samples, even);
    add_two_taps(&sums->half[1], samples, odd);
}

VX_INLINE vi32 filter_even_pixels(const uint16_t *unit, int scale, int32_t start)
{
    vi32 sum = begin_sum(v_set_i32(start), scale);
    VX_UNROLL
    for (int reach = 2 * REACH(scale), offset = -reach; offset <= reach; offset += 2)
        add_two_taps(&sum, v_load_u16(unit + offset), taps_at(scale, offset));
    return end_sum(sum, v_set_i32(start), scale);
}

#endif

VX_INLINE void begin_sums(Sums *partial, const Sums *start, int count, int scale)
{
    VX_UNROLL
    for (int i = 0; i < 2 * count; i++)
        partial[i / 2].half[i % 2] = begin_sum(start[i / 2].half[i % 2], scale);
}

VX_INLINE void end_sums(Sums *sums, const Sums *partial, int count, int scale)
{
    VX_UNROLL
    for (int i = 0; i < 2 * count; i++) {
        vi32 *sum = &sums[i / 2].half[i % 2];
        *sum = end_sum(partial[i / 2].half[i % 2], *sum, scale);
    }
}

/* Adds to sums[i] the vertical filter at row i * step. The row 0 is in pairs[REACH(scale)]. */
VX_INLINE void filter_down(Sums *sums, int rows, int step, const Pair *pairs, int scale)
{
    Sums partial[ROWS_AT_ONCE];
    begin_sums(partial, sums, rows, scale);
    VX_UNROLL
    for (int reach = REACH(scale), k = -reach; k <= reach; k++) {
        VX_UNROLL
        for (int odd = 0, per_pair = 2 / step; odd < per_pair; odd++) {
            const Taps taps = taps_at(scale, 2 * k - odd);
            VX_UNROLL
            for (int i = odd; i < rows; i += per_pair)
                add_rows(&partial[i], pairs[reach + k + i / per_pair], taps);
        }
    }
    end_sums(sums, partial, rows, scale);
}

/* Adds to sums[i] the horizontal filter of the unit at `unit` + i * `stride`. */
VX_INLINE void filter_across(Sums *sums, int count, const uint16_t *unit, int stride, int scale)
{
    Sums partial[MOST_STREAMS];
    begin_sums(partial, sums, count, scale);
    const uint16_t *units[MOST_STREAMS];
    VX_UNROLL
    for (int i = 0; i < count; i++) {
        units[i] = unit + i * stride;
#if defined(SIMD_NEON)
        __asm__("" : "+r"(units[i])); /* unaligned loads reach only 256 bytes from their base */
#endif
    }
    VX_UNROLL
    for (int reach = 2 * REACH(scale), offset = -reach; offset <= reach; offset += 2) {
        const Taps even = taps_at(scale, offset);
        const Taps odd = taps_at(scale, offset - 1);
        VX_UNROLL
        for (int i = 0; i < count; i++)
            add_columns(&partial[i], units[i] + offset, even, odd);
    }
    end_sums(sums, partial, count, scale);
}
