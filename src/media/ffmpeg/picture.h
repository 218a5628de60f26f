/* From what a decoder puts out to planes of Y'CbCr, or of G, B and R. */
#pragma once

#include <libswscale/swscale.h>

#include "media/ffmpeg/coded.h"

/* Fills in the shape, and the video's format, colours and orientation. `matrix` is a display
 * matrix, or NULL. */
VmafxStatus vx_describe_picture(Coded *coded, const AVFrame *first, const int32_t *matrix,
                                VmafxError *error);

/* Whether its range, matrix or transfer means something else than the video's. */
bool vx_is_retagged(const VmafxVideo *video, const AVFrame *frame);

/* May replace the frame, and the converter, which starts as NULL. Gives 0 or FFmpeg's error. */
int vx_give_first_format(const Coded *coded, bool packs_floats, struct SwsContext **converter,
                         AVFrame **frame, bool *reshaped);

/* AV_PIX_FMT_NONE if FFmpeg has none of that depth. */
enum AVPixelFormat vx_planar_format(VmafxChroma chroma, int depth, bool rgb);

static inline VmafxRatio vx_ratio_of(AVRational ratio)
{
    if (ratio.num <= 0 || ratio.den <= 0)
        return (VmafxRatio){0};
    return (VmafxRatio){(unsigned)ratio.num, (unsigned)ratio.den};
}

static inline FieldOrder vx_field_order_of(const AVFrame *frame)
{
#ifdef AV_FRAME_FLAG_INTERLACED
    const bool interlaced = frame->flags & AV_FRAME_FLAG_INTERLACED;
    const bool top_first = frame->flags & AV_FRAME_FLAG_TOP_FIELD_FIRST;
#else
    const bool interlaced = frame->interlaced_frame;
    const bool top_first = frame->top_field_first;
#endif
    return !interlaced ? FIELDS_UNSTATED : top_first ? FIELDS_TOP_FIRST : FIELDS_BOTTOM_FIRST;
}
