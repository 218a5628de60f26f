/* The weight of a squared error, by the reference's luma. */
#pragma once

#include "picture/light.h"

#define WPSNR_WEIGHT_BITS 16

/* A row's weighted errors just fit 64 bits, so a plane has two sums: of their low and high halves.
 */
#define WPSNR_WORDS_PER_INPUT 6

/* From 1/2 up to the 10-bit code 300, doubling every 200 codes, to 4 from 900 on. */
VX_INLINE Whole wpsnr_weight(Whole luma, int depth)
{
    const Real code = real_from_whole(luma << 2 >> (depth - 8));
    const Real clipped = real_min(real_max(code, real(300)), real(900));
    return real_round(real_exp2((clipped - 500.0f) * (1.0f / 200)) *
                      (float)(1 << WPSNR_WEIGHT_BITS));
}
