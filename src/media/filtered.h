/* An input whose frames pass through libavfilter. */
#pragma once

#include "media/media.h"

/* A deinterlacer that begins so reads one frame to either side, and so keeps the entries. */
#define VX_BWDIF_FRAMES "bwdif=mode=send_frame"
#define VX_BWDIF_FIELDS "bwdif=mode=send_field"

/* As vx_media_open, but it applies the setup's filter and deinterlacer, if there are any. */
VmafxStatus vx_filtered_open(Media *media, Stream *stream, const MediaSetup *setup,
                             VmafxError *error);
