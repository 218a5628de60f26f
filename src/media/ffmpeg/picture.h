/* From what a decoder puts out to planes of Y'CbCr, or of G, B and R. */
#pragma once

#include <libswscale/swscale.h>

#include "media/ffmpeg/coded.h"

/* Fills in the shape, and the video's format, colours and orientation. `matrix` is a display
 * matrix, or NULL. */
VmafxStatus vx_describe_picture(Coded *coded, const AVFrame *first, const int32_t *matrix,
                                VmafxError *error);

/* May replace the frame, and the converter, which starts as NULL. Gives 0 or FFmpeg's error. */
int vx_shape(const Coded *coded, bool packs_floats, struct SwsContext **converter, AVFrame **frame,
             bool *reshaped);
