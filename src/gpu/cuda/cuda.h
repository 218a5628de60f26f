/* The CUDA back end, on the driver API. */
#pragma once

#include "gpu/device.h"

#include "base/memory.h"
#include "gpu/cuda/api.h"

extern const GpuDriver vx_cuda_driver;

/* One kernel source as nvcc compiled it. images.py writes the list, which ends with {0}. */
typedef struct CudaImage {
    const void *fatbin;
    const GpuKernel *kernels; /* ends with {0} */
} CudaImage;

extern const CudaImage *const vx_cuda_images; /* NULL if there was no nvcc */
extern const int vx_cuda_toolkit_major;

/* Loads and starts the driver, or says why it cannot run. */
VmafxStatus vx_cuda_load(CudaApi *api, VmafxError *error);

/* Turns the result of `call` into a status, and a failure into its cause and remedy. */
VmafxStatus vx_cuda_status(const CudaApi *api, CuResult result, const char *call,
                           VmafxError *error);
