/* Tags and rates raise a suspicion, and only the pictures of both sides confirm it. */
#include "comparison/deinterlace.h"

#include <math.h>

#include "comparison/fields.h"
#include "media/filtered.h"

#define FILM_RATIO 0.8

/* By FieldOrder. With none, `bwdif` follows each frame's tag. */
static const char *const at_frame_rate[] = {VX_BWDIF_FRAMES, VX_BWDIF_FRAMES ":parity=tff",
                                            VX_BWDIF_FRAMES ":parity=bff"};
static const char *const at_field_rate[] = {VX_BWDIF_FIELDS, VX_BWDIF_FIELDS ":parity=tff",
                                            VX_BWDIF_FIELDS ":parity=bff"};
static const char *const to_film[] = {"fieldmatch,decimate", "fieldmatch=order=tff,decimate",
                                      "fieldmatch=order=bff,decimate"};

static bool is_near(double ratio, double wanted)
{
    return fabs(ratio / wanted - 1) < 0.01;
}

/* The encode's frames for each of the reference's. Without rates, their numbers may tell. */
static double rate_ratio(const Media *reference, const Media *encode)
{
    static const double usual[] = {1, 2, FILM_RATIO};
    const double theirs = vx_ratio_value(reference->video.frame_rate);
    const double ours = vx_ratio_value(encode->video.frame_rate);
    if (theirs && ours)
        return ours / theirs;
    for (size_t i = 0; i < VX_COUNT(usual); i++) {
        if (fabs((double)reference->frame_count * usual[i] - (double)encode->frame_count) <= 1)
            return usual[i];
    }
    return 1;
}

/* Whether the encode's rate is that of every frame, of every second one, and so on. */
static bool divides(double ratio)
{
    return ratio < 1.5 && is_near(1 / ratio, round(1 / ratio));
}

static bool is_combed(Fields fields)
{
    return fields.scan == SCAN_INTERLACED || fields.scan == SCAN_TELECINED;
}

/* What is known of a pair. */
typedef struct Evidence {
    double ratio;
    Fields reference;
    FieldsShown fields_shown;
} Evidence;

/* Tags may be wrong. At the field rate, a wrong order would run backwards; but at the frame rate
 * the encode has kept the field that they call first, unless it shows the other. */
static FieldOrder parity_for(const Media *reference, const Evidence *evidence)
{
    const FieldOrder shown = evidence->reference.order;
    const FieldsShown first = shown == FIELDS_BOTTOM_FIRST ? SHOWN_BOTTOM : SHOWN_TOP;
    if (!reference->field_order && evidence->fields_shown)
        return evidence->fields_shown == SHOWN_TOP ? FIELDS_TOP_FIRST : FIELDS_BOTTOM_FIRST;
    const bool overrules =
        !reference->field_order || !divides(evidence->ratio) || evidence->fields_shown == first;
    return overrules && shown != reference->field_order ? shown : FIELDS_UNSTATED;
}

static void deinterlace(const Comparison *comparison, const Input *input, const Evidence *evidence)
{
    const Fields fields = evidence->reference;
    const double ratio = evidence->ratio;
    const bool telecined =
        fields.scan == SCAN_TELECINED || (fields.mixed && is_near(ratio, FILM_RATIO));
    const bool film = telecined && ratio < 1.5 && !divides(ratio);
    const FieldOrder parity = parity_for(&comparison->reference->media, evidence);
    const char *graph = film             ? to_film[fields.order]
                        : divides(ratio) ? at_frame_rate[parity]
                                         : at_field_rate[parity];
    input->recipe->reference.deinterlacer = graph;
    vx_note(vx_context_warnings(comparison->context), input->number, "interlaced",
            "the reference is %s and \"%s\" is progressive, so the reference is %s, with %s",
            telecined ? "telecined" : "interlaced", input->media.name,
            film             ? "brought back to its film frames"
            : divides(ratio) ? "deinterlaced at its frame rate"
                             : "deinterlaced at its field rate",
            graph);
}

static void clear_tag(const Comparison *comparison, const Input *input, const Input *side,
                      Treatment *treatment)
{
    if (!side->media.video.interlaced)
        return;
    treatment->progressive = true;
    vx_note(vx_context_warnings(comparison->context), input->number, "interlaced",
            "\"%s\" is tagged as interlaced, but its pictures are progressive, so it is scored as "
            "it is",
            side->media.name);
}

static bool needs_deinterlacing(const Media *reference, const Evidence *evidence)
{
    const Fields fields = evidence->reference;
    /* Fine stripes also look like a comb, but have no order in time. */
    if (!reference->video.interlaced)
        return fields.scan == SCAN_TELECINED || (fields.scan == SCAN_INTERLACED && fields.order);
    /* Where too little moves to tell, an encode with a frame for each field confirms the tag. */
    return is_combed(fields) || (fields.scan == SCAN_UNKNOWN && is_near(evidence->ratio, 2));
}

