/* Which kernels a plan would launch on a device, found without allocating or compiling anything. */
#pragma once

#include "engine/request/plan.h"
#include "gpu/steps.h"

/* These add to `kernels`. */
void vx_survey_measurement(const Measurement *measurement, Gpu *gpu, GpuSurvey *kernels);
void vx_survey_pictures(const Plan *plan, Gpu *gpu, GpuSurvey *kernels);

/* How many of them, from `first` on, have this price. */
int vx_survey_count(const GpuSurvey *kernels, int first, Gpu *gpu, GpuPrice price);
