/* The main picture of an AVIF or HEIC file that stores it as a grid of smaller ones. */
#pragma once

#include "media/ffmpeg/demuxer.h"

/* From FFmpeg 7.1 on. */
#define VX_ASSEMBLES_TILES (LIBAVFORMAT_VERSION_INT >= AV_VERSION_INT(61, 7, 100))

/* Reads the demuxer, which has given no packet yet, to its end. The picture is to be freed even
 * after a failure. Gives 0 or FFmpeg's error. */
int vx_assemble_tiles(Demuxer *demuxer, AVFrame **picture);
