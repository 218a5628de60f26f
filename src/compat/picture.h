/* The layout of pictures. */
#pragma once

#include "store.h"

/* Programs that were built before a picture had colours have room for only so much. */
#define VX_OLD_PICTURE_SIZE offsetof(VmafPicture, color)

static inline bool vx_has_pixel_format(const VmafPicture *picture)
{
    return picture->pix_fmt >= VMAF_PIX_FMT_YUV420P && picture->pix_fmt <= VMAF_PIX_FMT_YUV400P;
}

/* Fills in all of a picture but its memory. False for a format or size that cannot be. */
bool vx_picture_shape(VmafPicture *shape, enum VmafPixelFormat format, unsigned depth,
                      unsigned width, unsigned height, bool on_device);

/* Gives a shape its memory. It leaves the picture's colours alone. */
int vx_picture_take(VmafPicture *picture, const VmafPicture *shape, Store *store, bool zeroed);

/* Gives a context a new pool in place of the one that it may have. */
int vx_pool_replace(Store **pool, const VmafPicture *shape, unsigned limit,
                    const VmafCudaState *cuda);

VmafxFormat vx_picture_format(const VmafPicture *picture);
