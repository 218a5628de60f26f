/* What only a pair's pictures show, as far as it has to be known before scoring: its crop, and
 * where the one side begins in the other. */
#pragma once

#include "comparison/comparison.h"

/* Changes the pair's recipe. A pair whose descriptions agree costs one frame at most. */
VmafxStatus vx_survey(Comparison *comparison, Input *input, VmafxError *error);

/* For a pair that turned out not to correspond: looks for its start, unless that was done already.
 * Only the path changes. */
VmafxStatus vx_survey_again(Comparison *comparison, Input *input, bool *moved, VmafxError *error);
