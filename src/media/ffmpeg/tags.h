/* Puts right what a decoder says of a frame's colours. */
#pragma once

#include "media/ffmpeg/coded.h"

/* `signal` is that of its packet's traits. The first frame comes before the video is described. */
void vx_correct_tags(const Coded *coded, uint32_t signal, AVFrame *frame);

/* Gives a frame those of the container's tags that it lacks. */
void vx_complete_tags(const Coded *coded, AVFrame *frame);
