/* AVX-512 F, BW, DQ, VL and CD; the VNNI level adds VNNI, VBMI and VBMI2. Include simd.h. */
#pragma once

#include <immintrin.h>

// clang-format off
#define MM(op) _mm512_##op
#define VI __m512i
#define VF_HALF __m256
#define X86_LOAD_HALF(from) _mm256_loadu_si256((const __m256i_u *)(from))
#define X86_LOAD_QUARTER(from) _mm_loadu_si128((const __m128i_u *)(from))
#define X86_LOW(a) _mm512_castsi512_si256((VI)(a))
#define X86_HIGH(a) _mm512_extracti64x4_epi64((VI)(a), 1)
#define X86_JOIN(a, b) _mm512_inserti64x4(_mm512_castsi256_si512((__m256i)(a)), (__m256i)(b), 1)

#include "simd/x86.h"

#define AVX512_PICK(...) _mm512_permutex2var_epi32((VI)a, (VI)(vi32){__VA_ARGS__}, (VI)b)
V_OP2(vi32, v_even_32, vi32, AVX512_PICK(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30))
V_OP2(vi32, v_odd_32, vi32, AVX512_PICK(1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31))
V_OP2(vi32, v_weave_low_32, vi32, AVX512_PICK(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23))
V_OP2(vi32, v_weave_high_32, vi32, AVX512_PICK(8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31))

#define AVX512_IN_ORDER(a) _mm512_permutexvar_epi64((VI)(vi64){0, 2, 4, 6, 1, 3, 5, 7}, (VI)(a))
V_OP2(vu8, v_narrow_u8, vi16, AVX512_IN_ORDER(v_pack_u8(a, b)))
V_OP2(vi16, v_narrow_i16, vi32, AVX512_IN_ORDER(v_pack_i16(a, b)))
V_OP2(vu16, v_narrow_u16, vi32, AVX512_IN_ORDER(v_pack_u16(a, b)))

V_OP2(vi16, v_blend_odd_16, vi16, _mm512_mask_blend_epi16(0xAAAAAAAA, (VI)a, (VI)b))
V_OP2(vi32, v_blend_odd_32, vi32, _mm512_mask_blend_epi32(0xAAAA, (VI)a, (VI)b))

#define AVX512_SWAP_HALVES _mm512_set4_epi32(0x0D0C0F0E, 0x09080B0A, 0x05040706, 0x01000302)
V_OP2(vi16, v_join_low_halves, vi32, _mm512_mask_shuffle_epi8((VI)a, 0xCCCCCCCCCCCCCCCC, (VI)b, AVX512_SWAP_HALVES))
V_OP2(vi16, v_join_high_halves, vi32, _mm512_mask_shuffle_epi8((VI)b, 0x3333333333333333, (VI)a, AVX512_SWAP_HALVES))

VX_INLINE vu8 v_load_spaced(const uint8_t *from, int step)
{
    const __m512i two = _mm512_castsi256_si512(X86_LOAD_SPACED(from, step));
    const __m512i three = _mm512_inserti32x4(two, X86_LOAD_QUARTER(from + 2 * step), 2);
    return (vu8)_mm512_inserti32x4(three, X86_LOAD_QUARTER(from + 3 * step), 3);
}

V_OP(vi32, v_gather_32, (const void *table, vi32 index), _mm512_i32gather_epi32((VI)index, table, 4))
V_OP(vu8, v_load_part, (const void *from, size_t bytes), _mm512_maskz_loadu_epi8(_bzhi_u64(~0ULL, (unsigned)bytes), from))

typedef __mmask64 vm8;
typedef __mmask32 vm16;
typedef __mmask16 vm32;
X86_OP2(vm8, v_equal_8, vu8, cmpeq_epi8_mask)
X86_OP2(vm16, v_equal_16, vi16, cmpeq_epi16_mask)
X86_OP2(vm16, v_greater_i16, vi16, cmpgt_epi16_mask)
X86_OP2(vm32, v_greater_i32, vi32, cmpgt_epi32_mask)
V_OP2(vm32, v_equal_f32, vf32, _mm512_cmp_ps_mask(a, b, _CMP_EQ_OQ))
V_OP2(vm32, v_greater_f32, vf32, _mm512_cmp_ps_mask(a, b, _CMP_GT_OQ))
V_OP2(vm32, v_at_least_f32, vf32, _mm512_cmp_ps_mask(a, b, _CMP_GE_OQ))

#define AVX512_MASKED(width, type) \
    V_OP(type, v_select_##width, (vm##width mask, type a, type b), _mm512_mask_blend_epi##width(mask, (VI)b, (VI)a)) \
    V_OP(type, v_keep_##width, (vm##width mask, type a), _mm512_maskz_mov_epi##width(mask, (VI)a)) \
    V_OP1(bool, v_any_##width, vm##width, a != 0)
AVX512_MASKED(16, vi16)
AVX512_MASKED(32, vi32)
V_OP(vi32, v_drop_32, (vm32 mask, vi32 a), _mm512_mask_mov_epi32((VI)a, mask, _mm512_setzero_si512()))
V_OP1(uint64_t, v_bits_8, vm8, a)
V_OP1(uint64_t, v_bits_32, vm32, a)
V_OP1(bool, v_is_zero, vu8, _mm512_test_epi32_mask((VI)a, (VI)a) == 0)
// clang-format on
