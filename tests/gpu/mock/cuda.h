/* A libcuda.so.1 whose devices are the emulator's. Any program can use it through LD_LIBRARY_PATH.
 * MOCK_CUDA_FAULT names a way for it to go wrong, MOCK_CUDA_FAILING_CALL sets `failing_call`,
 * MOCK_CUDA_DEVICES is the number of devices (3, at most 8), and MOCK_CUDA_MEMORY the bytes of
 * each. */
#pragma once

#include <stdatomic.h>

#include "gpu/cuda/api.h"
#include "gpu/kernel.h"

#pragma GCC visibility push(default)

typedef struct MockCuda {
    atomic_long alive; /* contexts, modules, memory and other objects */
    atomic_long launches, replays, uploads, downloads, pins;
    atomic_long calls;   /* that can fail */
    long failing_call;   /* the one with this number does, counting from 1 */
    size_t memory_limit; /* for one allocation, or 0 */
} MockCuda;

extern MockCuda mock_cuda;

/* The kernels that it can run; NULL past the last one. */
const GpuKernel *mock_cuda_kernel(size_t position);

#define CUDA_DECLARED_PROTOTYPE(name) t##name name;
#define CUDA_FURTHER_PROTOTYPE(name, ...) CUresult name(__VA_ARGS__);
CUDA_DECLARED_FUNCTIONS(CUDA_DECLARED_PROTOTYPE)
CUDA_FURTHER_FUNCTIONS(CUDA_FURTHER_PROTOTYPE)

/* For callers that make device memory of their own. */
tcuMemcpyDtoH_v2 cuMemcpyDtoH_v2;
tcuMemcpyHtoD_v2 cuMemcpyHtoD_v2;
CUresult cuMemsetD8_v2(CUdeviceptr memory, unsigned char value, size_t bytes);
CUresult cuPointerGetAttribute(void *value, int attribute, CUdeviceptr address);
CUresult cuMemCreate(void **allocation, size_t bytes, const void *properties,
                     unsigned long long flags);
CUresult cuMemExportToShareableHandle(int *fd, void *allocation, int type,
                                      unsigned long long flags);

#pragma GCC visibility pop
