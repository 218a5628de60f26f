/* The NAL units of H.264 and HEVC, as far as seeking needs them. */
#pragma once

#include "media/ffmpeg/traits.h"

void vx_nal_read_extradata(Syntax *syntax, const uint8_t *data, size_t size);
Traits vx_nal_read_packet(Syntax *syntax, const uint8_t *data, size_t size);
