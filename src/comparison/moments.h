/* Fills each input's chronicle: its frames' times and sizes, and from them its segments. */
#pragma once

#include "comparison/track.h"

/* Before a round's first frame. Refuses segments that the inputs cannot give. */
VmafxStatus vx_open_chronicles(Comparison *comparison, VmafxError *error);

/* Notes what the tracks have just read for this index. From any thread. */
VmafxStatus vx_note_moments(Comparison *comparison, const Track *tracks, uint64_t index,
                            VmafxError *error);

/* After the round's last score. */
VmafxStatus vx_close_chronicles(Comparison *comparison, VmafxError *error);
