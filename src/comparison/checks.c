/* Each check sees the pair as it is scored, so a cause that was cured draws no warning. */
#include "comparison/checks.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "comparison/clock.h"
#include "comparison/colours.h"
#include "comparison/deinterlace.h"
#include "comparison/framing.h"
#include "comparison/model_checks.h"
#include "comparison/timing.h"
#include "comparison/track.h"
#include "picture/description.h"

#define NEARLY_EQUAL 0.03 /* of a side: padding or a crop, rather than scaling */

typedef struct Advice {
    char text[256];
} Advice;

/* Offers an option, unless it is on already. */
static Advice advise(const Pair *pair, bool is_on, const char *name, const char *value,
                     const char *otherwise)
{
    Advice advice;
    if (is_on)
        vx_format(advice.text, sizeof advice.text, "%s", otherwise);
    else
        vx_format(advice.text, sizeof advice.text, "use %s, or %s",
                  vx_spell(pair->settings, name, value).text, otherwise);
    return advice;
}

/* ---- Geometry ---- */

static double stored_shape(const VmafxVideo *video)
{
    const VmafxFormat format = vx_shown_format(video);
    return (double)format.width / format.height;
}

static bool shapes_differ(const VmafxVideo *reference, const VmafxVideo *distorted)
{
    const VmafxFormat own = vx_shown_format(distorted);
    /* Encoders round a side to an even number. */
    const double slack = fmax(0.01, 2.0 / VX_MIN(own.width, own.height));
    const bool unstated =
        !reference->sample_aspect.numerator || !distorted->sample_aspect.numerator;
    return fabs(vx_displayed_shape(distorted) / vx_displayed_shape(reference) - 1) > slack &&
           !(unstated && fabs(stored_shape(distorted) / stored_shape(reference) - 1) <= slack);
}

static bool is_near(unsigned reference, unsigned distorted)
{
    return fabs((double)distorted / reference - 1) <= NEARLY_EQUAL;
}

static void check_shape(const Pair *pair, VmafxFormat a, VmafxFormat b)
{
    const VmafxVideo *theirs = vx_video_of(pair->reference);
    const VmafxVideo *ours = vx_video_of(pair->input);
    const Input *input = pair->input;
    if (!shapes_differ(theirs, ours))
        return;
    if (a.width * b.height == a.height * b.width)
        vx_warn(pair->warnings, input->number, "aspect",
                "\"%s\" is displayed at %.4g:1 and the reference at %.4g:1, since their samples "
                "have other shapes. The score does not see that: correct the sample aspect ratio",
                input->media.name, vx_displayed_shape(ours), vx_displayed_shape(theirs));
    else
        vx_warn(pair->warnings, input->number, "aspect",
                "\"%s\" is %ux%u and was stretched to the reference's %ux%u, which has other "
                "proportions. If it is cropped or padded, %s with %s and %s",
                input->media.name, b.width, b.height, a.width, a.height,
                advise(pair, pair->settings->reference.crop.automatic, "crop", "auto",
                       "name the area that both show")
                    .text,
                vx_spell(pair->settings, "crop", NULL).text,
                vx_spell(pair->settings, "crop_dist", NULL).text);
}

static void check_geometry(const Pair *pair)
{
    const Input *input = pair->input;
    const VmafxFormat a = vx_shown_format(vx_video_of(pair->reference));
    const VmafxFormat b = vx_shown_format(vx_video_of(input));
    const bool near = is_near(a.width, b.width) && is_near(a.height, b.height);
    check_shape(pair, a, b);
    if (near && (a.width != b.width || a.height != b.height) && !pair->comparison->files.scale)
        vx_warn(pair->warnings, input->number, "size",
                "\"%s\" is %ux%u and the reference is %ux%u. If it is padded or cropped, scaling "
                "it costs many points: %s. If it was scaled, say so with %s",
                input->media.name, b.width, b.height, a.width, a.height,
                advise(pair, pair->settings->reference.crop.automatic, "crop", "auto",
                       "name the area that both show")
                    .text,
                vx_spell(pair->settings, "scale", "bicubic").text);
    if (!near && b.width > a.width && b.height > a.height)
        vx_note(pair->warnings, input->number, "larger",
                "\"%s\" is %ux%u, larger than the reference's %ux%u: are the two swapped?",
                input->media.name, b.width, b.height, a.width, a.height);
}

/* ---- Time ---- */

