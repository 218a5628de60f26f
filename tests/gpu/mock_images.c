/* Takes the place of nvcc's output, so that the tests on the mock driver need no toolkit. */
#include "gpu/cuda/cuda.h"
#include "mock/cuda.h"

static GpuKernel kernels[1024];
static const CudaImage images[] = {{"", kernels}, {0}};

__attribute__((constructor)) static void list_kernels(void)
{
    for (size_t i = 0; mock_cuda_kernel(i); i++)
        kernels[i] = *mock_cuda_kernel(i);
}

const CudaImage *const vx_cuda_images = images;
const int vx_cuda_toolkit_major = 13;
