/* The HIP back end. For NVIDIA's platform, nvcc compiles it as C++. */
#include <hip/hip_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

#include "gpu/module.h"

struct GpuDevice {
    int number;
};

static VmafxStatus status_of(hipError_t result, const char *call, VmafxError *error)
{
    switch (result) {
    case hipSuccess:
        return VMAFX_OK;
    case hipErrorOutOfMemory:
        return vx_gpu_out_of_memory(call, error);
    case hipErrorNoBinaryForGpu:
    case hipErrorInvalidDeviceFunction:
        return vx_gpu_fail(error, GPU_NOT_BUILT "no kernels for this GPU; add it to the build "
                                                "option amd_targets or nvidia_targets");
    default:
        return vx_gpu_fail(error, "%s failed: %s (%d)", call, hipGetErrorString(result), result);
    }
}

#ifdef __HIP_PLATFORM_NVIDIA__
/* HIP 5 has no wrapper for it. */
#define hipThreadExchangeStreamCaptureMode cudaThreadExchangeStreamCaptureMode
#endif

/* The calling thread may be the user's, so our device is current only during each call. In the
 * default capture mode, a wait or an allocation would fail while any other thread captures. */
#define ON_DEVICE(function, ...)                                                                   \
    __extension__({                                                                                \
        int theirs_ = device->number;                                                              \
        hipError_t result_ = hipGetDevice(&theirs_);                                               \
        if (theirs_ != device->number)                                                             \
            result_ = hipSetDevice(device->number);                                                \
        hipStreamCaptureMode mode_ = hipStreamCaptureModeRelaxed;                                  \
        (void)hipThreadExchangeStreamCaptureMode(&mode_);                                          \
        if (result_ == hipSuccess)                                                                 \
            result_ = function(__VA_ARGS__);                                                       \
        (void)hipThreadExchangeStreamCaptureMode(&mode_);                                          \
        if (theirs_ != device->number)                                                             \
            (void)hipSetDevice(theirs_);                                                           \
        if (result_ != hipSuccess)                                                                 \
            (void)hipGetLastError(); /* or the user's next check would find our failure */         \
        result_;                                                                                   \
    })
#define CALL(function, ...) status_of(ON_DEVICE(function, __VA_ARGS__), #function, error)

static VmafxStatus count_devices(int *count, VmafxError *error)
{
    const hipError_t result = hipGetDeviceCount(count);
    if (result == hipSuccess && *count > 0)
        return VMAFX_OK;
#ifdef __HIP_PLATFORM_NVIDIA__
    if (result == hipErrorInsufficientDriver)
        return vx_gpu_fail(error, GPU_NO_LIBRARY "this module is built for NVIDIA's driver, which "
                                                 "is absent or too old; install or update it");
    return vx_gpu_fail(error, GPU_NO_DEVICE "%s; check nvidia-smi", hipGetErrorString(result));
#else
    return vx_hip_diagnose(hipGetErrorString(result), error);
#endif
}

#ifdef VX_AMD_TARGETS

static VmafxStatus check_target(int number, const char *remedy, VmafxError *error)
{
    hipDeviceProp_t properties;
    VX_TRY(status_of(hipGetDeviceProperties(&properties, number), "hipGetDeviceProperties", error));
    char target[sizeof properties.gcnArchName + 2];
    const int length = (int)strcspn(properties.gcnArchName, ":");
    snprintf(target, sizeof target, " %.*s ", length, properties.gcnArchName);
    if (strstr(" " VX_AMD_TARGETS " ", target))
        return VMAFX_OK;
    return vx_gpu_fail(error,
                       GPU_NOT_BUILT "GPU %d is a%sand there are kernels only for " VX_AMD_TARGETS
                                     "; %s it to the build option amd_targets",
                       number, target, remedy);
}

/* The constructors that hand the kernels to ROCm, which the build keeps from running at load. */
typedef void Constructor(void);
extern Constructor *const constructors[] __asm__("__start_vx_hip_constructors")
    __attribute__((weak, visibility("hidden")));
extern Constructor *const constructors_end[] __asm__("__stop_vx_hip_constructors")
    __attribute__((weak, visibility("hidden")));

static void run_constructors(void)
{
    for (Constructor *const *constructor = constructors; constructor != constructors_end;)
        (*constructor++)();
}

/* Given kernels that do not suit every GPU that it sees, ROCm 5.2 aborts the process, and until 6.2
 * it loads them for none. */
