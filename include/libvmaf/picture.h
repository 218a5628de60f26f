/* libvmaf's interface, served by vmafx: pictures. */
#ifndef VMAFX_LIBVMAF_PICTURE_H
#define VMAFX_LIBVMAF_PICTURE_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum VmafPixelFormat {
    VMAF_PIX_FMT_UNKNOWN,
    VMAF_PIX_FMT_YUV420P,
    VMAF_PIX_FMT_YUV422P,
    VMAF_PIX_FMT_YUV444P,
    VMAF_PIX_FMT_YUV400P,
};

enum VmafColorRange {
    VMAF_COLOR_RANGE_UNKNOWN,
    VMAF_COLOR_RANGE_LIMITED,
    VMAF_COLOR_RANGE_FULL,
};

enum VmafColorPrimaries {
    VMAF_COLOR_PRIMARIES_UNKNOWN,
    VMAF_COLOR_PRIMARIES_BT709,
    VMAF_COLOR_PRIMARIES_BT2020,
    VMAF_COLOR_PRIMARIES_SMPTE432,
};

enum VmafColorTransferCharacteristic {
    VMAF_COLOR_TRC_UNKNOWN,
    VMAF_COLOR_TRC_BT709,
    VMAF_COLOR_TRC_SMPTE2084,
};

enum VmafColorMatrixCoefficients {
    VMAF_COLOR_MATRIX_UNKNOWN,
    VMAF_COLOR_MATRIX_BT709,
    VMAF_COLOR_MATRIX_BT2020_NCL,
    VMAF_COLOR_MATRIX_ICTCP, /* only with BT.2020 and SMPTE 2084 */
};

typedef struct VmafColor {
    enum VmafColorRange range;
    enum VmafColorPrimaries primaries;
    enum VmafColorTransferCharacteristic trc;
    enum VmafColorMatrixCoefficients matrix;
} VmafColor;

typedef struct VmafRef VmafRef;

/* Only the library makes pictures. The arrays are for Y, Cb and Cr. */
typedef struct VmafPicture {
    enum VmafPixelFormat pix_fmt;
    unsigned bpc;  /* 8 to 16; above 8 a sample is a uint16_t */
    unsigned w[3]; /* subsampled chroma rounds down */
    unsigned h[3];
    ptrdiff_t stride[3]; /* in bytes */
    void *data[3];
    VmafRef *ref; /* this and `priv` are the library's */
    void *priv;

    /* Older programs have no room for this, so only the calls below vmaf_picture_unref set it, and
     * only they and models with a conversion target read it. Set all of it yourself. */
    VmafColor color;
} VmafPicture;

/* A picture of zeros, to be submitted or given to vmaf_picture_unref. */
int vmaf_picture_alloc(VmafPicture *picture, enum VmafPixelFormat format, unsigned depth,
                       unsigned width, unsigned height);

/* Gives a picture up, from any thread, and clears the structure. */
int vmaf_picture_unref(VmafPicture *picture);

typedef struct VmafPictureWrapped {
    enum VmafPixelFormat pix_fmt;
    unsigned bpc;
    unsigned w;
    unsigned h;
    void *data[3];
    ptrdiff_t stride[3];
    void *cookie;
    /* Called once, from any thread, when nothing reads the planes any more. It may be NULL. */
    int (*release_picture)(VmafPicture *picture, void *cookie);
} VmafPictureWrapped;

/* A picture of the caller's planes, which are not copied. Its colours are unknown. */
int vmaf_picture_wrap(VmafPicture *picture, VmafPictureWrapped wrapped);

/* For luma. Chroma is always bilinear. */
enum VmafResampleFilter {
    VMAF_RESAMPLE_DEFAULT, /* bicubic */
    VMAF_RESAMPLE_BILINEAR,
    VMAF_RESAMPLE_BICUBIC,
    VMAF_RESAMPLE_LANCZOS,
};

typedef struct VmafPictureConvertTarget {
    enum VmafPixelFormat pix_fmt;
    unsigned bpc;
    unsigned w; /* 0: the source's */
    unsigned h;
    VmafColor color;
    enum VmafResampleFilter resample_filter;
} VmafPictureConvertTarget;

typedef struct VmafPictureConvertContext VmafPictureConvertContext;

/* Plans the way from pictures like `source`. Both sides' colours must be known in full. */
int vmaf_picture_convert_context_init(VmafPictureConvertContext **context,
                                      const VmafPicture *source,
                                      const VmafPictureConvertTarget *target);

/* Allocates and fills `result`. `source` stays the caller's. One call at a time for a context. */
int vmaf_picture_convert(VmafPictureConvertContext *context, VmafPicture *result,
                         const VmafPicture *source);

int vmaf_picture_convert_context_close(VmafPictureConvertContext *context);

#ifdef __cplusplus
}
#endif

#endif
