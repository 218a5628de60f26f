/* In place of cuda.c, in a build without nv-codec-headers. Such a build has no images either. */
#include "gpu/cuda/cuda.h"

const GpuDriver vx_cuda_driver = {0};
