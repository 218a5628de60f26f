#include "gpu/backends.h"

#include <string.h>

#include "gpu/cuda/cuda.h"
#include "gpu/diagnosis.h"
#include "os/module.h"

const char *const vx_gpu_backends[] = {"cuda", "hip", "sycl", NULL};

static ModuleResult find_driver(const char *name, const GpuDriver **driver, VmafxError *error)
{
    if (strcmp(name, "cuda") == 0) {
        *driver = &vx_cuda_driver;
        if (vx_cuda_images)
            return MODULE_LOADED;
        (void)vx_gpu_fail(error, GPU_NOT_BUILT "build again with nvcc on the PATH");
        return MODULE_ABSENT;
    }
    char reason[600];
    void *address = NULL;
    const ModuleResult result =
        vx_module_open(name, "vmafx_gpu_driver", &address, reason, sizeof reason);
    if (result == MODULE_LOADED)
        *driver = ((const GpuDriver *(*)(const char *))address)(VX_VERSION);
    else if (result == MODULE_ABSENT)
        (void)vx_gpu_fail(error, GPU_NOT_BUILT "%s; `make full` builds it", reason);
    else
        (void)vx_gpu_fail(error, GPU_NO_LIBRARY "%s; install the run time that it was built with",
                          reason);
    return result;
}

bool vx_gpu_backend_built(const char *name)
{
    const GpuDriver *driver;
    return find_driver(name, &driver, NULL) != MODULE_ABSENT;
}

VmafxStatus vx_gpu_start(Gpu *gpu, const char *name, GpuRequest request, VmafxError *error)
{
    const GpuDriver *driver = NULL;
    if (find_driver(name, &driver, error) != MODULE_LOADED)
        return VMAFX_ERROR_BACKEND;
    if (!driver)
        return vx_gpu_fail(error,
                           GPU_MISMATCH "vmafx_%s.so is not of version " VX_VERSION
                                        "; build and install it again",
                           name);
    VX_TRY(vx_gpu_open(gpu, driver, request, error));
    if (request.only_gpus && gpu->facts.is_cpu)
        return vx_gpu_fail(error, GPU_NO_DEVICE "%s is no GPU", gpu->facts.name);
    return vx_gpu_self_test(gpu, error);
}