static void check_rate(const Pair *pair)
{
    const Input *input = pair->input;
    const Path *path = &input->treatment->path;
    const VmafxRatio theirs = vx_video_of(pair->reference)->frame_rate;
    const VmafxRatio ours = vx_video_of(input)->frame_rate;
    if (!vx_rates_differ(theirs, ours) || (path->followed && path->length > 1))
        return;
    char fields[160] = "";
    if (pair->settings->deinterlace == DEINTERLACE_OFF &&
        vx_rates_suggest_fields(vx_video_of(pair->reference), vx_video_of(input)))
        vx_format(fields, sizeof fields, ". If the reference is telecined or interlaced, use %s",
                  vx_spell(pair->settings, "deinterlace", "auto").text);
    vx_warn(pair->warnings, input->number, "frame_rate",
            "\"%s\" has %.5g frames per second and the reference has %.5g. %s, so if any were "
            "added or dropped, use %s%s",
            input->media.name, vx_ratio_value(ours), vx_ratio_value(theirs),
            pair->settings->fps == FPS_ORDER ? "Frames pair by order"
                                             : "Both have as many frames, which pair by order",
            vx_spell(pair->settings, "fps", "match").text, fields);
}

static void check_interlacing(const Pair *pair, const Input *side)
{
    if (!vx_video_of(side)->interlaced)
        return;
    const bool curable = side == pair->reference && !vx_video_of(pair->input)->interlaced &&
                         pair->settings->deinterlace == DEINTERLACE_OFF;
    vx_warn(pair->warnings, side->number, "interlaced",
            "\"%s\" is interlaced and is scored as whole frames. The models were trained on "
            "progressive video: %s",
            side->media.name,
            advise(pair, !curable, "deinterlace", "auto", "deinterlace both inputs alike").text);
}

static void check_subsampling(const Pair *pair)
{
    const unsigned subsample = vx_context_config(pair->comparison->context)->subsample;
    if (subsample % 2 == 0 && pair->input->media.predicted)
        vx_warn(pair->warnings, pair->input->number, "subsample",
                "a subsampling of %u can fall in step with the frame types of \"%s\" and favour "
                "its best frames by up to 4 points: use an odd number such as %u",
                subsample, pair->input->media.name, subsample + 1);
}

/* ---- Colour ---- */

static bool differ(const char *a, const char *b)
{
    return a && b && strcmp(a, b) != 0;
}

static void check_range(const Pair *pair)
{
    const Input *input = pair->input;
    const char *ours = vx_range_in_pair(input, input);
    const char *theirs = vx_range_in_pair(pair->reference, input);
    if (differ(ours, theirs))
        vx_warn(pair->warnings, input->number, "range",
                "\"%s\" has %s range and the reference has %s range. The change of contrast can "
                "raise the score by many points: use %s, or correct a wrong tag with %s",
                input->media.name, ours, theirs, vx_spell(pair->settings, "color", "match").text,
                vx_spell(pair->settings, "color_range", NULL).text);
}

/* Deep video without a tag may be anything but linear, and HDR does not come in 8 bits. */
static const char *likely_transfer(const VmafxVideo *video, const VmafxVideo *other)
{
    if (vx_is_linear(video->transfer))
        return "linear";
    if (!video->transfer && (video->format.depth == 8 || vx_is_linear(other->transfer)))
        return "SDR";
    return vx_transfer_family(video);
}

static void check_transfer(const Pair *pair)
{
    const VmafxVideo *a = vx_video_of(pair->reference);
    const VmafxVideo *b = vx_video_of(pair->input);
    const char *ours = likely_transfer(b, a);
    const char *theirs = likely_transfer(a, b);
    const bool curable = vx_is_linear(a->transfer) || vx_is_linear(b->transfer) ||
                         vx_is_hdr(a->transfer) == vx_is_hdr(b->transfer);
    if (differ(ours, theirs) && !(curable && pair->settings->colour_mode == COLOUR_MATCH))
        vx_warn(
            pair->warnings, pair->input->number, "transfer",
            "\"%s\" has the %s transfer and the reference has the %s one, so the score means "
            "nothing: %s",
            pair->input->media.name, ours, theirs,
            advise(pair, !curable, "color", "match", "convert one input to the other's transfer")
                .text);
}

/* The primaries of standard definition lie close together, and their tags are often mixed up. */
static bool are_sd_primaries(unsigned primaries)
{
    return primaries == PRIMARIES_BT470BG || primaries == PRIMARIES_SMPTE170M;
}

