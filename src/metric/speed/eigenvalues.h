/* The eigenvalues of SpEED's covariance matrix. */
#pragma once

#include "metric/speed/plan.h"

/* Unsorted. Uses the matrix up. */
void vx_speed_eigenvalues(SpeedMatrix matrix, float eigenvalues[SPEED_ORDER]);
