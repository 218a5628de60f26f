#include "metric/sides.h"

#include "base/spelling.h"
#include "metric/metric.h"
#include "picture/lighting.h"

int vx_side_audience(const Pass *pass, int side)
{
    return side ? vx_input_number(pass, side - 1) : VX_WHOLE_RUN;
}

Format vx_side_format(const Pass *pass, int side)
{
    const Format *format = &pass->format;
    return vx_format_of(format->width[0], format->height[0], format->depth,
                        pass->sides[side].chroma);
}

SampleRange vx_side_range(const Pass *pass, int side, int plane)
{
    const Side *own = &pass->sides[side];
    return vx_sample_range(&own->used, plane, own->depth, pass->format.depth);
}

VmafxStatus vx_frame_rate(const Pass *pass, double *rate, VmafxError *error)
{
    const Metric *metric = pass->metric;
    *rate = vx_ratio_value(pass->sides[0].frame_rate);
    if (*rate > 0)
        return VMAFX_OK;
    return vx_fail(
        error, VMAFX_ERROR_INPUT,
        "%s needs the frame rate, which %s does not state: give it with %s%s", metric->name,
        pass->sides[0].name, vx_spell_as(pass->spelling, "rate", NULL).text,
        vx_option_find(metric->options, "fps") ? ", or with the metric's option fps" : "");
}

/* ---- Colours ---- */

static bool is_rgb(const Side *side)
{
    return side->stated.matrix == MATRIX_IDENTITY;
}

static Spelt flag_for(const Pass *pass, int side, ColourProperty property)
{
    return vx_spell_as(pass->spelling, vx_colour_option(property, side > 0), NULL);
}

/* By flags, tags and the reference. */
static Colours known_colours(const Pass *pass, int number, const ColourHabit *habit)
{
    const Side *side = &pass->sides[number];
    Colours known = vx_colours_filled(habit->forced, side->stated);
    if (is_rgb(side))
        known.matrix = MATRIX_IDENTITY;
    if (!number || is_rgb(side) != is_rgb(&pass->sides[0]))
        return known;
    return vx_colours_inherited(known, pass->sides[0].used, pass->sides[0].floating);
}

/* HDR does not come in 8 bits. */
static void tell_of_habit(const Pass *pass, int number, unsigned transfer)
{
    const Side *side = &pass->sides[number];
    const bool unlikely = side->depth == 8 && vx_is_hdr(transfer);
    (unlikely ? vx_warn : vx_note)(
        pass->warnings, vx_side_audience(pass, number), "transfer",
        "%s states no transfer, so %s takes it as %s%s. If it is SDR, say so with %s", side->name,
        pass->metric->name,
        transfer == TRANSFER_PQ ? "PQ" : vx_colour_name(PROPERTY_TRANSFER, transfer),
        unlikely ? ", which is unlikely at 8 bits" : "",
        vx_spell_as(pass->spelling, "color_trc", "bt709").text);
}

static Colours settled_colours(const Pass *pass, int number, const ColourHabit *habit)
{
    const Side *side = &pass->sides[number];
    Colours known = known_colours(pass, number, habit);
    if (!known.transfer && !habit->coding_only) {
        known.transfer = side->image || is_rgb(side) ? TRANSFER_SRGB : habit->transfer;
        if (known.transfer == habit->transfer && habit->transfer)
            tell_of_habit(pass, number, habit->transfer);
    }
    if (!known.matrix && !vx_is_wide(&known))
        known.matrix = habit->matrix;
    Colours used = vx_colours_with_defaults(known, side->height);
    if (habit->coding_only) {
        used.transfer = known.transfer;
        used.primaries = known.primaries;
    }
    return used;
}

