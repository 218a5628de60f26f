#include "input/job.h"

#include <string.h>

static bool go_on(void *user)
{
    const Job *job = user;
    return job->files.on_progress(job->files.user, job->done, job->total);
}

static VmafxStatus take_files(Job *job, const VmafxFiles *given, VmafxError *error)
{
    VmafxFiles *files = &job->files;
    VX_TRY(vx_take_struct(files, sizeof *files, given, error));
    if (!files->distorted)
        return vx_fail(error, VMAFX_ERROR_USAGE, "no distorted input is given");
    if (files->end_frame && files->end_frame <= files->first_frame)
        return vx_fail(error, VMAFX_ERROR_USAGE, "the range of frames %u:%u is empty",
                       files->first_frame, files->end_frame);
    return VMAFX_OK;
}

static VmafxStatus open_tracks(Job *job, VmafxError *error)
{
    const VmafxConfig *config = vx_context_config(job->context);
    job->track_count = config->inputs + 1;
    for (size_t i = 0; i < job->track_count; i++) {
        const VmafxSource *given = i ? &job->files.distorted[i - 1] : &job->files.reference;
        job->tracks[i].input = (int)i - 1;
        job->tracks[i].skip = given->skip_frames;
        VX_TRY(vx_streams_add(&job->streams, given->path, error));
    }
    for (size_t i = 0; i < job->track_count; i++)
        VX_TRY(vx_source_open(&job->tracks[i].source, &job->streams.list[i], &job->files.raw_format,
                              config->threads, error));
    return VMAFX_OK;
}

/* The reference's size and chroma, at the greatest depth. Grey is scored as 4:2:0. */
static void choose_format(Job *job)
{
    job->format = job->tracks[0].source.video.format;
    if (job->format.chroma == VMAFX_CHROMA_400)
        job->format.chroma = VMAFX_CHROMA_420;
    for (size_t i = 1; i < job->track_count; i++)
        job->format.depth = VX_MAX(job->format.depth, job->tracks[i].source.video.format.depth);
}

VmafxStatus vx_job_open(Job **opened, VmafxContext *context, const VmafxFiles *files,
                        VmafxError *error)
{
    Job *job = *opened = vx_alloc(sizeof *job);
    if (!job)
        return vx_out_of_memory(error);
    if (!context)
        return vx_fail(error, VMAFX_ERROR_USAGE, "the context is NULL");
    job->context = context;
    VX_TRY(take_files(job, files, error));
    job->streams.caller = pthread_self();
    job->streams.go_on = job->files.on_progress ? go_on : NULL;
    job->streams.user = job;
    VX_TRY(open_tracks(job, error));
    choose_format(job);
    return VMAFX_OK;
}

void vx_job_close(Job *job)
{
    if (!job)
        return;
    job->streams.stopped = true;
    for (Track *track = job->tracks; track < job->tracks + job->track_count; track++) {
        vx_prefetch_stop(track->prefetch);
        vx_frame_drop(track->frame);
        vx_conversion_free(&track->conversion);
        vx_source_close(&track->source);
    }
    vx_streams_close(&job->streams);
    vx_recycler_free(&job->loans, NULL);
    vx_free(job);
}

VmafxStatus vx_track_frame(Track *track, uint64_t index, Frame **frame, VmafxError *error)
{
    *frame = NULL;
    while (!track->ended && (!track->frame || track->frame->number < index + track->skip)) {
        const bool skipping = track->frame && track->frame->number + 1 < index + track->skip;
        if (skipping)
            VX_TRY(vx_streams_check(track->source.stream->group, error));
        vx_frame_drop(track->frame);
        VX_TRY(track->prefetch ? vx_prefetch_next(track->prefetch, &track->frame, error)
                               : vx_source_next(&track->source, &track->frame, error));
        track->ended = !track->frame;
    }
    *frame = track->frame;
    return VMAFX_OK;
}
