/* Finds where one side of a pair lies in the other: an excerpt, or an encode behind a slate. */
#pragma once

#include "comparison/sides.h"

/* `any_overlay`: the one may be cropped or padded. It leaves `meeting` alone unless it is sure. */
VmafxStatus vx_locate(Sides *sides, bool any_overlay, Meeting *meeting, VmafxError *error);
