/* What ciede's GPU kernel and its planner share. */
#pragma once

#include "metric/ciede/formula.h"

/* A group takes one tile, for every input in turn. */
enum { CIEDE_THREADS = 256, CIEDE_TILE_WIDTH = 64, CIEDE_TILE_HEIGHT = 16 };

typedef struct CiedeArguments {
    GpuPlane reference[3];
    GpuPlane distorted[3];
    int inputs;
    Format format;
    CiedePlan plan;
    uint64_t *sums;
} CiedeArguments;
