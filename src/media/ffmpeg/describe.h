/* Fills in the media from the container's words and the first frame. */
#pragma once

#include "media/ffmpeg/codec.h"

typedef struct Witness {
    const Feed *feed;
    AVFrame *first;                /* its samples play no part */
    const AVCodecContext *context; /* which gave it; NULL for a picture of tiles */
    const int32_t *matrix;         /* for display, if FFmpeg does not tell; or NULL */
} Witness;

VmafxStatus vx_describe_media(Coded *coded, const Witness *witness, VmafxError *error);
