/* In place of libvmaf/picture.h: what programs were built against before pictures had colours. */
#define VMAFX_LIBVMAF_PICTURE_H

#include <stddef.h>

enum VmafPixelFormat {
    VMAF_PIX_FMT_UNKNOWN,
    VMAF_PIX_FMT_YUV420P,
    VMAF_PIX_FMT_YUV422P,
    VMAF_PIX_FMT_YUV444P,
    VMAF_PIX_FMT_YUV400P,
};

typedef struct VmafPicture {
    enum VmafPixelFormat pix_fmt;
    unsigned bpc;
    unsigned w[3];
    unsigned h[3];
    ptrdiff_t stride[3];
    void *data[3];
    struct VmafRef *ref;
    void *priv;
} VmafPicture;

_Static_assert(sizeof(void *) != 8 || sizeof(VmafPicture) == 96, "the old size");

int vmaf_picture_alloc(VmafPicture *picture, enum VmafPixelFormat format, unsigned depth,
                       unsigned width, unsigned height);
int vmaf_picture_unref(VmafPicture *picture);
