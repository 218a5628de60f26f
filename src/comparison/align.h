/* Finds how the inputs' frames pair, from the signatures in a run's rows. */
#pragma once

#include "comparison/comparison.h"

typedef struct Alignment Alignment;

/* Watches the rows from `first_frame` on, whether they are scored or only signed. An input that
 * follows a path must have a plain offset. Free it even if this fails. */
VmafxStatus vx_align_begin(Alignment **result, Comparison *comparison, uint64_t first_frame,
                           VmafxError *error);

/* Only for "auto": set once an input seems to have left its offset, and once further rows would
 * tell nothing. */
const atomic_bool *vx_align_has_strayed(const Alignment *alignment);
const atomic_bool *vx_align_is_done(const Alignment *alignment);

/* After the last row. */
VmafxStatus vx_align_end(Alignment *alignment, VmafxError *error);

/* Whether the input's start may lie out of reach. */
bool vx_align_is_lost(const Alignment *alignment, const Input *input);

/* Gives each input its path, and says what was found. Returns whether any now pairs otherwise. */
bool vx_align_announce(Alignment *alignment);
void vx_align_free(Alignment *alignment);
