/* The integer arithmetic of float_moment and float_ansnr, for scalars, vectors and the GPU. */
#pragma once

#include "base/picture.h"

/* One for the reference, then one for each input. */
typedef struct MomentSums {
    uint64_t first;
    uint64_t second;
} MomentSums;

/* A sum of squares that may pass 64 bits, in two words that are each order-free. */
typedef struct LongSum {
    uint64_t wrapped;
    uint64_t high; /* of each term's upper half */
} LongSum;

VX_INLINE void vx_add_square(LongSum *sum, int32_t value)
{
    const uint64_t square = (uint64_t)((int64_t)value * value);
    sum->wrapped += square;
    sum->high += square >> 32;
}

/* float_ansnr's sums are LongSums: the signal, then each input's noise. Its filters are the outer
 * product of (1, 2, 1), and a 5x5 one; these are the totals of their weights. */
enum { ANSNR_REFERENCE_TOTAL = 16, ANSNR_DISTORTED_TOTAL = 571, ANSNR_RADIUS = 2, ANSNR_TAPS = 5 };

/* The part of the 5x5 filter that lies 0, 1 or 2 columns from its centre, on a column p[0..4]. */
#define ANSNR_COLUMN(p, centre, near, far)                                                         \
    ((p)[2] * (centre) + ((p)[1] + (p)[3]) * (near) + ((p)[0] + (p)[4]) * (far))
#define ANSNR_COLUMN_0(p) ANSNR_COLUMN(p, 127, 52, 12)
#define ANSNR_COLUMN_1(p) ANSNR_COLUMN(p, 52, 31, 7)
#define ANSNR_COLUMN_2(p) ANSNR_COLUMN(p, 12, 7, 2)

/* Of the two filtered values, over the product of their totals. */
#define ANSNR_NOISE(reference, distorted)                                                          \
    ((reference)*ANSNR_DISTORTED_TOTAL - (distorted)*ANSNR_REFERENCE_TOTAL)
