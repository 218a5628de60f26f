/* The inside of a context, for the engine's own files. */
#pragma once

#include "engine/context.h"
#include "engine/lane/lane.h"

/* What the receipt of one input says beyond the warnings; each may be NULL. */
typedef struct Record {
    json_t *ran; /* once the plan of its run is gone */
    json_t *provenance;
    json_t *restored; /* the whole receipt of a saved result */
} Record;

struct VmafxContext {
    VmafxConfig config;
    Environment environment;
    Warnings warnings;
    Requests requests;
    Record *records; /* the whole context's, then each input's */
    void *kept;      /* see vx_context_keep */
    void (*free_kept)(void *kept);
    bool incomplete;
    Arena arena;

    enum { STAGE_REQUESTS, STAGE_FRAMES, STAGE_FINISHED } stage;
    const char *names[VX_MAX_SOURCES]; /* of the plan's sources */
    Requests suited;                   /* to the videos of this run */
    Plan plan;
    WarmUp warm_up;
    Devices devices;
    Crew *crew;
    Lane *lane; /* with its one span, for the frames of vmafx_submit */
    Span span;
    VmafxError outcome; /* of vmafx_finish */
    bool had_lane;
    double began;
    uint64_t earlier_rows; /* of runs before this one */

    Ledger ledger;
    Book books[];
};

/* Before the plan and the devices go: keeps what they ran for the receipts of their inputs. */
VmafxStatus vx_record_what_ran(VmafxContext *context, VmafxError *error);
