/* What an input says about its pictures. */
#pragma once

#include "base/picture.h"

typedef enum Range { RANGE_UNKNOWN, RANGE_LIMITED, RANGE_FULL } Range;
typedef enum Transfer { TRANSFER_UNKNOWN, TRANSFER_SDR, TRANSFER_PQ, TRANSFER_HLG } Transfer;
typedef enum Matrix { MATRIX_UNKNOWN, MATRIX_BT601, MATRIX_BT709, MATRIX_BT2020 } Matrix;

typedef struct Video {
    VmafxFormat format;
    bool quarter_chroma; /* 4:1:1, which is scored as 4:2:2 */
    bool interlaced;
    double frame_rate;   /* 0: unknown */
    double pixel_aspect; /* 0: unknown */
    Range range;
    Transfer transfer;
    Matrix matrix;
    uint64_t frame_count; /* an estimate; 0: unknown */

    char container[32];
    char codec[32];       /* empty for Y4M and raw video */
    bool predicted;       /* the codec predicts frames from one another */
    bool rgb;             /* the decoder turns it into YCbCr, by `range` and `matrix` */
    char decoded_as[32];  /* the decoder's pixel format, if it has to be converted */
    char orientation[32]; /* the turn or flip that the file asks for; applied already */
    double bit_rate;      /* 0: unknown */
} Video;

/* A plane's size in the input, where subsampled chroma rounds up. */
static inline int vx_stored_width(const Video *video, int plane)
{
    const VmafxChroma chroma = video->format.chroma;
    if (plane && chroma == VMAFX_CHROMA_400)
        return 0;
    const int step = !plane || chroma == VMAFX_CHROMA_444 ? 1 : video->quarter_chroma ? 4 : 2;
    return VX_CEIL_DIV((int)video->format.width, step);
}

static inline int vx_stored_height(const Video *video, int plane)
{
    const int step = plane && video->format.chroma == VMAFX_CHROMA_420 ? 2 : 1;
    return VX_CEIL_DIV((int)video->format.height, step);
}

static inline size_t vx_stored_row_bytes(const Video *video, int plane)
{
    return (size_t)vx_stored_width(video, plane) << (video->format.depth > 8);
}

static inline const char *vx_chroma_name(VmafxChroma chroma)
{
    static const char *const names[] = {"4:2:0", "4:2:2", "4:4:4", "4:0:0"};
    return names[chroma];
}

/* These two give NULL for unknown. */
static inline const char *vx_range_name(Range range)
{
    static const char *const names[] = {NULL, "limited", "full"};
    return names[range];
}

static inline const char *vx_transfer_name(Transfer transfer)
{
    static const char *const names[] = {NULL, "SDR", "PQ", "HLG"};
    return names[transfer];
}
