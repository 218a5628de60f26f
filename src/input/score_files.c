/* Feeds a context from files. */
#include <inttypes.h>

#include "input/job.h"

/* A frame while the engine has it. */
typedef struct Loan {
    Job *job;
    Track *track;
    Frame *frame;
} Loan;

static VmafxStatus read_loan(void *user, void *const data[3], const ptrdiff_t stride[3],
                             VmafxError *error)
{
    Loan *loan = user;
    return vx_convert(&loan->track->conversion, loan->frame, data, stride, error);
}

static void end_loan(void *user)
{
    Loan *loan = user;
    vx_frame_drop(loan->frame);
    vx_recycler_return(&loan->job->loans, loan);
}

/* What cannot be scored where it lies is read and converted on the engine's threads. */
static bool lend(Job *job, Track *track, VmafxFrame *lent)
{
    Loan *loan = vx_recycler_take(&job->loans);
    if (!loan)
        return false;
    Frame *frame = vx_frame_hold(track->frame);
    *loan = (Loan){.job = job, .track = track, .frame = frame};
    lent->release = end_loan;
    lent->user = loan;
    if (!track->conversion.identity || !frame->plane[0].data) {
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
        if (!frames[i].size)
            continue;
        if (!lend(job, &job->tracks[i], &frames[i])) {
            while (i--) {
                if (given[i])
                    end_loan(given[i]->user);
            }
            return vx_out_of_memory(error);
        }
        given[i] = &frames[i];
        job->tracks[i].scored += !frames[i].unscored;
    }
    return vmafx_submit(job->context, index, given[0], given + 1, error);
}

static void warn_of_length(const Job *job, const Track *track, const Track *shorter, uint64_t index)
{
    const Track *longer = shorter == track ? job->tracks : track;
    vx_warn(vx_context_warnings(job->context), track->input, "length",
            "\"%s\" ended before \"%s\". Only the first %" PRIu64 " frames are compared",
            shorter->source.name, longer->source.name, index);
}

/* Reads the frames that go with reference frame `index`. `more` is false at the end. */
static VmafxStatus gather(Job *job, uint64_t index, VmafxFrame *frames, bool *more,
                          VmafxError *error)
{
    const VmafxFiles *files = &job->files;
    const bool wanted =
        index >= files->first_frame && (!files->end_frame || index < files->end_frame);
    Frame *reference;
    VX_TRY(vx_track_frame(job->tracks, index, &reference, error));
    frames[0] = VMAFX_INIT(VmafxFrame, .unscored = false);
    *more = false;
    for (size_t i = 1; i < job->track_count; i++) {
        Track *track = &job->tracks[i];
        frames[i].size = 0;
        if (track->left)
            continue;
        Frame *frame;
        VX_TRY(vx_track_frame(track, index, &frame, error));
        track->left = !frame || !reference;
        if (!track->left)
            frames[i] = VMAFX_INIT(VmafxFrame, .unscored = !wanted);
        else if ((frame || reference) && wanted && track->scored)
            warn_of_length(job, track, frame ? job->tracks : track, index);
        *more |= !track->left;
    }
    return VMAFX_OK;
}

static VmafxStatus refuse_unscored(const Job *job, VmafxError *error)
{
    for (const Track *track = job->tracks + 1; track < job->tracks + job->track_count; track++) {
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
    for (uint64_t index = first; index < end; index++) {
        VmafxFrame frames[VX_MAX_STREAMS];
        bool more;
        VX_TRY(gather(job, index, frames, &more, error));
        if (!more)
            break;
        VX_TRY(submit(job, (uint32_t)index, frames, error));
        job->done += index >= files->first_frame && (!files->end_frame || index < files->end_frame);
        VX_TRY(vx_streams_check(&job->streams, error));
    }
    return refuse_unscored(job, error);
}

/* The number of frames that will be scored, as far as the inputs tell; else 0. */
static uint64_t expected_frames(const Job *job)
{
    const VmafxFiles *files = &job->files;
    uint64_t counts[2] = {0}; /* of the reference, and of the longest distorted input */
    for (size_t i = 0; i < job->track_count; i++) {
        const uint64_t count = job->tracks[i].source.video.frame_count;
        const uint64_t left = count ? count - VX_MIN(count, job->tracks[i].skip) : UINT64_MAX;
        counts[i > 0] = VX_MAX(counts[i > 0], left);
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
    vx_recycler_init(&job->loans, sizeof(Loan));
    for (size_t i = 0; i < job->track_count; i++) {
        Track *track = &job->tracks[i];
        const unsigned planes = i ? job->needs.distorted_planes : job->needs.reference_planes;
        VX_TRY(vx_conversion_init(&track->conversion, &track->source, &job->format, planes, error));
        track->source.map =
            job->files.map_files && !job->needs.on_device && track->conversion.identity;
        if (!track->source.in_place && vx_context_config(job->context)->threads)
            VX_TRY(vx_prefetch_start(&track->prefetch, &track->source, error));
    }
    vx_job_check(job);
    return vx_job_record(job, error);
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
    const bool failed = status != VMAFX_OK && status != VMAFX_ERROR_CANCELLED;
    const VmafxStatus finished = vmafx_finish(job->context, status != VMAFX_OK ? NULL : error);
    if (failed)
        return status;
    VX_TRY(vx_job_record(job, error));
    return status != VMAFX_OK ? status : finished;
}

VmafxStatus vmafx_score_files(VmafxContext *context, const VmafxFiles *files, VmafxError *error)
{
    Job *job;
    VmafxStatus status = vx_job_open(&job, context, files, error);
    if (status == VMAFX_OK)
        status = run(job, error);
    vx_job_close(job);
    return status;
}
