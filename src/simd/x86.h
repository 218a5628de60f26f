/* Operations that AVX2 and AVX-512 spell alike. MM(op) names the intrinsic, VI its integer type. */
#pragma once

// clang-format off
#define X86_OP1(result, name, type, op) V_OP1(result, name, type, MM(op)((VI)a))
#define X86_OP2(result, name, type, op) V_OP2(result, name, type, MM(op)((VI)a, (VI)b))
#define X86_LOAD_SPACED(from, step) _mm256_loadu2_m128i((const __m128i_u *)((from) + (step)), (const __m128i_u *)(from))

X86_OP2(vi16, v_min_i16, vi16, min_epi16)
X86_OP2(vi16, v_max_i16, vi16, max_epi16)
X86_OP2(vu16, v_min_u16, vu16, min_epu16)
X86_OP2(vu16, v_max_u16, vu16, max_epu16)
X86_OP2(vi32, v_min_i32, vi32, min_epi32)
X86_OP2(vi32, v_max_i32, vi32, max_epi32)
X86_OP2(vu32, v_min_u32, vu32, min_epu32)
X86_OP1(vi16, v_abs_i16, vi16, abs_epi16)
X86_OP1(vi32, v_abs_i32, vi32, abs_epi32)

/* Saturating sums and differences; (a + b + 1) / 2. */
X86_OP2(vu8, v_subs_u8, vu8, subs_epu8)
X86_OP2(vu16, v_adds_u16, vu16, adds_epu16)
X86_OP2(vu16, v_subs_u16, vu16, subs_epu16)
X86_OP2(vu16, v_average_u16, vu16, avg_epu16)

/* (a * b) >> 16; and (a * b + 2^14) >> 15, for which a and b are not both -32768. */
X86_OP2(vu16, v_mulhi_u16, vu16, mulhi_epu16)
X86_OP2(vi16, v_mulround_i16, vi16, mulhrs_epi16)

/* The whole products of the even 32-bit lanes. */
X86_OP2(vu64, v_mul_even_u32, vu32, mul_epu32)
X86_OP2(vi64, v_mul_even_i32, vi32, mul_epi32)

/* a[2i] * b[2i] + a[2i + 1] * b[2i + 1]. The byte form saturates, and NEON lacks it. */
X86_OP2(vi32, v_dot2, vi16, madd_epi16)
V_OP(vi16, v_dot2_bytes, (vu8 a, vi8 b), MM(maddubs_epi16)((VI)a, (VI)b))
#if defined(SIMD_AVX512VNNI)
V_OP(vi32, v_dot2_add, (vi32 sum, vi16 a, vi16 b), MM(dpwssd_epi32)((VI)sum, (VI)a, (VI)b))
#else
V_OP(vi32, v_dot2_add, (vi32 sum, vi16 a, vi16 b), sum + v_dot2(a, b))
#endif

V_OP(vi32, v_dot4_add, (vi32 sum, vi16 a, vi16 a_taps, vi16 b, vi16 b_taps),
     v_dot2_add(v_dot2_add(sum, a, a_taps), b, b_taps))

/* a >> b. The compiler would take a common count from a scalar register, which costs Intel a shuffle. */
X86_OP2(vi32, v_shift_right_i32, vi32, srav_epi32)
X86_OP2(vu64, v_shift_right_u64, vu64, srlv_epi64)

/* a0 b0 a1 b1 ... from the low or the high half of each block. */
X86_OP2(vu8, v_zip_low_8, vu8, unpacklo_epi8)
X86_OP2(vu8, v_zip_high_8, vu8, unpackhi_epi8)
X86_OP2(vi16, v_zip_low_16, vi16, unpacklo_epi16)
X86_OP2(vi16, v_zip_high_16, vi16, unpackhi_epi16)
X86_OP2(vi32, v_zip_low_32, vi32, unpacklo_epi32)
X86_OP2(vi32, v_zip_high_32, vi32, unpackhi_epi32)
X86_OP2(vi64, v_zip_low_64, vi64, unpacklo_epi64)
X86_OP2(vi64, v_zip_high_64, vi64, unpackhi_epi64)

/* Each block gets a's lanes, then b's, saturated to half the width. */
X86_OP2(vu8, v_pack_u8, vi16, packus_epi16)
X86_OP2(vi16, v_pack_i16, vi32, packs_epi32)
X86_OP2(vu16, v_pack_u16, vi32, packus_epi32)

/* Each block gets the even (or odd) lanes of a's, then of b's. NEON has only the first. */
V_OP2(vi32, v_even_in_blocks, vi32, MM(shuffle_ps)((vf32)a, (vf32)b, 0x88))
V_OP2(vi32, v_odd_in_blocks, vi32, MM(shuffle_ps)((vf32)a, (vf32)b, 0xDD))

/* Byte b[i] of a's block, for b[i] below 16; 0 for b[i] from 128. */
X86_OP2(vu8, v_shuffle_bytes, vu8, shuffle_epi8)

/* Widening loads: LANES16 or LANES32 samples, in order. */
V_OP1(vu16, v_load_u8_as_16, const void *, MM(cvtepu8_epi16)(X86_LOAD_HALF(a)))
V_OP1(vi32, v_load_u8_as_32, const void *, MM(cvtepu8_epi32)(X86_LOAD_QUARTER(a)))
V_OP1(vi32, v_load_u16_as_32, const void *, MM(cvtepu16_epi32)(X86_LOAD_HALF(a)))
V_OP1(vi32, v_load_i16_as_32, const void *, MM(cvtepi16_epi32)(X86_LOAD_HALF(a)))

/* a < b ? a : b and a > b ? a : b, exactly, so that plain C can match on NaN and zeros. */
V_OP2(vf32, v_min_f32, vf32, MM(min_ps)(a, b))
V_OP2(vf32, v_max_f32, vf32, MM(max_ps)(a, b))
V_OP2(vf64, v_min_f64, vf64, MM(min_pd)(a, b))
V_OP1(vf32, v_sqrt_f32, vf32, MM(sqrt_ps)(a))
V_OP(vf32, v_fma_f32, (vf32 a, vf32 b, vf32 c), MM(fmadd_ps)(a, b, c))
V_OP(vf64, v_fma_f64, (vf64 a, vf64 b, vf64 c), MM(fmadd_pd)(a, b, c))

/* Conversions. Targets differ on values that do not fit. */
X86_OP1(vf32, v_i32_to_f32, vi32, cvtepi32_ps)
V_OP1(vi32, v_truncate_f32, vf32, MM(cvttps_epi32)(a))
V_OP1(vi32, v_round_f32, vf32, MM(cvtps_epi32)(a))
V_OP1(vf64, v_low_i32_to_f64, vi32, MM(cvtepi32_pd)(X86_LOW(a)))
V_OP1(vf64, v_high_i32_to_f64, vi32, MM(cvtepi32_pd)(X86_HIGH(a)))
V_OP1(vf64, v_low_f32_to_f64, vf32, MM(cvtps_pd)((VF_HALF)X86_LOW(a)))
V_OP1(vf64, v_high_f32_to_f64, vf32, MM(cvtps_pd)((VF_HALF)X86_HIGH(a)))
V_OP2(vi32, v_truncate_f64, vf64, X86_JOIN(MM(cvttpd_epi32)(a), MM(cvttpd_epi32)(b)))
// clang-format on
