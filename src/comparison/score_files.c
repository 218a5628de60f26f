/* Feeds a context from files. */
#include <inttypes.h>
#include <string.h>

#include "comparison/align.h"

/* A frame while the engine has it. */
typedef struct Loan {
    Job *job;
    Track *track;
    Frame *frame;
    Mark *mark;
    bool direct;
} Loan;

static VmafxStatus read_loan(void *user, void *const data[3], const ptrdiff_t stride[3],
                             VmafxError *error)
{
    Loan *loan = user;
    Conversion *conversion = &loan->track->conversion;
    VX_TRY(vx_convert_frame(conversion, loan->frame, data, stride, error));
    vx_mark_take(loan->mark, (Plane){data[0], stride[0]}, &conversion->to);
    return VMAFX_OK;
}

static void end_loan(void *user)
{
    Loan *loan = user;
    if (loan->direct)
        vx_mark_take(loan->mark, loan->frame->plane[0], &loan->track->conversion.to);
    vx_frame_drop(loan->frame);
    vx_recycler_return(&loan->job->loans, loan);
}

/* What cannot be scored where it lies is read and converted on the engine's threads. */
static bool lend(Job *job, Track *track, uint32_t index, VmafxFrame *lent)
{
    Loan *loan = vx_recycler_take(&job->loans);
    if (!loan)
        return false;
    Frame *frame = vx_frame_hold(track->frame);
    *loan = (Loan){.job = job,
                   .track = track,
                   .frame = frame,
                   .mark = vx_align_mark(job, track, index),
                   .direct = track->conversion.identity && frame->plane[0].data};
    lent->release = end_loan;
    lent->user = loan;
    if (!loan->direct) {
        lent->read = read_loan;
        return true;
    }
    for (int plane = 0; plane < 3; plane++) {
        lent->data[plane] = frame->plane[plane].data;
        lent->stride[plane] = frame->plane[plane].stride;
    }
    return true;
}

/* `frames` has a size for each track that takes part. */
static VmafxStatus submit(Job *job, uint32_t index, VmafxFrame *frames, VmafxError *error)
{
    const VmafxFrame *given[VX_MAX_STREAMS] = {0};
    for (size_t i = 0; i < job->track_count; i++) {
        Track *track = &job->tracks[i];
        if (!frames[i].size)
            continue;
        if (!lend(job, track, index, &frames[i])) {
            while (i--) {
                if (frames[i].size)
                    end_loan(frames[i].user);
            }
            return vx_out_of_memory(error);
        }
        given[track->input + 1] = &frames[i];
        track->scored += !frames[i].unscored;
    }
    return vmafx_submit(job->context, index, given[0], given + 1, error);
}

static bool in_range(const Job *job, uint64_t index)
{
    return index >= job->files.first_frame &&
           (!job->files.end_frame || index < job->files.end_frame);
}

static void warn_of_length(Job *job, const Track *track, const Track *shorter)
{
    const Track *longer = shorter == track ? job->tracks : track;
    job->uneven = true;
    vx_warn(vx_context_warnings(job->context), track->input, "length",
            "\"%s\" ended before \"%s\". Only the %" PRIu64 " frames that both have are compared",
            shorter->source.name, longer->source.name, track->scored);
}

/* Reads a track's frame for reference frame `index`, and gives `lent` a size if it takes part. */
static VmafxStatus pair(Job *job, Track *track, uint64_t index, VmafxFrame *lent, VmafxError *error)
{
    const bool has_reference = !job->reference || !job->reference->ended;
    uint64_t own_index;
    Frame *frame;
    if (!vx_aligned_index(track, index, &own_index)) {
        /* The frame before stands in for a dropped one, so that the reference's motion runs on. */
        track->left = !has_reference;
        if (track->segment) /* a range may begin here */
            VX_TRY(vx_track_frame(track, (uint64_t)track->path[track->segment].start - 1, &frame,
                                  error));
        if (track->frame && has_reference)
            *lent = VMAFX_INIT(VmafxFrame, .unscored = true);
        return VMAFX_OK;
    }
    VX_TRY(vx_track_frame(track, own_index, &frame, error));
    track->left = !frame || !has_reference;
    if (!track->left)
        *lent = VMAFX_INIT(VmafxFrame, .unscored = !in_range(job, index));
    else if ((frame || has_reference) && in_range(job, index) && track->scored && job->reference)
        warn_of_length(job, track, frame ? job->tracks : track);
    return VMAFX_OK;
}

