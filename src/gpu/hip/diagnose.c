/* ROCm says "no device" whatever went wrong, so this repeats its first step to see the cause. */

#include "gpu/module.h"

VmafxStatus vx_hip_diagnose(const char *symptom, VmafxError *error)
{
    int fd;
    const int cause = vx_file_open("/dev/kfd", OPEN_TO_CONTROL, &fd);
    if (!cause) {
        vx_file_close(fd);
        return vx_gpu_fail(error,
                           GPU_NO_DEVICE "ROCm finds no GPU that it supports (%s); check rocminfo, "
                                         "HIP_VISIBLE_DEVICES and access to /dev/dri",
                           symptom);
    }
    switch (cause) {
    case EINVAL:
        return vx_gpu_fail(error, GPU_MISMATCH
                           "opening /dev/kfd gives EINVAL, as it does when ROCm's "
                           "run time is older than the kernel's amdgpu driver; update ROCm");
    case EACCES:
    case EPERM:
        return vx_gpu_fail(error,
                           GPU_NO_PERMISSION "this user may not open /dev/kfd; join the group "
                                             "that owns it, usually render");
    default:
        return vx_gpu_fail(error,
                           GPU_NO_DEVICE "/dev/kfd: %s; load the amdgpu driver, and give a "
                                         "container /dev/kfd and /dev/dri",
                           vx_errno_text(cause).text);
    }
}
