#include "vapoursynth/splicer.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "os/thread.h"

/* How far the host's threads may reorder requests that were made in order. */
enum { SLACK = 64 };

/* Recent requests that lie close together. */
typedef struct Trail {
    int first;
    int last;
    int64_t count;
} Trail;

/* A submitted frame whose scores are still in the context. */
typedef struct Pending {
    uint32_t index;
    int frame;
} Pending;

struct Splicer {
    SplicerSetup setup;
    int before;
    int after;

    Mutex lock; /* for the fields down to `context` */
    Condition changed;
    double **scores; /* of each frame; NULL while unknown */
    Trail trail;
    int first_scored; /* of the stretch */
    int cursor;       /* the frame with which it goes on; -1 if there is none */
    int feeders;      /* threads that have frames to submit and await their turn */
    bool taken;       /* a thread has its turn: only it writes the stretch and uses all below */

    VmafxContext *context;
    bool used;
    uint32_t next_index;
    Pending *pending;
    size_t pending_count;
    size_t pending_capacity;
};

VmafxStatus vx_splicer_open(Splicer **result, const SplicerSetup *setup, VmafxContext *context,
                            VmafxError *error)
{
    Splicer *splicer = *result = vx_alloc(sizeof *splicer);
    if (!splicer) {
        vmafx_destroy(context);
        return vx_out_of_memory(error);
    }
    *splicer = (Splicer){.setup = *setup,
                         .before = (int)setup->needs.frames_before,
                         .after = (int)setup->needs.frames_after,
                         .lock = VX_MUTEX,
                         .changed = VX_CONDITION,
                         /* Its pages stay untouched where a long clip is not scored. */
                         .scores = calloc((size_t)setup->frame_count, sizeof(double *)),
                         .cursor = -1,
                         .context = context};
    return splicer->scores ? VMAFX_OK : vx_out_of_memory(error);
}

void vx_splicer_close(Splicer *splicer)
{
    if (!splicer)
        return;
    vmafx_destroy(splicer->context);
    for (int frame = 0; splicer->scores && frame < splicer->setup.frame_count; frame++)
        vx_free(splicer->scores[frame]);
    free((void *)splicer->scores);
    vx_free(splicer->pending);
    vx_condition_free(&splicer->changed);
    vx_mutex_free(&splicer->lock);
    vx_free(splicer);
}

/* How many frames to score unasked: none for sparse requests, soon a full pipeline for dense. */
static int follow_trail(Splicer *splicer, int frame)
{
    Trail *trail = &splicer->trail;
    if (!trail->count || frame < trail->first || abs(frame - trail->last) > SLACK)
        *trail = (Trail){frame, frame, 0};
    trail->last = VX_MAX(trail->last, frame);
    const int64_t length = (int64_t)trail->last - trail->first + 1;
    trail->count = VX_MIN(trail->count + 1, length);
    const int64_t confidence = trail->count - 1 - 2 * (length - trail->count);
    return (int)VX_CLAMP(4 * confidence, 0, (int64_t)splicer->setup.needs.frames_held);
}

static bool goes_on_from(const Splicer *splicer, int first, int frame)
{
    return splicer->cursor >= VX_MAX(first, 0) && frame >= splicer->first_scored;
}

void vx_splicer_plan(Splicer *splicer, Errand *errand)
{
    const int frame = errand->frame;
    vx_lock(&splicer->lock);
    const int ahead = errand->alone ? 0 : follow_trail(splicer, frame);
    int oldest = frame; /* of the requests that are still open */
    while (ahead && oldest > splicer->trail.first && frame - oldest < SLACK &&
           !splicer->scores[oldest - 1])
        oldest--;
    errand->first = VX_MAX(oldest - splicer->before, 0);
    errand->end =
        (int)VX_MIN((int64_t)frame + 1 + splicer->after + ahead, splicer->setup.frame_count);
    const bool known = splicer->scores[frame] != NULL;
    if (!errand->alone && goes_on_from(splicer, known ? frame + 1 : errand->first, frame))
        errand->first = VX_MIN(splicer->cursor, errand->end);
    else if (known)
        errand->first = errand->end;
    vx_unlock(&splicer->lock);
}

static void set_stretch(Splicer *splicer, int first_scored, int cursor)
{
    vx_lock(&splicer->lock);
    splicer->first_scored = first_scored;
    splicer->cursor = cursor;
    vx_unlock(&splicer->lock);
}

/* Takes the scores of pending frames: of all below the index `sure`, and of the complete ones. */
static VmafxStatus harvest(Splicer *splicer, int64_t sure, VmafxError *error)
{
    const SplicerSetup *setup = &splicer->setup;
    while (splicer->pending_count) {
        const Pending oldest = splicer->pending[0];
        double *scores = vx_alloc(setup->series_count * sizeof *scores);
        if (!scores)
            return vx_out_of_memory(error);
        bool complete = true;
        for (size_t i = 0; i < setup->series_count; i++) {
            bool present = false;
            vmafx_read_scores(splicer->context, 0, setup->series[i], oldest.index, 1, &scores[i],
                              &present, NULL);
            complete &= present;
        }
        if (!complete && oldest.index >= sure) {
            vx_free(scores);
            break;
        }
        vx_lock(&splicer->lock);
        if (splicer->scores[oldest.frame])
            vx_free(scores);
        else
            splicer->scores[oldest.frame] = scores;
        vx_wake_all(&splicer->changed);
        vx_unlock(&splicer->lock);
        memmove(splicer->pending, splicer->pending + 1, --splicer->pending_count * sizeof oldest);
    }
    return VMAFX_OK;
}

