/* Warnings about inputs that can be scored, but whose score would mislead. */
#include <inttypes.h>
#include <math.h>

#include "comparison/job.h"

static bool is_hdr(Transfer transfer)
{
    return transfer == TRANSFER_PQ || transfer == TRANSFER_HLG;
}

/* Deep video without a tag may be anything, but HDR does not come in 8 bits. */
static Transfer likely_transfer(const Video *video)
{
    return !video->transfer && video->format.depth == 8 ? TRANSFER_SDR : video->transfer;
}

static double shape(const Video *video)
{
    return (double)video->format.width / video->format.height;
}

/* Above 60, FFmpeg rounds a rate that it finds from time stamps, as from 119.88 to 120. */
static bool rates_differ(double a, double b)
{
    return a && b && fabs(b / a - 1) > (a > 61 ? 0.0015 : 0.0005);
}

static void check_geometry(Warnings *warnings, const Source *reference, const Track *track)
{
    const Video *a = &reference->video;
    const Video *b = &track->source.video;
    /* Encoders round a side to an even number. */
    const double slack = fmax(0.01, 2.0 / VX_MIN(b->format.width, b->format.height));
    if (fabs(shape(b) / shape(a) - 1) > slack)
        vx_warn(warnings, track->input, "aspect",
                "\"%s\" is %ux%u and was stretched to the reference's %ux%u, which has other "
                "proportions. If it is cropped or padded, do the same to the reference",
                track->source.name, b->format.width, b->format.height, a->format.width,
                a->format.height);
    if (rates_differ(a->frame_rate, b->frame_rate))
        vx_warn(warnings, track->input, "frame_rate",
                "\"%s\" has %.5g frames per second and the reference has %.5g. Frames pair by "
                "order, so if any were added or dropped, convert one input to the other's rate",
                track->source.name, b->frame_rate, a->frame_rate);
}

static void check_colour(Warnings *warnings, const Source *reference, const Track *track)
{
    const Video *a = &reference->video;
    const Video *b = &track->source.video;
    if (a->range && b->range && a->range != b->range)
        vx_warn(warnings, track->input, "range",
                "\"%s\" has %s range and the reference has %s range. The change of contrast can "
                "raise the score by many points: convert one input to the other's range",
                track->source.name, vx_range_name(b->range), vx_range_name(a->range));
    const Transfer ours = likely_transfer(b);
    const Transfer theirs = likely_transfer(a);
    if (ours && theirs && ours != theirs)
        vx_warn(warnings, track->input, "transfer",
                "\"%s\" has the %s transfer and the reference has the %s one, so the score means "
                "nothing: convert one input to the other's transfer",
                track->source.name, vx_transfer_name(ours), vx_transfer_name(theirs));
}

static void check_track(const Job *job, const Track *track)
{
    Warnings *warnings = vx_context_warnings(job->context);
    const Source *source = &track->source;
    if (source->video.interlaced)
        vx_warn(warnings, track->input, "interlaced",
                "\"%s\" is interlaced and is scored as whole frames. The models were trained on "
                "progressive video: deinterlace both inputs alike",
                source->name);
    if (track == job->reference)
        return;
    if (job->reference) {
        check_geometry(warnings, &job->reference->source, track);
        check_colour(warnings, &job->reference->source, track);
    }
    const unsigned subsample = vx_context_config(job->context)->subsample;
    if (subsample % 2 == 0 && source->video.predicted)
        vx_warn(warnings, track->input, "subsample",
                "a subsampling of %u can fall in step with the frame types of \"%s\" and favour "
                "its best frames by up to 4 points: use an odd number such as %u",
                subsample, source->name, subsample + 1);
}

static void check_model(const Job *job, const VmafxModel *model)
{
    Warnings *warnings = vx_context_warnings(job->context);
    const char *name = model->source;
    if (!model->display_height)
        return; /* nothing is known about a model of the user's */
    const VmafxFormat *format = &job->format;
    const unsigned longer = VX_MAX(format->width, format->height);
    if (model->display_height == 2160 && longer < 2560)
        vx_warn(warnings, VX_WHOLE_RUN, "model_fit",
                "the model %s is for 2160p video, but the reference is %ux%u: use a 1080p model, "
                "or scale both inputs to 3840x2160",
                name, format->width, format->height);
    for (const Track *track = job->tracks; track < job->end; track++) {
        const Transfer transfer = track->source.video.transfer;
        if (!is_hdr(transfer))
            continue;
        vx_warn(warnings, track->input, "model_fit",
                "the model %s was trained on SDR video, but \"%s\" is HDR (%s): its scores rank "
                "encodes only roughly",
                name, track->source.name, vx_transfer_name(transfer));
        if (track == job->reference)
            break;
    }
}

void vx_job_check(const Job *job)
{
    for (size_t i = 0; i < job->track_count; i++)
        check_track(job, &job->tracks[i]);
    const VmafxModel *model;
    for (size_t i = 0; (model = vx_context_model(job->context, i)); i++)
        check_model(job, model);
}

void vx_job_check_frames(const Job *job)
{
    Warnings *warnings = vx_context_warnings(job->context);
    for (const Track *track = job->tracks; track < job->end; track++) {
        if (track->first_damaged)
            vx_warn(warnings, track->input, "damaged",
                    "\"%s\" has decoding errors, first near frame %" PRIu64 ". It is scored as "
                    "decoded, so frames may be patched up or missing",
                    track->source.name, track->first_damaged - 1);
        if (track->first_reshaped)
            vx_warn(warnings, track->input, "format_change",
                    "\"%s\" changes its size or pixel format at frame %" PRIu64 ". Such frames "
                    "are first brought to those of its first frame",
                    track->source.name, track->first_reshaped - 1);
    }
}
