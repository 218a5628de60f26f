/* The inside of a context, for the engine's own files. */
#pragma once

#include <time.h>

#include "engine/context.h"
#include "engine/lane/pipeline.h"

struct VmafxContext {
    VmafxConfig config;
    Environment environment;
    Warnings warnings;
    Requests requests;
    const char *names[VX_MAX_PICTURES];
    json_t *provenance[VX_MAX_PICTURES];   /* the whole run's, then each input's; or NULL */
    json_t *ran_earlier[VMAFX_MAX_INPUTS]; /* for inputs that were scored before a restart */
    bool incomplete;
    Arena arena;

    enum { STAGE_REQUESTS, STAGE_FRAMES, STAGE_FINISHED } stage;
    Plan plan;
    GpuLane *gpu;
    Pipeline *pipeline;
    VmafxError outcome; /* of vmafx_finish */
    uint64_t frames_read;
    struct timespec began;
    struct timespec ended;

    pthread_mutex_t ledger_lock;
    Ledger ledgers[];
};

/* The back ends and the device of the present plan; NULL if out of memory. */
json_t *vx_context_what_ran(const VmafxContext *context);
