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

V_OP(vi32, v_gather_32, (const void *table, vi32 index), _mm256_i32gather_epi32((const int *)table, (VI)index, 4))
V_OP1(vf32, v_floor_f32, vf32, _mm256_floor_ps(a))

/* The first `bytes` bytes, at most V_BYTES, then zeros; nothing beyond is touched. */
VX_INLINE vu8 v_load_part(const void *from, size_t bytes)
{
    vu8 value = {0};
    memcpy(&value, from, bytes);
    return value;
}

typedef vi8 vm8;
typedef vi16 vm16;
typedef vi32 vm32;
V_OP2(vm8, v_equal_8, vu8, a == b)
V_OP2(vm16, v_equal_16, vi16, a == b)
V_OP2(vm32, v_equal_32, vi32, a == b)
V_OP2(vm8, v_greater_i8, vi8, a > b)
V_OP2(vm16, v_greater_i16, vi16, a > b)
V_OP2(vm32, v_greater_i32, vi32, a > b)
V_OP2(vm32, v_equal_f32, vf32, a == b)
V_OP2(vm32, v_greater_f32, vf32, a > b)
V_OP2(vm32, v_at_least_f32, vf32, a >= b)

/* select: mask ? a : b. keep: mask ? a : 0. drop: mask ? 0 : a. bits: bit i is lane i. */
#define AVX2_MASKED(width, type) \
    V_OP(type, v_select_##width, (vm##width mask, type a, type b), _mm256_blendv_epi8((VI)b, (VI)a, (VI)mask)) \
    V_OP(type, v_keep_##width, (vm##width mask, type a), (type)mask & a) \
    V_OP(type, v_drop_##width, (vm##width mask, type a), ~(type)mask & a) \
    V_OP1(vm##width, v_not_##width, vm##width, ~a) \
    V_OP1(bool, v_any_##width, vm##width, _mm256_movemask_epi8((VI)a) != 0) \
    V_OP1(bool, v_all_##width, vm##width, _mm256_movemask_epi8((VI)a) == -1)
AVX2_MASKED(8, vu8)
AVX2_MASKED(16, vi16)
AVX2_MASKED(32, vi32)
V_OP1(uint64_t, v_bits_8, vm8, (uint32_t)_mm256_movemask_epi8((VI)a))
V_OP1(uint64_t, v_bits_16, vm16, (uint32_t)_mm_movemask_epi8(_mm_packs_epi16(X86_LOW(a), X86_HIGH(a))))
V_OP1(uint64_t, v_bits_32, vm32, (uint32_t)_mm256_movemask_ps((__m256)a))
V_OP1(bool, v_is_zero, vu8, _mm256_testz_si256((VI)a, (VI)a))
// clang-format on
