#include "picture.h"

#include <string.h>

/* Rows on a device are as far apart as the driver's own pitched ones, which cuMemcpy2D may need. */
enum { ROW_SAMPLES = 32, DEVICE_ROW_BYTES = 512, LARGEST_SIDE = 1 << 20 };

static const VmafxChroma chroma_of[] = {
    [VMAF_PIX_FMT_YUV420P] = VMAFX_CHROMA_420,
    [VMAF_PIX_FMT_YUV422P] = VMAFX_CHROMA_422,
    [VMAF_PIX_FMT_YUV444P] = VMAFX_CHROMA_444,
    [VMAF_PIX_FMT_YUV400P] = VMAFX_CHROMA_400,
};

bool vx_picture_shape(VmafPicture *shape, enum VmafPixelFormat format, unsigned depth,
                      unsigned width, unsigned height, bool on_device)
{
    if (format < VMAF_PIX_FMT_YUV420P || format > VMAF_PIX_FMT_YUV400P || depth < 8 || depth > 16 ||
        !width || !height || width > LARGEST_SIDE || height > LARGEST_SIDE)
        return false;
    *shape = (VmafPicture){.pix_fmt = format, .bpc = depth, .w = {width}, .h = {height}};
    if (format != VMAF_PIX_FMT_YUV400P) {
        shape->w[1] = shape->w[2] = width >> (format != VMAF_PIX_FMT_YUV444P);
        shape->h[1] = shape->h[2] = height >> (format == VMAF_PIX_FMT_YUV420P);
    }
    const int deep = depth > 8;
    const ptrdiff_t step = on_device ? DEVICE_ROW_BYTES : ROW_SAMPLES << deep;
    for (int plane = 0; plane < 3; plane++)
        shape->stride[plane] = (((ptrdiff_t)shape->w[plane] << deep) + step - 1) / step * step;
    return true;
}

int vx_picture_take(VmafPicture *picture, const VmafPicture *shape, Store *store, bool zeroed)
{
    uint64_t offsets[4] = {0};
    for (int plane = 0; plane < 3; plane++)
        offsets[plane + 1] = offsets[plane] + (uint64_t)shape->stride[plane] * shape->h[plane];
    VmafRef *block = offsets[3] <= PTRDIFF_MAX ? vx_store_take(store, offsets[3], zeroed) : NULL;
    if (!block)
        return -ENOMEM;
    memcpy(picture, shape, VX_OLD_PICTURE_SIZE);
    picture->ref = block;
    for (int plane = 0; plane < (shape->pix_fmt == VMAF_PIX_FMT_YUV400P ? 1 : 3); plane++)
        picture->data[plane] = block->data + offsets[plane];
    return 0;
}

VmafxFormat vx_picture_format(const VmafPicture *picture)
{
    return (VmafxFormat){picture->w[0], picture->h[0], picture->bpc, chroma_of[picture->pix_fmt]};
}

int vmaf_picture_alloc(VmafPicture *picture, enum VmafPixelFormat format, unsigned depth,
                       unsigned width, unsigned height)
{
    VmafPicture shape;
    if (!picture || !vx_picture_shape(&shape, format, depth, width, height, false))
        return -EINVAL;
    return vx_picture_take(picture, &shape, vx_store_shared(), true);
}

int vmaf_picture_unref(VmafPicture *picture)
{
    if (!picture || !picture->ref)
        return -EINVAL;
    vx_block_return(picture->ref);
    memset(picture, 0, VX_OLD_PICTURE_SIZE);
    return 0;
}

int vmaf_picture_wrap(VmafPicture *picture, VmafPictureWrapped wrapped)
{
    VmafPicture made;
    if (!picture ||
        !vx_picture_shape(&made, wrapped.pix_fmt, wrapped.bpc, wrapped.w, wrapped.h, false))
        return -EINVAL;
    memcpy(made.data, wrapped.data, sizeof made.data);
    memcpy(made.stride, wrapped.stride, sizeof made.stride);
    made.ref = vx_block_wrap(&made, wrapped.release_picture, wrapped.cookie);
    if (!made.ref)
        return -ENOMEM;
    *picture = made;
    return 0;
}

int vx_pool_replace(Store **pool, const VmafPicture *shape, unsigned limit,
                    const VmafCudaState *cuda)
{
    Store *store = vx_store_create(shape, limit, cuda);
    if (!store)
        return -ENOMEM;
    vx_store_leave(*pool);
    *pool = store;
    return 0;
}

int vmaf_preallocate_pictures(VmafContext *context, VmafPictureConfiguration config)
{
    VmafPicture shape;
    if (!context || !config.pic_cnt ||
        !vx_picture_shape(&shape, config.pic_params.pix_fmt, config.pic_params.bpc,
                          config.pic_params.w, config.pic_params.h, false))
        return -EINVAL;
    return vx_pool_replace(&context->pool, &shape, config.pic_cnt, NULL);
}

int vmaf_fetch_preallocated_picture(VmafContext *context, VmafPicture *picture)
{
    if (!context || !picture || !context->pool)
        return -EINVAL;
    return vx_picture_take(picture, &context->pool->shape, context->pool, false);
}
