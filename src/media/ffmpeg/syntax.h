/* Reads enough of each packet to count its frames and to tell a true key frame. Containers' own
 * flags also mark recovery points, and say nothing of fields or invisible frames. */
#pragma once

#include <libavcodec/avcodec.h>

#include "media/ffmpeg/traits.h"

/* Whether key frames can be told in this codec at all. */
bool vx_syntax_is_known(const AVCodecParameters *parameters);

/* As at the start of the stream, or with a primer as at its key frame. It begins as zeros. */
void vx_syntax_reset(Syntax *syntax, const AVCodecParameters *parameters,
                     const AVBufferRef *primer);
void vx_syntax_free(Syntax *syntax);

Traits vx_syntax_read(Syntax *syntax, const AVPacket *packet);
