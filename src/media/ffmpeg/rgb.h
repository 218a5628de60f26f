/* RGB in any packing to planes, with the very samples that libswscale would take for Y'CbCr. Its
 * own way to planes leads through Y'CbCr for most formats. */
#pragma once

#include <libavutil/frame.h>
#include <libavutil/pixdesc.h>
#include <stdbool.h>

bool vx_rgb_unpacks(const AVPixFmtDescriptor *pixels);
void vx_rgb_unpack(const AVFrame *from, AVFrame *to, int depth, bool packs_floats);
