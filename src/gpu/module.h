/* What the HIP and SYCL modules have in common. Their sources may be compiled as C++. */
#pragma once

#include "gpu/kernel.h"

#ifdef __cplusplus
extern "C" {
#endif

#include "gpu/device.h"
#include "gpu/diagnosis.h"
#include "gpu/registry.h"

/* A module's one export. NULL if the library is of another version, and so of another table. */
__attribute__((visibility("default"))) const GpuDriver *vmafx_gpu_driver(const char *version);
const GpuDriver *vx_module_driver(void);

/* These explain why a run time offers no device. `symptom` is what the run time said. */
VmafxStatus vx_hip_diagnose(const char *symptom, VmafxError *error);
VmafxStatus vx_sycl_diagnose(VmafxError *error);

#ifdef __cplusplus
}
#endif

#define GPU_DEFINE_MODULE(prefix)                                                                  \
    static VmafxStatus prefix##_find(GpuDevice *device, const char *name,                          \
                                     const GpuKernel **kernel, VmafxError *error)                  \
    {                                                                                              \
        (void)device, (void)error;                                                                 \
        *kernel = vx_registered_kernel(name);                                                      \
        return VMAFX_OK;                                                                           \
    }                                                                                              \
    const GpuDriver *vx_module_driver(void)                                                        \
    {                                                                                              \
        static const GpuDriver driver = GPU_DRIVER_TABLE(prefix);                                  \
        return &driver;                                                                            \
    }
