#include "comparison/align.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/text.h"

struct Mark {
    Signature signature;
    int64_t index;
    atomic_bool taken;
};

typedef struct Watch {
    Mark *marks; /* a ring */
    int64_t end; /* of the frames that got a mark */
    int64_t next;
    Matcher matcher;
} Watch;

struct Alignment {
    Watch watches[VX_MAX_STREAMS];
    Arena arena;
    int64_t first;
    int64_t ring;
    int64_t lag; /* after so many more frames, the engine has released one */
    uint8_t *luma;
};

/* Another rate for the same time, which a merely wrong tag would not give. */
static bool is_retimed(const Video *reference, const Video *distorted)
{
    if (!reference->frame_rate || !reference->frame_count || !distorted->frame_rate)
        return false;
    const double rates = distorted->frame_rate / reference->frame_rate;
    const double counts = (double)distorted->frame_count / (double)reference->frame_count;
    return fabs(rates - 1) > 0.1 && fabs(counts / rates - 1) < 0.05;
}

VmafxStatus vx_align_begin(Job *job, uint64_t first_frame, VmafxError *error)
{
    Alignment *alignment = job->alignment = vx_alloc(sizeof *alignment);
    if (!alignment)
        return vx_out_of_memory(error);
    alignment->first = (int64_t)first_frame;
    alignment->lag = job->needs.frames_held + 1;
    alignment->ring = MATCH_STATES + MATCH_REACH + 2 * alignment->lag;
    for (size_t i = 0; i < job->track_count; i++) {
        Watch *watch = &alignment->watches[i];
        watch->end = watch->next = alignment->first;
        watch->marks = vx_arena_alloc(&alignment->arena, (size_t)alignment->ring * sizeof(Mark));
        if (!watch->marks)
            return vx_out_of_memory(error);
        vx_matcher_init(&watch->matcher, alignment->first,
                        is_retimed(&job->tracks[0].source.video, &job->tracks[i].source.video));
    }
    return VMAFX_OK;
}

void vx_align_free(Job *job)
{
    Alignment *alignment = job->alignment;
    if (!alignment)
        return;
    for (size_t i = 0; i < job->track_count; i++)
        vx_matcher_free(&alignment->watches[i].matcher);
    vx_arena_free(&alignment->arena);
    vx_free(alignment);
    job->alignment = NULL;
}

static Watch *watch_of(const Job *job, const Track *track)
{
    return &job->alignment->watches[track - job->tracks];
}

static Mark *new_mark(const Job *job, const Track *track, int64_t index)
{
    Watch *watch = watch_of(job, track);
    Mark *mark = &watch->marks[index % job->alignment->ring];
    mark->taken = false;
    mark->index = index;
    watch->end = index + 1;
    return mark;
}

Mark *vx_align_mark(Job *job, const Track *track, uint64_t index)
{
    if (!job->alignment)
        return NULL;
    Mark *mark = new_mark(job, track, (int64_t)index);
    /* Frames that subsampling leaves unread stay unread. */
    const bool selected = index % vx_context_config(job->context)->subsample == 0;
    return selected || (track == job->tracks && job->needs.frames_before) ? mark : NULL;
}

void vx_mark_take(Mark *mark, Plane luma, const Format *format)
{
    if (mark && luma.data && vx_sign_luma(&mark->signature, luma, format))
        mark->taken = true;
}

static const Signature *signature_at(const Alignment *alignment, const Watch *watch, int64_t index)
{
    const Mark *mark = &watch->marks[index % alignment->ring];
    return mark->taken && mark->index == index ? &mark->signature : NULL;
}

/* Matches an input's next frame. */
static VmafxStatus match(Alignment *alignment, Watch *watch, VmafxError *error)
{
    const Watch *reference = alignment->watches;
    const int64_t frame = watch->next++;
    const Signature *signature = signature_at(alignment, watch, frame);
    if (!signature || reference->end == alignment->first)
        return VMAFX_OK;
    const Signature *candidates[MATCH_STATES];
    for (int i = 0; i < MATCH_STATES; i++) {
        const int64_t index = frame + watch->matcher.centre - MATCH_REACH + i;
        candidates[i] = signature_at(alignment, reference,
                                     VX_CLAMP(index, alignment->first, reference->end - 1));
    }
    return vx_matcher_step(&watch->matcher, frame, signature, candidates, reference->end)
               ? VMAFX_OK
               : vx_out_of_memory(error);
}

static VmafxStatus match_until(Job *job, int64_t end, VmafxError *error)
{
    for (size_t i = 1; i < job->track_count; i++) {
        Watch *watch = &job->alignment->watches[i];
        while (watch->next < VX_MIN(end, watch->end))
            VX_TRY(match(job->alignment, watch, error));
    }
    return VMAFX_OK;
}

VmafxStatus vx_align_advance(Job *job, uint64_t index, VmafxError *error)
{
    if (!job->alignment)
        return VMAFX_OK;
    return match_until(job, (int64_t)index - job->alignment->lag - MATCH_REACH, error);
}