/* Scores one reference frame. `more` is false at the end. */
static VmafxStatus step(Job *job, uint32_t index, bool *more, VmafxError *error)
{
    VmafxFrame frames[VX_MAX_STREAMS];
    Frame *reference;
    if (job->reference)
        VX_TRY(vx_track_frame(job->reference, index, &reference, error));
    frames[0] = VMAFX_INIT(VmafxFrame, .unscored = false);
    bool paired = false;
    *more = false;
    for (size_t i = job->reference != NULL; i < job->track_count; i++) {
        frames[i].size = 0;
        if (!job->tracks[i].left)
            VX_TRY(pair(job, &job->tracks[i], index, &frames[i], error));
        *more |= !job->tracks[i].left;
        paired |= frames[i].size > 0;
    }
    if (!*more || !paired)
        return VMAFX_OK;
    VX_TRY(submit(job, index, frames, error));
    job->done += in_range(job, index);
    return vx_align_advance(job, index, error);
}

static VmafxStatus refuse_unscored(const Job *job, VmafxError *error)
{
    for (const Track *track = job->distorted; track < job->end; track++) {
        if (track->scored)
            continue;
        const Source *source = track->ended ? &track->source : &job->tracks[0].source;
        if (!track->ended && !job->tracks[0].ended)
            return vx_fail(error, VMAFX_ERROR_FRAME, "the limits leave no frame of \"%s\" to score",
                           track->source.name);
        return vx_fail(error, VMAFX_ERROR_FRAME,
                       "no frame to score: \"%s\" has %" PRIu64 " frames%s", source->name,
                       source->frames_read,
                       source->frames_read ? ", which all lie before the first one asked for"
                                           : ". Check the step that writes it");
    }
    return VMAFX_OK;
}

static VmafxStatus feed(Job *job, VmafxError *error)
{
    const VmafxFiles *files = &job->files;
    uint64_t end = files->frame_limit ? files->frame_limit : UINT32_MAX;
    if (files->end_frame)
        end = VX_MIN(end, (uint64_t)files->end_frame + job->needs.frames_after);
    const uint32_t first =
        files->first_frame - VX_MIN(files->first_frame, job->needs.frames_before);
    if (job->align == ALIGN_CHECK)
        VX_TRY(vx_align_begin(job, first, error));
    bool more = true;
    for (uint64_t index = first; more && index < end; index++) {
        VX_TRY(step(job, (uint32_t)index, &more, error));
        VX_TRY(vx_streams_check(&job->streams, error));
    }
    return refuse_unscored(job, error);
}

/* The number of frames that will be scored, as far as the inputs tell; else 0. */
static uint64_t expected_frames(const Job *job)
{
    const VmafxFiles *files = &job->files;
    uint64_t counts[2] = {
        job->reference ? 0 : UINT64_MAX}; /* of the reference, and of the longest distorted input */
    for (size_t i = 0; i < job->track_count; i++) {
        const uint64_t count = job->tracks[i].source.video.frame_count;
        const uint64_t left = count ? count - VX_MIN(count, job->tracks[i].skip) : UINT64_MAX;
        const bool distorted = &job->tracks[i] != job->reference;
        counts[distorted] = VX_MAX(counts[distorted], left);
    }
    uint64_t end = VX_MIN(counts[0], counts[1]);
    if (files->frame_limit)
        end = VX_MIN(end, files->frame_limit);
    if (files->end_frame)
        end = VX_MIN(end, files->end_frame);
    return end == UINT64_MAX ? 0 : end - VX_MIN(end, files->first_frame);
}

