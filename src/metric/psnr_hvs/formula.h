/* The arithmetic of one pair of blocks, for plain C and the GPU; the vector form shares parts. */
#pragma once

#include "gpu/kernel.h"

enum { HVS_SIDE = 8, HVS_STEP = 7, HVS_TERMS = HVS_SIDE * HVS_SIDE };

typedef struct HvsWeights {
    float sensitivity[HVS_TERMS];
    float masking[HVS_TERMS];
} HvsWeights;

/* Sums of squared deviations become unbiased estimates. */
#define HVS_BLOCK_GAIN (64 * (1.0F / 63))
#define HVS_QUADRANT_GAIN (16 * (1.0F / 15))

/* Counted downwards first, which is the order of their sum. */
#define HVS_QUADRANT(i) ((i) / 32 + (i) % HVS_SIDE / 4 * 2)

/* a / 2 toward zero, and a * m / 2^15 rounded, for 32-bit numbers or lanes. */
#define HVS_HALF(a) (((a) - ((a) >> 31)) >> 1)
#define HVS_LIFT(a, m) (((a) * (m) + (1 << 14)) >> 15)

/* Defines the integer lifting form of the 8-point DCT, in place on x[0], x[step], ... */
#define HVS_DEFINE_TRANSFORM(name, Type, half, lift)                                               \
    VX_INLINE void name(Type *x, int step)                                                         \
    {                                                                                              \
        const Type d07 = x[0] - x[7 * step], s16 = x[step] + x[6 * step];                          \
        const Type d25 = x[2 * step] - x[5 * step], s34 = x[3 * step] + x[4 * step];               \
        const Type e0 = x[0] - half(d07) + half(s34), e3 = e0 - s34;                               \
        const Type e1 = half(s16) - x[2 * step] + half(d25), e2 = e1 - s16;                        \
        const Type p = x[6 * step] - half(s16);                                                    \
        const Type o1 = d25 + lift(p, 19195), o2 = p + lift(o1, 23170);                            \
        const Type o3 = o1 - lift(o2, 29956);                                                      \
        const Type f7 = half(o2) - half(s34) + x[4 * step], f5 = o2 - f7;                          \
        const Type f3 = half(d07) - o3, f1 = d07 - f3;                                             \
        HVS_SHEAR(lift, x[0], x[4 * step], e0, e2, -, +, 13573, 23170);                            \
        HVS_SHEAR(lift, x[6 * step], x[2 * step], e3, e1, -, +, 21895, 30274);                     \
        HVS_SHEAR(lift, x[7 * step], x[step], f7, f1, +, -, 3227, 6393);                           \
        HVS_SHEAR(lift, x[5 * step], x[3 * step], f5, f3, +, -, 9940, 18205);                      \
    }

/* A rotation of (u, v) by three lifting steps. */
#define HVS_SHEAR(lift, to_u, to_v, u, v, outer_sign, inner_sign, outer, inner)                    \
    to_u = u outer_sign lift(v, outer);                                                            \
    to_v = v inner_sign lift(to_u, inner);                                                         \
    to_u = to_u outer_sign lift(to_v, outer)

HVS_DEFINE_TRANSFORM(hvs_transform, int32_t, HVS_HALF, HVS_LIFT)

/* How much of a block's variance lies within its quadrants. */
VX_INLINE float hvs_variance_ratio(const int32_t *samples)
{
    int32_t sums[4] = {0};
    VX_UNROLL
    for (int i = 0; i < HVS_TERMS; i++)
        sums[HVS_QUADRANT(i)] += samples[i];
    const float mean = (float)(sums[0] + sums[1] + sums[2] + sums[3]) / 64;

    float whole = 0;
    float parts[4] = {0};
    VX_UNROLL
    for (int i = 0; i < HVS_TERMS; i++) {
        const int k = HVS_QUADRANT(i);
        const float from_block = (float)samples[i] - mean;
        const float from_quadrant = (float)samples[i] - (float)sums[k] / 16;
        whole += from_block * from_block;
        parts[k] += from_quadrant * from_quadrant;
    }
    float within = 0;
    VX_UNROLL
    for (int k = 0; k < 4; k++)
        within += parts[k] * HVS_QUADRANT_GAIN;
    return whole > 0 ? gpu_divide(within, whole * HVS_BLOCK_GAIN) : 0;
}

/* Turns a block's samples into its coefficients, and returns how strongly it masks errors. */
VX_INLINE float hvs_analyse(const HvsWeights *weights, int32_t *block)
{
    const float ratio = hvs_variance_ratio(block);
    VX_UNROLL
    for (int x = 0; x < HVS_SIDE; x++)
        hvs_transform(block + x, HVS_SIDE);
    VX_UNROLL
    for (int y = 0; y < HVS_SIDE; y++)
        hvs_transform(block + y * HVS_SIDE, 1);

    float energy = 0;
    VX_UNROLL
    for (int i = 1; i < HVS_TERMS; i++)
        energy += (float)(block[i] * block[i]) * weights->masking[i];
    return gpu_sqrt(energy * ratio) / 32;
}

VX_INLINE float hvs_term(const HvsWeights *weights, int i, int32_t difference, float masking)
{
    const float hidden = i == 0 ? 0 : gpu_divide(masking, weights->masking[i]);
    const float error = (float)gpu_abs(difference) - hidden;
    /* The error or 0, without a branch that no processor could predict. */
    const float weighted = (error + gpu_fabs(error)) / 2 * weights->sensitivity[i];
    return weighted * weighted;
}

/*
 * The running sum, in parallel. While it stays between two powers of two, what a block's terms add
 * to its bits depends only on its lowest bit, which decides ties. So a block is summed onto that
 * lower power of two and onto the float after it, and the right gain is picked later.
 */
enum { HVS_BINADE = 1 << 23 };

/* The bits of the power of two below a sum; for 0, of one that any term leaves. */
VX_INLINE uint32_t hvs_binade_of(uint32_t sum)
{
    return sum ? sum - sum % HVS_BINADE : (uint32_t)HVS_BINADE;
}

/* If so, the gain is void and the block's terms must be added one by one. */
VX_INLINE bool hvs_leaves_binade(uint32_t sum, uint32_t gain)
{
    return sum % HVS_BINADE + gain >= HVS_BINADE;
}
