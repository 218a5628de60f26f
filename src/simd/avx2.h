/* AVX2 with FMA. Include simd.h, not this. */
#pragma once

#include <immintrin.h>

// clang-format off
#define MM(op) _mm256_##op
#define VI __m256i
#define VF_HALF __m128
#define X86_LOAD_HALF(from) _mm_loadu_si128((const __m128i_u *)(from))
#define X86_LOAD_QUARTER(from) _mm_loadu_si64(from)
#define X86_LOW(a) _mm256_castsi256_si128((VI)(a))
#define X86_HIGH(a) _mm256_extracti128_si256((VI)(a), 1)
#define X86_JOIN(a, b) _mm256_set_m128i((__m128i)(b), (__m128i)(a))

#include "simd/x86.h"

/* Across the whole vector: the even or odd lanes of a then b, and the reverse of that. */
#define AVX2_IN_ORDER(a) _mm256_permute4x64_epi64((VI)(a), 0xD8)
V_OP2(vi32, v_even_32, vi32, AVX2_IN_ORDER(_mm256_shuffle_ps((__m256)a, (__m256)b, 0x88)))
V_OP2(vi32, v_odd_32, vi32, AVX2_IN_ORDER(_mm256_shuffle_ps((__m256)a, (__m256)b, 0xDD)))
V_OP2(vi32, v_weave_low_32, vi32, _mm256_permute2x128_si256((VI)v_zip_low_32(a, b), (VI)v_zip_high_32(a, b), 0x20))
V_OP2(vi32, v_weave_high_32, vi32, _mm256_permute2x128_si256((VI)v_zip_low_32(a, b), (VI)v_zip_high_32(a, b), 0x31))

/* Saturating packs across the whole vector: all of a, then all of b. */
V_OP2(vu8, v_narrow_u8, vi16, AVX2_IN_ORDER(v_pack_u8(a, b)))
V_OP2(vi16, v_narrow_i16, vi32, AVX2_IN_ORDER(v_pack_i16(a, b)))
V_OP2(vu16, v_narrow_u16, vi32, AVX2_IN_ORDER(v_pack_u16(a, b)))

/* The even lanes of a with the odd lanes of b. */
V_OP2(vi16, v_blend_odd_16, vi16, _mm256_blend_epi16((VI)a, (VI)b, 0xAA))
V_OP2(vi32, v_blend_odd_32, vi32, _mm256_blend_epi32((VI)a, (VI)b, 0xAA))

/* Each 32-bit lane gets the low (or high) half of a's, then the same half of b's. */
V_OP2(vi16, v_join_low_halves, vi32, v_blend_odd_16((vi16)a, (vi16)(b << 16)))
V_OP2(vi16, v_join_high_halves, vi32, v_blend_odd_16((vi16)((vu32)a >> 16), (vi16)b))

/* Each block comes from `step` bytes after the one before. */
V_OP(vu8, v_load_spaced, (const uint8_t *from, int step), X86_LOAD_SPACED(from, step))

V_OP(vi32, v_gather_32, (const void *table, vi32 index), _mm256_i32gather_epi32((const int *)table, (VI)index, 4))

#include "simd/emulated.h"

/* select: mask ? a : b. bits: bit i is lane i. */
#define AVX2_MASKED(width, type) \
    V_OP(type, v_select_##width, (vm##width mask, type a, type b), _mm256_blendv_epi8((VI)b, (VI)a, (VI)mask)) \
    V_OP1(bool, v_any_##width, vm##width, _mm256_movemask_epi8((VI)a) != 0)
AVX2_MASKED(16, vi16)
AVX2_MASKED(32, vi32)
V_OP1(uint64_t, v_bits_8, vm8, (uint32_t)_mm256_movemask_epi8((VI)a))
V_OP1(uint64_t, v_bits_32, vm32, (uint32_t)_mm256_movemask_ps((__m256)a))
V_OP1(bool, v_is_zero, vu8, _mm256_testz_si256((VI)a, (VI)a))
// clang-format on
