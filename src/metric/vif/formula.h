/* VIF's constants and the layout of its sums, for every form including the GPU's. */
#pragma once

enum {
    VIF_SCALES = 4,
    VIF_NOISE = 1 << 17, /* a pixel whose reference variance is below this is flat */
    VIF_LOG_ONE = 2048,  /* logarithms are in units of 1/2048 */
    VIF_LOG_NOISE = 17 * VIF_LOG_ONE,
};

#define VIF_EPSILON (65536 * 1e-10)

#define VIF_RADIUS(scale) (8 >> (scale))

/* The coefficient at `distance` (not negative) from the centre. Each filter sums to 65536. */
// clang-format off
#define VIF_PICK(i, c0, c1, c2, c3, c4, c5, c6, c7, c8) \
    ((i) == 0 ? c0 : (i) == 1 ? c1 : (i) == 2 ? c2 : (i) == 3 ? c3 : (i) == 4 ? c4 : \
     (i) == 5 ? c5 : (i) == 6 ? c6 : (i) == 7 ? c7 : (i) == 8 ? c8 : 0)
#define VIF_TAP(scale, distance) \
    ((scale) == 0   ? VIF_PICK(distance, 7784, 7455, 6547, 5274, 3896, 2640, 1640, 935, 489) \
     : (scale) == 1 ? VIF_PICK(distance, 14692, 12590, 7925, 3663, 1244, 0, 0, 0, 0) \
     : (scale) == 2 ? VIF_PICK(distance, 26386, 16004, 3571, 0, 0, 0, 0, 0, 0) \
                    : VIF_PICK(distance, 43728, 10904, 0, 0, 0, 0, 0, 0, 0))
// clang-format on

/*
 * The logarithm without a table. With m the leading 16 bits of the argument and
 * t = m / 32768 - VIF_LOG_CENTRE, Horner's rule in fused float32 steps over these coefficients
 * ends on VIF_LOG_MAGIC plus the fraction of the logarithm. That is exact for every m.
 */
#define VIF_LOG_CENTRE 0x1.7378c8p+0F
#define VIF_LOG_MAGIC 12582912.0F
#define VIF_LOG_MAGIC_BITS 0x4B400000U
#define VIF_LOG_TERMS 9
#define VIF_LOG_COEFFICIENT(i)                                                                     \
    VIF_PICK(i, -0x1.367d24p+4F, 0x1.1de2b2p+5F, -0x1.a737bep+5F, 0x1.6db97ep+6F, -0x1.4d3ae6p+7F, \
             0x1.4256ep+8F, -0x1.5ecf4p+9F, 0x1.fd0c5ap+10F, VIF_LOG_MAGIC + 1100)

/* The sums are 64-bit words, one block for each scale. These are positions within a block. */
#define VIF_DENOMINATOR 0
#define VIF_TEXTURED 1 /* the count of pixels that are not flat */
#define VIF_FLAT_VARIANCE(input, variants) (2 + (input) * (1 + (variants)))
#define VIF_NUMERATOR(input, variants, variant) (VIF_FLAT_VARIANCE(input, variants) + 1 + (variant))
#define VIF_BLOCK_WORDS(inputs, variants) VIF_FLAT_VARIANCE(inputs, variants)