static VmafxStatus register_kernels(int number, int count, VmafxError *error)
{
    VX_TRY(check_target(number, "add", error));
    for (int other = 0; other < count && HIP_VERSION < 60200000; other++)
        VX_TRY(check_target(other, "hide it with HIP_VISIBLE_DEVICES, or add", error));
    static Once once = VX_ONCE;
    vx_once(&once, run_constructors);
    return VMAFX_OK;
}

#endif

static VmafxStatus hip_open(GpuDevice **opened, GpuRequest request, GpuFacts *facts,
                            VmafxError *error)
{
    if (request.context)
        return vx_gpu_fail(error, "HIP has no contexts to borrow; choose the device by its number");
    int count = 0;
    VX_TRY(count_devices(&count, error));
    VX_TRY(vx_check_device_index(request.index, count, error));
    GpuDevice *device = *opened = (GpuDevice *)malloc(sizeof *device);
    if (!device)
        return vx_out_of_memory(error);
    device->number = (int)request.index;

    hipDeviceProp_t properties;
    VX_TRY(CALL(hipGetDeviceProperties, &properties, device->number));
    snprintf(facts->name, sizeof facts->name, "%s", properties.name);
    facts->avoids_graphs = true; /* those of ROCm may replay stale memory */
    facts->device_count = (unsigned)count;
    VX_TRY(CALL(hipMemGetInfo, &facts->free_memory, &facts->memory));
#ifdef GPU_NVIDIA
    facts->has_matrices = true;
#endif
#ifdef VX_AMD_TARGETS
    VX_TRY(register_kernels(device->number, count, error));
#endif
    return VMAFX_OK;
}

static void hip_close(GpuDevice *device)
{
    free(device);
}

static VmafxStatus hip_create(GpuDevice *device, GpuObject kind, size_t bytes, void **object,
                              VmafxError *error)
{
    switch (kind) {
    case GPU_MEMORY:
        return CALL(hipMalloc, object, bytes);
    case GPU_PINNED:
        return CALL(hipHostMalloc, object, bytes, hipHostMallocDefault);
    case GPU_STREAM:
        return CALL(hipStreamCreateWithFlags, (hipStream_t *)object, hipStreamNonBlocking);
    default:
        /* Without the release, the host need not see what was copied to it before the event. */
        return CALL(hipEventCreateWithFlags, (hipEvent_t *)object,
                    hipEventDisableTiming | hipEventReleaseToSystem |
                        (kind == GPU_SLEEPING_EVENT ? hipEventBlockingSync : 0));
    }
}

static VmafxStatus hip_pin(GpuDevice *device, void *pages, size_t bytes, VmafxError *error)
{
    return CALL(hipHostRegister, pages, bytes, hipHostRegisterDefault);
}

#ifdef __HIP_PLATFORM_NVIDIA__

static void drop_import(GpuDevice *, void *)
{
}

static VmafxStatus hip_import(GpuDevice *, GpuImport, void **, void **, VmafxError *error)
{
    return vx_gpu_fail(error, "HIP imports no memory by descriptor, dma-buf or other, on NVIDIA's "
                              "platform; use the cuda back end");
}

#else

typedef struct Imported {
    hipExternalMemory_t external;
    void *address;
    GpuDescriptor descriptor;
} Imported;

static void drop_import(GpuDevice *device, void *object)
{
    Imported *imported = object;
    if (imported->address)
        (void)ON_DEVICE(hipFree, imported->address);
    if (imported->external)
        (void)ON_DEVICE(hipDestroyExternalMemory, imported->external);
    vx_descriptor_drop(imported->descriptor);
    free(imported);
}

/* To amdgpu an opaque descriptor is a dma-buf, so both kinds take the same path. */
static VmafxStatus map_import(GpuDevice *device, GpuImport import, Imported *imported,
                              VmafxError *error)
{
    imported->descriptor = vx_descriptor_copy(import.fd);
    const hipExternalMemoryHandleDesc handle = {
        hipExternalMemoryHandleTypeOpaqueFd, {imported->descriptor.fd}, .size = import.bytes};
    const hipError_t result = ON_DEVICE(hipImportExternalMemory, &imported->external, &handle);
    /* ROCm says "out of memory" of any descriptor that it cannot map. */
    VX_TRY(status_of(result == hipErrorOutOfMemory ? hipErrorInvalidValue : result,
                     "hipImportExternalMemory", error));
    const hipExternalMemoryBufferDesc buffer = {.size = import.bytes};
    return CALL(hipExternalMemoryGetMappedBuffer, &imported->address, imported->external, &buffer);
}

