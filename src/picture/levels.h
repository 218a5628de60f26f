/* What the code values of a plane stand for. */
#pragma once

#include "picture/description.h"

/* A sample stands for (sample - zero) / span. */
typedef struct Levels {
    double zero;
    double span;
} Levels;

static inline Levels vx_levels(const Colours *colours, int plane, int depth)
{
    const bool chroma = plane && colours->matrix != MATRIX_IDENTITY;
    const int step = 1 << (depth - 8);
    if (colours->range == VMAFX_RANGE_FULL)
        return (Levels){chroma ? 128 * step : 0, 256 * step - 1};
    return (Levels){(chroma ? 128 : 16) * step, (chroma ? 224 : 219) * step};
}
