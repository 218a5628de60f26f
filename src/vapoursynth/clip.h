/* A VapourSynth clip as a source of the library's frames. */
#pragma once

#include "base/error.h"
#include "vapoursynth/host.h"

typedef struct Clip {
    const VSAPI *api;
    const char *name; /* for messages */
    VSNode *node;
    VSVideo info;
    VmafxVideo video;
} Clip;

/* Fills `info` and `video`. The colours are those of the first frame, which it fetches. */
VmafxStatus vx_clip_describe(Clip *clip, VmafxError *error);

/* `lent` holds the frame until it is released. Refuses other colours than the first frame's. */
VmafxStatus vx_clip_lend(const Clip *clip, const VSFrame *frame, int number, VmafxFrame *lent,
                         VmafxError *error);
