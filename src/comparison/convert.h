/* From an input's frames to the format in which they are scored. */
#pragma once

#include "media/ffmpeg.h"
#include "media/source.h"

typedef enum Step {
    STEP_COPY,    /* as it is, but for depth */
    STEP_NEUTRAL, /* the chroma of a grey video */
    STEP_WIDEN,   /* 4:1:1 chroma */
    STEP_SCALE,
} Step;

typedef struct Conversion {
    const Source *source;
    Format to;
    Step step[3];
    ScaleMethod method;
    const Ffmpeg *ffmpeg;
    int shift;
    bool identity; /* the planes in use can be scored where they lie */
    Recycler workspaces;
} Conversion;

/* Only `planes` will be asked for. */
VmafxStatus vx_conversion_init(Conversion *conversion, const Source *source, const VmafxFormat *to,
                               unsigned planes, ScaleMethod method, VmafxError *error);
void vx_conversion_free(Conversion *conversion);

/* Fills the planes that are not NULL. From any thread. */
VmafxStatus vx_convert_frame(Conversion *conversion, const Frame *frame, void *const data[3],
                             const ptrdiff_t stride[3], VmafxError *error);
