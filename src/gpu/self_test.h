/* A small kernel whose answer the host knows. It uses what real kernels rely on: local memory,
 * a barrier, reductions, atomics, and float32 arithmetic that is neither fused nor approximate. */
#pragma once

#include "gpu/kernel.h"

enum { SELF_TEST_THREADS = 128, SELF_TEST_GROUPS = 8, SELF_TEST_SUMS = 4 };

typedef struct SelfTestArguments {
    uint64_t *sums;
    uint32_t seed;
} SelfTestArguments;

VX_INLINE uint32_t self_test_value(uint32_t seed, int group, int thread)
{
    return (seed + (uint32_t)(group * SELF_TEST_THREADS + thread)) * 2654435761u;
}

VX_INLINE void self_test_terms(uint32_t own, uint32_t other, uint64_t terms[SELF_TEST_SUMS])
{
    const float a = (float)(own >> 8) + 1.0f, b = (float)(other >> 9) + 1.0f;
    terms[0] = (uint64_t)own * other + gpu_dot4_uu(own, other, gpu_mulhi(own, other));
    terms[1] = gpu_float_bits(gpu_divide(a, b));
    terms[2] = gpu_float_bits(gpu_sqrt(a * b));
    terms[3] = gpu_float_bits(a * a - b * b);
}
