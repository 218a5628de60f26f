#include "gpu/backends.h"

#include <string.h>

#include "gpu/cuda/cuda.h"
#include "gpu/diagnosis.h"
#include "gpu/opencl/opencl.h"
#include "os/devices.h"
#include "os/module.h"

const char *const vx_gpu_backends[] = {"cuda", "hip", "sycl", "opencl", NULL};

static ModuleResult find_driver(const char *name, const GpuDriver **driver, VmafxError *error)
{
    if (strcmp(name, "cuda") == 0) {
        *driver = &vx_cuda_driver;
        if (vx_cuda_images)
            return MODULE_LOADED;
        (void)vx_gpu_fail(
            error, GPU_NOT_BUILT
            "run `make` with nvcc on the PATH and with nv-codec-headers (libffmpeg-nvenc-dev)");
        return MODULE_ABSENT;
    }
    if (strcmp(name, "opencl") == 0) {
        *driver = &vx_opencl_driver;
        return MODULE_LOADED;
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

/* The modules' run times weigh up to 110 MB and cannot be unloaded. CUDA's is there only with a
 * driver. HIP may be built for NVIDIA's platform. */
static bool may_find_gpu(const char *name, unsigned excluded_vendors)
{
    DeviceFile file;
    if (strcmp(name, "opencl") == 0) {
        for (GpuVendor vendor = VENDOR_AMD; vendor <= VENDOR_NVIDIA; vendor++) {
            if (!(excluded_vendors >> vendor & 1) && vx_find_gpu(vendor, &file))
                return true;
        }
        return false;
    }
    if (strcmp(name, "sycl") == 0)
        return vx_find_gpu(VENDOR_INTEL, &file);
    if (strcmp(name, "hip") == 0)
        return vx_find_gpu(VENDOR_AMD, &file) || vx_find_gpu(VENDOR_NVIDIA, &file);
    return true;
}

static VmafxStatus start(Gpu *gpu, const char *name, GpuRequest request, VmafxError *error)
{
    if (request.only_gpus && !may_find_gpu(name, request.excluded_vendors))
        return vx_gpu_fail(error, GPU_NO_DEVICE "the machine shows no GPU for this back end");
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

static bool is_of_kind(const VmafxError *error, const char *kind)
{
    return strncmp(error->message, kind, strlen(kind)) == 0;
}

VmafxStatus vx_gpu_start(Gpu *gpu, const char *name, GpuRequest request, VmafxError *error)
{
    VmafxError failure;
    const VmafxStatus status = start(gpu, name, request, &failure);
    if (status == VMAFX_OK)
        return VMAFX_OK;
    const bool absent = is_of_kind(&failure, GPU_NOT_BUILT) ||
                        is_of_kind(&failure, GPU_NO_LIBRARY) || is_of_kind(&failure, GPU_NO_DEVICE);
    gpu->facts.is_unusable = gpu->facts.name[0] ? !gpu->facts.is_cpu : !absent;
    const VmafxStatus final = vx_gpu_final_status(status, &failure);
    return vx_fail(error, final, "%s", failure.message);
}

VmafxStatus vx_gpu_final_status(VmafxStatus status, VmafxError *error)
{
    if (status != VMAFX_ERROR_MEMORY || (error && !strstr(error->message, GPU_NO_MEMORY)))
        return status;
    if (error)
        error->status = VMAFX_ERROR_BACKEND;
    return VMAFX_ERROR_BACKEND;
}
