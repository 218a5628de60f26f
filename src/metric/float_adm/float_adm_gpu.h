/* What float_adm's GPU kernels and their planner share. */
#pragma once

#include "metric/float_adm/formula.h"
#include "metric/gpu_images.h"

/* In either kernel a thread takes a column of the bands, and a group FLOAT_ADM_ROWS rows. */
enum { FLOAT_ADM_THREADS = 256, FLOAT_ADM_ROWS = 8 };

/* Makes the next level's images; group_z is the side. */
typedef struct FloatAdmLowArguments {
    GpuImages from;
    GpuImages to;
    Span columns;
    Span rows;
} FloatAdmLowArguments;

/* Pools one level for one variant; group_x is the cell and group_z the input. */
typedef struct FloatAdmPoolArguments {
    GpuImages from;
    AdmAxis columns;
    AdmAxis rows;
    FloatAdmVariant variant;
    int level;
    uint64_t *sums;
} FloatAdmPoolArguments;
