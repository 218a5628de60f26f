/* Makes each pair comparable: fills in the recipes, before anything is planned. */
#pragma once

#include "comparison/comparison.h"

/* For every input that is wanted. Whatever is wrong with an option or a file's head shows here. */
VmafxStatus vx_prepare_pairs(Comparison *comparison, VmafxError *error);
