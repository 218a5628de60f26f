/* When each frame is shown, by the packets' time stamps. */
#pragma once

#include "media/ffmpeg/coded.h"

/* See vx_media_read_times. */
VmafxStatus vx_read_times(const Coded *coded, int64_t until, Times *times, VmafxError *error);
