/* What the GPU kernel and its planner share. */
#pragma once

#include "gpu/kernel.h"

/* A group takes one row of one input: its position is (row, input). */
enum { MAE_THREADS = 256 };

typedef struct MaeArguments {
    GpuPlane reference;
    GpuPlane distorted;
    int width;
    bool deep;
    uint64_t *sums;
} MaeArguments;
