/* Vector operations that only ADM needs. */
#pragma once

#include <fenv.h>

#include "simd/simd.h"

// clang-format off
#if defined(SIMD_NEON)

V_OP2(vi16, v_join_low_halves, vi32, vtrn1q_s16(S16(a), S16(b)))
V_OP2(vi16, v_join_high_halves, vi32, vtrn2q_s16(S16(a), S16(b)))
V_OP2(vi32, v_even_in_blocks, vi32, v_even_32(a, b))
V_OP2(vi32, v_shift_right_i32, vi32, a >> b)
V_OP2(vu64, v_shift_right_u64, vu64, a >> b)

VX_INLINE vi32 v_dot4_add(vi32 sum, vi16 a, vi16 a_taps, vi16 b, vi16 b_taps)
{
    const int32x4_t low = vmull_s16(vget_low_s16(S16(a)), vget_low_s16(S16(a_taps)));
    const int32x4_t high = vmull_high_s16(S16(a), S16(a_taps));
    return sum + (vi32)vpaddq_s32(vmlal_s16(low, vget_low_s16(S16(b)), vget_low_s16(S16(b_taps))),
                                  vmlal_high_s16(high, S16(b), S16(b_taps)));
}

#else

/* Each 32-bit lane gets the low (or high) half of a's, then the same half of b's. */
#if defined(SIMD_AVX512)
#define SWAP_HALVES _mm512_set4_epi32(0x0D0C0F0E, 0x09080B0A, 0x05040706, 0x01000302)
V_OP2(vi16, v_join_low_halves, vi32, _mm512_mask_shuffle_epi8((VI)a, 0xCCCCCCCCCCCCCCCC, (VI)b, SWAP_HALVES))
V_OP2(vi16, v_join_high_halves, vi32, _mm512_mask_shuffle_epi8((VI)b, 0x3333333333333333, (VI)a, SWAP_HALVES))
#else
V_OP2(vi16, v_join_low_halves, vi32, v_blend_odd_16((vi16)a, (vi16)(b << 16)))
V_OP2(vi16, v_join_high_halves, vi32, v_blend_odd_16((vi16)((vu32)a >> 16), (vi16)b))
#endif

/* Each block gets the even (or odd) lanes of a's, then of b's. */
V_OP2(vi32, v_even_in_blocks, vi32, MM(shuffle_ps)((vf32)a, (vf32)b, 0x88))
V_OP2(vi32, v_odd_in_blocks, vi32, MM(shuffle_ps)((vf32)a, (vf32)b, 0xDD))

/* The compiler would take a common count from a scalar register, which costs Intel a shuffle. */
X86_OP2(vi32, v_shift_right_i32, vi32, srav_epi32)
X86_OP2(vu64, v_shift_right_u64, vu64, srlv_epi64)

V_OP(vi32, v_dot4_add, (vi32 sum, vi16 a, vi16 a_taps, vi16 b, vi16 b_taps),
     v_dot2_add(v_dot2_add(sum, a, a_taps), b, b_taps))

#endif

/* The lanes of `a` that the bits of `chosen` name come first, in order. The rest is undefined. */
#if defined(SIMD_AVX512)
V_OP(vi32, v_compress_32, (vi32 a, unsigned chosen), _mm512_mask_compress_epi32((VI)a, (__mmask16)chosen, (VI)a))
#else
/* Row m of a table has, in field k, the position of the k-th set bit of m. */
#define FIELD(m, bit, bits) ((((m) >> (bit)) & 1U) * (bit) << (bits) * __builtin_popcount((m) & ((1U << (bit)) - 1)))
#define FOUR_ROWS(m) ROW(m), ROW((m) + 1), ROW((m) + 2), ROW((m) + 3)
#define SIXTEEN_ROWS(m) FOUR_ROWS(m), FOUR_ROWS((m) + 4), FOUR_ROWS((m) + 8), FOUR_ROWS((m) + 12)
#if defined(SIMD_AVX2)
#define ROW(m) (FIELD(m, 1, 4) | FIELD(m, 2, 4) | FIELD(m, 3, 4) | FIELD(m, 4, 4) | FIELD(m, 5, 4) | FIELD(m, 6, 4) | FIELD(m, 7, 4))
#define QUARTER(m) SIXTEEN_ROWS(m), SIXTEEN_ROWS((m) + 16), SIXTEEN_ROWS((m) + 32), SIXTEEN_ROWS((m) + 48)
VX_INLINE vi32 v_compress_32(vi32 a, unsigned chosen)
{
    static const uint32_t orders[256] = {QUARTER(0), QUARTER(64), QUARTER(128), QUARTER(192)};
    const vu32 order = v_set_u32(orders[chosen]) >> (vu32){0, 4, 8, 12, 16, 20, 24, 28};
    return (vi32)_mm256_permutevar8x32_epi32((VI)a, (VI)order);
}
#else
#define BYTES(m, k) (((FIELD(m, 1, 4) | FIELD(m, 2, 4) | FIELD(m, 3, 4)) >> 4 * (k) & 3) * 0x04040404U + 0x03020100U)
#define ROW(m) {BYTES(m, 0), BYTES(m, 1), BYTES(m, 2), BYTES(m, 3)}
VX_INLINE vi32 v_compress_32(vi32 a, unsigned chosen)
{
    static const vu32 orders[16] = {SIXTEEN_ROWS(0)};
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

/* The odd lanes, where v_mul_even_* reads. */
VX_INLINE vi32 v_odd_to_even(vi32 a)
{
    return (vi32)((vu64)a >> 32);
}

VX_INLINE vi32 v_clamp_i32(vi32 a, vi32 low, vi32 high)
{
    return v_min_i32(v_max_i32(a, low), high);
}

/* Changes the thread's rounding mode, and returns what v_restore_rounding takes. */
VX_INLINE unsigned v_round_toward_zero(void)
{
#if defined(SIMD_NEON)
    const unsigned before = (unsigned)fegetround();
    fesetround(FE_TOWARDZERO);
#else
    const unsigned before = _mm_getcsr(); /* fesetround would also set the slow x87 word */
    _mm_setcsr(before | _MM_ROUND_TOWARD_ZERO);
#endif
    return before;
}

VX_INLINE void v_restore_rounding(unsigned before)
{
#if defined(SIMD_NEON)
    fesetround((int)before);
#else
    _mm_setcsr(before);
#endif
}
