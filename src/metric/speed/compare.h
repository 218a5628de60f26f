/* From SpEED's small planes to its results. */
#pragma once

#include "metric/speed/plan.h"

VmafxStatus vx_speed_digest(const Pass *pass, uint32_t frame, void *sums, void *scratch,
                            VmafxError *error);
size_t vx_speed_digest_scratch_size(const Pass *pass);
