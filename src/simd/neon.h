/* AArch64 NEON. Include simd.h, not this; x86.h and avx2.h describe the operations. */
#pragma once

#include <arm_neon.h>

// clang-format off
#define S8(a) ((int8x16_t)(a))
#define U8(a) ((uint8x16_t)(a))
#define S16(a) ((int16x8_t)(a))
#define U16(a) ((uint16x8_t)(a))
#define S32(a) ((int32x4_t)(a))
#define U32(a) ((uint32x4_t)(a))
#define S64(a) ((int64x2_t)(a))
#define U64(a) ((uint64x2_t)(a))
#define F32(a) ((float32x4_t)(a))
#define F64(a) ((float64x2_t)(a))
#define NEON_OP2(type, name, op, as) V_OP2(type, name, type, op(as(a), as(b)))

NEON_OP2(vi16, v_min_i16, vminq_s16, S16)
NEON_OP2(vi16, v_max_i16, vmaxq_s16, S16)
NEON_OP2(vu16, v_min_u16, vminq_u16, U16)
NEON_OP2(vu16, v_max_u16, vmaxq_u16, U16)
NEON_OP2(vi32, v_min_i32, vminq_s32, S32)
NEON_OP2(vi32, v_max_i32, vmaxq_s32, S32)
NEON_OP2(vu32, v_min_u32, vminq_u32, U32)
V_OP1(vi16, v_abs_i16, vi16, vabsq_s16(S16(a)))
V_OP1(vi32, v_abs_i32, vi32, vabsq_s32(S32(a)))

NEON_OP2(vu8, v_subs_u8, vqsubq_u8, U8)
NEON_OP2(vu16, v_adds_u16, vqaddq_u16, U16)
NEON_OP2(vu16, v_subs_u16, vqsubq_u16, U16)
NEON_OP2(vu16, v_average_u16, vrhaddq_u16, U16)

#define NEON_MUL_LOW(kind, as) vmull_##kind(vget_low_##kind(as(a)), vget_low_##kind(as(b)))
#define NEON_MUL_HIGH(kind, as) vmull_high_##kind(as(a), as(b))
V_OP2(vu16, v_mulhi_u16, vu16, vuzp2q_u16(U16(NEON_MUL_LOW(u16, U16)), U16(NEON_MUL_HIGH(u16, U16))))
NEON_OP2(vi16, v_mulround_i16, vqrdmulhq_s16, S16)
V_OP2(vu64, v_mul_even_u32, vu32, vmull_u32(vmovn_u64(U64(a)), vmovn_u64(U64(b))))
V_OP2(vi64, v_mul_even_i32, vi32, vmull_s32(vmovn_s64(S64(a)), vmovn_s64(S64(b))))
V_OP2(vi32, v_dot2, vi16, vpaddq_s32(NEON_MUL_LOW(s16, S16), NEON_MUL_HIGH(s16, S16)))
V_OP(vi32, v_dot2_add, (vi32 sum, vi16 a, vi16 b), sum + v_dot2(a, b))

NEON_OP2(vu8, v_zip_low_8, vzip1q_u8, U8)
NEON_OP2(vu8, v_zip_high_8, vzip2q_u8, U8)
NEON_OP2(vi16, v_zip_low_16, vzip1q_s16, S16)
NEON_OP2(vi16, v_zip_high_16, vzip2q_s16, S16)
NEON_OP2(vi32, v_zip_low_32, vzip1q_s32, S32)
NEON_OP2(vi32, v_zip_high_32, vzip2q_s32, S32)
NEON_OP2(vi64, v_zip_low_64, vzip1q_s64, S64)
NEON_OP2(vi64, v_zip_high_64, vzip2q_s64, S64)
V_OP2(vu8, v_pack_u8, vi16, vqmovun_high_s16(vqmovun_s16(S16(a)), S16(b)))
V_OP2(vi16, v_pack_i16, vi32, vqmovn_high_s32(vqmovn_s32(S32(a)), S32(b)))
V_OP2(vu16, v_pack_u16, vi32, vqmovun_high_s32(vqmovun_s32(S32(a)), S32(b)))
NEON_OP2(vu8, v_shuffle_bytes, vqtbl1q_u8, U8)

NEON_OP2(vi32, v_even_32, vuzp1q_s32, S32)
NEON_OP2(vi32, v_odd_32, vuzp2q_s32, S32)
V_OP2(vi32, v_weave_low_32, vi32, v_zip_low_32(a, b))
V_OP2(vi32, v_weave_high_32, vi32, v_zip_high_32(a, b))
V_OP2(vu8, v_narrow_u8, vi16, v_pack_u8(a, b))
V_OP2(vi16, v_narrow_i16, vi32, v_pack_i16(a, b))
V_OP2(vu16, v_narrow_u16, vi32, v_pack_u16(a, b))
V_OP2(vi16, v_blend_odd_16, vi16, vbslq_u32(vdupq_n_u32(0xFFFF), U32(a), U32(b)))
V_OP2(vi32, v_blend_odd_32, vi32, vbslq_u64(vdupq_n_u64(0xFFFFFFFF), U64(a), U64(b)))

