/* Rows of Reals in a metric's scratch memory. */
#pragma once

#include <string.h>

#include "metric/metric.h"
#include "picture/lane_rows.h"

/* Rows in scratch memory have this many spare floats at their end, whatever the form. */
enum { MOST_LANES = 16 };

/* Floats from one scratch row to the next. */
static inline ptrdiff_t row_pitch(int width)
{
    return vx_row_pitch(width + 2 * MOST_LANES, sizeof(float));
}

/* Lanes past a row's end compute on whatever the scratch memory holds. They never count, but
 * stale integers read as denormals, which some processors take very slowly. */
static inline void clear_spare_lanes(void *scratch, size_t bytes)
{
    if (LANES_ARE_VECTORS)
        memset(scratch, 0, bytes);
}
