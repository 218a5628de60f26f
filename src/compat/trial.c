/* Questions to a native context that is planned but never fed. */
#include "conversion.h"

int vx_compat_try_cuda(const VmafCudaState *cuda)
{
    const VmafxConfig config = VMAFX_INIT(VmafxConfig, .backend = "cuda",
                                          .device_context = cuda->context, .feature_impl = "c");
    const VmafxFormat format = {64, 64, 8, VMAFX_CHROMA_420};
    VmafxContext *trial;
    VmafxError error;
    VmafxStatus status = vmafx_create(&trial, &config, &error);
    if (status == VMAFX_OK)
        status = vmafx_add_feature(trial, "psnr", NULL, 0, &error);
    if (status == VMAFX_OK)
        status = vmafx_start(trial, &format, 1, NULL, &error);
    vmafx_destroy(trial);
    return vx_compat_result(NULL, status, &error);
}

/* The real context reports whatever fails here. */
static bool reads_chroma(const VmafModel *model, VmafxFormat format)
{
    if (vx_compat_target_of(model))
        return true;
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