V_OP2(vi16, v_join_low_halves, vi32, vtrn1q_s16(S16(a), S16(b)))
V_OP2(vi16, v_join_high_halves, vi32, vtrn2q_s16(S16(a), S16(b)))
V_OP2(vi32, v_even_in_blocks, vi32, v_even_32(a, b))
V_OP2(vi32, v_odd_in_blocks, vi32, v_odd_32(a, b))
V_OP2(vi32, v_shift_right_i32, vi32, a >> b)
V_OP2(vu64, v_shift_right_u64, vu64, a >> b)

VX_INLINE vi32 v_dot4_add(vi32 sum, vi16 a, vi16 a_taps, vi16 b, vi16 b_taps)
{
    const int32x4_t low = vmull_s16(vget_low_s16(S16(a)), vget_low_s16(S16(a_taps)));
    const int32x4_t high = vmull_high_s16(S16(a), S16(a_taps));
    return sum + (vi32)vpaddq_s32(vmlal_s16(low, vget_low_s16(S16(b)), vget_low_s16(S16(b_taps))),
                                  vmlal_high_s16(high, S16(b), S16(b_taps)));
}

V_OP(vu8, v_load_spaced, (const uint8_t *from, int step), ((void)step, v_load_u8(from)))

VX_INLINE vi32 v_load_u8_as_32(const void *from)
{
    uint32_t word;
    memcpy(&word, from, sizeof word);
    return (vi32)vmovl_u16(vget_low_u16(vmovl_u8(vcreate_u8(word))));
}

V_OP1(vu16, v_load_u8_as_16, const void *, vmovl_u8(vld1_u8((const uint8_t *)a)))
V_OP1(vi32, v_load_u16_as_32, const void *, vmovl_u16((uint16x4_t)vld1_u8((const uint8_t *)a)))
V_OP1(vi32, v_load_i16_as_32, const void *, vmovl_s16((int16x4_t)vld1_u8((const uint8_t *)a)))

VX_INLINE vi32 v_gather_32(const void *table, vi32 index)
{
    typedef int32_t Word __attribute__((aligned(1), may_alias));
    const Word *words = table;
    return (vi32){words[index[0]], words[index[1]], words[index[2]], words[index[3]]};
}

V_OP2(vf32, v_min_f32, vf32, vbslq_f32(U32(a < b), F32(a), F32(b)))
V_OP2(vf32, v_max_f32, vf32, vbslq_f32(U32(a > b), F32(a), F32(b)))
V_OP2(vf64, v_min_f64, vf64, vbslq_f64(U64(a < b), F64(a), F64(b)))
V_OP1(vf32, v_sqrt_f32, vf32, vsqrtq_f32(F32(a)))
V_OP(vf32, v_fma_f32, (vf32 a, vf32 b, vf32 c), vfmaq_f32(F32(c), F32(a), F32(b)))
V_OP(vf64, v_fma_f64, (vf64 a, vf64 b, vf64 c), vfmaq_f64(F64(c), F64(a), F64(b)))

V_OP1(vf32, v_i32_to_f32, vi32, vcvtq_f32_s32(S32(a)))
V_OP1(vi32, v_truncate_f32, vf32, vcvtq_s32_f32(F32(a)))
V_OP1(vi32, v_round_f32, vf32, vcvtnq_s32_f32(F32(a)))
V_OP1(vf64, v_low_i32_to_f64, vi32, vcvtq_f64_s64(vmovl_s32(vget_low_s32(S32(a)))))
V_OP1(vf64, v_high_i32_to_f64, vi32, vcvtq_f64_s64(vmovl_high_s32(S32(a))))
V_OP1(vf64, v_low_f32_to_f64, vf32, vcvt_f64_f32(vget_low_f32(F32(a))))
V_OP1(vf64, v_high_f32_to_f64, vf32, vcvt_high_f64_f32(F32(a)))
V_OP2(vi32, v_truncate_f64, vf64, vuzp1q_s32(S32(vcvtq_s64_f64(F64(a))), S32(vcvtq_s64_f64(F64(b)))))

#include "simd/emulated.h"

#define NEON_MASKED(width, type) \
    V_OP(type, v_select_##width, (vm##width mask, type a, type b), vbslq_u8(U8(mask), U8(a), U8(b))) \
    V_OP1(bool, v_any_##width, vm##width, vmaxvq_u32(U32(a)) != 0)
NEON_MASKED(16, vi16)
NEON_MASKED(32, vi32)
V_OP1(uint64_t, neon_bits_16, vm16, vaddvq_u16(U16(a & ((vi16){1, 2, 4, 8, 16, 32, 64, 128}))))
V_OP1(uint64_t, v_bits_32, vm32, vaddvq_u32(U32(a & ((vi32){1, 2, 4, 8}))))
V_OP1(uint64_t, v_bits_8, vm8,
      neon_bits_16((vm16)vmovl_s8(vget_low_s8(S8(a)))) | neon_bits_16((vm16)vmovl_high_s8(S8(a))) << 8)
V_OP1(bool, v_is_zero, vu8, vmaxvq_u32(U32(a)) == 0)
// clang-format on
