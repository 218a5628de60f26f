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
} VmafPicture;

/* A picture of zeros, to be submitted or given to vmaf_picture_unref. */
int vmaf_picture_alloc(VmafPicture *picture, enum VmafPixelFormat format, unsigned depth,
                       unsigned width, unsigned height);

/* Gives a picture up, from any thread, and clears the structure. */
int vmaf_picture_unref(VmafPicture *picture);

#ifdef __cplusplus
}
#endif

#endif
