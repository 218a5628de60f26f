#include "comparison/survey.h"

#include <math.h>

#include "comparison/clock.h"
#include "comparison/framing.h"
#include "comparison/locator.h"
#include "comparison/margins.h"

enum { MOST_THREADS = 8, LEAST_SIDE = 32 };

#define LENGTH_SLACK 2.5 /* frames: containers only estimate their number */

static double rate_of(const Input *input)
{
    return vx_ratio_value(input->media.video.frame_rate);
}

/* Frames that pair by order, though one side has many more of them in a second. Only the matcher's
 * drops or repeats can follow that. */
static bool runs_apart(const Recipe *recipe)
{
    const double ratio = vx_ratio_value(recipe->reference.video.frame_rate) /
                         vx_ratio_value(recipe->distorted.video.frame_rate);
    return isnormal(ratio) && fabs(ratio - 1) > 0.1;
}

/* Whether one start says which frames pair. */
static bool runs_evenly(const Comparison *comparison, const Input *input)
{
    return vx_is_paced(input->recipe)
               ? !vx_rate_varies(input) && !vx_rate_varies(comparison->reference)
               : !runs_apart(input->recipe);
}

static Gearing gearing_of(const Comparison *comparison, const Input *input)
{
    const Recipe *recipe = input->recipe;
    if (!vx_is_paced(recipe) && !runs_apart(recipe))
        return (Gearing){SIDE_DISTORTED, 1};
    const double ratio = rate_of(comparison->reference) / rate_of(input);
    Gearing gearing = recipe->distorted.pace.numerator ? (Gearing){SIDE_REFERENCE, 1 / ratio}
                                                       : (Gearing){SIDE_DISTORTED, ratio};
    if (fabs(gearing.ratio - round(gearing.ratio)) < 1e-9)
        gearing.ratio = round(gearing.ratio);
    return gearing;
}

static bool lengths_differ(const Comparison *comparison, const Input *input)
{
    const Recipe *recipe = input->recipe;
    const double ours = (double)vx_frames_in(input);
    const double theirs = (double)vx_frames_in(comparison->reference);
    return ours && theirs &&
           fabs(ours - recipe->distorted.skip - (theirs - recipe->reference.skip)) > LENGTH_SLACK;
}

static bool can_be_seen(const VmafxVideo *video)
{
    const VmafxFormat shown = vx_shown_format(video);
    return VX_MIN(shown.width, shown.height) >= LEAST_SIDE;
}

static void close_sides(Sides *sides)
{
    vx_eye_close(&sides->eyes[SIDE_REFERENCE]);
    vx_eye_close(&sides->eyes[SIDE_DISTORTED]);
}

/* Threads decode ahead, which a glance would pay for. */
static VmafxStatus open_sides(Sides *sides, Comparison *comparison, Input *input, bool reads_much,
                              VmafxError *error)
{
    const VmafxConfig *config = vx_context_config(comparison->context);
    const unsigned threads =
        reads_much && !config->memory ? VX_MIN(config->threads, MOST_THREADS) : 1;
    const Recipe *recipe = input->recipe;
    close_sides(sides);
    sides->gearing = gearing_of(comparison, input);
    sides->shape =
        vx_displayed_shape(&recipe->distorted.video) / vx_displayed_shape(&recipe->reference.video);
    VX_TRY(vx_eye_open(&sides->eyes[SIDE_REFERENCE], comparison->reference, &recipe->reference,
                       threads, error));
    return vx_eye_open(&sides->eyes[SIDE_DISTORTED], input, &recipe->distorted, threads, error);
}

/* Whole frames at the common pace go into the path, which keeps the reference's frame numbers. Only
 * what is left over is skipped. */
static void set_start(Recipe *recipe, const Gearing *gearing, double start)
{
    const double ticks = start / gearing->ratio;
    double paced = round(ticks);
    if (fabs(ticks - paced) > 1e-6)
        paced = gearing->ratio == round(gearing->ratio) ? floor(ticks) : 0;
    const bool reference_follows = gearing->leader == SIDE_DISTORTED;
    Treatment *follower = reference_follows ? &recipe->reference : &recipe->distorted;
    follower->found_skip = (uint32_t)lround(start - paced * gearing->ratio);
    follower->skip += follower->found_skip;
    recipe->distorted.path.segments->offset = (int64_t)(reference_follows ? paced : -paced);
}

