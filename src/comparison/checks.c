#include "comparison/checks.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static bool is_hdr(const VmafxVideo *video)
{
    return video->transfer == TRANSFER_PQ || video->transfer == TRANSFER_HLG;
}

const char *vx_transfer_family(const VmafxVideo *video)
{
    if (is_hdr(video))
        return video->transfer == TRANSFER_PQ ? "PQ" : "HLG";
    return video->transfer ? "SDR" : NULL;
}

const char *vx_range_in_pair(const Input *side, const Input *distorted)
{
    static const char *const names[] = {NULL, "limited", "full"};
    const VmafxVideo *video = vx_video_of(side);
    return names[video->rgb ? distorted->recipe->target.range : video->range];
}

/* Deep video without a tag may be anything, but HDR does not come in 8 bits. */
static const char *likely_transfer(const VmafxVideo *video)
{
    return !video->transfer && video->format.depth == 8 ? "SDR" : vx_transfer_family(video);
}

static bool differ(const char *a, const char *b)
{
    return a && b && strcmp(a, b) != 0;
}

static double shape(VmafxFormat format)
{
    return (double)format.width / format.height;
}

/* Above 60, FFmpeg rounds a rate that it finds from time stamps, as from 119.88 to 120. */
static bool rates_differ(double a, double b)
{
    return a && b && fabs(b / a - 1) > (a > 61 ? 0.0015 : 0.0005);
}

static void check_geometry(Warnings *warnings, const Input *reference, const Input *input)
{
    const VmafxFormat a = vx_shown_format(vx_video_of(reference));
    const VmafxFormat b = vx_shown_format(vx_video_of(input));
    /* Encoders round a side to an even number. */
    const double slack = fmax(0.01, 2.0 / VX_MIN(b.width, b.height));
    if (fabs(shape(b) / shape(a) - 1) > slack)
        vx_warn(warnings, input->number, "aspect",
                "\"%s\" is %ux%u and was stretched to the reference's %ux%u, which has other "
                "proportions. If it is cropped or padded, do the same to the reference",
                input->media.name, b.width, b.height, a.width, a.height);
}

static void check_rate(Warnings *warnings, const Input *reference, const Input *input)
{
    const double a = vx_ratio_value(reference->media.video.frame_rate);
    const double b = vx_ratio_value(input->media.video.frame_rate);
    if (rates_differ(a, b))
        vx_warn(warnings, input->number, "frame_rate",
                "\"%s\" has %.5g frames per second and the reference has %.5g. Frames pair by "
                "order, so if any were added or dropped, convert one input to the other's rate",
                input->media.name, b, a);
}

static void check_colour(const Comparison *comparison, const Input *input)
{
    Warnings *warnings = vx_context_warnings(comparison->context);
    const char *ours = vx_range_in_pair(input, input);
    const char *theirs = vx_range_in_pair(comparison->reference, input);
    if (differ(ours, theirs))
        vx_warn(warnings, input->number, "range",
                "\"%s\" has %s range and the reference has %s range. The change of contrast can "
                "raise the score by many points: convert one input to the other's range",
                input->media.name, ours, theirs);
    ours = likely_transfer(vx_video_of(input));
    theirs = likely_transfer(vx_video_of(comparison->reference));
    if (differ(ours, theirs))
        vx_warn(warnings, input->number, "transfer",
                "\"%s\" has the %s transfer and the reference has the %s one, so the score means "
                "nothing: convert one input to the other's transfer",
                input->media.name, ours, theirs);
}

static void check_input(const Comparison *comparison, const Input *input)
{
    Warnings *warnings = vx_context_warnings(comparison->context);
    const Media *media = &input->media;
    if (media->video.interlaced)
        vx_warn(warnings, input->number, "interlaced",
                "\"%s\" is interlaced and is scored as whole frames. The models were trained on "
                "progressive video: deinterlace both inputs alike",
                media->name);
    if (input == comparison->reference)
        return;
    if (comparison->reference) {
        check_geometry(warnings, comparison->reference, input);
        check_rate(warnings, comparison->reference, input);
        check_colour(comparison, input);
    }
    const unsigned subsample = vx_context_config(comparison->context)->subsample;
    if (subsample % 2 == 0 && media->predicted)
        vx_warn(warnings, input->number, "subsample",
                "a subsampling of %u can fall in step with the frame types of \"%s\" and favour "
                "its best frames by up to 4 points: use an odd number such as %u",
                subsample, media->name, subsample + 1);
}

static void check_model(const Comparison *comparison, const VmafxModel *model)
{
    Warnings *warnings = vx_context_warnings(comparison->context);
    const char *name = model->source;
    if (!model->display_height)
        return; /* nothing is known about a model of the user's */
    const VmafxFormat format = vx_shown_format(vx_video_of(comparison->inputs));
    if (model->display_height == 2160 && VX_MAX(format.width, format.height) < 2560)
        vx_warn(warnings, VX_WHOLE_RUN, "model_fit",
                "the model %s is for 2160p video, but the reference is %ux%u: use a 1080p model, "
                "or scale both inputs to 3840x2160",
                name, format.width, format.height);
    for (const Input *input = comparison->inputs; input < comparison->end; input++) {
        if (!is_hdr(vx_video_of(input)))
            continue;
        vx_warn(warnings, input->number, "model_fit",
                "the model %s was trained on SDR video, but \"%s\" is HDR (%s): its scores rank "
                "encodes only roughly",
                name, input->media.name, vx_transfer_family(vx_video_of(input)));
        if (input == comparison->reference)
            break;
    }
}

void vx_check_descriptions(const Comparison *comparison)
{
    for (const Input *input = comparison->inputs; input < comparison->end; input++)
        check_input(comparison, input);
    const VmafxModel *model;
    for (size_t i = 0; (model = vx_context_model(comparison->context, i)); i++)
        check_model(comparison, model);
}

static void check_length(const Comparison *comparison, const Input *input)
{
    const Input *shorter = input->findings.shorter;
    const uint64_t compared = vx_frames_compared(comparison, input);
    if (shorter && compared)
        vx_warn(vx_context_warnings(comparison->context), input->number, "length",
                "\"%s\" ended before \"%s\". Only the %" PRIu64
                " frames that both have are compared",
                shorter->media.name, (shorter == input ? comparison->reference : input)->media.name,
                compared);
}

void vx_check_findings(const Comparison *comparison)
{
    Warnings *warnings = vx_context_warnings(comparison->context);
    for (const Input *input = comparison->distorted; input < comparison->end; input++)
        check_length(comparison, input);
    for (const Input *input = comparison->inputs; input < comparison->end; input++) {
        const Findings *findings = &input->findings;
        if (findings->first_damaged)
            vx_warn(warnings, input->number, "damaged",
                    "\"%s\" has decoding errors, first near frame %" PRIu64 ". It is scored as "
                    "decoded, so frames may be patched up or missing",
                    input->media.name, findings->first_damaged - 1);
        if (findings->first_reshaped)
            vx_warn(warnings, input->number, "format_change",
                    "\"%s\" changes its size or pixel format at frame %" PRIu64 ". Such frames "
                    "are first brought to those of its first frame",
                    input->media.name, findings->first_reshaped - 1);
        if (findings->fallback)
            vx_note(warnings, input->number, "decoder", "\"%s\" is decoded in software%s, since %s",
                    input->media.name, findings->on_device ? " in part" : "", findings->fallback);
    }
}