static VmafxStatus prepare(Job *job, VmafxError *error)
{
    if (!job->reference && job->needs.reference_planes)
        return vx_fail(error, VMAFX_ERROR_USAGE,
                       "a model or feature reads the reference, but none is given: name it, or ask "
                       "only for measures that need none, such as cambi");
    vx_recycler_init(&job->loans, sizeof(Loan));
    for (const Track *track = job->tracks; track < job->end; track++)
        VX_TRY(vx_context_name_source(job->context, track->input, track->source.name, error));
    if (job->align == ALIGN_AUTO) {
        VX_TRY(vx_job_prepare(job, &(VmafxNeeds){0}, error));
        VX_TRY(vx_align_ahead(job, error));
        VX_TRY(vx_job_rewind(job, error));
    }
    VX_TRY(vx_job_prepare(job, &job->needs, error));
    vx_job_check(job);
    return VMAFX_OK;
}

static VmafxStatus run(Job *job, VmafxError *error)
{
    job->total = expected_frames(job);
    job->needs.size = sizeof job->needs;
    VmafxStatus status = vmafx_start(job->context, &job->format, job->total, &job->needs, error);
    if (status == VMAFX_ERROR_FRAME)
        vx_prefix_error(error, "\"%s\"", job->tracks[0].source.name);
    VX_TRY(status);

    status = prepare(job, error);
    if (status == VMAFX_OK)
        status = feed(job, error);
    /* Ctrl-C also ends the writer of a pipe, in the middle of a frame. */
    if (status != VMAFX_OK && vx_streams_check(&job->streams, error) != VMAFX_OK)
        status = VMAFX_ERROR_CANCELLED;
    if (status != VMAFX_OK)
        vx_context_mark_incomplete(job->context);

    /* Whatever went wrong, the engine must give the frames back. */
    if (status != VMAFX_OK && status != VMAFX_ERROR_CANCELLED) {
        vmafx_finish(job->context, NULL);
        return status;
    }
    VX_TRY(vmafx_finish(job->context, error));
    vx_job_check_frames(job);
    if (status == VMAFX_OK)
        VX_TRY(vx_align_end(job, error));
    VX_TRY(vx_job_record(job, error));
    return status;
}

/* A pass has one format. So that each input gets the scores it would get alone, those that need
 * another format get a pass of their own. */
static size_t plan_passes(const Job *job, uint32_t passes[VMAFX_MAX_INPUTS])
{
    VmafxFormat formats[VMAFX_MAX_INPUTS];
    size_t count = 0;
    bool reopens = job->tracks[0].source.stream->reopens;
    for (const Track *track = job->distorted; track < job->end; track++) {
        formats[count] = vx_format_alone(job, track);
        passes[count] = 0;
        size_t pass = 0;
        while (memcmp(&formats[pass], &formats[count], sizeof *formats) != 0)
            pass++;
        passes[pass] |= 1U << track->input;
        count += pass == count;
        reopens &= track->source.stream->reopens;
    }
    if (count == 1 || reopens)
        return count;
    vx_warn(vx_context_warnings(job->context), VX_WHOLE_RUN, "mixed_formats",
            "the distorted inputs differ in format and a pipe can be read only once, so all are "
            "scored as %ux%u at %u bits. Alone, some would score differently",
            job->format.width, job->format.height, job->format.depth);
    return 1;
}

VmafxStatus vmafx_score_files(VmafxContext *context, const VmafxFiles *files, VmafxError *error)
{
    Job *job;
    uint32_t passes[VMAFX_MAX_INPUTS];
    VmafxStatus status = vx_job_open(&job, context, files, UINT32_MAX, error);
    const size_t count = status == VMAFX_OK ? plan_passes(job, passes) : 0;
    for (size_t i = 0; i < count && status == VMAFX_OK; i++) {
        if (i)
            status = vx_context_restart(context, passes[i - 1], error);
        if (count > 1 && status == VMAFX_OK) {
            vx_job_close(job);
            status = vx_job_open(&job, context, files, passes[i], error);
        }
        if (status == VMAFX_OK)
            status = run(job, error);
    }
    vx_job_close(job);
    return status;
}
