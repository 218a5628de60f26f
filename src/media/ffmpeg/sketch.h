/* The first frame's size, format and tags, without the cost of its samples. */
#pragma once

#include "media/ffmpeg/codec.h"

/* For a unit whose frame is the first to be shown. Gives NULL where only decoding it will tell.
 * The codec must be closed; it is left fit for nothing but questions. */
AVFrame *vx_sketch(Codec *codec, const Coded *coded, const Syntax *syntax, const Unit *unit);