static VmafxStatus set_crops(Sides *sides, Comparison *comparison, Input *input, Meeting *meeting,
                             VmafxError *error)
{
    Warnings *warnings = vx_context_warnings(comparison->context);
    VmafxVideo *videos[] = {&input->recipe->reference.video, &input->recipe->distorted.video};
    Margins margins;
    VmafxArea areas[2];
    VX_TRY(vx_margins_measure(sides, meeting, &margins, areas, error));
    /* A start that was found together with a crop falls with it. */
    if (margins == MARGINS_UNSURE)
        meeting->start = 0;
    if (margins == MARGINS_UNSURE)
        vx_warn(
            warnings, input->number, "crop",
            "\"%s\" seems to be cropped or padded, but its pictures do not show exactly how, so "
            "nothing was cut. Name the area that both show: about %s %u:%u:%u:%u and %s "
            "%u:%u:%u:%u",
            input->media.name, vx_spell(&comparison->settings, "crop", NULL).text, areas[0].width,
            areas[0].height, areas[0].left, areas[0].top,
            vx_spell(&comparison->settings, "crop_dist", NULL).text, areas[1].width,
            areas[1].height, areas[1].left, areas[1].top);
    for (int side = 0; side < 2 && margins == MARGINS_FOUND; side++) {
        const VmafxArea *area = &areas[side];
        const int *size = sides->eyes[side].size;
        if ((int)area->width == size[0] && (int)area->height == size[1])
            continue;
        vx_crop_shown(videos[side], *area);
        vx_note(warnings, input->number, "crop",
                side == SIDE_REFERENCE ? "\"%s\" shows only the area %u:%u:%u:%u of the "
                                         "reference's %dx%d, so that is scored"
                                       : "\"%s\" shows the reference only in the area %u:%u:%u:%u "
                                         "of its %dx%d, so that is scored",
                input->media.name, area->width, area->height, area->left, area->top, size[0],
                size[1]);
    }
    return VMAFX_OK;
}

static VmafxStatus look(Sides *sides, Comparison *comparison, Input *input, VmafxError *error)
{
    const Settings *settings = &comparison->settings;
    Recipe *recipe = input->recipe;
    Meeting meeting = {.overlay = OVERLAY_WHOLE};
    bool uncropped = !settings->reference.crop.automatic;
    const bool may_move = settings->align == ALIGN_AUTO && runs_evenly(comparison, input);
    const bool may_have_moved =
        may_move && (vx_is_paced(recipe) || lengths_differ(comparison, input));
    if (!uncropped) {
        VX_TRY(open_sides(sides, comparison, input, false, error));
        VX_TRY(vx_margins_rule_out(sides, &uncropped, &meeting, error));
    }
    if (uncropped && !may_have_moved)
        return VMAFX_OK;
    VX_TRY(open_sides(sides, comparison, input, true, error));
    if (may_move)
        VX_TRY(vx_locate(sides, !uncropped, &meeting, error));
    recipe->was_located = may_move;
    if (!uncropped)
        VX_TRY(set_crops(sides, comparison, input, &meeting, error));
    if (may_move)
        set_start(recipe, &sides->gearing, meeting.start);
    return VMAFX_OK;
}

static VmafxStatus look_again(Sides *sides, Comparison *comparison, Input *input, bool *moved,
                              VmafxError *error)
{
    Meeting meeting = {.overlay = OVERLAY_WHOLE};
    VX_TRY(open_sides(sides, comparison, input, true, error));
    VX_TRY(vx_locate(sides, false, &meeting, error));
    set_start(input->recipe, &sides->gearing, meeting.start);
    *moved |= meeting.start != 0;
    return VMAFX_OK;
}

static bool can_be_surveyed(const Recipe *recipe)
{
    return can_be_seen(&recipe->reference.video) && can_be_seen(&recipe->distorted.video);
}

VmafxStatus vx_survey(Comparison *comparison, Input *input, VmafxError *error)
{
    Path *path = &input->recipe->distorted.path;
    if (comparison->settings.align == ALIGN_AUTO) {
        *path = (Path){vx_alloc(sizeof(Segment)), 1, .followed = true};
        if (!path->segments)
            return vx_out_of_memory(error);
    }
    if (!can_be_surveyed(input->recipe))
        return VMAFX_OK;
    Sides sides = {0};
    const VmafxStatus status = look(&sides, comparison, input, error);
    close_sides(&sides);
    return status;
}

VmafxStatus vx_survey_again(Comparison *comparison, Input *input, bool *moved, VmafxError *error)
{
    Recipe *recipe = input->recipe;
    if (recipe->was_located || !runs_evenly(comparison, input) || !can_be_surveyed(recipe))
        return VMAFX_OK;
    recipe->was_located = true;
    Sides sides = {0};
    const VmafxStatus status = look_again(&sides, comparison, input, moved, error);
    close_sides(&sides);
    return status;
}