static VmafxStatus refuse_unsupported(const Pass *pass, int number, bool coding_only,
                                      VmafxError *error)
{
    const Side *side = &pass->sides[number];
    const ColourProperty property = vx_unsupported_colour(&side->used);
    if (property == PROPERTY_COUNT || (coding_only && property != PROPERTY_MATRIX))
        return VMAFX_OK;
    return vx_fail(error, VMAFX_ERROR_INPUT,
                   "%s has the %s %s, which %s cannot read. If that tag is wrong, give the right "
                   "value with %s; otherwise convert the input",
                   side->name, vx_property_name(property),
                   vx_colour_name(property, vx_colour_value(&side->used, property)),
                   pass->metric->name, flag_for(pass, number, property).text);
}

/* The side of a pair whose value is a default, or -1. An image's default is the safer one. */
static int guessed_side(const Pass *pass, int number, ColourProperty property)
{
    const bool ours = !vx_colour_value(&pass->sides[number].stated, property);
    const bool theirs = !vx_colour_value(&pass->sides[0].stated, property);
    if (ours && !(theirs && pass->sides[number].image))
        return number;
    return theirs ? 0 : -1;
}

/* Linear light can be either. */
static bool mixes_sdr_and_hdr(unsigned a, unsigned b)
{
    return !vx_is_linear(a) && !vx_is_linear(b) && vx_is_hdr(a) != vx_is_hdr(b);
}

static void warn_of_mixed_light(const Pass *pass, int number)
{
    const Side *ours = &pass->sides[number];
    const bool hdr = vx_is_hdr(ours->used.transfer);
    if (mixes_sdr_and_hdr(ours->used.transfer, pass->sides[0].used.transfer) &&
        guessed_side(pass, number, PROPERTY_TRANSFER) < 0)
        vx_warn(pass->warnings, vx_side_audience(pass, number), "transfer",
                "%s is %s and the reference is %s. Metrics that read light show SDR at 100 cd/m2, "
                "so tone mapping counts as damage: compare inputs of one kind",
                ours->name, hdr ? "HDR" : "SDR", hdr ? "SDR" : "HDR");
}

/* Stated values may well differ. Where one of the two is a guess, they may differ by mistake. The
 * note is the same for all metrics that have the usual defaults, so it comes once. */
static void tell_of_guesses(const Pass *pass, int number, const ColourHabit *habit)
{
    const Side *ours = &pass->sides[number];
    const Side *theirs = &pass->sides[0];
    const bool usual = !habit->transfer && !habit->matrix;
    const ColourProperty first =
        is_rgb(ours) || is_rgb(theirs) ? PROPERTY_TRANSFER : PROPERTY_MATRIX;
    const ColourProperty end = habit->coding_only ? PROPERTY_TRANSFER : PROPERTY_COUNT;
    for (ColourProperty property = first; property < end; property++) {
        const unsigned own = vx_colour_value(&ours->used, property);
        const unsigned other = vx_colour_value(&theirs->used, property);
        const int guessed = guessed_side(pass, number, property);
        const bool grave = property == PROPERTY_TRANSFER && mixes_sdr_and_hdr(own, other);
        if (guessed >= 0 && vx_colours_differ(property, own, other))
            (grave ? vx_warn : vx_note)(
                pass->warnings, vx_side_audience(pass, number), grave ? "transfer" : "color",
                "for %s, %s has the %s %s and the reference has %s, but %s states none. If "
                "that guess is wrong, give the right value with %s",
                usual ? "metrics that read light" : pass->metric->name, ours->name,
                vx_property_name(property), vx_colour_name(property, own),
                vx_colour_name(property, other), pass->sides[guessed].name,
                flag_for(pass, guessed, property).text);
    }
}

VmafxStatus vx_settle_colours(Pass *pass, const ColourHabit *habit, VmafxError *error)
{
    for (int side = 0; side <= pass->inputs; side++) {
        pass->sides[side].used = settled_colours(pass, side, habit);
        VX_TRY(refuse_unsupported(pass, side, habit->coding_only, error));
        if (side)
            tell_of_guesses(pass, side, habit);
        if (side && !habit->coding_only)
            warn_of_mixed_light(pass, side);
    }
    return VMAFX_OK;
}
