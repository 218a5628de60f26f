/* What an input says about its pictures. */
#pragma once

#include "base/error.h"
#include "base/picture.h"

#define RAW_HINT                                                                                   \
    "For raw video, give its width, height, pixel format and bit depth (-w, -h, -p, -b)"

typedef enum Range { RANGE_UNKNOWN, RANGE_LIMITED, RANGE_FULL } Range;
typedef enum Transfer { TRANSFER_UNKNOWN, TRANSFER_SDR, TRANSFER_PQ, TRANSFER_HLG } Transfer;
typedef enum Matrix { MATRIX_UNKNOWN, MATRIX_BT601, MATRIX_BT709, MATRIX_BT2020 } Matrix;

typedef struct Video {
    VmafxFormat format;
    bool quarter_chroma; /* 4:1:1, which is scored as 4:2:2 */
    bool short_chroma;   /* an odd width's last chroma column is missing */
    bool interlaced;
    double frame_rate; /* 0: unknown */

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

static inline VmafxStatus vx_check_video_size(const char *name, long width, long height,
                                              VmafxError *error)
{
    if (width < 1 || height < 1 || width > VMAFX_MAX_SIDE || height > VMAFX_MAX_SIDE)
        return vx_fail(error, VMAFX_ERROR_INPUT,
                       "\"%s\" is %ldx%ld, but each side must be 1 to %d pixels: check the size, "
                       "or scale the video",
                       name, width, height, VMAFX_MAX_SIDE);
    return VMAFX_OK;
}

/* A plane's size in the input, where subsampled chroma rounds up. */
static inline int vx_stored_width(const Video *video, int plane)
{
    const VmafxChroma chroma = video->format.chroma;
    if (plane && chroma == VMAFX_CHROMA_400)
        return 0;
    const int step = !plane || chroma == VMAFX_CHROMA_444 ? 1 : video->quarter_chroma ? 4 : 2;
    return video->short_chroma ? (int)video->format.width / step
                               : VX_CEIL_DIV((int)video->format.width, step);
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
