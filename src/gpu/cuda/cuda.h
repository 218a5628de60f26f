/* The CUDA back end, on the driver API. */
#pragma once

#include "gpu/device.h"

extern const GpuDriver vx_cuda_driver;

/* One kernel source as nvcc compiled it. images.py writes the list, which ends with {0}. */
typedef struct CudaImage {
    const void *fatbin;
    const GpuKernel *kernels; /* ends with {0} */
} CudaImage;

extern const CudaImage *const vx_cuda_images; /* NULL without nvcc or nv-codec-headers */
extern const int vx_cuda_toolkit_major;
