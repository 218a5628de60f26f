/* What the HIP and SYCL modules have in common. Their sources may be compiled as C++. */
#pragma once

#include "gpu/kernel.h"

#include <errno.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "gpu/device.h"
#include "gpu/diagnosis.h"
#include "gpu/registry.h"
#include "os/file.h"
#include "os/library.h"
#include "os/thread.h"

/* A module's one export. NULL if the library is of another version, and so of another table. */
VX_MODULE_EXPORT const GpuDriver *vmafx_gpu_driver(const char *version);
const GpuDriver *vx_module_driver(void);

/* A copy of a descriptor for a run time to import. Neither HIP nor SYCL says who closes it
 * afterwards, so dropping closes it only if it is still the same file. */
typedef struct GpuDescriptor {
    int fd;
    FileFacts facts;
} GpuDescriptor;

GpuDescriptor vx_descriptor_copy(int fd);
void vx_descriptor_drop(GpuDescriptor copy);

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
