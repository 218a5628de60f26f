/* CAMBI's pooling on the host. */
#pragma once

#include "metric/cambi/plan.h"

/* The sum of the `wanted` largest of `count` banding values, whose order it destroys. */
uint64_t vx_cambi_sum_largest(float *values, size_t count, size_t wanted);
