/* One frame on its way through the pipeline, and the work that is done on it. No locking here. */
#pragma once

#include "engine/scores/ledger.h"

/* Picture 0 is the reference; picture 1 + i belongs to input i. */
#define VX_MAX_PICTURES (1 + VMAFX_MAX_INPUTS)

typedef enum Loading {
    LOAD_NOTHING,
    LOAD_CHECK, /* the samples are in place; only their range is unchecked */
    LOAD_FETCH,
} Loading;

/* Where a picture comes from when a GPU does the work. */
typedef enum Route { ROUTE_NONE, ROUTE_HOST, ROUTE_DEVICE } Route;

typedef struct Slot {
    int number; /* in the ring */
    uint32_t index;
    int64_t since_selected; /* frames since the last one that subsampling keeps */
    int64_t until_selected;
    bool any_scored;
    VmafxFrame frames[VX_MAX_PICTURES]; /* `release` is cleared once it has been called */
    Picture pictures[VX_MAX_PICTURES];
    Loading loading[VX_MAX_PICTURES];
    Route routes[VX_MAX_PICTURES];
    Presence presence[VMAFX_MAX_INPUTS];
    uint32_t age[VMAFX_MAX_INPUTS];
    Frames view;
    uint8_t *sums;
    double *values;

    /* The scheduler's. */
    int next_load;
    int loads_left;
    int next_job;
    int next_part;
    int jobs_left;
    int *parts_left; /* of each job */
} Slot;

/* One thread's memory. */
typedef struct Workspace {
    void *scratch;
    uint64_t *part_sums;
} Workspace;

/* On a frame that is not reported, a job runs only for a total, or for a reported frame near it. */
static inline bool vx_slot_runs(const Slot *slot, const Job *job)
{
    const Pass *pass = &job->pass;
    const bool near = slot->since_selected <= pass->frames_after ||
                      slot->until_selected <= pass->frames_before - pass->reference_history;
    return slot->any_scored || (pass->every_frame && (near || pass->metric->aggregate));
}

/* A job on a GPU has one task left on the host: to score its sums. */
static inline int vx_job_parts(const Job *job)
{
    return job->dispatch ? 1 : job->pass.parts;
}

/* Parts of one job may run at the same time. */
void vx_slot_measure(Slot *slot, const Job *job, int part, Workspace *workspace);

/* From the job's complete sums to its values. */
VmafxStatus vx_slot_score(Slot *slot, const Job *job, Workspace *workspace, VmafxError *error);

void vx_slot_release(Slot *slot, int first_picture, int end_picture);
