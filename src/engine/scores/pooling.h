/* Pooling a series over time. */
#pragma once

#include "engine/scores/table.h"

typedef struct Pooling {
    enum { POOL_MIN, POOL_MAX, POOL_MEAN, POOL_HARMONIC_MEAN, POOL_STDDEV, POOL_PERCENTILE } method;
    double percent;
} Pooling;

VmafxStatus vx_pooling_parse(const char *name, Pooling *pooling, VmafxError *error);

/* The selected frames from `first` to `last` that have a value. */
uint64_t vx_pool_count(const Table *table, const Column *column, uint32_t first, uint32_t last);

/* Pools those; fails if there are none. */
VmafxStatus vx_pool(const Table *table, const Column *column, Pooling pooling, uint32_t first,
                    uint32_t last, double *value, VmafxError *error);
