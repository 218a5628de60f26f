/* The two steps of fixed-point ADM that are defined in float64. */
#pragma once

#include "metric/adm/formula.h"

/* Whether the two pictures' (h, v) details point the same way, within one degree. */
VX_INLINE bool is_aligned(int32_t oh, int32_t ov, int32_t th, int32_t tv)
{
    const double dot = rounded_dot(oh, th, ov, tv);
    const double o_squared = rounded_dot(oh, oh, ov, ov), t_squared = rounded_dot(th, th, tv, tv);
    return dot >= 0 && dot * dot >= COS_SQUARED * 0x1p-24 * o_squared * t_squared;
}

/* Where they do, a gain in contrast counts as restored too, up to a limit. */
VX_INLINE int32_t with_gain(int32_t restored, int32_t t, double gain)
{
    const double raised = restored * gain;
    return bounded_by((int32_t)VX_CLAMP(raised, -INT32_MAX, INT32_MAX), t);
}