static void check_tag(const Pair *pair, ColourProperty property, unsigned theirs, unsigned ours)
{
    const bool matrix = property == PROPERTY_MATRIX;
    if (vx_colours_differ(property, theirs, ours))
        vx_warn(pair->warnings, pair->input->number, "matrix",
                "\"%s\" has the %s %s and the reference has %s, so equal colours have other "
                "samples: use %s, or correct a wrong tag with %s",
                pair->input->media.name, matrix ? "matrix" : "primaries",
                vx_colour_name(property, ours), vx_colour_name(property, theirs),
                vx_spell(pair->settings, "color", "match").text,
                vx_spell(pair->settings, matrix ? "color_matrix" : "color_primaries", NULL).text);
}

static void check_tags(const Pair *pair)
{
    const VmafxVideo *a = vx_video_of(pair->reference);
    const VmafxVideo *b = vx_video_of(pair->input);
    if (a->format.chroma == VMAFX_CHROMA_400 || b->format.chroma == VMAFX_CHROMA_400)
        return;
    if (!a->rgb && !b->rgb)
        check_tag(pair, PROPERTY_MATRIX, a->matrix, b->matrix);
    if (!are_sd_primaries(vx_colours_of(a).primaries) ||
        !are_sd_primaries(vx_colours_of(b).primaries))
        check_tag(pair, PROPERTY_PRIMARIES, a->primaries, b->primaries);
}

/* RGB becomes Y'CbCr by the other side's matrix. */
static void check_guessed_matrix(const Pair *pair)
{
    const bool ours_is_rgb = vx_video_of(pair->input)->rgb;
    const Input *coded = ours_is_rgb ? pair->reference : pair->input;
    const VmafxVideo *video = vx_video_of(coded);
    const unsigned taken = pair->input->recipe->target.matrix;
    const unsigned used = taken ? taken : MATRIX_SMPTE170M;
    if (ours_is_rgb == vx_video_of(pair->reference)->rgb ||
        video->format.chroma == VMAFX_CHROMA_400 ||
        (vx_colours_of(video).matrix && !vx_colours_differ(PROPERTY_MATRIX, video->matrix, used)))
        return;
    vx_warn(pair->warnings, pair->input->number, "matrix",
            "\"%s\" states no matrix that is known here, so the RGB of \"%s\" was converted by a "
            "guess, %s. A wrong one costs many points: name it with %s",
            coded->media.name, (ours_is_rgb ? pair->input : pair->reference)->media.name,
            vx_colour_name(PROPERTY_MATRIX, used),
            vx_spell(pair->settings, ours_is_rgb ? "color_matrix_ref" : "color_matrix_dist", NULL)
                .text);
}

/* Encoders write BT.709 without being asked, but BT.601 from an HD master may be meant. */
static void check_untagged_reference(const Pair *pair)
{
    const VmafxVideo *reference = vx_video_of(pair->reference);
    if (!vx_colours_of(reference).matrix && reference->format.chroma != VMAFX_CHROMA_400 &&
        vx_usual_colours(reference).matrix == MATRIX_BT709 &&
        vx_colours_of(vx_video_of(pair->input)).matrix == MATRIX_SMPTE170M)
        vx_warn(pair->warnings, pair->input->number, "matrix",
                "\"%s\" has the BT.601 matrix, and the reference, which states none, is taken to "
                "have it too. BT.709 is usual at its size: name its matrix with %s",
                pair->input->media.name, vx_spell(pair->settings, "color_matrix_ref", NULL).text);
}

static void check_colours(const Pair *pair)
{
    if (pair->settings->colour_mode != COLOUR_MATCH) {
        check_range(pair);
        check_tags(pair);
    }
    check_transfer(pair);
    check_guessed_matrix(pair);
    check_untagged_reference(pair);
}

static void check_streams(const Pair *pair, const Input *side)
{
    const Media *file = side->media.source ? side->media.source : &side->media;
    if (file->stream_count > 1 && !side->media.setup.stream)
        vx_note(
            pair->warnings, side->number, "streams",
            "\"%s\" has the video streams %s. Stream %u is scored; %s chooses another", file->name,
            file->streams, file->stream_number,
            vx_spell(pair->settings, side == pair->reference ? "ref_stream" : "dist_stream", NULL)
                .text);
}

static void check_descriptions(const Pair *pair)
{
    if (pair->reference)
        check_streams(pair, pair->reference);
    check_streams(pair, pair->input);
    if (pair->reference)
        check_interlacing(pair, pair->reference);
    check_interlacing(pair, pair->input);
    if (pair->reference) {
        check_geometry(pair);
        if (pair->settings->align != ALIGN_AUTO)
            check_rate(pair);
        if (!vx_reads_own_colours(pair->comparison, pair->input))
            check_colours(pair);
    }
    check_subsampling(pair);
    vx_check_models(pair);
}

