/* An image sequence: numbered files of one picture each. */
#pragma once

#include "media/kind.h"

/* How each of its files is opened and closed. */
typedef struct MediaCalls {
    VmafxStatus (*open)(Media *media, Stream *stream, const MediaSetup *setup, VmafxError *error);
    void (*close)(Media *media);
} MediaCalls;

VmafxStatus vx_sequence_open(Media *media, const MediaCalls *calls, VmafxError *error);
