/* The calls of libvmaf_cuda.h. */
#include <stdlib.h>

#include "picture.h"

int vmaf_cuda_state_init(VmafCudaState **state, VmafCudaConfiguration config)
{
    if (!state)
        return -EINVAL;
    *state = NULL;
    VmafCudaState cuda;
    const char *reason = vx_driver_open(&cuda, config.cu_ctx);
    if (reason)
        return vx_compat_refuse(NULL, "CUDA cannot start: %s", reason);

    /* Callers go over to the CPU if this call fails, and lose their score if a later one does. */
    int result = vx_compat_try_cuda(&cuda);
    if (result == 0 && !(*state = malloc(sizeof cuda)))
        result = -ENOMEM;
    if (result == 0)
        **state = cuda;
    else
        vx_driver_close(&cuda);
    return result;
}

int vmaf_cuda_import_state(VmafContext *context, VmafCudaState *state)
{
    if (!context || !state)
        return -EINVAL;
    if (context->in_use || context->cuda.context)
        return vx_compat_refuse(context,
                                "import the CUDA state once, before anything is registered");
    context->cuda = *state;
    const int result = vx_compat_create_native(context);
    if (result == 0)
        state->retained = false;
    else
        context->cuda = (VmafCudaState){0};
    return result;
}

/* The engine uploads through pinned memory of its own, so both host methods give plain pictures. */
int vmaf_cuda_preallocate_pictures(VmafContext *context, VmafCudaPictureConfiguration config)
{
    const unsigned method = config.pic_prealloc_method;
    if (!context || method > VMAF_CUDA_PICTURE_PREALLOCATION_METHOD_HOST_PINNED)
        return -EINVAL;
    if (!context->cuda.context)
        return vx_compat_refuse(context, "no CUDA state has been imported");
    if (method == VMAF_CUDA_PICTURE_PREALLOCATION_METHOD_NONE) {
        vx_store_leave(context->cuda_pool);
        context->cuda_pool = NULL;
        return 0;
    }
    const bool on_device = method == VMAF_CUDA_PICTURE_PREALLOCATION_METHOD_DEVICE;
    VmafPicture shape;
    if (!vx_picture_shape(&shape, config.pic_params.pix_fmt, config.pic_params.bpc,
                          config.pic_params.w, config.pic_params.h, on_device))
        return -EINVAL;
    return vx_pool_replace(&context->cuda_pool, &shape, 0, on_device ? &context->cuda : NULL);
}

int vmaf_cuda_fetch_preallocated_picture(VmafContext *context, VmafPicture *picture)
{
    if (!context || !picture || !context->cuda_pool)
        return -EINVAL;
    Store *pool = context->cuda_pool;
    return vx_picture_take(picture, &pool->shape, pool, !pool->cuda.context);
}
