/* What the options say about time: where each side starts, its pace, and the range. */
#pragma once

#include "comparison/comparison.h"

/* Fills in the skips and the paces of a pair whose videos are described. */
VmafxStatus vx_choose_timing(Comparison *comparison, const Input *input, VmafxError *error);

/* Turns a range by the clock into the group's `first_frame` and `end_frame`. */
VmafxStatus vx_choose_range(Comparison *comparison, VmafxError *error);

/* Refuses an input that states no frame rate, for the sake of that option. */
VmafxStatus vx_need_clock(const Settings *settings, const Input *input, const char *option,
                          VmafxError *error);

/* Known rates that differ by more than their rounding. */
bool vx_rates_differ(VmafxRatio reference, VmafxRatio distorted);
