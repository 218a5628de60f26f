/* float_motion's sums are sizes of the blurred difference, each rounded to a fixed-point unit. */
#pragma once

#include "picture/lanes.h"

#define FLOAT_MOTION_UNITS 0x1p20F  /* in an 8-bit step */
#define FLOAT_MOTION_LARGEST 512.0F /* above any valid size; keeps invalid ones in range */

VX_INLINE Whole float_motion_size_of_units(Real units)
{
    return real_round(real_min(real_abs(units), real(FLOAT_MOTION_LARGEST * FLOAT_MOTION_UNITS)));
}

VX_INLINE Whole float_motion_size(Real value)
{
    return float_motion_size_of_units(value * FLOAT_MOTION_UNITS);
}

typedef struct FloatMotionSums {
    uint64_t size[3][2]; /* [plane][at half size] */
} FloatMotionSums;
