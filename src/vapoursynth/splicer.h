/*
 * Scores frames that are asked for in any order, from any threads, with one context at a time.
 *
 * The context sees one endless video, spliced from stretches of the clip. A stretch begins with the
 * unscored neighbours of its first frame, and goes on for as long as requests follow each other.
 * Only the clip's own start and end, which temporal metrics treat apart, need a new context.
 */
#pragma once

#include "base/error.h"

typedef struct Splicer Splicer;

typedef struct SplicerSetup {
    int frame_count;
    VmafxNeeds needs;
    const char *const *series;
    size_t series_count;

    /* Starts another context like the first. */
    VmafxStatus (*start)(void *user, VmafxContext **context, VmafxError *error);
    void *user;
} SplicerSetup;

/* A request for one frame's scores. The caller fetches the frames first to end - 1 for it. */
typedef struct Errand {
    int frame;
    int first;
    int end;
    bool alone; /* it counts on no other errand, so it gives scores or fails */

    /* Lends the reference's frame and the distorted one, or neither. */
    VmafxStatus (*lend)(void *user, int frame, VmafxFrame pair[2], VmafxError *error);
    void *user;
} Errand;

/* Takes over the started context. Close the splicer even if this fails. */
VmafxStatus vx_splicer_open(Splicer **result, const SplicerSetup *setup, VmafxContext *context,
                            VmafxError *error);
void vx_splicer_close(Splicer *splicer);

/* Sets `first` and `end`: few frames if a stretch is near, and some ahead if requests are dense. */
void vx_splicer_plan(Splicer *splicer, Errand *errand);

/* `*scores` has a value for each series, and lasts as long as the splicer. If it is NULL, other
 * errands or a failure came between: plan this one again, `alone`. */
VmafxStatus vx_splicer_score(Splicer *splicer, const Errand *errand, const double **scores,
                             VmafxError *error);