static VmafxStatus is_progressive(Media *reference, Media *encode, Evidence *evidence,
                                  bool *progressive, VmafxError *error)
{
    const bool same_rate = is_near(evidence->ratio, 1);
    if (same_rate)
        VX_TRY(vx_find_fields_shown(reference, encode, &evidence->fields_shown, error));
    *progressive = evidence->fields_shown == SHOWN_TOP || evidence->fields_shown == SHOWN_BOTTOM;
    if (evidence->fields_shown || (same_rate && encode->video.interlaced))
        return VMAFX_OK;
    Fields fields;
    VX_TRY(vx_survey_fields(encode, false, &fields, error));
    /* Coding wears combs down, so an encode that may have kept both fields must show that it has
     * none. */
    const VmafxFormat theirs = reference->video.format;
    const VmafxFormat ours = encode->video.format;
    const bool scaled = ours.width != theirs.width && ours.height < 0.7 * theirs.height;
    *progressive = (same_rate && !scaled) || encode->video.interlaced
                       ? fields.scan == SCAN_PROGRESSIVE
                       : !is_combed(fields);
    return VMAFX_OK;
}

static bool states_ntsc_rate(const Media *media)
{
    const double rate = vx_ratio_value(media->video.frame_rate);
    return is_near(rate, 30) || is_near(rate, 60);
}

static void mark_soft_telecine(const Comparison *comparison, const Input *input, const Input *side,
                               Treatment *treatment)
{
    treatment->soft_telecine = treatment->progressive = true;
    vx_note(vx_context_warnings(comparison->context), input->number, "frame_rate",
            "\"%s\" has soft telecine, so its frames are scored as they are, at 23.976 a second",
            side->media.name);
}

/* Its frames need no filter, but by the stated rate they would pair with the wrong ones. */
static VmafxStatus notice_soft_telecine(const Comparison *comparison, Input *input, Fields theirs,
                                        VmafxError *error)
{
    const Input *reference = comparison->reference;
    Recipe *recipe = input->recipe;
    if (theirs.soft_telecine && states_ntsc_rate(&reference->media))
        mark_soft_telecine(comparison, input, reference, &recipe->reference);
    const bool is_film =
        theirs.soft_telecine || is_near(vx_ratio_value(reference->media.video.frame_rate), 24);
    Fields ours = {0};
    if (is_film && states_ntsc_rate(&input->media))
        VX_TRY(vx_survey_fields(&input->media, true, &ours, error));
    if (ours.soft_telecine)
        mark_soft_telecine(comparison, input, input, &recipe->distorted);
    return VMAFX_OK;
}

static VmafxStatus choose(const Comparison *comparison, Input *input, Evidence *evidence,
                          VmafxError *error)
{
    Input *reference = comparison->reference;
    Recipe *recipe = input->recipe;
    bool progressive = false;
    VX_TRY(notice_soft_telecine(comparison, input, evidence->reference, error));
    if (recipe->reference.soft_telecine || recipe->distorted.soft_telecine)
        return VMAFX_OK;
    if (evidence->reference.scan == SCAN_PROGRESSIVE)
        clear_tag(comparison, input, reference, &recipe->reference);
    if (needs_deinterlacing(&reference->media, evidence)) {
        VX_TRY(is_progressive(&reference->media, &input->media, evidence, &progressive, error));
        if (progressive)
            deinterlace(comparison, input, evidence);
    } else if (input->media.video.interlaced) {
        Fields fields;
        VX_TRY(vx_survey_fields(&input->media, false, &fields, error));
        progressive = fields.scan == SCAN_PROGRESSIVE;
    }
    if (progressive)
        clear_tag(comparison, input, input, &recipe->distorted);
    return VMAFX_OK;
}

bool vx_rates_suggest_fields(const VmafxVideo *reference, const VmafxVideo *distorted)
{
    const double rate = vx_ratio_value(reference->frame_rate);
    const double ratio = vx_ratio_value(distorted->frame_rate) / rate;
    return (is_near(rate, 30) && is_near(ratio, FILM_RATIO)) ||
           (reference->interlaced && is_near(ratio, 2));
}

VmafxStatus vx_choose_deinterlacers(Comparison *comparison, VmafxError *error)
{
    Media *reference = &comparison->reference->media;
    Fields surveys[2]; /* in full, and at a glance */
    bool surveyed[2] = {false, false};
    for (Input *input = comparison->distorted; input < comparison->end; input++) {
        const double ratio = rate_ratio(reference, &input->media);
        const bool glance = !reference->video.interlaced && divides(ratio);
        if (!surveyed[glance])
            VX_TRY(vx_survey_fields(reference, glance, &surveys[glance], error));
        surveyed[glance] = true;
        VX_TRY(
            choose(comparison, input, &(Evidence){ratio, surveys[glance], SHOWN_UNKNOWN}, error));
    }
    return VMAFX_OK;
}
