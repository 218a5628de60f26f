/*
 * Rows of Reals on the CPU. A source that uses these is listed in both core_sources and
 * vector_sources: with one lane it is the plain C form.
 */
#pragma once

#include "base/picture.h"
#include "picture/lanes.h"

#if LANES_ARE_VECTORS
#define LANE_FORM(name) SIMD_NAME(name)

/* An exact sum of up to 65536 Wholes. Starts as {0}. */
typedef vtally Tally;

// clang-format off
LANE_OP(Real, real_load, (const float *from), v_load_f32(from))
LANE_OP(Real, real_load_samples, (const uint8_t *row, ptrdiff_t x, bool deep), v_i32_to_f32(v_load_samples(row, x, deep)))
/* The even or odd ones of the 2 LANES values in a then b; and each value of a twice. */
LANE_OP(Real, real_evens, (Real a, Real b), v_even_32((vi32)a, (vi32)b))
LANE_OP(Real, real_odds, (Real a, Real b), v_odd_32((vi32)a, (vi32)b))
LANE_OP(Real, real_twice_low, (Real a), v_weave_low_32((vi32)a, (vi32)a))
LANE_OP(Real, real_twice_high, (Real a), v_weave_high_32((vi32)a, (vi32)a))
LANE_OP(Whole, lanes_from, (int x), v_index_i32() + x)
LANE_OP(Mask, first_lanes, (int count), v_greater_i32(v_set_i32(count), v_index_i32()))
LANE_OP(int64_t, tally_total, (Tally tally), v_tally_total(tally))
// clang-format on

VX_INLINE void real_store(float *to, Real a)
{
    v_store_f32(to, a);
}

/* a0 b0 a1 b1 ... */
VX_INLINE void real_store_woven(float *to, Real a, Real b)
{
    v_store_i32(to, v_weave_low_32((vi32)a, (vi32)b));
    v_store_i32(to + LANES, v_weave_high_32((vi32)a, (vi32)b));
}

/* Two Wholes as deep samples, or four as bytes. */
VX_INLINE void store_samples(uint8_t *to, const Whole *a, bool deep)
{
    if (deep)
        v_store_u16(to, v_narrow_u16(a[0], a[1]));
    else
        v_store_u8(to, v_narrow_u8(v_narrow_i16(a[0], a[1]), v_narrow_i16(a[2], a[3])));
}

/* Stores the values at x of four rows, with each square of 4 x 4 transposed: row r at column c
 * goes to row c % 4 at column c - c % 4 + r. */
VX_INLINE void real_store_transposed(float *to, ptrdiff_t pitch, ptrdiff_t x, const Real *rows)
{
    const vi64 low[2] = {(vi64)v_zip_low_32((vi32)rows[0], (vi32)rows[1]),
                         (vi64)v_zip_low_32((vi32)rows[2], (vi32)rows[3])};
    const vi64 high[2] = {(vi64)v_zip_high_32((vi32)rows[0], (vi32)rows[1]),
                          (vi64)v_zip_high_32((vi32)rows[2], (vi32)rows[3])};
    v_store_i64(to + x, v_zip_low_64(low[0], low[1]));
    v_store_i64(to + pitch + x, v_zip_high_64(low[0], low[1]));
    v_store_i64(to + 2 * pitch + x, v_zip_low_64(high[0], high[1]));
    v_store_i64(to + 3 * pitch + x, v_zip_high_64(high[0], high[1]));
}

VX_INLINE void tally_add(Tally *tally, Whole a)
{
    v_tally_add(tally, a);
}
#else
#define LANE_FORM(name) name##_c

typedef struct Tally {
    int64_t sum;
} Tally;

// clang-format off
LANE_OP(Real, real_load, (const float *from), *from)
LANE_OP(Real, real_load_samples, (const uint8_t *row, ptrdiff_t x, bool deep), vx_sample(row, (int)x, deep))
LANE_OP(Real, real_evens, (Real a, Real b), ((void)b, a))
LANE_OP(Real, real_odds, (Real a, Real b), ((void)a, b))
LANE_OP(Real, real_twice_low, (Real a), a)
LANE_OP(Real, real_twice_high, (Real a), a)
LANE_OP(Whole, lanes_from, (int x), x)
LANE_OP(Mask, first_lanes, (int count), count > 0)
LANE_OP(int64_t, tally_total, (Tally tally), tally.sum)
// clang-format on

VX_INLINE void real_store(float *to, Real a)
{
    *to = a;
}

VX_INLINE void real_store_woven(float *to, Real a, Real b)
{
    to[0] = a;
    to[1] = b;
}

VX_INLINE void store_samples(uint8_t *to, const Whole *a, bool deep)
{
    for (int i = 0; deep && i < 2; i++)
        ((DeepSample *)to)[i] = (uint16_t)a[i];
    for (int i = 0; !deep && i < 4; i++)
        to[i] = (uint8_t)a[i];
}

VX_INLINE void real_store_transposed(float *to, ptrdiff_t pitch, ptrdiff_t x, const Real *rows)
{
    for (int r = 0; r < 4; r++)
        to[x % 4 * pitch + x - x % 4 + r] = rows[r];
}

VX_INLINE void tally_add(Tally *tally, Whole a)
{
    tally->sum += a;
}
#endif

/* The Triple at column i of three rows, in an array of any pitch. */
#define TRIPLE_AT(rows, i)                                                                         \
    ((Triple){{real_load((rows)[0] + (i)), real_load((rows)[1] + (i)), real_load((rows)[2] + (i))}})

VX_INLINE void store_triple(float *const *rows, ptrdiff_t i, Triple x)
{
    VX_UNROLL
    for (int c = 0; c < 3; c++)
        real_store(rows[c] + i, x.c[c]);
}

/* to[i] = (sample x + i of the row - zero) * scale, for i < count. */
VX_INLINE void convert_samples(float *to, const uint8_t *row, int x, int count, bool deep,
                               float zero, float scale)
{
    ptrdiff_t i = 0;
    for (; deep && i + LANES <= count; i += LANES)
        real_store(to + i, (real_load_samples(row, x + i, true) - zero) * scale);
    for (; i + LANES <= count; i += LANES)
        real_store(to + i, (real_load_samples(row, x + i, false) - zero) * scale);
    for (; i < count; i++)
        to[i] = ((float)vx_sample(row, x + (int)i, deep) - zero) * scale;
}
