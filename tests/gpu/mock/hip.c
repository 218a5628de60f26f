/* ROCm's run time on top of the mock CUDA driver. Linked into a test, it takes the place of
 * libamdhip64 for the HIP module, whose host code then runs with the emulator's kernels. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cuda.h"

#pragma GCC visibility push(default)
#include <hip/hip_runtime_api.h>
void *__hipRegisterFatBinary(const void *image);
void __hipUnregisterFatBinary(void *image);
void __hipRegisterVar(void);
void __hipRegisterFunction(void *image, const void *handle, char *symbol, const char *name);
#pragma GCC visibility pop

static struct {
    const void *handle;
    const char *name;
} kernels[1024];
static size_t kernel_count;
static CUcontext context;
static _Thread_local hipError_t last_error;

/* MOCK_HIP_TARGET makes the GPU one that the module has no code for, and MOCK_HIP_SECOND_TARGET
 * adds such a GPU. Older versions of ROCm cannot take the kernels then. */
static const char *foreign_target(int device)
{
    return getenv(device == 0 ? "MOCK_HIP_TARGET" : "MOCK_HIP_SECOND_TARGET");
}

void *__hipRegisterFatBinary(const void *image)
{
    if (HIP_VERSION < 60200000 && (foreign_target(0) || foreign_target(1)))
        abort();
    return (void *)image;
}

void __hipUnregisterFatBinary(void *image)
{
}

void __hipRegisterVar(void)
{
}

void __hipRegisterFunction(void *image, const void *handle, char *symbol, const char *name)
{
    kernels[kernel_count].handle = handle;
    kernels[kernel_count++].name = name;
}

/* The device with 64 lanes, as on AMD's compute cards. */
__attribute__((constructor)) static void start(void)
{
    cuDevicePrimaryCtxRetain(&context, 2);
}

/* The two share their error numbers. */
#define VIA_CUDA(call)                                                                             \
    __extension__({                                                                                \
        cuCtxPushCurrent_v2(context);                                                              \
        const int result_ = (int)(call);                                                           \
        cuCtxPopCurrent_v2(&(CUcontext){NULL});                                                    \
        (hipError_t) result_;                                                                      \
    })

hipError_t hipGetDeviceProperties(hipDeviceProp_t *prop, int deviceId)
{
    const char *target = foreign_target(deviceId);
    *prop = (hipDeviceProp_t){.name = "Mock AMD GPU", .totalGlobalMem = (size_t)8 << 30};
    snprintf(prop->gcnArchName, sizeof prop->gcnArchName, "%s:xnack-",
             target ? target : MOCK_TARGET);
    return hipSuccess;
}

hipError_t hipImportExternalMemory(hipExternalMemory_t *extMem_out,
                                   const hipExternalMemoryHandleDesc *memHandleDesc)
{
    return last_error = hipErrorOutOfMemory;
}

hipError_t hipGetLastError(void)
{
    const hipError_t result = last_error;
    last_error = hipSuccess;
    return result;
}

hipError_t hipLaunchKernel(const void *function_address, dim3 numBlocks, dim3 dimBlocks,
                           void **args, size_t sharedMemBytes, hipStream_t stream)
{
    CUfunction kernel = NULL;
    for (size_t i = 0; i < kernel_count; i++) {
        if (kernels[i].handle == function_address)
            (void)VIA_CUDA(cuModuleGetFunction(&kernel, NULL, kernels[i].name));
    }
    if (!kernel)
        return hipErrorInvalidDeviceFunction;
    return VIA_CUDA(cuLaunchKernel(kernel, numBlocks.x, numBlocks.y, numBlocks.z, dimBlocks.x, 1, 1,
                                   0, (void *)stream, args, NULL));
}

// clang-format off
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
#define FORWARD(name, parameters, call) hipError_t name parameters { return VIA_CUDA(call); }
FORWARD(hipGetDeviceCount, (int *count), (*count = foreign_target(1) ? 2 : 1, cuInit(0)))
FORWARD(hipGetDevice, (int *device), *device = 0)
FORWARD(hipMemGetInfo, (size_t *unused, size_t *total), cuMemGetInfo_v2(unused, total))
FORWARD(hipMalloc, (void **memory, size_t bytes), cuMemAlloc_v2((CUdeviceptr *)memory, bytes))
FORWARD(hipFree, (void *memory), cuMemFree_v2((CUdeviceptr)memory))
FORWARD(hipHostMalloc, (void **memory, size_t bytes, unsigned flags), cuMemHostAlloc(memory, bytes, 0))
FORWARD(hipHostFree, (void *memory), cuMemFreeHost(memory))
FORWARD(hipHostRegister, (void *memory, size_t bytes, unsigned flags), cuMemHostRegister_v2(memory, bytes, 0))
FORWARD(hipHostUnregister, (void *memory), cuMemHostUnregister(memory))
FORWARD(hipMemcpyAsync, (void *to, const void *from, size_t bytes, hipMemcpyKind kind, hipStream_t stream),
        cuMemcpyHtoDAsync_v2((CUdeviceptr)to, from, bytes, (void *)stream))
FORWARD(hipMemsetAsync, (void *memory, int value, size_t bytes, hipStream_t stream),
        cuMemsetD8Async((CUdeviceptr)memory, 0, bytes, (void *)stream))
FORWARD(hipStreamCreateWithFlags, (hipStream_t *stream, unsigned flags), cuStreamCreate((CUstream *)stream, 0))
FORWARD(hipStreamSynchronize, (hipStream_t stream), cuStreamSynchronize((void *)stream))
FORWARD(hipStreamDestroy, (hipStream_t stream), cuStreamDestroy_v2((void *)stream))
FORWARD(hipStreamWaitEvent, (hipStream_t stream, hipEvent_t event, unsigned flags),
        cuStreamWaitEvent((void *)stream, (void *)event, 0))
FORWARD(hipStreamBeginCapture, (hipStream_t stream, hipStreamCaptureMode mode),
        cuStreamBeginCapture_v2((void *)stream, 0))
FORWARD(hipStreamEndCapture, (hipStream_t stream, hipGraph_t *graph), cuStreamEndCapture((void *)stream, (void **)graph))
FORWARD(hipThreadExchangeStreamCaptureMode, (hipStreamCaptureMode *mode),
        cuThreadExchangeStreamCaptureMode((int *)mode))
FORWARD(hipEventCreateWithFlags, (hipEvent_t *event, unsigned flags), cuEventCreate((CUevent *)event, 0))
FORWARD(hipEventDestroy, (hipEvent_t event), cuEventDestroy_v2((void *)event))
FORWARD(hipEventRecord, (hipEvent_t event, hipStream_t stream), cuEventRecord((void *)event, (void *)stream))
FORWARD(hipEventSynchronize, (hipEvent_t event), cuEventSynchronize((void *)event))
FORWARD(hipGraphInstantiate,
        (hipGraphExec_t *executable, hipGraph_t graph, hipGraphNode_t *node, char *log, size_t size),
        cuGraphInstantiateWithFlags((void **)executable, graph, 0))
FORWARD(hipGraphDestroy, (hipGraph_t graph), cuGraphDestroy(graph))
FORWARD(hipGraphExecDestroy, (hipGraphExec_t executable), cuGraphExecDestroy(executable))
FORWARD(hipGraphLaunch, (hipGraphExec_t executable, hipStream_t stream), cuGraphLaunch(executable, (void *)stream))
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
// clang-format on
