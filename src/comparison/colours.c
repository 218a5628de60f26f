#include "comparison/colours.h"

#include "base/text.h"

/* ---- What is stated ---- */

VmafxStatus vx_state_colours(const Comparison *comparison, const Input *side, VmafxVideo *video,
                             VmafxError *error)
{
    const Colours *stated = &vx_settings_of(comparison, side)->colour;
    if (stated->matrix == MATRIX_IDENTITY && !video->rgb) {
        if (video->format.chroma != VMAFX_CHROMA_444)
            return vx_fail(error, VMAFX_ERROR_USAGE, "%s needs 4:4:4 video, but \"%s\" is %s",
                           vx_spell(&comparison->settings, "color_matrix", "rgb").text,
                           side->media.name, vx_chroma_name(video->format.chroma));
        video->rgb = true;
        video->range = VMAFX_RANGE_FULL;
    }
    video->matrix = stated->matrix && !video->rgb ? stated->matrix : video->matrix;
    video->range = stated->range ? stated->range : video->range;
    video->transfer = stated->transfer ? stated->transfer : video->transfer;
    video->primaries = stated->primaries ? stated->primaries : video->primaries;
    return VMAFX_OK;
}

const char *vx_transfer_family(const VmafxVideo *video)
{
    if (vx_is_hdr(video->transfer))
        return video->transfer == TRANSFER_PQ ? "PQ" : "HLG";
    return video->transfer ? "SDR" : NULL;
}

const char *vx_range_in_pair(const Input *side, const Input *distorted)
{
    const VmafxVideo *video = vx_video_of(side);
    return vx_range_name(video->rgb ? distorted->recipe->target.range : video->range);
}

/* Deep video without a tag may be anything, but HDR does not come in 8 bits. Linear light can be
 * given either kind of transfer. */
bool vx_is_sdr(const VmafxVideo *video)
{
    if (!video->transfer)
        return video->format.depth == 8;
    return !vx_is_hdr(video->transfer) && !vx_is_linear(video->transfer);
}

bool vx_mixes_sdr_and_hdr(const VmafxVideo *a, const VmafxVideo *b)
{
    return (vx_is_sdr(a) && vx_is_hdr(b->transfer)) || (vx_is_sdr(b) && vx_is_hdr(a->transfer));
}

/* ---- What is converted ---- */

int vx_colour_steps(const VmafxVideo *video, const Target *target, ColourStep *steps)
{
    const ColourChange change = vx_change_to(target, video);
    int count = 0;
    if (!video->rgb && change.from.range != change.to.range)
        steps[count++] =
            (ColourStep){"range", vx_range_name(change.from.range), vx_range_name(change.to.range)};
    const ColourProperty first = video->rgb ? PROPERTY_TRANSFER : PROPERTY_MATRIX;
    for (ColourProperty property = first; property < PROPERTY_COUNT; property++) {
        const unsigned from = vx_colour_value(&change.from, property);
        const unsigned to = vx_colour_value(&change.to, property);
        if (vx_colours_differ(property, from, to) &&
            !(from == TRANSFER_PACKED && to == TRANSFER_LINEAR))
            steps[count++] =
                (ColourStep){vx_property_name(property), vx_colour_name(property, from),
                             vx_colour_name(property, to)};
    }
    return count;
}

json_t *vx_describe_colours(const VmafxVideo *video, const Target *target)
{
    const Colours used = vx_colours_filled(vx_colours_of(video), vx_change_to(target, video).from);
    return vx_colours_json(used);
}

/* RGB takes the other side's range and matrix in any case, so those never differ. */
static void match_coding(const VmafxVideo *reference, const VmafxVideo *distorted, Target *target)
{
    Colours *matched = &target->matched;
    if (reference->rgb || distorted->rgb) {
        const unsigned matrix = vx_colours_of(reference->rgb ? distorted : reference).matrix;
        matched->matrix = matrix && matrix != MATRIX_IDENTITY ? matrix : MATRIX_SMPTE170M;
    } else {
        matched->matrix = vx_colours_of(reference).matrix;
        if (distorted->range == VMAFX_RANGE_LIMITED)
            target->range = VMAFX_RANGE_LIMITED;
    }
    matched->range = target->range;
}

static void match_light(const VmafxVideo *reference, const VmafxVideo *distorted, Target *target)
{
    Colours *matched = &target->matched;
    const Colours stated = vx_colours_of(reference);
    matched->primaries = stated.primaries;
    matched->transfer = vx_is_linear(reference->transfer)   ? vx_usual_colours(distorted).transfer
                        : vx_is_linear(distorted->transfer) ? vx_usual_colours(reference).transfer
                                                            : stated.transfer;

    /* If a matrix has to be assumed, it is the reference's, whatever the encode's size. */
    const bool needs_matrix = vx_change_to(target, distorted).from.transfer ||
                              vx_change_to(target, reference).from.transfer;
    if (needs_matrix && !matched->matrix) {
        const unsigned own = vx_colours_of(distorted).matrix;
        matched->matrix = own ? own : vx_usual_colours(reference).matrix;
    }
}

