#include "comparison/provenance.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "comparison/checks.h"
#include "comparison/colours.h"

static json_t *real_if_known(double value)
{
    return value > 0 ? json_real(value) : NULL;
}

static json_t *count_if_known(double value)
{
    return value > 0 && value < 1e18 ? json_integer(llround(value)) : NULL;
}

static const char *text_if_any(const char *text)
{
    return *text ? text : NULL;
}

/* One side of the pair that `distorted` makes. */
static json_t *describe(const Comparison *comparison, Input *side, const Input *distorted)
{
    Media *media = side->media.source ? side->media.source : &side->media;
    const VmafxFormat format = vx_shown_format(&media->video);
    uint64_t frames = media->frame_count;
    double bit_rate = 0;
    const Findings findings = vx_findings_in_pair(comparison, side, distorted);
    if (findings.ended) {
        vx_media_totals(media, &frames, &bit_rate);
        frames = !side->media.source ? findings.frames : frames ? frames : media->frame_count;
    }
    const char *label = side->given.label;
    const char *decoder = side->findings.on_device ? "hardware" : "software";
    json_t *facts = json_pack(
        "{so so* ss ss* si si si ss ss* ss* so* so* so* so* si sb ss* ss*}", "path",
        vx_json_string(media->name), "label", label ? vx_json_string(label) : NULL, "format",
        media->container, "codec", text_if_any(media->codec), "width", format.width, "height",
        format.height, "depth", format.depth, "chroma", vx_chroma_name(format.chroma), "range",
        vx_range_in_pair(side, distorted), "transfer", vx_transfer_family(vx_video_of(side)),
        "frame_rate", real_if_known(vx_ratio_value(media->video.frame_rate)), "frames",
        count_if_known((double)frames), "bytes", count_if_known((double)media->stream->size),
        "bit_rate", count_if_known(bit_rate ? bit_rate : media->bit_rate), "skipped_frames",
        side->treatment->skip, "seekable",
        media->stream->reopens && vx_media_entry_from(&side->media, 1) != VX_NO_ENTRY, "decoder",
        vx_is_coded(side) ? decoder : NULL, "ffmpeg", text_if_any(side->media.library));
    if (media->stream_count > 1)
        json_object_set_new(facts, "stream", json_integer(media->stream_number));
    json_t *colours = vx_describe_colours(vx_video_of(side), &distorted->recipe->target);
    if (json_object_update_new(facts, colours) == 0)
        return facts;
    json_decref(facts);
    return NULL;
}

typedef struct Steps {
    json_t *list;
    const char *role;
    bool failed;
} Steps;

static void add(Steps *steps, const char *kind, const char *from, const char *to,
                const char *method)
{
    steps->failed |=
        json_array_append_new(steps->list,
                              json_pack("{ss ss ss* ss* ss*}", "input", steps->role, "kind", kind,
                                        "from", from, "to", to, "method", method)) != 0;
}

static void add_filters(Steps *steps, const Media *media)
{
    const char *const graphs[] = {media->setup.filter, media->setup.deinterlacer};
    const double before = vx_ratio_value(media->source->video.frame_rate);
    const double after = vx_ratio_value(media->video.frame_rate);
    for (size_t i = 0; i < VX_COUNT(graphs); i++) {
        if (graphs[i])
            steps->failed |= json_array_append_new(
                                 steps->list, json_pack("{ss ss so}", "input", steps->role, "kind",
                                                        i ? "deinterlace" : "filter", "method",
                                                        vx_json_string(graphs[i]))) != 0;
    }
    char from[32];
    char to[32];
    vx_format(from, sizeof from, "%.5g", before);
    vx_format(to, sizeof to, "%.5g", after);
    if (before != after)
        add(steps, "frame_rate", before ? from : NULL, to, "filters");
}