/* Reads and marks a track's next frame, on this thread. Sets `got` unless the track has ended. */
static VmafxStatus mark_next(Job *job, Track *track, bool *got, VmafxError *error)
{
    Alignment *alignment = job->alignment;
    const Format *format = &track->conversion.to;
    const int64_t index = watch_of(job, track)->end;
    Frame *frame;
    *got = false;
    VX_TRY(vx_streams_check(&job->streams, error));
    VX_TRY(vx_track_frame(track, (uint64_t)index, &frame, error));
    if (!frame)
        return VMAFX_OK;
    Plane luma = frame->plane[0];
    if (!track->conversion.identity || !luma.data) {
        luma.stride = (ptrdiff_t)vx_row_bytes(format, 0);
        if (!alignment->luma)
            alignment->luma =
                vx_arena_alloc(&alignment->arena, (size_t)luma.stride * (size_t)format->height[0]);
        if (!alignment->luma)
            return vx_out_of_memory(error);
        luma.data = alignment->luma;
        VX_TRY(vx_convert_frame(&track->conversion, frame, (void *const[3]){alignment->luma},
                                (ptrdiff_t[3]){luma.stride}, error));
    }
    vx_mark_take(new_mark(job, track, index), luma, format);
    *got = true;
    return VMAFX_OK;
}

static size_t describe_change(char *text, size_t size, const Segment *segment, int64_t before)
{
    const int64_t change = segment->offset - before;
    const int64_t count = llabs(change);
    return vx_format(text, size, "at frame %" PRId64 ", %" PRId64 " %s %s (offset %+" PRId64 "); ",
                     segment->start, count, count == 1 ? "frame is" : "frames are",
                     change > 0 ? "dropped" : "repeated or inserted", segment->offset);
}

static void warn_of_path(const Job *job, const Track *track)
{
    enum { LISTED = 4 };
    const Segment *path = track->path;
    char text[600] = "";
    size_t length = 0;
    if (path->offset)
        length = vx_format(text, sizeof text,
                           "from frame %" PRId64 " on it has the offset %+" PRId64
                           " (its frame %" PRId64 " shows the reference's frame %" PRId64 "); ",
                           path->start, path->offset, path->start + VX_MAX(-path->offset, 0),
                           path->start + VX_MAX(path->offset, 0));
    for (size_t i = 1; i < VX_MIN(track->path_length, LISTED); i++)
        length +=
            describe_change(text + length, sizeof text - length, &path[i], path[i - 1].offset);
    if (track->path_length > LISTED)
        length += vx_format(text + length, sizeof text - length, "more changes follow; ");
    if (length)
        vx_warn(vx_context_warnings(job->context), track->input, "misaligned",
                "\"%s\" is out of step with the reference: %.*s. %s", track->source.name,
                (int)length - 2, text,
                job->align == ALIGN_AUTO
                    ? "This was corrected: only the frames that both have are scored"
                    : "The score is too low: use --align auto");
}

static VmafxStatus conclude(Job *job, VmafxError *error)
{
    for (size_t i = 1; i < job->track_count; i++) {
        Track *track = &job->tracks[i];
        track->path = vx_matcher_path(&job->alignment->watches[i].matcher, &track->path_length);
        if (!track->path)
            return vx_out_of_memory(error);
        warn_of_path(job, track);
    }
    vx_align_free(job);
    return VMAFX_OK;
}

VmafxStatus vx_align_end(Job *job, VmafxError *error)
{
    if (!job->alignment)
        return VMAFX_OK;
    /* After a large offset, the frames that match lie beyond the end of the shorter input. */
    const int64_t end = job->alignment->watches[0].end;
    VX_TRY(match_until(job, end - MATCH_REACH, error));
    for (Track *track = job->tracks; job->uneven && track < job->end; track++) {
        bool got = true;
        for (int i = 0; got && i < MATCH_REACH; i++)
            (void)mark_next(job, track, &got, NULL); /* these frames are not scored */
    }
    VX_TRY(match_until(job, INT64_MAX, error));
    return conclude(job, error);
}

/* Matches an input's frames as far as the reference frames that were read allow. */
static VmafxStatus catch_up(Job *job, Track *track, bool reference_ended, VmafxError *error)
{
    Alignment *alignment = job->alignment;
    Watch *watch = watch_of(job, track);
    const int64_t reach = reference_ended ? -MATCH_REACH : MATCH_REACH;
    while (!track->ended &&
           watch->next + watch->matcher.centre + reach <= alignment->watches->end) {
        bool got;
        VX_TRY(mark_next(job, track, &got, error));
        if (got)
            VX_TRY(match(alignment, watch, error));
        vx_matcher_follow(&watch->matcher);
    }
    return VMAFX_OK;
}

VmafxStatus vx_align_ahead(Job *job, VmafxError *error)
{
    VX_TRY(vx_align_begin(job, 0, error));
    const int64_t limit = job->files.frame_limit;
    for (bool more = true; more;) {
        VX_TRY(mark_next(job, job->tracks, &more, error));
        more &= !limit || job->alignment->watches->end < limit + MATCH_REACH;
        bool wanted = false;
        for (Track *track = job->distorted; track < job->end; track++) {
            VX_TRY(catch_up(job, track, !more, error));
            wanted |= !track->ended;
        }
        more &= wanted;
    }
    return conclude(job, error);
}

bool vx_aligned_index(Track *track, uint64_t index, uint64_t *own_index)
{
    *own_index = index;
    if (!track->path)
        return true;
    const Segment *segment = &track->path[track->segment];
    while (track->segment + 1 < track->path_length &&
           (int64_t)index - segment->offset >= segment[1].start)
        segment = &track->path[++track->segment];
    *own_index = (uint64_t)((int64_t)index - segment->offset);
    return (int64_t)index - segment->offset >= segment->start;
}
