/* The module vmafx_ffmpeg.so, which alone is linked to FFmpeg's libraries. */
#pragma once

#include "media/kind.h"
#include "os/path.h"

enum { VX_PROBE_PADDING = 64 };

/* The library's functions that the module calls. */
typedef struct StreamCalls {
    VmafxStatus (*read)(Stream *stream, uint64_t *position, void *buffer, size_t bytes, size_t *got,
                        VmafxError *error);
    VmafxStatus (*check)(Streams *group, VmafxError *error);
    VmafxStatus (*refuse_if_cut)(Stream *stream, uint64_t seen, uint64_t frames, VmafxError *error);
} StreamCalls;

enum { VX_COMPLAINT_BYTES = 400 };

typedef struct Playlist {
    Stream *stream;
    const char *format;         /* FFmpeg's name for it */
    char folder[VX_PATH_BYTES]; /* absolute and free of links; empty for a remote one */
    char *text;
    size_t size;
} Playlist;

/* One video rendition of a playlist. 0: unknown. */
typedef struct PlaylistVideo {
    int width;
    int height;
    double bandwidth;
} PlaylistVideo;

typedef struct Ffmpeg {
    const char *version; /* of vmafx; the rest of the table is valid only for the same one */

    /* Describes the media and gives it its kind. It is for closing even after a failure. */
    VmafxStatus (*open)(Media *media, const StreamCalls *calls, VmafxError *error);

    /* Gives the stream its fetcher. */
    VmafxStatus (*fetch_url)(Stream *stream, const StreamCalls *calls, const char *url,
                             VmafxError *error);

    /* The list is for vx_free. */
    VmafxStatus (*list_variants)(const Playlist *playlist, const StreamCalls *calls,
                                 PlaylistVideo **variants, size_t *count, VmafxError *error);

    /* Gives the stream a fetcher for the rendition of that `number` (plus 1; 0: the first), which
     * then becomes the video's number within the stream. `count` is that of the renditions. */
    VmafxStatus (*open_variant)(const Playlist *playlist, const StreamCalls *calls,
                                unsigned *number, size_t *count, Stream *stream, VmafxError *error);

    /* The errors that FFmpeg has logged on this thread since the text was last emptied. A host that
     * has chosen a log level reads them in its own log instead. */
    char *(*complaints)(void);

    /* Whether a file that begins so is surely one of its formats. VX_PROBE_PADDING zeros follow. */
    bool (*recognises)(const uint8_t *data, size_t size);
} Ffmpeg;
