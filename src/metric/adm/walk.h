/* The way through a strip, for the plain and the vector form. Each supplies its Strip and steps. */
#pragma once

#include "metric/adm/adm.h"

typedef struct Strip Strip;

/* Picture 0 is the reference, and picture 1 + i is input i. */
static void transform_row(const Strip *strip, int picture, int level, int y);
static void pool_reference_row(const Strip *strip, int level);
static void compare_row(const Strip *strip, int input, int level, int y);

VX_INLINE void walk_rows(const Strip *strip, const Pass *pass, const AdmAxis rows[ADM_LEVELS])
{
    AdmCursor cursor = vx_adm_cursor(rows);
    for (int level, y; vx_adm_next_row(&cursor, &level, &y);) {
        transform_row(strip, 0, level, y);
        if (vx_interval_has(rows[level].pooled, y))
            pool_reference_row(strip, level);
        for (int input = 0; input < pass->inputs; input++) {
            transform_row(strip, 1 + input, level, y);
            if (vx_interval_has(rows[level].detail, y))
                compare_row(strip, input, level, y);
        }
    }
}
