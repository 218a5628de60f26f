/* The passes through a group's inputs that their alignment takes. */
#pragma once

#include "comparison/comparison.h"

/* The number of frames that will be scored, as far as the inputs tell; else 0. */
uint64_t vx_expected_frames(Comparison *comparison);

/* Scores the reference's frames from `first` until before `end`, each with the frame that shows it.
 */
VmafxStatus vx_score_aligned(Comparison *comparison, uint64_t first, uint64_t end,
                             VmafxError *error);
