/* Gathering chosen lanes into lists. */
#pragma once

#include "simd/simd.h"

// clang-format off
/* The lanes of `a` that the bits of `chosen` name come first, in order. The rest is undefined. */
#if defined(SIMD_AVX512)
V_OP(vi32, v_compress_32, (vi32 a, unsigned chosen), _mm512_mask_compress_epi32((VI)a, (__mmask16)chosen, (VI)a))
#else
/* Row m of a table has, in field k, the position of the k-th set bit of m. */
#define V_FIELD(m, bit, bits) ((((m) >> (bit)) & 1U) * (bit) << (bits) * __builtin_popcount((m) & ((1U << (bit)) - 1)))
#define V_FOUR_ROWS(m) V_ROW(m), V_ROW((m) + 1), V_ROW((m) + 2), V_ROW((m) + 3)
#define V_SIXTEEN_ROWS(m) V_FOUR_ROWS(m), V_FOUR_ROWS((m) + 4), V_FOUR_ROWS((m) + 8), V_FOUR_ROWS((m) + 12)
#if defined(SIMD_AVX2)
#define V_ROW(m) (V_FIELD(m, 1, 4) | V_FIELD(m, 2, 4) | V_FIELD(m, 3, 4) | V_FIELD(m, 4, 4) | V_FIELD(m, 5, 4) | V_FIELD(m, 6, 4) | V_FIELD(m, 7, 4))
#define V_QUARTER(m) V_SIXTEEN_ROWS(m), V_SIXTEEN_ROWS((m) + 16), V_SIXTEEN_ROWS((m) + 32), V_SIXTEEN_ROWS((m) + 48)
VX_INLINE vi32 v_compress_32(vi32 a, unsigned chosen)
{
    static const uint32_t orders[256] = {V_QUARTER(0), V_QUARTER(64), V_QUARTER(128), V_QUARTER(192)};
    const vu32 order = v_set_u32(orders[chosen]) >> (vu32){0, 4, 8, 12, 16, 20, 24, 28};
    return (vi32)_mm256_permutevar8x32_epi32((VI)a, (VI)order);
}
#else
#define V_LANE_BYTES(m, k) (((V_FIELD(m, 1, 4) | V_FIELD(m, 2, 4) | V_FIELD(m, 3, 4)) >> 4 * (k) & 3) * 0x04040404U + 0x03020100U)
#define V_ROW(m) {V_LANE_BYTES(m, 0), V_LANE_BYTES(m, 1), V_LANE_BYTES(m, 2), V_LANE_BYTES(m, 3)}
VX_INLINE vi32 v_compress_32(vi32 a, unsigned chosen)
{
    static const vu32 orders[16] = {V_SIXTEEN_ROWS(0)};
    return (vi32)v_shuffle_bytes((vu8)a, (vu8)orders[chosen]);
}
#endif
#endif
// clang-format on

/* Adds the chosen lanes to a list and returns its new end. Writes a whole vector. */
VX_INLINE int32_t *v_append_32(int32_t *end, vi32 a, vm32 chosen)
{
    const unsigned bits = (unsigned)v_bits_32(chosen);
    v_store_i32(end, v_compress_32(a, bits));
#if defined(SIMD_NEON)
    return end + (0x4332322132212110 >> 4 * bits & 7); /* no scalar bit count */
#else
    return end + __builtin_popcount(bits);
#endif
}
