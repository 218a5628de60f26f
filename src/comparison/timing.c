#include "comparison/timing.h"

#include <math.h>

#include "comparison/clock.h"

bool vx_rates_differ(VmafxRatio reference, VmafxRatio distorted)
{
    const double a = vx_ratio_value(reference);
    const double b = vx_ratio_value(distorted);
    /* Above 60, FFmpeg rounds a rate that it finds from time stamps, as from 119.88 to 120. */
    return a && b && fabs(b / a - 1) > (a > 61 ? 0.0015 : 0.0005);
}

VmafxStatus vx_need_clock(const Settings *settings, const Input *input, const char *option,
                          VmafxError *error)
{
    if (vx_has_clock(input))
        return VMAFX_OK;
    return vx_fail(error, VMAFX_ERROR_USAGE,
                   "%s needs the frame rate of \"%s\", which states none: give it with %s",
                   vx_spell(settings, option, NULL).text, input->media.name,
                   vx_spell(settings, "rate", NULL).text);
}

static VmafxStatus find_start(const Settings *settings, const Input *input, const char *option,
                              Time time, uint64_t *frame, VmafxError *error)
{
    VX_TRY(vx_need_clock(settings, input, option, error));
    *frame = vx_frame_from_time(input, time.nanoseconds);
    const bool counted = input->media.in_place || input->media.times.whole;
    if (counted && vx_frames_in(input) && *frame >= vx_frames_in(input))
        return vx_fail(error, VMAFX_ERROR_USAGE,
                       "%s lies after the last frame of \"%s\", which lasts %.6g seconds",
                       vx_spell(settings, option, NULL).text, input->media.name,
                       vx_seconds_of(input));
    if (*frame >= UINT32_MAX)
        return vx_fail(error, VMAFX_ERROR_USAGE, "%s lies beyond frame %u of \"%s\"",
                       vx_spell(settings, option, NULL).text, UINT32_MAX, input->media.name);
    return VMAFX_OK;
}

static VmafxStatus choose_skip(const Comparison *comparison, const Input *input,
                               Treatment *treatment, VmafxError *error)
{
    const Settings *settings = &comparison->settings;
    const Time start = vx_settings_of(comparison, input)->start;
    const char *option = input == comparison->reference ? "ref_start" : "dist_start";
    uint64_t skip = input->given.skip_frames;
    if (start.given && skip)
        return vx_fail(error, VMAFX_ERROR_USAGE,
                       "the start of \"%s\" is given both in frames and by %s: leave one out",
                       input->media.name, vx_spell(settings, option, NULL).text);
    if (start.given)
        VX_TRY(find_start(settings, input, option, start, &skip, error));
    treatment->skip = (uint32_t)skip;
    return VMAFX_OK;
}

static double average_rate(const Input *input)
{
    return vx_rate_varies(input) ? (double)vx_frames_in(input) / vx_seconds_of(input)
                                 : vx_ratio_value(input->media.video.frame_rate);
}

/* As many frames at other times: the same pictures, with wrong stamps or played faster. */
static bool only_times_differ(const Input *reference, const Input *input)
{
    const Recipe *recipe = input->recipe;
    const double ours = (double)vx_frames_in(input) - recipe->distorted.skip;
    const double theirs = (double)vx_frames_in(reference) - recipe->reference.skip;
    const double converted = theirs * average_rate(input) / average_rate(reference);
    const double surplus = fabs(ours - theirs);
    return ours > 0 && theirs > 0 && (!surplus || (surplus == 1 && fabs(ours - converted) > 1.5));
}

static void set_pace(const Comparison *comparison, const Input *input)
{
    const Input *reference = comparison->reference;
    Treatment *ours = &input->recipe->distorted;
    Treatment *theirs = &input->recipe->reference;
    const double our_rate = average_rate(input);
    const double their_rate = average_rate(reference);
    const bool leads = comparison->settings.fps == FPS_MATCH && our_rate < their_rate;
    Treatment *follower = leads ? theirs : ours;
    follower->video.frame_rate = follower->pace = (leads ? ours : theirs)->video.frame_rate;
    follower->follows_times = vx_rate_varies(leads ? input : reference);
    vx_note(vx_context_warnings(comparison->context), input->number, "frame_rate",
            "\"%s\" has %.5g frames per second%s and the reference has %.5g%s: each %s",
            input->media.name, our_rate, vx_rate_varies(input) ? " on average" : "", their_rate,
            vx_rate_varies(reference) ? " on average" : "",
            leads ? "of its frames is scored against the reference's frame of that time"
                  : "frame of the reference is scored against its frame of that time");
}

VmafxStatus vx_choose_timing(Comparison *comparison, const Input *input, VmafxError *error)
{
    const Settings *settings = &comparison->settings;
    const Input *reference = comparison->reference;
    Recipe *recipe = input->recipe;
    if (reference)
        VX_TRY(choose_skip(comparison, reference, &recipe->reference, error));
    VX_TRY(choose_skip(comparison, input, &recipe->distorted, error));
    if (!reference || settings->fps == FPS_ORDER)
        return VMAFX_OK;
    if (settings->fps_named) {
        VX_TRY(vx_need_clock(settings, reference, "fps", error));
        VX_TRY(vx_need_clock(settings, input, "fps", error));
    }
    if (!vx_has_clock(reference) || !vx_has_clock(input))
        return VMAFX_OK;
    const bool differ =
        vx_rates_differ(recipe->reference.video.frame_rate, recipe->distorted.video.frame_rate) ||
        vx_rate_varies(reference) || vx_rate_varies(input);
    if (differ && (settings->fps_named || !only_times_differ(reference, input)))
        set_pace(comparison, input);
    return VMAFX_OK;
}

VmafxStatus vx_choose_range(Comparison *comparison, VmafxError *error)
{
    const Settings *settings = &comparison->settings;
    VmafxFiles *files = &comparison->files;
    const Input *leader = comparison->inputs;
    if (settings->start.given) {
        VX_TRY(find_start(settings, leader, "start", settings->start, &(uint64_t){0}, error));
        const uint64_t first = vx_index_from_time(leader, settings->start.nanoseconds);
        files->first_frame = (uint32_t)VX_MIN(first, UINT32_MAX - 1);
    }
    if (settings->end.given) {
        VX_TRY(vx_need_clock(settings, leader, "end", error));
        const uint64_t end = vx_index_from_time(leader, settings->end.nanoseconds);
        files->end_frame = (uint32_t)VX_MIN(end, UINT32_MAX);
        if (end <= files->first_frame)
            return vx_fail(error, VMAFX_ERROR_USAGE,
                           "no frame of \"%s\" that is scored lies in the range: move %s later",
                           leader->media.name, vx_spell(settings, "end", NULL).text);
    }
    return VMAFX_OK;
}
