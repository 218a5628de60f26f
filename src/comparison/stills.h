/* Reads chosen frames again, as the metrics saw them. */
#pragma once

#include "comparison/loss.h"

/* vmafx_read_stills, and unless `maps` is NULL, a map for each still that is not cropped. */
VmafxStatus vx_read_stills(VmafxContext *context, const VmafxFiles *files, VmafxStill *stills,
                           LossMap *maps, size_t count, VmafxError *error);
