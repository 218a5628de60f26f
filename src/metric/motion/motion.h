/* The kernels of motion. Their sums are one word: the total of the blurred difference's size. */
#pragma once

#include "metric/metric.h"
#include "metric/motion/formula.h"

typedef struct MotionRows {
    int16_t *differences[MOTION_TAPS]; /* a ring */
    int16_t *narrow;                   /* a row after the vertical blur, with margins */
    int32_t *wide;                     /* the same where 16 bits do not hold it */
    int *saturated;                    /* such places */
} MotionRows;

static inline MotionRows vx_motion_rows(Carver *carver, int width)
{
    enum { MARGIN = VX_ALIGNMENT / sizeof(int16_t) };
    const size_t padded = (size_t)width + 3 * MARGIN;
    MotionRows rows;
    for (int i = 0; i < MOTION_TAPS; i++)
        rows.differences[i] = vx_carve(carver, width * sizeof(int16_t));
    rows.narrow = vx_carve(carver, padded * sizeof(int16_t));
    rows.wide = vx_carve(carver, padded * sizeof(int32_t));
    rows.saturated = vx_carve(carver, padded / 8 * sizeof(int));
    if (carver->base)
        rows.narrow += MARGIN, rows.wide += MARGIN;
    return rows;
}

VX_DECLARE_FORMS(MeasureFunction, vx_motion_measure);
VmafxStatus vx_motion_plan_gpu(const Pass *pass, GpuProgram *program, VmafxError *error);
