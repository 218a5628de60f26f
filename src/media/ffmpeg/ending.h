/* Whether a file that has been read to its end was cut. */
#pragma once

#include "media/ffmpeg/feed.h"

/* FFmpeg takes most cut files for short ones. Fails if the file says that it is longer than the
 * demuxer found it, unless the `frames` that it gave are all that it had. */
VmafxStatus vx_check_ending(const Feed *feed, uint64_t frames, VmafxError *error);

/* How long all its `frames` last; 0 if it has no rate. */
double vx_seconds_played(const Feed *feed, uint64_t frames);

/* Fails if a playlist promised more than those `seconds`. */
VmafxStatus vx_check_duration(const Media *media, double seconds, VmafxError *error);

/* Of a format that states no length: whether its last packet is incomplete. */
bool vx_breaks_off(const Feed *feed);
