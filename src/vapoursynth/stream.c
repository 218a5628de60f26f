#include "vapoursynth/stream.h"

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

struct Stream {
    StreamSetup setup;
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

VmafxStatus vx_stream_open(Stream **result, const StreamSetup *setup, VmafxContext *context,
                           VmafxError *error)
{
    Stream *stream = *result = vx_alloc(sizeof *stream);
    if (!stream) {
        vmafx_destroy(context);
        return vx_out_of_memory(error);
    }
    *stream = (Stream){.setup = *setup,
                       .before = (int)setup->needs.frames_before,
                       .after = (int)setup->needs.frames_after,
                       .lock = VX_MUTEX,
                       .changed = VX_CONDITION,
                       /* Its pages stay untouched where a long clip is not scored. */
                       .scores = calloc((size_t)setup->frame_count, sizeof(double *)),
                       .cursor = -1,
                       .context = context};
    return stream->scores ? VMAFX_OK : vx_out_of_memory(error);
}

void vx_stream_close(Stream *stream)
{
    if (!stream)
        return;
    vmafx_destroy(stream->context);
    for (int frame = 0; stream->scores && frame < stream->setup.frame_count; frame++)
        vx_free(stream->scores[frame]);
    free((void *)stream->scores);
    vx_free(stream->pending);
    vx_condition_free(&stream->changed);
    vx_mutex_free(&stream->lock);
    vx_free(stream);
}

/* How many frames to score unasked: none for sparse requests, soon a full pipeline for dense. */
static int follow_trail(Stream *stream, int frame)
{
    Trail *trail = &stream->trail;
    if (!trail->count || frame < trail->first || abs(frame - trail->last) > SLACK)
        *trail = (Trail){frame, frame, 0};
    trail->last = VX_MAX(trail->last, frame);
    const int64_t length = (int64_t)trail->last - trail->first + 1;
    trail->count = VX_MIN(trail->count + 1, length);
    const int64_t confidence = trail->count - 1 - 2 * (length - trail->count);
    return (int)VX_CLAMP(4 * confidence, 0, (int64_t)stream->setup.needs.frames_held);
}

static bool goes_on_from(const Stream *stream, int first, int frame)
{
    return stream->cursor >= VX_MAX(first, 0) && frame >= stream->first_scored;
}

void vx_stream_plan(Stream *stream, Errand *errand)
{
    const int frame = errand->frame;
    vx_lock(&stream->lock);
    const int ahead = errand->alone ? 0 : follow_trail(stream, frame);
    int oldest = frame; /* of the requests that are still open */
    while (ahead && oldest > stream->trail.first && frame - oldest < SLACK &&
           !stream->scores[oldest - 1])
        oldest--;
    errand->first = VX_MAX(oldest - stream->before, 0);
    errand->end =
        (int)VX_MIN((int64_t)frame + 1 + stream->after + ahead, stream->setup.frame_count);
    const bool known = stream->scores[frame] != NULL;
    if (!errand->alone && goes_on_from(stream, known ? frame + 1 : errand->first, frame))
        errand->first = VX_MIN(stream->cursor, errand->end);
    else if (known)
        errand->first = errand->end;
    vx_unlock(&stream->lock);
}

static void set_stretch(Stream *stream, int first_scored, int cursor)
{
    vx_lock(&stream->lock);
    stream->first_scored = first_scored;
    stream->cursor = cursor;
    vx_unlock(&stream->lock);
}

/* Takes the scores of pending frames: of all below the index `sure`, and of the complete ones. */
static VmafxStatus harvest(Stream *stream, int64_t sure, VmafxError *error)
{
    const StreamSetup *setup = &stream->setup;
    while (stream->pending_count) {
        const Pending oldest = stream->pending[0];
        double *scores = vx_alloc(setup->series_count * sizeof *scores);
        if (!scores)
            return vx_out_of_memory(error);
        bool complete = true;
        for (size_t i = 0; i < setup->series_count; i++) {
            bool present = false;
            vmafx_read_scores(stream->context, 0, setup->series[i], oldest.index, 1, &scores[i],
                              &present, NULL);
            complete &= present;
        }
        if (!complete && oldest.index >= sure) {
            vx_free(scores);
            break;
        }
        vx_lock(&stream->lock);
        if (stream->scores[oldest.frame])
            vx_free(scores);
        else
            stream->scores[oldest.frame] = scores;
        vx_wake_all(&stream->changed);
        vx_unlock(&stream->lock);
        memmove(stream->pending, stream->pending + 1, --stream->pending_count * sizeof oldest);
    }
    return VMAFX_OK;
}

static VmafxStatus drain(Stream *stream, VmafxError *error)
{
    if (!stream->context)
        return VMAFX_OK;
    VX_TRY(vmafx_wait(stream->context, error));
    return harvest(stream, (int64_t)stream->next_index - stream->after, error);
}

static void drop_context(Stream *stream)
{
    set_stretch(stream, 0, -1);
    vmafx_destroy(stream->context);
    stream->context = NULL;
    stream->used = false;
    stream->pending_count = 0;
}

static VmafxStatus begin_stretch(Stream *stream, int first, VmafxError *error)
{
    /* The last frames of the old stretch would take the new one's for their neighbours. */
    while (stream->pending_count &&
           stream->next_index - stream->pending[stream->pending_count - 1].index <=
               (uint32_t)stream->after)
        stream->pending_count--;
    if (first == 0 && stream->before && stream->used) {
        VX_TRY(drain(stream, error));
        drop_context(stream);
    }
    if (!stream->context)
        VX_TRY(stream->setup.start(stream->setup.user, &stream->context, error));
    if (!stream->used)
        stream->next_index = (uint32_t)first; /* so that messages name the clip's own frames */
    stream->used = true;
    set_stretch(stream, first ? first + stream->before : 0, first);
    return VMAFX_OK;
}

static VmafxStatus submit_next(Stream *stream, const Errand *errand, VmafxError *error)
{
    const Pending next = {stream->next_index++, stream->cursor};
    if (!vx_reserve(&stream->pending, &stream->pending_capacity, stream->pending_count,
                    sizeof next))
        return vx_out_of_memory(error);
    VmafxFrame pair[2];
    VX_TRY(errand->lend(errand->user, next.frame, pair, error));
    pair[1].unscored = next.frame < stream->first_scored;
    VX_TRY(vmafx_submit(stream->context, next.index, &pair[0], &(const VmafxFrame *){&pair[1]},
                        error));
    if (!pair[1].unscored)
        stream->pending[stream->pending_count++] = next;
    set_stretch(stream, stream->first_scored, next.frame + 1);
    return harvest(stream, 0, error);
}

static VmafxStatus feed(Stream *stream, const Errand *errand, VmafxError *error)
{
    if (errand->alone || !goes_on_from(stream, errand->first, errand->frame)) {
        const bool has_history = errand->first <= VX_MAX(errand->frame - stream->before, 0);
        if (stream->scores[errand->frame] || !has_history)
            return VMAFX_OK;
        VX_TRY(begin_stretch(stream, errand->first, error));
    }
    while (stream->cursor < errand->end)
        VX_TRY(submit_next(stream, errand, error));
    if (stream->after && stream->cursor == stream->setup.frame_count) {
        VX_TRY(vmafx_finish(stream->context, error));
        VX_TRY(harvest(stream, INT64_MAX, error));
        drop_context(stream);
    }
    return errand->alone ? drain(stream, error) : VMAFX_OK;
}

/* Waiting empties the pipeline, so it yields to those who can fill it. False if the frame's scores
 * came meanwhile. */
static bool take_turn(Stream *stream, int frame, bool feeds)
{
    vx_lock(&stream->lock);
    stream->feeders += feeds;
    while (feeds ? stream->taken : !stream->scores[frame] && (stream->taken || stream->feeders))
        vx_wait(&stream->changed, &stream->lock);
    stream->feeders -= feeds;
    const bool takes = feeds || !stream->scores[frame];
    stream->taken |= takes;
    vx_unlock(&stream->lock);
    return takes;
}

static void end_turn(Stream *stream, VmafxStatus status)
{
    if (status != VMAFX_OK)
        drop_context(stream);
    vx_lock(&stream->lock);
    stream->taken = false;
    vx_wake_all(&stream->changed);
    vx_unlock(&stream->lock);
}

VmafxStatus vx_stream_score(Stream *stream, const Errand *errand, const double **scores,
                            VmafxError *error)
{
    VmafxStatus status = VMAFX_OK;
    if (errand->first < errand->end && take_turn(stream, errand->frame, true)) {
        const bool shared = stream->used;
        status = feed(stream, errand, error);
        /* The failure may be another frame's. */
        if (status != VMAFX_OK && errand->alone && shared) {
            drop_context(stream);
            status = feed(stream, errand, error);
        }
        end_turn(stream, status);
    }
    if (status == VMAFX_OK && take_turn(stream, errand->frame, false))
        end_turn(stream, drain(stream, error));
    vx_lock(&stream->lock);
    *scores = stream->scores[errand->frame];
    vx_unlock(&stream->lock);
    return errand->alone ? status : VMAFX_OK;
}
