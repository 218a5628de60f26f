/* In place of what images.py writes, in a build without nvcc or nv-codec-headers. */
#include "gpu/cuda/cuda.h"

const CudaImage *const vx_cuda_images = NULL;
const int vx_cuda_toolkit_major = 0;
