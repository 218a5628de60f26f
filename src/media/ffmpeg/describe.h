/* Fills in the media from the container's words and the first frame. */
#pragma once

#include "media/ffmpeg/decoder.h"

VmafxStatus vx_describe_media(Coded *coded, const Decoder *decoder, VmafxError *error);
