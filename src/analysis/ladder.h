/* Groups of encodes, their convex hulls, and the BD-rates between those. */
#pragma once

#include "analysis/study.h"

/* Refuses a grouping that is ill-formed, and an anchor without one. */
VmafxStatus vx_ladder_check(const Study *study, VmafxError *error);

/* By one series: {"inputs": [{group, hull}], "groups": {NAME: {hull, bd_rate, reason}}, "common":
 * {NAME: [lowest, highest]}}, where the last are the scores that a BD-rate covers. Without a
 * grouping, there is the one group "all". NULL if out of memory. */
json_t *vx_ladder_json(const Study *study, const VmafxSeries *series);

/* Once the groups are known. */
VmafxStatus vx_ladder_check_anchor(const Study *study, json_t *groups, VmafxError *error);