static VmafxStatus hip_import(GpuDevice *device, GpuImport import, void **object, void **address,
                              VmafxError *error)
{
    Imported *imported = calloc(1, sizeof *imported);
    if (!imported)
        return vx_out_of_memory(error);
    const VmafxStatus status = map_import(device, import, imported, error);
    if (status != VMAFX_OK) {
        drop_import(device, imported);
        vx_prefix_error(error, "the descriptor is not memory that this GPU can map");
        return status;
    }
    *object = imported;
    *address = imported->address;
    return VMAFX_OK;
}

#endif

static void hip_destroy(GpuDevice *device, GpuObject kind, void *object)
{
    switch (kind) {
    case GPU_MEMORY:
        (void)ON_DEVICE(hipFree, object);
        break;
    case GPU_PINNED:
        (void)ON_DEVICE(hipHostFree, object);
        break;
    case GPU_STREAM:
        (void)ON_DEVICE(hipStreamSynchronize, (hipStream_t)object);
        (void)ON_DEVICE(hipStreamDestroy, (hipStream_t)object);
        break;
    case GPU_EVENT:
    case GPU_SLEEPING_EVENT:
        (void)ON_DEVICE(hipEventDestroy, (hipEvent_t)object);
        break;
    case GPU_GRAPH:
        (void)ON_DEVICE(hipGraphExecDestroy, (hipGraphExec_t)object);
        break;
    case GPU_PAGES:
        (void)ON_DEVICE(hipHostUnregister, object);
        break;
    case GPU_IMPORTED:
        drop_import(device, object);
        break;
    }
}

static VmafxStatus hip_copy(GpuDevice *device, void *stream, GpuDirection direction, void *to,
                            const void *from, size_t bytes, VmafxError *error)
{
    return CALL(hipMemcpyAsync, to, from, bytes,
                direction == GPU_TO_DEVICE ? hipMemcpyHostToDevice : hipMemcpyDeviceToHost,
                (hipStream_t)stream);
}

static VmafxStatus hip_clear(GpuDevice *device, void *stream, void *memory, size_t bytes,
                             VmafxError *error)
{
    return CALL(hipMemsetAsync, memory, 0, bytes, (hipStream_t)stream);
}

static VmafxStatus hip_launch(GpuDevice *device, void *stream, const GpuKernel *kernel,
                              GpuGrid grid, const void *arguments, VmafxError *error)
{
    const dim3 groups = {(unsigned)grid.x, (unsigned)grid.y, (unsigned)grid.z};
    const dim3 threads = {(unsigned)kernel->threads, 1, 1};
    void *parameters[] = {(void *)arguments};
    return CALL(hipLaunchKernel, (const void *)kernel->code, groups, threads, parameters, 0,
                (hipStream_t)stream);
}

static VmafxStatus hip_begin_recording(GpuDevice *device, void *stream, VmafxError *error)
{
    return CALL(hipStreamBeginCapture, (hipStream_t)stream, hipStreamCaptureModeRelaxed);
}

static VmafxStatus hip_end_recording(GpuDevice *device, void *stream, void **graph,
                                     VmafxError *error)
{
    hipGraph_t captured = NULL;
    VX_TRY(CALL(hipStreamEndCapture, (hipStream_t)stream, &captured));
    const VmafxStatus status =
        CALL(hipGraphInstantiate, (hipGraphExec_t *)graph, captured, NULL, NULL, 0);
    (void)ON_DEVICE(hipGraphDestroy, captured);
    return status;
}

static VmafxStatus hip_replay(GpuDevice *device, void *stream, void *graph, VmafxError *error)
{
    return CALL(hipGraphLaunch, (hipGraphExec_t)graph, (hipStream_t)stream);
}

static VmafxStatus hip_signal(GpuDevice *device, void *stream, void *event, VmafxError *error)
{
    return CALL(hipEventRecord, (hipEvent_t)event, (hipStream_t)stream);
}

static VmafxStatus hip_follow(GpuDevice *device, void *stream, void *event, VmafxError *error)
{
    return CALL(hipStreamWaitEvent, (hipStream_t)stream, (hipEvent_t)event, 0);
}

static VmafxStatus hip_wait(GpuDevice *device, void *event, VmafxError *error)
{
    return CALL(hipEventSynchronize, (hipEvent_t)event);
}

GPU_DEFINE_MODULE(hip)