/* What makes the frames upright Y'CbCr. */
static void add_preparation(Steps *steps, const Input *side, const Target *target)
{
    static const char *const turns[] = {NULL,
                                        "flipped horizontally",
                                        "flipped vertically",
                                        "rotated 180",
                                        "transposed",
                                        "rotated 90 clockwise",
                                        "rotated 90 anticlockwise",
                                        "transposed, rotated 180"};
    const Media *media = &side->media;
    const VmafxVideo *video = vx_video_of(side);
    char from[32];
    char to[48];
    if (media->source)
        add_filters(steps, media);
    if (video->rgb ? vx_compares_samples(target) : *media->decoded_as) {
        const char *matrix = target->matrix == MATRIX_BT709    ? "BT.709"
                             : target->matrix == MATRIX_BT2020 ? "BT.2020"
                                                               : "BT.601";
        vx_format(to, sizeof to, "YCbCr %s", vx_chroma_name(video->format.chroma));
        add(steps, "pixel_format", *media->decoded_as ? media->decoded_as : "RGB", to,
            video->rgb ? matrix : NULL);
    }
    if (video->crop.width) {
        vx_format(from, sizeof from, "%ux%u", video->format.width, video->format.height);
        vx_format(to, sizeof to, "%u:%u:%u:%u", video->crop.width, video->crop.height,
                  video->crop.left, video->crop.top);
        add(steps, "crop", from, to, NULL);
    }
    if (side->treatment->pace.numerator) {
        vx_format(from, sizeof from, "%.5g", vx_ratio_value(media->video.frame_rate));
        vx_format(to, sizeof to, "%.5g", vx_ratio_value(side->treatment->pace));
        add(steps, "frame_rate", from, to, "nearest frame");
    }
    if (video->orientation)
        add(steps, "rotation", NULL, NULL, turns[video->orientation]);
    ColourStep colours[MOST_COLOUR_STEPS];
    for (int i = 0, count = vx_colour_steps(video, target, colours); i < count; i++)
        add(steps, colours[i].kind, colours[i].from, colours[i].to, NULL);
}

static void add_conversions(Steps *steps, const Comparison *comparison, const Input *side,
                            const View *view)
{
    const Conversion *conversion =
        &vx_rendition_of(comparison->run.plan, view, vx_source_of(side))->conversion;
    const VmafxFormat own = vx_shown_format(vx_video_of(side));
    const VmafxFormat *wanted = &view->target.format;
    const ScaleMethod method = comparison->settings.scale;
    const char *scaler = vx_scale_names[method == SCALE_NONE ? SCALE_BICUBIC : method];
    char from[32];
    char to[32];
    steps->role = side == comparison->reference ? "reference" : "distorted";
    add_preparation(steps, side, &view->target);
    if (vx_reformats(&view->target))
        return;
    if (own.width != wanted->width || own.height != wanted->height) {
        vx_format(from, sizeof from, "%ux%u", own.width, own.height);
        vx_format(to, sizeof to, "%ux%u", wanted->width, wanted->height);
        add(steps, "scale", from, to, scaler);
    }
    const VmafxChroma chroma = vx_chroma_in(&view->target, vx_video_of(side));
    if (own.chroma != chroma) {
        const char *const methods[] = {[STEP_SCALE] = scaler,
                                       [STEP_COPY] = "not read",
                                       [STEP_NEUTRAL] = "neutral",
                                       [STEP_WIDEN] = "four taps"};
        add(steps, "chroma", vx_chroma_name(own.chroma), vx_chroma_name(chroma),
            methods[VX_MAX(conversion->step[1], conversion->step[2])]);
    }
    if (own.depth != wanted->depth) {
        vx_format(from, sizeof from, "%u", own.depth);
        vx_format(to, sizeof to, "%u", wanted->depth);
        add(steps, "depth", from, to, "shift");
    }
}

typedef struct CodingText {
    char text[128];
} CodingText;

static CodingText coding_text(VmafxFormat format, Colours colours)
{
    CodingText coding;
    vx_format(coding.text, sizeof coding.text, "%ux%u %s %u bits %s %s %s %s", format.width,
              format.height, vx_chroma_name(format.chroma), format.depth,
              vx_range_name(colours.range), vx_colour_name(PROPERTY_MATRIX, colours.matrix),
              vx_colour_name(PROPERTY_TRANSFER, colours.transfer),
              vx_colour_name(PROPERTY_PRIMARIES, colours.primaries));
    return coding;
}

