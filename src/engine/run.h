/* A run with lanes of its caller's own: vx_run_begin, lanes and spans, vx_run_end. Further runs, or
 * rounds, may follow for other inputs; then vmafx_finish. */
#pragma once

#include "engine/lane/lane.h"

typedef struct RunSetup {
    int inputs;
    int numbers[VMAFX_MAX_INPUTS];            /* the context's, for each input of this run */
    const VmafxVideo *videos[VX_MAX_SOURCES]; /* the reference's may be NULL */
    SourceFacts facts[VX_MAX_SOURCES];
    const Target *targets[VMAFX_MAX_INPUTS]; /* see PlanSetup */
    VmafxSpelling spelling;
    Screen screen;
    ScaleMethod scale;
    bool as_given; /* see PlanSetup */
    bool signs;
    bool signs_unselected;
    bool is_excerpt;      /* the videos may have frames before and after those counted */
    uint64_t frame_count; /* these three: see DeviceWish */
    double decoding_seconds;
    bool insists_on_gpu;
} RunSetup;

/* What a run has once it has begun. It lasts until the next one begins. */
typedef struct Run {
    const Requests *requests;
    Plan *plan;
    Devices *devices;
    Crew *crew;
    Ledger *ledger;
} Run;

VmafxStatus vx_run_check_unstarted(const VmafxContext *context, VmafxError *error);
/* Starts the GPU ahead of vx_run_begin, if the run is likely to take one. */
void vx_run_warm_up(VmafxContext *context, bool is_long);

/* Plans, opens the devices and starts the threads. */
VmafxStatus vx_run_begin(VmafxContext *context, const RunSetup *setup, Run *run, VmafxError *error);

/* Takes back a run that has read no frame. */
void vx_run_withdraw(VmafxContext *context);

/* Writes the last scores of its inputs. After all lanes are closed. */
VmafxStatus vx_run_end(VmafxContext *context, VmafxError *error);

/* For vx_lane_close, even if it fails, and before vx_run_end. From any thread. */
VmafxStatus vx_run_open_lane(VmafxContext *context, LaneShape shape, Lane **lane,
                             VmafxError *error);

/* After a GPU could not give the run its first lane, with no lane open. Under "auto" the run goes
 * on with the CPU, and a warning; else the failure stands. */
VmafxStatus vx_run_give_up_gpu(VmafxContext *context, const VmafxError *cause, VmafxError *error);

/* Before vx_run_end, which then completes no score and repeats this failure. */
void vx_run_fail(VmafxContext *context, const VmafxError *cause);
