/* Containers, bare streams and still images, which FFmpeg reads. */
#pragma once

#include "media/ffmpeg.h"

extern const StreamCalls vx_stream_calls;

/* `why` goes between the stream's name and "needs FFmpeg's libraries". */
VmafxStatus vx_container_load(const Ffmpeg **ffmpeg, const Stream *stream, const char *why,
                              VmafxError *error);

/* Whether FFmpeg is there, and sure that it knows the format. */
VmafxStatus vx_container_probe(Media *media, bool *recognised, VmafxError *error);

VmafxStatus vx_container_open(Media *media, VmafxError *error);

/* Fails if a module would not load for want of memory or descriptors. */
VmafxStatus vx_blame_machine_for_module(const char *reason, VmafxError *error);
