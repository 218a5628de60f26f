/*
 * Float32 formulas that are written once for plain C, vectors and GPU kernels.
 *
 * A Real is a float or a vector of them, a Whole its int32 counterpart. The operators + - * work,
 * with a scalar on either side; the rest is here. Every operation is correctly rounded, so each
 * lane has the same bits in every form. Formulas keep to the common subset of C and C++.
 */
#pragma once

#include "gpu/kernel.h"

#if defined(SIMD_AVX2) || defined(SIMD_AVX512) || defined(SIMD_AVX512VNNI) || defined(SIMD_NEON)
#define LANES_ARE_VECTORS 1
#include "simd/simd.h"
#else
#define LANES_ARE_VECTORS 0
#endif

/* A sample stands for (sample - zero) * scale. */
typedef struct SampleRange {
    float zero;
    float scale;
} SampleRange;

#define LANE_OP(result, name, parameters, expression)                                              \
    VX_INLINE result name parameters                                                               \
    {                                                                                              \
        return (result)(expression);                                                               \
    }

// clang-format off
#if LANES_ARE_VECTORS
enum { LANES = LANES32 };
typedef vf32 Real;
typedef vi32 Whole;
typedef vm32 Mask;
LANE_OP(Real, real, (float a), v_set_f32(a))
LANE_OP(Real, real_fma, (Real a, Real b, Real c), v_fma_f32(a, b, c))
LANE_OP(Real, real_divide, (Real a, Real b), a / b)
LANE_OP(Real, real_sqrt, (Real a), v_sqrt_f32(a))
LANE_OP(Real, real_abs, (Real a), v_abs_f32(a))
LANE_OP(Real, real_min, (Real a, Real b), v_min_f32(a, b))
LANE_OP(Real, real_max, (Real a, Real b), v_max_f32(a, b))
LANE_OP(Mask, real_equal, (Real a, Real b), v_equal_f32(a, b))
LANE_OP(Mask, real_greater, (Real a, Real b), v_greater_f32(a, b))
LANE_OP(Mask, real_at_least, (Real a, Real b), v_at_least_f32(a, b))
LANE_OP(Real, real_select, (Mask mask, Real a, Real b), v_select_f32(mask, a, b))
LANE_OP(Real, real_keep, (Mask mask, Real a), v_keep_32(mask, (vi32)a))
LANE_OP(Real, real_from_whole, (Whole a), v_i32_to_f32(a))
LANE_OP(Whole, real_round, (Real a), v_round_f32(a))
LANE_OP(Whole, real_bits, (Real a), a)
LANE_OP(Real, real_from_bits, (Whole a), a)
LANE_OP(Real, real_drop, (Mask mask, Real a), v_drop_32(mask, (vi32)a))
#else
enum { LANES = 1 };
typedef float Real;
typedef int32_t Whole;
typedef int Mask; /* 0 or 1; masks combine with & and |, in every form */
LANE_OP(Real, real, (float a), a)
LANE_OP(Real, real_fma, (Real a, Real b, Real c), gpu_fma(a, b, c))
LANE_OP(Real, real_divide, (Real a, Real b), gpu_divide(a, b))
LANE_OP(Real, real_sqrt, (Real a), gpu_sqrt(a))
LANE_OP(Real, real_abs, (Real a), gpu_fabs(a))
LANE_OP(Real, real_min, (Real a, Real b), a < b ? a : b)
LANE_OP(Real, real_max, (Real a, Real b), a > b ? a : b)
LANE_OP(Mask, real_equal, (Real a, Real b), a == b)
LANE_OP(Mask, real_greater, (Real a, Real b), a > b)
LANE_OP(Mask, real_at_least, (Real a, Real b), a >= b)
LANE_OP(Real, real_select, (Mask mask, Real a, Real b), mask ? a : b)
LANE_OP(Real, real_keep, (Mask mask, Real a), mask ? a : 0.0f)
LANE_OP(Real, real_from_whole, (Whole a), a)
#ifdef GPU_ON_DEVICE
LANE_OP(Whole, real_round, (Real a), gpu_rint(a))
#else
LANE_OP(Whole, real_round, (Real a), __builtin_lrintf(a)) /* one instruction even in SSE2 */
#endif
LANE_OP(Whole, real_bits, (Real a), gpu_float_bits(a))
LANE_OP(Real, real_from_bits, (Whole a), gpu_bits_float((uint32_t)a))
LANE_OP(Real, real_drop, (Mask mask, Real a), mask ? 0.0f : a)
#endif
// clang-format on

/* For a formula that ends in a selection: lets a single lane return early, and vectors go on. */
VX_INLINE bool can_skip(Mask mask)
{
#if LANES_ARE_VECTORS
    (void)mask;
    return false;
#else
    return mask;
#endif
}

/* a * b + c for a constant b. */
VX_INLINE Real real_scale_add(Real a, float b, Real c)
{
    return real_fma(a, real(b), c);
}

/* a * b + c for constants b and c. */
VX_INLINE Real real_line(Real a, float b, float c)
{
    return real_fma(a, real(b), real(c));
}

/* terms[0] + terms[1] x + ..., by Horner's rule. */
VX_INLINE Real real_polynomial(Real x, const float *terms, int count)
{
    Real sum = real(terms[count - 1]);
    VX_UNROLL
    for (int i = count - 2; i >= 0; i--)
        sum = real_fma(sum, x, real(terms[i]));
    return sum;
}

/* The three components of a colour. */
typedef struct Triple {
    Real c[3];
} Triple;
