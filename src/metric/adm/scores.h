/* From the pooled levels to the scores. adm and float_adm share this. */
#pragma once

#include "metric/adm/geometry.h"
#include "metric/metric.h"

/* The order of either metric's outputs. */
enum {
    ADM_OUT_ADM2,
    ADM_OUT_AIM,
    ADM_OUT_ADM3,
    ADM_OUT_SCALES,
    ADM_OUT_DEBUG_ADM = ADM_OUT_SCALES + ADM_LEVELS,
    ADM_OUT_NUMERATOR,
    ADM_OUT_DENOMINATOR,
    ADM_OUT_LEVEL_PAIRS, /* each level's numerator and denominator */
};

typedef struct AdmPooled {
    float numerator;
    float denominator;
    float aim;
} AdmPooled;

/* What stands for level 0 under adm_skip_scale0. */
#define ADM_SKIPPED_LEVEL ((AdmPooled){.denominator = 1e-10F})

/* Writes every output but adm3. */
void vx_adm_ratios(const AdmPooled levels[ADM_LEVELS], const Format *format, double *values);

static inline double vx_adm3(double adm2, double aim, double detail_weight, double least)
{
    const double blend = adm2 * detail_weight + (1 - aim) * (1 - detail_weight);
    return blend > least ? blend : least;
}
