/* CUDA's driver API, as nv-codec-headers declares it. The toolkit's own header and library are not
 * needed to build. */
#pragma once

#include <ffnvcodec/dynlink_cuda.h>

#include "base/common.h"

// clang-format off
#define CUDA_DECLARED_FUNCTIONS(X) \
    X(cuInit) X(cuGetErrorString) \
    X(cuDeviceGetCount) X(cuDeviceGet) X(cuDeviceGetName) X(cuDeviceGetAttribute) \
    X(cuDevicePrimaryCtxRetain) X(cuCtxPushCurrent_v2) X(cuCtxPopCurrent_v2) X(cuCtxGetDevice) \
    X(cuModuleLoadData) X(cuModuleUnload) X(cuModuleGetFunction) X(cuLaunchKernel) \
    X(cuMemAlloc_v2) X(cuMemFree_v2) \
    X(cuMemcpyHtoDAsync_v2) X(cuMemcpyDtoHAsync_v2) X(cuMemsetD8Async) \
    X(cuStreamCreate) X(cuStreamDestroy_v2) X(cuStreamSynchronize) \
    X(cuEventCreate) X(cuEventDestroy_v2) X(cuEventRecord) X(cuEventSynchronize) \
    X(cuImportExternalMemory) X(cuExternalMemoryGetMappedBuffer) X(cuDestroyExternalMemory)

/* Those headers hold only what FFmpeg uses. Version 11.1 lacks the rest of this file; the types and
 * constants are named so that no later version can clash with them. */
#define CUDA_FURTHER_FUNCTIONS(X) \
    X(cuDriverGetVersion, int *version) \
    X(cuDevicePrimaryCtxRelease_v2, CUdevice device) \
    X(cuFuncSetAttribute, CUfunction function, int attribute, int value) \
    X(cuMemGetInfo_v2, size_t *unused, size_t *total) \
    X(cuMemHostAlloc, void **memory, size_t bytes, unsigned flags) \
    X(cuMemFreeHost, void *memory) \
    X(cuMemHostRegister_v2, void *memory, size_t bytes, unsigned flags) \
    X(cuMemHostUnregister, void *memory) \
    X(cuStreamWaitEvent, CUstream stream, CUevent event, unsigned flags) \
    X(cuStreamBeginCapture_v2, CUstream stream, int mode) \
    X(cuStreamEndCapture, CUstream stream, void **graph) \
    X(cuThreadExchangeStreamCaptureMode, int *mode) \
    X(cuGraphInstantiateWithFlags, void **executable, void *graph, unsigned long long flags) \
    X(cuGraphDestroy, void *graph) \
    X(cuGraphExecDestroy, void *executable) \
    X(cuGraphLaunch, void *executable, CUstream stream) \
    X(cuMemImportFromShareableHandle, void **allocation, void *handle, int type) \
    X(cuMemRelease, void *allocation) \
    X(cuMemAddressReserve, void **address, size_t bytes, size_t alignment, void *wanted, \
      unsigned long long flags) \
    X(cuMemAddressFree, void *address, size_t bytes) \
    X(cuMemMap, void *address, size_t bytes, size_t offset, void *allocation, \
      unsigned long long flags) \
    X(cuMemUnmap, void *address, size_t bytes) \
    X(cuMemSetAccess, void *address, size_t bytes, const CuAccess *access, size_t count)
// clang-format on

/* Values of CUresult. */
enum {
    CU_INVALID_VALUE = 1,
    CU_OUT_OF_MEMORY = 2,
    CU_STUB_LIBRARY = 34,
    CU_INSUFFICIENT_DRIVER = 35,
    CU_NO_DEVICE = 100,
    CU_NO_BINARY_FOR_GPU = 209,
    CU_UNSUPPORTED_PTX_VERSION = 222,
    CU_NOT_FOUND = 500,
    CU_LAUNCH_FAILED = 719,
    CU_NOT_PERMITTED = 800,
    CU_NOT_SUPPORTED = 801,
    CU_SYSTEM_DRIVER_MISMATCH = 803,
    CU_COMPAT_NOT_SUPPORTED = 804,
};

enum {
    CU_WARP_SIZE = 10,
    CU_LOCAL_MEMORY_OF_MULTIPROCESSOR = 81,
    CU_LOCAL_MEMORY_PERCENT = 9,
    CU_CAPTURE_RELAXED = 2,
    CU_SHAREABLE_FD = 1,
    CU_SHAREABLE_WIN32 = 2,
    CU_LOCATION_DEVICE = 1,
    CU_ACCESS_READ_WRITE = 3,
    CU_EXTERNAL_DMA_BUF = 9,
};

typedef struct CuAccess {
    int location_type, location_id, flags;
} CuAccess;

#define CUDA_DECLARED_MEMBER(name) t##name *name;
#define CUDA_FURTHER_MEMBER(name, ...) CUresult(CUDAAPI *name)(__VA_ARGS__);

typedef struct CudaApi {
    CUDA_DECLARED_FUNCTIONS(CUDA_DECLARED_MEMBER)
    CUDA_FURTHER_FUNCTIONS(CUDA_FURTHER_MEMBER)
} CudaApi;
