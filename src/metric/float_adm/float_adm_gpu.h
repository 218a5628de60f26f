/* What float_adm's GPU kernels and their planner share. */
#pragma once

#include "metric/float_adm/formula.h"
#include "metric/gpu_images.h"

/* In either kernel a thread takes a column of the bands, and a group FLOAT_ADM_ROWS rows. */
enum { FLOAT_ADM_THREADS = 256, FLOAT_ADM_ROWS = 8 };

/* The reference's detail bands at one level, which every variant and input reads. */
typedef struct FloatAdmDetails {
    float *values;
    int width;
    int height;
} FloatAdmDetails;

/* Makes the reference's details and, unless `to` is empty, the next level's images; group_z is the
 * side. */
typedef struct FloatAdmBandArguments {
    GpuImages from;
    GpuImages to;
    FloatAdmDetails details;
    Interval columns;
    Interval rows;
} FloatAdmBandArguments;

/* Pools one level for one variant; group_x is the cell and group_z the input. */
typedef struct FloatAdmPoolArguments {
    GpuImages from;
    FloatAdmDetails details;
    AdmAxis columns;
    AdmAxis rows;
    FloatAdmVariant variant;
    int level;
    uint64_t *sums;
} FloatAdmPoolArguments;
