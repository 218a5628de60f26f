/* The calls of libvmaf_cuda.h. */
#include <stdlib.h>

#include "picture.h"

int vmaf_cuda_state_init(VmafCudaState **state, VmafCudaConfiguration config)
{
    if (!state)
        return -EINVAL;
    *state = malloc(sizeof **state);
    if (!*state)
        return -ENOMEM;
    const char *reason = vx_driver_open(*state, config.cu_ctx);
    if (!reason)
        return 0;
    free(*state);
    *state = NULL;
    return vx_compat_refuse(NULL, "CUDA cannot start: %s", reason);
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

/* Asks a context that is planned but never fed. The real one reports whatever fails here. */
static bool reads_chroma(const VmafModel *model, VmafxFormat format)
{
    const VmafxConfig config = VMAFX_INIT(VmafxConfig, .backend = "cpu", .lenient = true);
    VmafxNeeds needs = VMAFX_INIT(VmafxNeeds);
    VmafxContext *trial;
    if (vmafx_create(&trial, &config, NULL) != VMAFX_OK)
        return false;
    const bool planned =
        vmafx_add_model(trial, model->native, VMAFX_PREDICT_NONE, NULL) == VMAFX_OK &&
        vmafx_start(trial, &format, 0, &needs, NULL) == VMAFX_OK;
    vmafx_destroy(trial);
    return planned && (needs.reference_planes | needs.distorted_planes) & ~VMAFX_PLANE_Y;
}

int vx_compat_check_cuda_model(const VmafContext *context, const VmafModel *model)
{
    const Store *pool = context->cuda_pool;
    if (!pool || !pool->cuda.context || !reads_chroma(model, vx_picture_format(&pool->shape)))
        return 0;
    return vx_compat_refuse(
        context,
        "the model '%s' reads chroma, which FFmpeg's libvmaf_cuda filter does not "
        "pass on; use its libvmaf filter with VMAF_FORCE_BACKEND=cuda",
        model->name);
}
