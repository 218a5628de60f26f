/* The module vmafx_ffmpeg.so, which alone is linked to FFmpeg's libraries. */
#pragma once

#include "media/kind.h"

/* The library's functions that the module calls. */
typedef struct StreamCalls {
    VmafxStatus (*read)(Stream *stream, uint64_t *position, void *buffer, size_t bytes, size_t *got,
                        VmafxError *error);
    VmafxStatus (*check)(Streams *group, VmafxError *error);
    VmafxStatus (*refuse_if_cut)(Stream *stream, uint64_t frames, VmafxError *error);
} StreamCalls;

typedef struct Ffmpeg {
    const char *version; /* of vmafx; the rest of the table is valid only for the same one */

    /* Describes the media and gives it its kind. It is for closing even after a failure. */
    VmafxStatus (*open)(Media *media, const StreamCalls *calls, VmafxError *error);
} Ffmpeg;
