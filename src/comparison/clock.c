/*
 * A side that is given another pace shows the frames that FFmpeg's `fps` filter would pick: for
 * each tick, the last frame that begins less than half a tick after it.
 */
#include "comparison/clock.h"

#include <math.h>

/* Times are rounded down, so two that are equal may differ by this much. */
enum { ROUNDING_NANOSECONDS = 2 };

static int64_t time_of_half_ticks(VmafxRatio rate, uint64_t halves)
{
    const unsigned __int128 time =
        (unsigned __int128)halves * (VX_NANOSECONDS / 2) * rate.denominator / rate.numerator;
    return (int64_t)VX_MIN(time, INT64_MAX / 2);
}

static uint64_t first_tick_from(VmafxRatio rate, int64_t time)
{
    const unsigned __int128 tick = (unsigned __int128)VX_NANOSECONDS * rate.denominator;
    const unsigned __int128 scaled =
        (unsigned __int128)VX_MAX(time - ROUNDING_NANOSECONDS, 0) * rate.numerator;
    return (uint64_t)VX_MIN(VX_CEIL_DIV(scaled, tick), UINT64_MAX / 4);
}

static int64_t time_of(Input *input, uint64_t frame)
{
    return time_of_half_ticks(input->media.video.frame_rate, 2 * frame);
}

uint64_t vx_frame_from_time(Input *input, int64_t nanoseconds)
{
    return first_tick_from(input->media.video.frame_rate, nanoseconds);
}

uint64_t vx_paced_frame(Input *input, uint64_t index)
{
    const Treatment *treatment = input->treatment;
    if (!treatment->pace.numerator)
        return treatment->skip + index;
    const int64_t limit =
        time_of(input, treatment->skip) + time_of_half_ticks(treatment->pace, 2 * index + 1);
    return VX_MAX(vx_frame_from_time(input, limit), (uint64_t)treatment->skip + 1) - 1;
}

uint64_t vx_paced_index(Input *input, uint64_t frame)
{
    const Treatment *treatment = input->treatment;
    if (!treatment->pace.numerator || frame <= treatment->skip)
        return frame - VX_MIN(frame, treatment->skip);
    const int64_t time = time_of(input, frame) - time_of(input, treatment->skip);
    uint64_t index = first_tick_from(treatment->pace, time);
    while (index && vx_paced_frame(input, index - 1) >= frame)
        index--;
    return index;
}

unsigned vx_held_frames(const Input *input)
{
    const double pace = vx_ratio_value(input->treatment->pace);
    const double own = vx_ratio_value(input->media.video.frame_rate);
    return pace > own ? (unsigned)fmin(ceil(pace / own), UINT16_MAX) : 0;
}

uint64_t vx_index_from_time(Input *input, int64_t nanoseconds)
{
    const Treatment *treatment = input->treatment;
    if (treatment->pace.numerator)
        return first_tick_from(treatment->pace, nanoseconds - time_of(input, treatment->skip));
    return vx_paced_index(input, vx_frame_from_time(input, nanoseconds));
}

bool vx_ends_before(Input *input, uint64_t frame, double *seconds)
{
    const Media *media = &input->media;
    *seconds = (double)time_of(input, media->frame_count) / VX_NANOSECONDS;
    return media->in_place && media->frame_count && frame >= media->frame_count;
}
