/* Runs the spans of a comparison, side by side where the inputs allow it. */
#pragma once

#include "comparison/comparison.h"

/* Takes the frames from `first` to `end` to the ledger, and adds what they showed to the inputs'
 * findings. It ends early, with success, once `enough` is set. */
VmafxStatus vx_schedule(Comparison *comparison, Purpose purpose, uint64_t first, uint64_t end,
                        const atomic_bool *enough, VmafxError *error);
