/* Streams whose bytes libavformat fetches. Close the stream even if these fail. */
#pragma once

#include "media/ffmpeg/segment.h"

VmafxStatus vx_fetch_url(Stream *stream, const StreamCalls *calls, const char *url,
                         VmafxError *error);

/* The segments in a row. It is seekable if they are unencrypted files. */
VmafxStatus vx_fetch_segments(Client client, const MediaSegment *segments, size_t count,
                              VmafxError *error);
