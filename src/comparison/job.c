#include "comparison/job.h"

#include <string.h>

#include "base/text.h"
#include "comparison/align.h"

const char *const vx_scale_names[] = {"bicubic", "bilinear", "lanczos", "none", NULL};
const char *const vx_align_names[] = {"check", "auto", "off", NULL};

static bool go_on(void *user)
{
    const Job *job = user;
    return job->files.on_progress(job->files.user, job->done, job->total);
}

static VmafxStatus choose(const char *what, const char *const *names, const char *given,
                          int *choice, VmafxError *error)
{
    Nearest nearest = {.typed = given};
    for (*choice = 0; given && names[*choice] && strcmp(given, names[*choice]) != 0; ++*choice)
        vx_nearest_offer(&nearest, names[*choice]);
    if (!names[*choice])
        return vx_fail(error, VMAFX_ERROR_NAME, "unknown %s \"%s\"; the nearest is \"%s\"", what,
                       given, nearest.name);
    return VMAFX_OK;
}

static VmafxStatus take_files(Job *job, const VmafxFiles *given, VmafxError *error)
{
    VmafxFiles *files = &job->files;
    VX_TRY(vx_take_struct(files, sizeof *files, given, error));
    const VmafxFormat *raw = &files->raw_format;
    if (!files->distorted)
        return vx_fail(error, VMAFX_ERROR_USAGE, "no distorted input is given");
    if (raw->width &&
        (raw->depth < 8 || raw->depth > 16 || (unsigned)raw->chroma > VMAFX_CHROMA_400))
        return vx_fail(error, VMAFX_ERROR_USAGE,
                       "raw video needs a depth of 8 to 16 bits and a known chroma format");
    if (files->end_frame && files->end_frame <= files->first_frame)
        return vx_fail(error, VMAFX_ERROR_USAGE, "the range of frames %u:%u is empty",
                       files->first_frame, files->end_frame);
    int scale;
    int align;
    VX_TRY(choose("scaling method", vx_scale_names, files->scale, &scale, error));
    VX_TRY(choose("alignment", vx_align_names, files->align, &align, error));
    job->scale = (ScaleMethod)scale;
    job->align = files->reference.path ? (AlignMode)align : ALIGN_OFF;
    return VMAFX_OK;
}

static VmafxStatus open_streams(Job *job, uint32_t inputs, VmafxError *error)
{
    job->reference = job->files.reference.path ? job->tracks : NULL;
    job->distorted = job->tracks + (job->reference != NULL);
    job->end = job->tracks;
    for (int input = job->reference ? VX_WHOLE_RUN : 0;
         input < (int)vx_context_config(job->context)->inputs; input++) {
        if (input >= 0 && !(inputs >> input & 1))
            continue;
        const VmafxSource *given = input < 0 ? &job->files.reference : &job->files.distorted[input];
        job->tracks[job->track_count++] = (Track){.input = input, .skip = given->skip_frames};
        job->end++;
        VX_TRY(vx_streams_add(&job->streams, given->path, error));
    }
    return job->align == ALIGN_AUTO ? vx_streams_spool(&job->streams, error) : VMAFX_OK;
}

/* RGB has no range or matrix of its own, so it takes those of the video it is compared with. */
static void settle_rgb(Job *job)
{

    const Track *model = job->tracks;
    while (model < job->end && model->source.video.rgb)
        model++;
    for (Track *track = job->tracks; job->reference && model < job->end && track < job->end;
         track++) {
        Video *video = &track->source.video;
        if (!video->rgb)
            continue;
        video->range = model->source.video.range == RANGE_FULL ? RANGE_FULL : RANGE_LIMITED;
        video->matrix = model->source.video.matrix;
    }
}

static VmafxStatus open_sources(Job *job, VmafxError *error)
{
    for (size_t i = 0; i < job->track_count; i++)
        VX_TRY(vx_source_open(&job->tracks[i].source, &job->streams.list[i], &job->files.raw_format,
                              vx_context_config(job->context)->threads, error));
    settle_rgb(job);
    return VMAFX_OK;
}

static void close_sources(Job *job)
{
    for (Track *track = job->tracks; track < job->tracks + job->track_count; track++) {
        vx_prefetch_stop(track->prefetch);
        vx_frame_drop(track->frame);
        vx_conversion_free(&track->conversion);
        vx_source_close(&track->source);
        track->prefetch = NULL;
        track->frame = NULL;
        track->ended = false;
    }
}

/* The reference's size and chroma, at the greater depth. Grey is scored as 4:2:0. */
VmafxFormat vx_format_alone(const Job *job, const Track *track)
{
    VmafxFormat format = (job->reference ? job->reference : track)->source.video.format;
    format.depth = VX_MAX(format.depth, track->source.video.format.depth);
    if (format.chroma == VMAFX_CHROMA_400)
        format.chroma = VMAFX_CHROMA_420;
    return format;
}

static void choose_format(Job *job)
{
    job->format = vx_format_alone(job, job->distorted);
    for (const Track *track = job->distorted; track < job->end; track++)
        job->format.depth = VX_MAX(job->format.depth, track->source.video.format.depth);
}

VmafxStatus vx_job_open(Job **opened, VmafxContext *context, const VmafxFiles *files,
                        uint32_t inputs, VmafxError *error)
{
    Job *job = *opened = vx_alloc(sizeof *job);
    if (!job)
        return vx_out_of_memory(error);
    if (!context)
        return vx_fail(error, VMAFX_ERROR_USAGE, "the context is NULL");
    job->context = context;
    VX_TRY(take_files(job, files, error));
    job->streams.backlog_folder = vx_context_temporary_folder(context);
    job->streams.caller = pthread_self();
    job->streams.go_on = job->files.on_progress ? go_on : NULL;
    job->streams.user = job;
    VX_TRY(open_streams(job, inputs, error));
    VX_TRY(open_sources(job, error));
    choose_format(job);
    return VMAFX_OK;
}

VmafxStatus vx_job_prepare(Job *job, const VmafxNeeds *needs, VmafxError *error)
{
    for (size_t i = 0; i < job->track_count; i++) {
        Track *track = &job->tracks[i];
        const unsigned planes =
            track == job->reference ? needs->reference_planes : needs->distorted_planes;
        VX_TRY(vx_conversion_init(&track->conversion, &track->source, &job->format,
                                  planes | PLANES_LUMA, job->scale, error));
        track->source.map = job->files.map_files && !needs->on_device && track->conversion.identity;
        if (!track->source.in_place && vx_context_config(job->context)->threads)
            VX_TRY(vx_prefetch_start(&track->prefetch, &track->source, error));
    }
    return VMAFX_OK;
}

VmafxStatus vx_job_rewind(Job *job, VmafxError *error)
{
    close_sources(job);
    return open_sources(job, error);
}

void vx_job_close(Job *job)
{
    if (!job)
        return;
    job->streams.stopped = true;
    close_sources(job);
    vx_align_free(job);
    for (size_t i = 0; i < job->track_count; i++)
        vx_free(job->tracks[i].path);
    vx_streams_close(&job->streams);
    vx_recycler_free(&job->loans, NULL);
    vx_free(job);
}

static void note_faults(Track *track)
{
    const Frame *frame = track->frame;
    if (!track->first_damaged && (frame ? frame->damaged : track->source.damaged_end))
        track->first_damaged = frame ? frame->number + 1 : track->source.frames_read;
    if (!track->first_reshaped && frame && frame->reshaped)
        track->first_reshaped = frame->number + 1;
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
        note_faults(track);
    }
    *frame = track->frame;
    return VMAFX_OK;
}
