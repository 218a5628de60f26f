/* The steps of a descriptor whose work is done in Rust, by the twin of its name. */
#pragma once

#include "metric/metric.h"
#include "twin/abi.h"

#define VX_TWIN_STEPS                                                                              \
    .plan_size = sizeof(VxRustTwin *), .plan = vx_twin_plan, .digest = vx_twin_digest,             \
    .score = vx_twin_score, .settle = vx_twin_settle, .aggregate = vx_twin_aggregate,              \
    .close = vx_twin_close

VmafxStatus vx_twin_plan(Pass *pass, VmafxError *error);
VmafxStatus vx_twin_digest(const Pass *pass, uint32_t frame, void *sums, void *scratch,
                           VmafxError *error);
void vx_twin_score(const Pass *pass, const void *sums, Subject subject, double *values);
bool vx_twin_settle(const void *options, const Timeline *timeline, double *values);
void vx_twin_aggregate(const Pass *pass, const unsigned __int128 *totals, uint64_t frames,
                       Subject subject, double *values);
void vx_twin_close(Pass *pass);

/* Passes on a failure of the Rust side, or its absence. */
VmafxStatus vx_twin_status(const VxRustError *failure, VmafxError *error);
