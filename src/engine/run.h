/* A run with lanes of its caller's own: vx_run_begin, lanes and spans, then vmafx_finish. */
#pragma once

#include "engine/lane/lane.h"

typedef struct RunSetup {
    const VmafxVideo *videos[VX_MAX_SOURCES]; /* the reference's may be NULL */
    ScaleMethod scale;
    bool as_given; /* see PlanSetup */
    bool signs;
    uint64_t frame_count; /* these three: see DeviceWish */
    double decoding_seconds;
    bool insists_on_gpu;
} RunSetup;

/* What a run has once it has begun. It lives as long as the context. */
typedef struct Run {
    Plan *plan;
    Devices *devices;
    Crew *crew;
    Ledger *ledger;
} Run;

/* Plans, opens the devices and starts the threads. */
VmafxStatus vx_run_begin(VmafxContext *context, const RunSetup *setup, Run *run, VmafxError *error);

/* For vx_lane_close, even if it fails, and before vmafx_finish. From any thread. */
VmafxStatus vx_run_open_lane(VmafxContext *context, LaneShape shape, Lane **lane,
                             VmafxError *error);

/* After a GPU could not give the run its first lane, with no lane open. Under "auto" the run goes
 * on with the CPU, and a warning; else the failure stands. */
VmafxStatus vx_run_give_up_gpu(VmafxContext *context, const VmafxError *cause, VmafxError *error);

/* Before vmafx_finish, which then completes no score and repeats this failure. */
void vx_run_fail(VmafxContext *context, const VmafxError *cause);
