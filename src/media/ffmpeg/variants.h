/* The video renditions of a playlist, and the segments of one. See the table in ffmpeg.h. */
#pragma once

#include "media/ffmpeg.h"

VmafxStatus vx_list_variants(const Playlist *playlist, const StreamCalls *calls,
                             PlaylistVideo **variants, size_t *count, VmafxError *error);
VmafxStatus vx_open_variant(const Playlist *playlist, const StreamCalls *calls, unsigned *number,
                            size_t *count, Stream *stream, VmafxError *error);
