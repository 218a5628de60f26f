/* The part of CUDA's driver API that we use, so that neither its header nor its library is needed
 * to build. Device addresses are 64-bit integers there, which the ABI passes like pointers. */
#pragma once

#include "base/common.h"

typedef enum CuResult {
    CU_SUCCESS = 0,
    CU_INVALID_VALUE = 1,
    CU_OUT_OF_MEMORY = 2,
    CU_STUB_LIBRARY = 34,
    CU_INSUFFICIENT_DRIVER = 35,
    CU_NO_DEVICE = 100,
    CU_INVALID_CONTEXT = 201,
    CU_NO_BINARY_FOR_GPU = 209,
    CU_UNSUPPORTED_PTX_VERSION = 222,
    CU_OPERATING_SYSTEM = 304,
    CU_NOT_FOUND = 500,
    CU_LAUNCH_FAILED = 719,
    CU_NOT_PERMITTED = 800,
    CU_NOT_SUPPORTED = 801,
    CU_SYSTEM_DRIVER_MISMATCH = 803,
    CU_COMPAT_NOT_SUPPORTED = 804,
} CuResult;

enum {
    CU_STREAM_NON_BLOCKING = 1,
    CU_EVENT_BLOCKING_SYNC = 1,
    CU_EVENT_DISABLE_TIMING = 2,
    CU_WARP_SIZE = 10,
    CU_CAPTURE_RELAXED = 2,
    CU_SHAREABLE_FD = 1,
    CU_LOCATION_DEVICE = 1,
    CU_ACCESS_READ_WRITE = 3,
    CU_EXTERNAL_OPAQUE_FD = 1,
    CU_EXTERNAL_DMA_BUF = 9,
};

typedef struct CuAccess {
    int location_type, location_id, flags;
} CuAccess;

typedef struct CuExternalHandle {
    int type;
    union {
        int fd;
        void *others[2];
    } handle;
    unsigned long long size;
    unsigned flags, reserved[16];
} CuExternalHandle;

typedef struct CuExternalBuffer {
    unsigned long long offset, size;
    unsigned flags, reserved[16];
} CuExternalBuffer;

// clang-format off
#define CUDA_FUNCTIONS(X) \
    X(cuInit, unsigned flags) \
    X(cuDriverGetVersion, int *version) \
    X(cuGetErrorString, CuResult result, const char **text) \
    X(cuDeviceGetCount, int *count) \
    X(cuDeviceGet, int *device, int ordinal) \
    X(cuDeviceGetName, char *name, int size, int device) \
    X(cuDeviceGetAttribute, int *value, int attribute, int device) \
    X(cuDeviceTotalMem_v2, size_t *bytes, int device) \
    X(cuDevicePrimaryCtxRetain, void **context, int device) \
    X(cuDevicePrimaryCtxRelease_v2, int device) \
    X(cuCtxPushCurrent_v2, void *context) \
    X(cuCtxPopCurrent_v2, void **context) \
    X(cuCtxGetDevice, int *device) \
    X(cuModuleLoadData, void **module, const void *image) \
    X(cuModuleUnload, void *module) \
    X(cuModuleGetFunction, void **function, void *module, const char *name) \
    X(cuMemAlloc_v2, void **memory, size_t bytes) \
    X(cuMemFree_v2, void *memory) \
    X(cuMemHostAlloc, void **memory, size_t bytes, unsigned flags) \
    X(cuMemFreeHost, void *memory) \
    X(cuMemHostRegister_v2, void *memory, size_t bytes, unsigned flags) \
    X(cuMemHostUnregister, void *memory) \
    X(cuMemcpyHtoDAsync_v2, void *to, const void *from, size_t bytes, void *stream) \
    X(cuMemcpyDtoHAsync_v2, void *to, const void *from, size_t bytes, void *stream) \
    X(cuMemsetD8Async, void *memory, unsigned char value, size_t bytes, void *stream) \
    X(cuLaunchKernel, void *function, unsigned x, unsigned y, unsigned z, unsigned threads_x, \
      unsigned threads_y, unsigned threads_z, unsigned shared_bytes, void *stream, \
      void **parameters, void **extra) \
    X(cuStreamCreate, void **stream, unsigned flags) \
    X(cuStreamDestroy_v2, void *stream) \
    X(cuStreamSynchronize, void *stream) \
    X(cuStreamWaitEvent, void *stream, void *event, unsigned flags) \
    X(cuStreamBeginCapture_v2, void *stream, int mode) \
    X(cuStreamEndCapture, void *stream, void **graph) \
    X(cuThreadExchangeStreamCaptureMode, int *mode) \
    X(cuEventCreate, void **event, unsigned flags) \
    X(cuEventDestroy_v2, void *event) \
    X(cuEventRecord, void *event, void *stream) \
    X(cuEventSynchronize, void *event) \
    X(cuGraphInstantiateWithFlags, void **executable, void *graph, unsigned long long flags) \
    X(cuGraphDestroy, void *graph) \
    X(cuGraphExecDestroy, void *executable) \
    X(cuGraphLaunch, void *executable, void *stream) \
    X(cuMemImportFromShareableHandle, void **allocation, void *handle, int type) \
    X(cuMemRelease, void *allocation) \
    X(cuMemAddressReserve, void **address, size_t bytes, size_t alignment, void *wanted, \
      unsigned long long flags) \
    X(cuMemAddressFree, void *address, size_t bytes) \
    X(cuMemMap, void *address, size_t bytes, size_t offset, void *allocation, \
      unsigned long long flags) \
    X(cuMemUnmap, void *address, size_t bytes) \
    X(cuMemSetAccess, void *address, size_t bytes, const CuAccess *access, size_t count) \
    X(cuImportExternalMemory, void **external, const CuExternalHandle *handle) \
    X(cuExternalMemoryGetMappedBuffer, void **address, void *external, \
      const CuExternalBuffer *buffer) \
    X(cuDestroyExternalMemory, void *external)
// clang-format on

typedef struct CudaApi {
#define CUDA_MEMBER(name, ...) CuResult (*name)(__VA_ARGS__);
    CUDA_FUNCTIONS(CUDA_MEMBER)
} CudaApi;
