#include "metric/motion/series.h"

#include <math.h>

bool vx_motion_wants_debug(const void *options, const Format *format)
{
    (void)format;
    return ((const MotionOptions *)options)->debug;
}

bool vx_motion_plan_series(Pass *pass)
{
    bool reads_pixels = false;
    for (int v = 0; v < pass->variant_count; v++) {
        const MotionOptions *options = pass->options[v];
        const int lag = vx_motion_lag(options);
        /* The five-frame window and the average each reach one frame further back, and that frame
         * is compared with the one `lag` before it. */
        const int before = lag + options->five_frames + options->moving_average;
        pass->frames_before = VX_MAX(pass->frames_before, before);
        pass->frames_after = VX_MAX(pass->frames_after, lag);
        reads_pixels |= !options->force_zero && options->weight > 0 && options->cap > 0;
    }
    pass->every_frame = true;
    return reads_pixels;
}

/* The lesser motion on either side of the frame `k` later, which has a frame to compare with. */
static double lesser_motion(const Timeline *timeline, int k, int lag)
{
    const double *motion = timeline->around + k;
    if (k == timeline->later)
        return motion[0];
    if (lag == 1)
        return fmin(motion[0], motion[1]);
    return (int64_t)timeline->age + k == lag ? motion[1] : fmin(motion[-1], motion[1]);
}

static double blended_motion(const MotionOptions *options, const Timeline *timeline, int k)
{
    const int lag = vx_motion_lag(options);
    double motion = 0;
    if ((int64_t)timeline->age + k >= lag)
        motion = lesser_motion(timeline, k, lag);
    else if ((int)timeline->age + timeline->later >= lag)
        motion = timeline->around[lag - (int)timeline->age];
    const double factor = options->blend_factor;
    return fmin(motion * factor + (1 - factor) * fmin(options->blend_offset, motion), options->cap);
}

bool vx_motion_settle(const MotionOptions *options, const Timeline *timeline, double *motion2,
                      double *motion3)
{
    const int lag = vx_motion_lag(options);
    const bool opening = timeline->age < (uint32_t)lag;
    if (timeline->later < (opening ? lag - (int)timeline->age : 1) && !timeline->ended)
        return false;
    *motion2 = opening ? 0 : fmin(lesser_motion(timeline, 0, lag), options->cap);
    *motion3 = blended_motion(options, timeline, 0);
    if (options->moving_average && !opening)
        *motion3 = (*motion3 + blended_motion(options, timeline, -1)) / 2;
    return true;
}
