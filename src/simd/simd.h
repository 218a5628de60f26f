/*
 * The vector layer: one source, compiled for each instruction set.
 *
 * The types are the compiler's vector types, so + - * / & | ^ << >> and subscripts work, with a
 * scalar on either side, and a cast between two of them keeps the bits. Signed lanes wrap
 * (-fwrapv), and nothing is fused unless written as v_fma. The rest is in avx2.h, avx512.h and
 * neon.h, under the same names; x86.h and avx2.h describe each operation.
 *
 * A "block" is 128 bits. Zips and packs work within blocks, and a pack undoes a zip.
 * Masks (vm8, vm16, vm32) come from comparisons and combine with & | ^.
 */
#pragma once

#include <string.h>

#include "base/common.h"

/* An override defines its own name and that of the set which it extends. */
#if defined(SIMD_AVX512VNNI)
#define SIMD_NAME(name) name##_avx512vnni
#elif defined(SIMD_AVX512)
#define SIMD_NAME(name) name##_avx512
#elif defined(SIMD_AVXVNNI)
#define SIMD_NAME(name) name##_avxvnni
#elif defined(SIMD_AVX2)
#define SIMD_NAME(name) name##_avx2
#elif defined(SIMD_I8MM)
#define SIMD_NAME(name) name##_i8mm
#elif defined(SIMD_DOTPROD)
#define SIMD_NAME(name) name##_dotprod
#elif defined(SIMD_NEON)
#define SIMD_NAME(name) name##_neon
#else
#error "list this file in vector_sources"
#endif

#if defined(SIMD_AVX512VNNI)
#define SIMD_AVX512 1
#endif

#if defined(SIMD_AVX512)
#define V_BYTES 64
#elif defined(SIMD_AVX2)
#define V_BYTES 32
#else
#define V_BYTES 16
#endif

enum { LANES8 = V_BYTES, LANES16 = V_BYTES / 2, LANES32 = V_BYTES / 4, LANES64 = V_BYTES / 8 };

/* The type vNAME, with v_load_NAME and v_store_NAME at any alignment, and v_set_NAME. */
#define V_TYPE(name, scalar)                                                                       \
    typedef scalar v##name __attribute__((vector_size(V_BYTES)));                                  \
    typedef scalar v##name##_unaligned                                                             \
        __attribute__((vector_size(V_BYTES), aligned(1), may_alias));                              \
    VX_INLINE v##name v_load_##name(const void *from)                                              \
    {                                                                                              \
        return *(const v##name##_unaligned *)from;                                                 \
    }                                                                                              \
    VX_INLINE void v_store_##name(void *to, v##name value)                                         \
    {                                                                                              \
        *(v##name##_unaligned *)to = value;                                                        \
    }                                                                                              \
    VX_INLINE v##name v_set_##name(scalar value)                                                   \
    {                                                                                              \
        return value - (v##name){0};                                                               \
    }

V_TYPE(i8, int8_t)
V_TYPE(u8, uint8_t)
V_TYPE(i16, int16_t)
V_TYPE(u16, uint16_t)
V_TYPE(i32, int32_t)
V_TYPE(u32, uint32_t)
V_TYPE(i64, int64_t)
V_TYPE(u64, uint64_t)
V_TYPE(f32, float)
V_TYPE(f64, double)

/* One line for each operation in the per-target headers. */
#define V_OP1(result, name, type, expression)                                                      \
    VX_INLINE result name(type a)                                                                  \
    {                                                                                              \
        return (result)(expression);                                                               \
    }
#define V_OP2(result, name, type, expression)                                                      \
    VX_INLINE result name(type a, type b)                                                          \
    {                                                                                              \
        return (result)(expression);                                                               \
    }
#define V_OP(result, name, parameters, expression)                                                 \
    VX_INLINE result name parameters                                                               \
    {                                                                                              \
        return (result)(expression);                                                               \
    }

#if defined(SIMD_AVX512)
#include "simd/avx512.h"
#elif defined(SIMD_AVX2)
#include "simd/avx2.h"
#else
#include "simd/neon.h"
#endif

/* The 16-bit pair (low, high) in every 32-bit lane: coefficients for v_dot2. */
VX_INLINE vi16 v_set_pair(int low, int high)
{
    return (vi16)v_set_u32((uint16_t)low | (uint32_t)(uint16_t)high << 16);
}

/* 0, 1, 2, ... */
VX_INLINE vi32 v_index_i32(void)
{
    static const int32_t indices[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return v_load_i32(indices);
}

/* The first `count` lanes, then zeros. */
VX_INLINE vi32 v_first_lanes(vi32 values, int count)
{
    return v_keep_32(v_greater_i32(v_set_i32(count), v_index_i32()), values);
}

/* LANES32 samples of a picture's row, from column x on. */
VX_INLINE vi32 v_load_samples(const uint8_t *row, ptrdiff_t x, bool deep)
{
    return deep ? v_load_u16_as_32(row + 2 * x) : v_load_u8_as_32(row + x);
}

/* Starts bringing `bytes` bytes into the second cache. Any address will do. */
VX_INLINE void v_prefetch(const uint8_t *from, int bytes)
{
    for (int at = 0; at < bytes; at += 64)
        __builtin_prefetch(from + at, 0, 2);
}

/* Each 64-bit lane is the sum of its two 32-bit halves. */
VX_INLINE vu64 v_add_halves_u32(vu32 a)
{
    return ((vu64)a >> 32) + ((vu64)a & 0xFFFFFFFFU);
}

VX_INLINE uint64_t v_sum_u64(vu64 a)
{
    uint64_t sum = 0;
    for (int i = 0; i < LANES64; i++)
        sum += a[i];
    return sum;
}

VX_INLINE uint64_t v_sum_u32(vu32 a)
{
    return v_sum_u64(v_add_halves_u32(a));
}

VX_INLINE int64_t v_sum_i32(vi32 a)
{
    return (int64_t)v_sum_u32((vu32)a ^ 0x80000000U) - ((int64_t)LANES32 << 31);
}

/* The exact sum of up to 65536 vectors of 32-bit lanes. It wraps, and the sum of the lanes' high
 * halves gives back the carries. Starts as {0}. */
typedef struct vtally {
    vi32 wrapped;
    vi32 high;
} vtally;

VX_INLINE void v_tally_add(vtally *tally, vi32 a)
{
    tally->wrapped += a;
#if defined(SIMD_AVX512VNNI)
    tally->high = v_dot2_add(tally->high, (vi16)a, v_set_pair(0, 1));
#else
    tally->high += a >> 16;
#endif
}

VX_INLINE int64_t v_tally_total(vtally tally)
{
    const vu32 low = (vu32)tally.wrapped - ((vu32)tally.high << 16);
    return v_sum_i32(tally.high) * 65536 + (int64_t)v_sum_u32(low);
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

VX_INLINE vf32 v_abs_f32(vf32 a)
{
    return (vf32)((vu32)a & 0x7FFFFFFFU);
}

VX_INLINE vf32 v_select_f32(vm32 mask, vf32 a, vf32 b)
{
    return (vf32)v_select_32(mask, (vi32)a, (vi32)b);
}

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
/* Unrolled and specialised, with every access checked, a kernel takes a minute to compile. */
#undef VX_UNROLL
#undef VX_INLINE
#define VX_UNROLL
#define VX_INLINE static inline
#endif
