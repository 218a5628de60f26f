/* float_motion's sums are sizes of the blurred difference, each rounded to a fixed-point unit. */
#pragma once

#include "base/common.h"

#define FLOAT_MOTION_UNITS 0x1p20F  /* in an 8-bit step */
#define FLOAT_MOTION_LARGEST 512.0F /* above any valid size; keeps invalid ones in range */

typedef struct FloatMotionSums {
    uint64_t size[3][2]; /* [plane][at half size] */
} FloatMotionSums;
