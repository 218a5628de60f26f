/* What a container's own bytes tell without FFmpeg: that it is one, and how long it should be. */
#pragma once

#include "media/stream.h"

bool vx_has_container_mark(const Stream *stream, bool doubtful_too);

/* An MP4 whose index comes last; and TIFF and OpenEXR, whose end FFmpeg knows only by the size. */
bool vx_needs_a_file(const Stream *stream);

/* FFmpeg takes most cut files for short ones, but their own lengths tell. */
VmafxStatus vx_refuse_if_cut(Stream *stream, uint64_t frames, VmafxError *error);