/* As integers, floating-point samples would lose the light above 1 and the finest near 0. */
static void keep_floats(const Input *side, Colours from, VmafxVideo *video)
{
    if (side->media.floating && from.transfer == TRANSFER_LINEAR && from.range == VMAFX_RANGE_FULL)
        video->transfer = TRANSFER_PACKED;
}

static VmafxStatus refuse_value(const Comparison *comparison, const Input *side,
                                ColourProperty property, unsigned value, VmafxError *error)
{
    const Settings *settings = &comparison->settings;
    return vx_fail(
        error, VMAFX_ERROR_INPUT,
        "\"%s\" has the %s %s, which cannot be converted. If that tag is wrong, give the "
        "right value with %s; %s scores the pair as it is",
        side->media.name, vx_property_name(property), vx_colour_name(property, value),
        vx_spell(settings, vx_colour_option(property, side != comparison->reference), NULL).text,
        vx_spell(settings, "color", "off").text);
}

/* A value that either side's conversion needs is blamed on the side that states it. */
static VmafxStatus refuse_unsupported(const Comparison *comparison, const Input *input,
                                      VmafxError *error)
{
    const Recipe *recipe = input->recipe;
    const ColourChange ours = vx_change_to(&recipe->target, &recipe->distorted.video);
    const ColourChange theirs = vx_change_to(&recipe->target, &recipe->reference.video);
    const bool one_is_rgb = recipe->reference.video.rgb != recipe->distorted.video.rgb;
    const Colours needed[] = {ours.from,
                              ours.to,
                              theirs.from,
                              theirs.to,
                              {.matrix = one_is_rgb ? recipe->target.matched.matrix : 0}};
    const Colours own = vx_colours_of(&recipe->distorted.video);
    for (size_t i = 0; i < VX_COUNT(needed); i++) {
        const ColourProperty property = vx_unsupported_colour(&needed[i]);
        if (property == PROPERTY_COUNT)
            continue;
        const unsigned value = vx_colour_value(&needed[i], property);
        const bool is_own = vx_colour_value(&own, property) == value;
        return refuse_value(comparison, is_own ? input : comparison->reference, property, value,
                            error);
    }
    return VMAFX_OK;
}

typedef struct Clause {
    char text[256];
} Clause;

/* " from full to limited range and from ...", or nothing. */
static Clause clause_of(const VmafxVideo *video, const Target *target)
{
    ColourStep steps[MOST_COLOUR_STEPS];
    const int count = vx_colour_steps(video, target, steps);
    Clause clause = {""};
    size_t length = 0;
    for (int i = 0; i < count; i++) {
        const char *joint = !i ? "" : i + 1 < count ? "," : " and";
        length +=
            vx_format(clause.text + length, sizeof clause.text - length, "%s from %s to %s %s",
                      joint, steps[i].from, steps[i].to, steps[i].kind);
    }
    return clause;
}

static void note_conversions(const Comparison *comparison, const Input *input)
{
    Warnings *warnings = vx_context_warnings(comparison->context);
    const Recipe *recipe = input->recipe;
    const Clause ours = clause_of(&recipe->distorted.video, &recipe->target);
    const Clause theirs = clause_of(&recipe->reference.video, &recipe->target);
    if (*ours.text)
        vx_note(warnings, input->number, "color", "\"%s\" is converted%s%s%s", input->media.name,
                ours.text, *theirs.text ? ", and the reference" : "", theirs.text);
    else if (*theirs.text)
        vx_note(warnings, input->number, "color", "for \"%s\", the reference is converted%s",
                input->media.name, theirs.text);
}

VmafxStatus vx_choose_colours(const Comparison *comparison, const Input *input, VmafxError *error)
{
    Recipe *recipe = input->recipe;
    const VmafxVideo *reference = &recipe->reference.video;
    const VmafxVideo *distorted = &recipe->distorted.video;
    if (vx_reads_own_colours(comparison, input)) {
        keep_floats(input, vx_colours_of(distorted), &recipe->distorted.video);
        if (comparison->reference)
            keep_floats(comparison->reference, vx_colours_of(reference), &recipe->reference.video);
        return VMAFX_OK;
    }
    if (!comparison->reference || comparison->settings.colour_mode != COLOUR_MATCH)
        return VMAFX_OK;
    match_coding(reference, distorted, &recipe->target);
    if (!vx_mixes_sdr_and_hdr(reference, distorted))
        match_light(reference, distorted, &recipe->target);
    VX_TRY(refuse_unsupported(comparison, input, error));
    note_conversions(comparison, input);
    keep_floats(comparison->reference, vx_change_to(&recipe->target, reference).from,
                &recipe->reference.video);
    keep_floats(input, vx_change_to(&recipe->target, distorted).from, &recipe->distorted.video);
    return VMAFX_OK;
}
