/* Fixed-point ADM: what the descriptor and the kernels share. */
#pragma once

#include "metric/adm/formula.h"
#include "metric/adm/sensitivity.h"
#include "metric/metric.h"

typedef struct AdmLevel {
    AdmAxis columns;
    AdmAxis rows;
    int term_shift[ADM_BANDS]; /* of each cube of a numerator */
    int row_shift;             /* of each row's sum of those */
    int reference_term_shift;  /* the same for the denominator */
    int reference_row_shift;
} AdmLevel;

/* The options that the numerators' sums depend on. Variants that agree in them share one. */
typedef struct AdmMasking {
    double gain;
    uint32_t weight[ADM_LEVELS][ADM_BANDS];
    int first_level; /* 1 if no variant wants level 0 */
    int pools;       /* 1 if no variant wants aim */
} AdmMasking;

typedef struct AdmPlan {
    AdmLevel level[ADM_LEVELS];
    int masking_count;
    AdmMasking masking[VX_MAX_VARIANTS];
    int masking_of[VX_MAX_VARIANTS];
    Sensitivity sensitivity[VX_MAX_VARIANTS][ADM_LEVELS];
} AdmPlan;

/* A pass's sums are an array of these: the denominator, then each numerator. */
typedef struct AdmSums {
    uint64_t band[ADM_LEVELS][ADM_BANDS];
} AdmSums;

static inline int vx_adm_numerator(const AdmPlan *plan, int input, int masking, int pool)
{
    return 1 + (input * plan->masking_count + masking) * ADM_POOLS + pool;
}

typedef struct AdmForm {
    MeasureFunction *measure;
    size_t (*scratch_size)(const Pass *pass);
} AdmForm;

VX_DECLARE_FORMS(const AdmForm, vx_adm_form);

VmafxStatus vx_adm_plan_gpu(const Pass *pass, GpuProgram *program, VmafxError *error);
