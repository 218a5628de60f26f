/* Finds how the inputs' frames pair, from the signatures in a run's rows. */
#pragma once

#include "comparison/comparison.h"

typedef struct Alignment Alignment;

/* Watches the rows from `first_frame` on: for "check" those that are scored, and for "auto" those
 * of a pass that only signs. Free it even if this fails. */
VmafxStatus vx_align_begin(Alignment **alignment, Comparison *comparison, uint64_t first_frame,
                           VmafxError *error);

/* Set once further rows would tell nothing; only for "auto". */
const atomic_bool *vx_align_is_done(const Alignment *alignment);

/* After the last row: gives each input its path, and warns of what it found. */
VmafxStatus vx_align_end(Alignment *alignment, VmafxError *error);
void vx_align_free(Alignment *alignment);
