/* What follows from the description of a video. */
#pragma once

#include "base/picture.h"

/* H.273's numbers, as far as the code names them. */
enum {
    MATRIX_BT709 = 1,
    MATRIX_BT470BG = 5,
    MATRIX_SMPTE170M = 6,
    MATRIX_BT2020 = 9,
    MATRIX_ICTCP = 14,
};
enum {
    TRANSFER_BT709 = 1,
    TRANSFER_GAMMA22 = 4,
    TRANSFER_GAMMA28 = 5,
    TRANSFER_LINEAR = 8,
    TRANSFER_SRGB = 13,
    TRANSFER_PQ = 16,
    TRANSFER_HLG = 18,
};
enum {
    PRIMARIES_BT709 = 1,
    PRIMARIES_BT470BG = 5,
    PRIMARIES_SMPTE170M = 6,
    PRIMARIES_BT2020 = 9,
    PRIMARIES_P3 = 12,
};

/* The planes as a file or a decoder has them. Subsampled chroma usually rounds up. */
static inline Format vx_stored_format(const VmafxVideo *video)
{
    const VmafxFormat *format = &video->format;
    const int step = format->chroma == VMAFX_CHROMA_444   ? 1
                     : format->chroma == VMAFX_CHROMA_411 ? 4
                                                          : 2;
    const int width = (int)format->width;
    const int height = (int)format->height;
    int w = video->chroma_width ? (int)video->chroma_width : VX_CEIL_DIV(width, step);
    int h = video->chroma_height ? (int)video->chroma_height
                                 : VX_CEIL_DIV(height, 1 + (format->chroma == VMAFX_CHROMA_420));
    if (format->chroma == VMAFX_CHROMA_400)
        w = h = 0;
    return (Format){{width, w, w}, {height, h, h}, (int)format->depth, format->chroma};
}

/* After the crop and the turn. */
static inline VmafxFormat vx_shown_format(const VmafxVideo *video)
{
    const unsigned width = video->crop.width ? video->crop.width : video->format.width;
    const unsigned height = video->crop.width ? video->crop.height : video->format.height;
    const bool transposed = video->orientation & VMAFX_TRANSPOSE;
    return (VmafxFormat){transposed ? height : width, transposed ? width : height,
                         video->format.depth, video->format.chroma};
}

/* 0 for an unknown one. */
static inline double vx_ratio_value(VmafxRatio ratio)
{
    return ratio.denominator ? (double)ratio.numerator / ratio.denominator : 0;
}

static inline const char *vx_chroma_name(VmafxChroma chroma)
{
    static const char *const names[] = {"4:2:0", "4:2:2", "4:4:4", "4:0:0", "4:1:1"};
    return names[chroma];
}