static VmafxStatus drain(Splicer *splicer, VmafxError *error)
{
    if (!splicer->context)
        return VMAFX_OK;
    VX_TRY(vmafx_wait(splicer->context, error));
    return harvest(splicer, (int64_t)splicer->next_index - splicer->after, error);
}

static void drop_context(Splicer *splicer)
{
    set_stretch(splicer, 0, -1);
    vmafx_destroy(splicer->context);
    splicer->context = NULL;
    splicer->used = false;
    splicer->pending_count = 0;
}

static VmafxStatus begin_stretch(Splicer *splicer, int first, VmafxError *error)
{
    /* The last frames of the old stretch would take the new one's for their neighbours. */
    while (splicer->pending_count &&
           splicer->next_index - splicer->pending[splicer->pending_count - 1].index <=
               (uint32_t)splicer->after)
        splicer->pending_count--;
    if (first == 0 && splicer->before && splicer->used) {
        VX_TRY(drain(splicer, error));
        drop_context(splicer);
    }
    if (!splicer->context)
        VX_TRY(splicer->setup.start(splicer->setup.user, &splicer->context, error));
    if (!splicer->used)
        splicer->next_index = (uint32_t)first; /* so that messages name the clip's own frames */
    splicer->used = true;
    set_stretch(splicer, first ? first + splicer->before : 0, first);
    return VMAFX_OK;
}

static VmafxStatus submit_next(Splicer *splicer, const Errand *errand, VmafxError *error)
{
    const Pending next = {splicer->next_index++, splicer->cursor};
    if (!vx_reserve(&splicer->pending, &splicer->pending_capacity, splicer->pending_count,
                    sizeof next))
        return vx_out_of_memory(error);
    VmafxFrame pair[2];
    VX_TRY(errand->lend(errand->user, next.frame, pair, error));
    pair[1].unscored = next.frame < splicer->first_scored;
    VX_TRY(vmafx_submit(splicer->context, next.index, &pair[0], &(const VmafxFrame *){&pair[1]},
                        error));
    if (!pair[1].unscored)
        splicer->pending[splicer->pending_count++] = next;
    set_stretch(splicer, splicer->first_scored, next.frame + 1);
    return harvest(splicer, 0, error);
}

static VmafxStatus feed(Splicer *splicer, const Errand *errand, VmafxError *error)
{
    if (errand->alone || !goes_on_from(splicer, errand->first, errand->frame)) {
        const bool has_history = errand->first <= VX_MAX(errand->frame - splicer->before, 0);
        if (splicer->scores[errand->frame] || !has_history)
            return VMAFX_OK;
        VX_TRY(begin_stretch(splicer, errand->first, error));
    }
    while (splicer->cursor < errand->end)
        VX_TRY(submit_next(splicer, errand, error));
    if (splicer->after && splicer->cursor == splicer->setup.frame_count) {
        VX_TRY(vmafx_finish(splicer->context, error));
        VX_TRY(harvest(splicer, INT64_MAX, error));
        drop_context(splicer);
    }
    return errand->alone ? drain(splicer, error) : VMAFX_OK;
}

/* Waiting empties the pipeline, so it yields to those who can fill it. False if the frame's scores
 * came meanwhile. */
static bool take_turn(Splicer *splicer, int frame, bool feeds)
{
    vx_lock(&splicer->lock);
    splicer->feeders += feeds;
    while (feeds ? splicer->taken : !splicer->scores[frame] && (splicer->taken || splicer->feeders))
        vx_wait(&splicer->changed, &splicer->lock);
    splicer->feeders -= feeds;
    const bool takes = feeds || !splicer->scores[frame];
    splicer->taken |= takes;
    vx_unlock(&splicer->lock);
    return takes;
}

static void end_turn(Splicer *splicer, VmafxStatus status)
{
    if (status != VMAFX_OK)
        drop_context(splicer);
    vx_lock(&splicer->lock);
    splicer->taken = false;
    vx_wake_all(&splicer->changed);
    vx_unlock(&splicer->lock);
}

VmafxStatus vx_splicer_score(Splicer *splicer, const Errand *errand, const double **scores,
                             VmafxError *error)
{
    VmafxStatus status = VMAFX_OK;
    if (errand->first < errand->end && take_turn(splicer, errand->frame, true)) {
        const bool shared = splicer->used;
        status = feed(splicer, errand, error);
        /* The failure may be another frame's. */
        if (status != VMAFX_OK && errand->alone && shared) {
            drop_context(splicer);
            status = feed(splicer, errand, error);
        }
        end_turn(splicer, status);
    }
    if (status == VMAFX_OK && take_turn(splicer, errand->frame, false))
        end_turn(splicer, drain(splicer, error));
    vx_lock(&splicer->lock);
    *scores = splicer->scores[errand->frame];
    vx_unlock(&splicer->lock);
    return errand->alone ? status : VMAFX_OK;
}
