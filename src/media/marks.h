/* What a container's own bytes tell without FFmpeg: that it is one, and how long it should be. */
#pragma once

#include "media/stream.h"

/* One that samples could hardly pass for. */
bool vx_has_container_mark(const Stream *stream);

/* As a transport stream has them, and a flat picture may. */
bool vx_has_sync_bytes(const Stream *stream);

/* An MP4 whose index comes last; and TIFF and OpenEXR, whose end FFmpeg knows only by the size. */
bool vx_needs_a_file(const Stream *stream);

/* FFmpeg takes most cut files for short ones, but their own lengths tell. It was read no
 * further than `seen`. */
VmafxStatus vx_refuse_if_cut(Stream *stream, uint64_t seen, uint64_t frames, VmafxError *error);
