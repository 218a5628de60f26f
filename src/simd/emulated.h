/* What AVX2 and NEON do without mask registers. Include simd.h, not this. */
#pragma once

/* The first `bytes` bytes, at most V_BYTES, then zeros; nothing beyond is touched. */
VX_INLINE vu8 v_load_part(const void *from, size_t bytes)
{
    vu8 value = {0};
    memcpy(&value, from, bytes);
    return value;
}

// clang-format off
typedef vi8 vm8;
typedef vi16 vm16;
typedef vi32 vm32;
V_OP2(vm8, v_equal_8, vu8, a == b)
V_OP2(vm16, v_equal_16, vi16, a == b)
V_OP2(vm16, v_greater_i16, vi16, a > b)
V_OP2(vm32, v_greater_i32, vi32, a > b)
V_OP2(vm32, v_equal_f32, vf32, a == b)
V_OP2(vm32, v_greater_f32, vf32, a > b)
V_OP2(vm32, v_at_least_f32, vf32, a >= b)

/* keep: mask ? a : 0. drop: mask ? 0 : a. */
V_OP(vi16, v_keep_16, (vm16 mask, vi16 a), mask & a)
V_OP(vi32, v_keep_32, (vm32 mask, vi32 a), mask & a)
V_OP(vi32, v_drop_32, (vm32 mask, vi32 a), ~mask & a)
// clang-format on
