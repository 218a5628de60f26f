/* The filters that make an interlaced or telecined reference as progressive as its encode. */
#pragma once

#include "comparison/comparison.h"

/* Whether the encode's rate is the one that undoing telecine or interlacing would give. */
bool vx_rates_suggest_fields(const VmafxVideo *reference, const VmafxVideo *distorted);

/* A GroupStep. All inputs can seek. */
VmafxStatus vx_choose_deinterlacers(Comparison *comparison, VmafxError *error);
