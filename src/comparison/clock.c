/*
 * A side that is given another pace shows the frames that FFmpeg's `fps` filter would pick: for
 * each tick, the last frame that begins less than half a tick after it. Where the other side's rate
 * varies, its frames are the ticks, and each gets the nearest frame.
 */
#include "comparison/clock.h"

#include <math.h>

/* Times are rounded down, so two that are equal may differ by this much. */
enum { ROUNDING_NANOSECONDS = 2 };

static int64_t time_of_half_ticks(VmafxRatio rate, uint64_t halves)
{
    const unsigned __int128 time =
        (unsigned __int128)halves * (VX_NANOSECONDS / 2) * rate.denominator / rate.numerator;
    return (int64_t)VX_MIN(time, VX_LATEST_TIME);
}

static uint64_t first_tick_from(VmafxRatio rate, int64_t time)
{
    const unsigned __int128 tick = (unsigned __int128)VX_NANOSECONDS * rate.denominator;
    const unsigned __int128 scaled =
        (unsigned __int128)VX_MAX(time - ROUNDING_NANOSECONDS, 0) * rate.numerator;
    return (uint64_t)VX_MIN(VX_CEIL_DIV(scaled, tick), UINT64_MAX / 4);
}

/* Beyond the known times, frames follow at the stated rate. */
static int64_t time_of(const Input *input, uint64_t frame)
{
    const Times *times = &input->media.times;
    const uint64_t known = times->count ? VX_MIN(frame, times->count - 1) : 0;
    return (times->count ? times->list[known] : 0) +
           time_of_half_ticks(input->media.video.frame_rate, 2 * (frame - known));
}

uint64_t vx_frame_from_time(const Input *input, int64_t nanoseconds)
{
    const Times *times = &input->media.times;
    uint64_t low = 0;
    for (uint64_t high = times->count; low < high;) {
        const uint64_t middle = (low + high) / 2;
        if (times->list[middle] >= nanoseconds - ROUNDING_NANOSECONDS)
            high = middle;
        else
            low = middle + 1;
    }
    if (low < times->count)
        return low;
    const uint64_t last = low - (low > 0);
    return last +
           first_tick_from(input->media.video.frame_rate, nanoseconds - time_of(input, last));
}

/* From a side's first frame that is not skipped. */
static int64_t time_after_skip(const Input *input, uint64_t count)
{
    const uint32_t skip = input->treatment->skip;
    return time_of(input, skip + count) - time_of(input, skip);
}

/* The frame on screen at that time, unless the next one is both near and nearer. */
static uint64_t frame_near(const Input *input, int64_t time)
{
    const uint64_t next = vx_frame_from_time(input, time);
    if (!next)
        return 0;
    const int64_t reach = VX_MIN(time_of_half_ticks(input->media.video.frame_rate, 1),
                                 time - time_of(input, next - 1));
    return next - (time_of(input, next) - time > reach + ROUNDING_NANOSECONDS);
}

uint64_t vx_paced_frame(const Input *input, uint64_t index)
{
    const Treatment *treatment = input->treatment;
    const uint64_t skip = treatment->skip;
    if (!treatment->pace.numerator)
        return skip + index;
    const int64_t start = time_of(input, skip);
    if (treatment->follows_times) {
        const uint64_t frame = frame_near(input, start + time_after_skip(input->opposite, index));
        return VX_MAX(frame, skip);
    }
    const uint64_t next =
        vx_frame_from_time(input, start + time_of_half_ticks(treatment->pace, 2 * index + 1));
    return VX_MAX(next, skip + 1) - 1;
}

uint64_t vx_paced_index(const Input *input, uint64_t frame)
{
    const Treatment *treatment = input->treatment;
    if (!treatment->pace.numerator)
        return frame - VX_MIN(frame, treatment->skip);
    uint64_t low = 0;
    for (uint64_t high = UINT32_MAX; low < high;) {
        const uint64_t middle = (low + high) / 2;
        if (vx_paced_frame(input, middle) >= frame)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

unsigned vx_held_frames(const Input *input)
{
    const double pace = vx_ratio_value(input->treatment->pace);
    const double own = vx_ratio_value(input->media.video.frame_rate);
    return pace > own ? (unsigned)fmin(ceil(pace / own), UINT16_MAX) : 0;
}

uint64_t vx_index_from_time(const Input *input, int64_t nanoseconds)
{
    const Treatment *treatment = input->treatment;
    if (treatment->pace.numerator && !treatment->follows_times)
        return first_tick_from(treatment->pace, nanoseconds - time_of(input, treatment->skip));
    return vx_paced_index(input, vx_frame_from_time(input, nanoseconds));
}

double vx_time_of_index(const Input *input, uint64_t index)
{
    const Treatment *treatment = input->treatment;
    if (!vx_has_clock(input))
        return NAN;
    const int64_t time = !treatment->pace.numerator ? time_after_skip(input, index)
                         : treatment->follows_times
                             ? time_after_skip(input->opposite, index)
                             : time_of_half_ticks(treatment->pace, 2 * index);
    return (double)(time_of(input, treatment->skip) + time) / VX_NANOSECONDS;
}

bool vx_rate_varies(const Input *input)
{
    const Times *times = &input->media.times;
    for (uint64_t i = 1; i < times->count; i++) {
        const VmafxRatio rate = input->media.video.frame_rate;
        if (times->list[i] < time_of_half_ticks(rate, 2 * i - 1) ||
            times->list[i] > time_of_half_ticks(rate, 2 * i + 1))
            return true;
    }
    return false;
}

uint64_t vx_frames_in(const Input *input)
{
    return input->media.times.whole ? input->media.times.count : input->media.frame_count;
}

double vx_seconds_of(const Input *input)
{
    return (double)time_of(input, vx_frames_in(input)) / VX_NANOSECONDS;
}