/* ---- What reading showed ---- */

Findings vx_findings_in_pair(const Comparison *comparison, const Input *side,
                             const Input *distorted)
{
    Findings findings = side->findings;
    if (side == distorted)
        return findings;
    const uint64_t next = comparison->run.ledger->books[distorted->place]->last_frame + 1ULL;
    const uint64_t end = vx_file_frame(side, next);
    findings.first_damaged *= findings.first_damaged <= end;
    findings.first_reshaped *= findings.first_reshaped <= end;
    findings.first_retagged *= findings.first_retagged <= end;
    findings.ended &= findings.frames <= end;
    return findings;
}

/* At two rates, the ends may lie a frame of the slower one apart. */
static bool ends_nearly_alike(const Pair *pair, const Input *longer)
{
    const Input *input = pair->input;
    const bool follows_drops =
        input->treatment->path.followed &&
        vx_rates_differ(vx_video_of(pair->reference)->frame_rate, vx_video_of(input)->frame_rate);
    if (!vx_is_paced(input->recipe) && !follows_drops)
        return false;
    const uint64_t next = pair->comparison->run.ledger->books[input->place]->last_frame + 1ULL;
    const uint64_t frames = longer->findings.ended ? longer->findings.frames : vx_frames_in(longer);
    return frames && vx_file_frame(longer, next + VX_MAX(vx_held_frames(input), 1)) >= frames;
}

static void check_length(const Pair *pair)
{
    const Input *input = pair->input;
    const Input *shorter = input->findings.shorter;
    const uint64_t compared = vx_frames_compared(pair->comparison, input);
    const Input *longer = shorter == input ? pair->reference : input;
    if (shorter && compared && !ends_nearly_alike(pair, longer))
        vx_warn(pair->warnings, input->number, "length",
                "\"%s\" ended before \"%s\". Only the %" PRIu64
                " frames that both have are compared",
                shorter->media.name, longer->media.name, compared);
}

static void check_reading(const Pair *pair, const Input *side)
{
    const Findings findings = vx_findings_in_pair(pair->comparison, side, pair->input);
    if (findings.first_damaged)
        vx_warn(pair->warnings, side->number, "damaged",
                "\"%s\" has decoding errors, first near frame %" PRIu64 ". It is scored as "
                "decoded, so frames may be patched up or missing",
                side->media.name, findings.first_damaged - 1);
    if (findings.first_reshaped)
        vx_warn(pair->warnings, side->number, "format_change",
                "\"%s\" changes its size or pixel format at frame %" PRIu64 ". Such frames "
                "are first brought to those of its first frame",
                side->media.name, findings.first_reshaped - 1);
    if (findings.first_retagged)
        vx_warn(pair->warnings, side->number, "format_change",
                "\"%s\" changes its range, matrix or transfer at frame %" PRIu64 ". Such frames "
                "are scored as if they had its first frame's: encode all its parts alike",
                side->media.name, findings.first_retagged - 1);
    if (findings.fallback)
        vx_note(pair->warnings, side->number, "decoder",
                "\"%s\" is decoded in software%s, since %s", side->media.name,
                findings.on_device ? " in part" : "", findings.fallback);
}

static void check_findings(const Pair *pair)
{
    if (pair->reference) {
        if (pair->settings->align == ALIGN_AUTO)
            check_rate(pair);
        check_length(pair);
        check_reading(pair, pair->reference);
    }
    check_reading(pair, pair->input);
}

/* What is said of the reference goes only into the receipts of the pairs that it concerns. */
static void check_each_pair(const Comparison *comparison, void (*check)(const Pair *pair))
{
    Warnings *warnings = vx_context_warnings(comparison->context);
    const int *audience = warnings->audience;
    for (const Input *input = comparison->distorted; input < comparison->end; input++) {
        vx_warnings_address(warnings, &input->number, 1);
        check(&(Pair){comparison, &comparison->settings, warnings, comparison->reference, input});
    }
    vx_warnings_address(warnings, audience, vx_group_size(comparison));
}

void vx_check_descriptions(const Comparison *comparison)
{
    check_each_pair(comparison, check_descriptions);
}

void vx_check_findings(const Comparison *comparison)
{
    check_each_pair(comparison, check_findings);
}
