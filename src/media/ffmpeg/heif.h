/* What an AVIF or HEIC file says of its main picture, and FFmpeg does not pass on. */
#pragma once

#include "media/ffmpeg/coded.h"

typedef struct Heif {
    bool still; /* the file has a main picture, and no animation */
    bool tiled;
    int32_t matrix[9]; /* for its display */
} Heif;

/* Any other file, and a pipe, gives zeros. */
VmafxStatus vx_heif_read(const Coded *coded, Heif *heif, VmafxError *error);
