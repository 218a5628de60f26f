/* Between an input's frames and the times at which they are shown. */
#pragma once

#include "comparison/comparison.h"

/* Whether the input's frames have times. */
static inline bool vx_has_clock(const Input *input)
{
    return input->media.video.frame_rate.numerator > 0;
}

/* The file's number of a side's frame `index`, counted after its skip and at its pace. */
uint64_t vx_paced_frame(const Input *input, uint64_t index);

/* The reverse: the first index that shows this frame of the file, or a later one. */
uint64_t vx_paced_index(const Input *input, uint64_t frame);

/* For how many indices, at most, a side's pace holds a frame; 0 if it repeats none. */
unsigned vx_held_frames(const Input *input);

/* The file's first frame that is shown at this time or later. */
uint64_t vx_frame_from_time(const Input *input, int64_t nanoseconds);

/* The same as an index. */
uint64_t vx_index_from_time(const Input *input, int64_t nanoseconds);

/* When a side's frame `index` is shown, in seconds; NaN without a clock. */
double vx_time_of_index(const Input *input, uint64_t index);

/* Whether a frame lies more than half a frame from where the stated rate would have it. */
bool vx_rate_varies(const Input *input);

/* The file's length, as well as it is known; else 0. */
uint64_t vx_frames_in(const Input *input);
double vx_seconds_of(const Input *input);
