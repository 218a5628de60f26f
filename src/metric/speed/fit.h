/* The Gaussian model of one of SpEED's small planes. */
#pragma once

#include "metric/speed/plan.h"

typedef struct SpeedFit {
    float eigenvalues[SPEED_ORDER];
    float *variances; /* of each block */
} SpeedFit;

/* False if the plane is singular. */
__attribute__((nonnull)) bool vx_speed_fit(const SpeedPlan *plan, const float *small, void *scratch,
                                           SpeedFit *fit);
size_t vx_speed_fit_scratch_size(const SpeedPlan *plan);
