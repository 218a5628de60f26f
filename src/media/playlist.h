/* HLS playlists and DASH manifests. A video rendition is read as its segments in a row. */
#pragma once

#include "media/ffmpeg.h"

/* "hls", "dash" or NULL, for a stream whose head was read. It may peek. */
const char *vx_playlist_format(Stream *stream);

/* The list is for vx_free. */
VmafxStatus vx_playlist_list(Stream *stream, const char *format, PlaylistVideo **variants,
                             size_t *count, VmafxError *error);

/* Replaces the media's stream by that of the rendition which its setup names, one of `count`. The
 * setup then names the video within that stream. */
VmafxStatus vx_playlist_enter(Media *media, const char *format, size_t *count, VmafxError *error);