/* The ways of one input's pair to the targets of its models. */
static void add_model_targets(Steps *steps, const Plan *plan, int place)
{
    for (const View *view = plan->views; view < plan->views + plan->view_count; view++) {
        const View *first = plan->views;
        while (first < view && !(first->input_bits >> place & 1 &&
                                 !memcmp(&first->target, &view->target, sizeof view->target)))
            first++;
        for (int side = 0; first == view && view->input_bits >> place & 1 && side < 2; side++) {
            const Conversion *way = &vx_rendition_of(plan, view, side * (1 + place))->conversion;
            steps->role = side ? "distorted" : "reference";
            if (way->reformatting)
                add(steps, "model_target",
                    coding_text(vx_shown_format(&way->video), vx_colours_of(&way->video)).text,
                    coding_text(way->target.format, way->target.reformatted).text, NULL);
        }
    }
}

static json_t *conversions(const Comparison *comparison, const Input *input)
{
    const View *view = vx_measured_view(comparison->run.plan, input->place);
    Steps steps = {.list = json_array()};
    if (comparison->reference)
        add_conversions(&steps, comparison, comparison->reference, view);
    add_conversions(&steps, comparison, input, view);
    add_model_targets(&steps, comparison->run.plan, input->place);
    if (!steps.failed)
        return steps.list;
    json_decref(steps.list);
    return NULL;
}

/* Under "auto", the segments say which frames were paired. */
static json_t *alignment(const Comparison *comparison, const Path *path)
{
    json_t *segments = path->segments ? json_array() : NULL;
    for (const Segment *at = path->segments; at && at < path->segments + path->length; at++)
        segments = vx_json_append(segments, json_pack("{sI sI}", "frame", (json_int_t)at->start,
                                                      "offset", (json_int_t)at->offset));
    const bool moved = path->followed && (path->length > 1 || path->segments->offset);
    return json_pack("{ss sb so*}", "mode", vx_align_names[comparison->settings.align], "corrected",
                     moved, "segments", segments);
}

static json_t *display(const Comparison *comparison, const Input *input)
{
    const VmafxFormat *format =
        &vx_measured_view(comparison->run.plan, input->place)->target.format;
    return json_pack("{so si si}", "name", vx_json_string(comparison->settings.display.name),
                     "width", format->width, "height", format->height);
}

/* As they were given. */
static json_t *options(const VmafxFiles *files)
{
    json_t *object = json_object();
    for (size_t i = 0; i < files->option_count; i++) {
        const VmafxOption *option = &files->options[i];
        if (json_object_set_new(object, option->name,
                                vx_json_string(option->value ? option->value : "")) != 0) {
            json_decref(object);
            return NULL;
        }
    }
    return object;
}

VmafxStatus vx_record_provenance(Comparison *comparison, VmafxError *error)
{
    VmafxContext *context = comparison->context;
    for (Input *input = comparison->distorted; input < comparison->end; input++) {
        const int number = input->number;
        if (comparison->reference)
            VX_TRY(vx_context_record(context, number, "reference",
                                     describe(comparison, comparison->reference, input), error));
        VX_TRY(vx_context_record(context, number, "distorted", describe(comparison, input, input),
                                 error));
        VX_TRY(vx_context_record(context, number, "conversions", conversions(comparison, input),
                                 error));
        VX_TRY(vx_context_record(context, number, "alignment",
                                 alignment(comparison, &input->treatment->path), error));
        if (comparison->settings.display.screen.width)
            VX_TRY(
                vx_context_record(context, number, "display", display(comparison, input), error));
        if (comparison->files.option_count)
            VX_TRY(
                vx_context_record(context, number, "options", options(&comparison->files), error));
    }
    return VMAFX_OK;
}
