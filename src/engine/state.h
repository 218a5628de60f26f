/* The inside of a context, for the engine's own files. */
#pragma once

#include "engine/context.h"
#include "engine/lane/lane.h"

struct VmafxContext {
    VmafxConfig config;
    Environment environment;
    Warnings warnings;
    Requests requests;
    const char *names[VX_MAX_SOURCES];
    json_t *provenance[VX_MAX_SOURCES]; /* the whole run's, then each input's; or NULL */
    bool incomplete;
    Arena arena;

    enum { STAGE_REQUESTS, STAGE_FRAMES, STAGE_FINISHED } stage;
    Plan plan;
    Devices devices;
    Crew *crew;
    Lane *lane; /* with its one span, for the frames of vmafx_submit */
    Span span;
    VmafxError outcome; /* of vmafx_finish */
    double began;
    double ended;

    Ledger ledger;
    Book books[];
};
