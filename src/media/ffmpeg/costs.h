/* What decoding takes, in memory and in time. */
#pragma once

#include "media/ffmpeg/codec.h"

int vx_pictures_kept(const Syntax *syntax, const AVCodecContext *context);
size_t vx_decoder_bytes(const Coded *coded, const ReaderSetup *setup);
double vx_frame_seconds(const Coded *coded);
