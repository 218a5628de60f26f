/* What the options say about space: each side's crop, and the size and chroma that are scored. */
#pragma once

#include "comparison/comparison.h"

/* The crops of the containers and of the options, for a pair whose videos are described. */
VmafxStatus vx_choose_crops(const Comparison *comparison, const Input *input, VmafxError *error);

/* Changes the format of the pair's target, once the crops are known. */
VmafxStatus vx_choose_format(const Comparison *comparison, const Input *input, VmafxError *error);

/* Width to height as it is displayed. Samples of no stated shape are square. */
double vx_displayed_shape(const VmafxVideo *video);

/* Whether the first has fewer chroma samples. Grey counts as 4:2:0. */
bool vx_is_coarser(VmafxChroma a, VmafxChroma b);
