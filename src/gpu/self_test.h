/* A small kernel whose answer the host knows. It uses what real kernels rely on: local memory,
 * barriers, waves, atomics, the vendor's own instructions, and float32 arithmetic that is neither
 * fused, approximate nor flushed to zero. */
#pragma once

#include "gpu/kernel.h"

enum { SELF_TEST_THREADS = 128, SELF_TEST_GROUPS = 8, SELF_TEST_SUMS = 8 };

typedef struct SelfTestArguments {
    uint64_t *sums;
    uint32_t seed;
} SelfTestArguments;

VX_INLINE uint32_t self_test_value(uint32_t seed, int group, int thread)
{
    return (seed + (uint32_t)(group * SELF_TEST_THREADS + thread)) * 2654435761u;
}

#define SELF_TEST_DOTS(signs, a, b)                                                                \
    (uint32_t) gpu_dot4_##signs(a, b, gpu_dot2_low_##signs(a, b, gpu_dot2_high_##signs(b, a, 7)))

/* `a` is the thread's value, `b` that of its mirror image in the group, and `c` its neighbour's. */
VX_INLINE void self_test_terms(uint32_t a, uint32_t b, uint32_t c, uint64_t terms[SELF_TEST_SUMS])
{
    const float x = (float)(a >> 8) + 1.0f, y = (float)(b >> 9) + 1.0f;
    terms[0] = (uint64_t)a * b +
               (uint64_t)gpu_mulhi(a, c) * (uint32_t)gpu_mulhi_signed((int32_t)a, (int32_t)b);
    terms[1] = gpu_float_bits(gpu_divide(x, y));
    terms[2] = gpu_float_bits(gpu_sqrt(x * y));
    terms[3] = gpu_float_bits(x * x - y * y) ^ gpu_float_bits(gpu_fma(x, y, -x * y));
    terms[4] = gpu_float_bits(gpu_bits_float(a >> 10) * 2.0f);
    terms[5] = SELF_TEST_DOTS(uu, a, b) ^ SELF_TEST_DOTS(us, b, c) ^ SELF_TEST_DOTS(su, c, a) ^
               SELF_TEST_DOTS(ss, a, b);
    terms[6] = gpu_permute(a, b, c >> 8 & 0x7777) ^ gpu_funnel(b, c, (int)(a >> 27)) ^
               (uint32_t)gpu_clz32(a >> (b >> 27)) ^
               (uint32_t)gpu_clz64((uint64_t)a * b >> (c >> 26)) << 8;
    terms[7] = gpu_distance_x4(a, b) ^ gpu_min_x2(b, c) ^ gpu_max_x2(c, a);
}
