#include "gpu/cuda/cuda.h"

#include <string.h>

#include "base/memory.h"
#include "gpu/cuda/load.h"
#include "gpu/diagnosis.h"
#include "os/file.h"
#include "os/thread.h"

struct GpuDevice {
    CudaApi api;
    CUdevice number;
    CUcontext context;
    bool retained;
    Mutex lock; /* of what follows */
    Arena kernels;
    CUmodule modules[]; /* of vx_cuda_images, each loaded when first needed */
};

/* The calling thread may be the user's, so our context is current only during each call. In the
 * default capture mode, a wait or an allocation would fail while any other thread captures. */
#define IN_CONTEXT(device, function, ...)                                                          \
    __extension__({                                                                                \
        CUresult result_ = (device)->api.cuCtxPushCurrent_v2((device)->context);                   \
        if (result_ == CUDA_SUCCESS) {                                                             \
            int mode_ = CU_CAPTURE_RELAXED;                                                        \
            (device)->api.cuThreadExchangeStreamCaptureMode(&mode_);                               \
            result_ = (device)->api.function(__VA_ARGS__);                                         \
            (device)->api.cuThreadExchangeStreamCaptureMode(&mode_);                               \
            (device)->api.cuCtxPopCurrent_v2(&(CUcontext){NULL});                                  \
        }                                                                                          \
        result_;                                                                                   \
    })

/* These take `device` and `error` from the function that uses them. */
#define CALL(function, ...)                                                                        \
    vx_cuda_status(&device->api, IN_CONTEXT(device, function, __VA_ARGS__), #function, error)
#define CALL_BARE(function, ...)                                                                   \
    vx_cuda_status(&device->api, device->api.function(__VA_ARGS__), #function, error)

static VmafxStatus take_context(GpuDevice *device, GpuRequest request, int count, VmafxError *error)
{
    device->context = request.context;
    if (request.context)
        return CALL(cuCtxGetDevice, &device->number);
    VX_TRY(vx_check_device_index(request.index, count, error));
    VX_TRY(CALL_BARE(cuDeviceGet, &device->number, (int)request.index));
    VX_TRY(CALL_BARE(cuDevicePrimaryCtxRetain, &device->context, device->number));
    device->retained = true;
    return VMAFX_OK;
}

static VmafxStatus cuda_open(GpuDevice **opened, GpuRequest request, GpuFacts *facts,
                             VmafxError *error)
{
    size_t images = 0;
    while (vx_cuda_images[images].fatbin)
        images++;
    GpuDevice *device = *opened = vx_alloc(sizeof *device + images * sizeof(CUmodule));
    if (!device)
        return vx_out_of_memory(error);
    device->lock = VX_MUTEX;
    VX_TRY(vx_cuda_load(&device->api, error));
    int count = 0;
    VX_TRY(CALL_BARE(cuDeviceGetCount, &count));
    facts->device_count = (unsigned)count;
    VX_TRY(take_context(device, request, count, error));
    facts->is_trusted = true;
    facts->native_context = device->context;
    int lanes = 0;
    VX_TRY(
        CALL_BARE(cuDeviceGetAttribute, &lanes, (CUdevice_attribute)CU_WARP_SIZE, device->number));
    facts->has_matrices = lanes == GPU_MATRIX_LANES;
    VX_TRY(CALL_BARE(cuDeviceGetName, facts->name, sizeof facts->name - 1, device->number));
    return CALL(cuMemGetInfo_v2, &facts->free_memory, &facts->memory);
}

static void cuda_close(GpuDevice *device)
{
    for (size_t i = 0; vx_cuda_images[i].fatbin; i++) {
        if (device->modules[i])
            IN_CONTEXT(device, cuModuleUnload, device->modules[i]);
    }
    if (device->retained)
        device->api.cuDevicePrimaryCtxRelease_v2(device->number);
    vx_mutex_free(&device->lock);
    vx_arena_free(&device->kernels);
    vx_free(device);
}

static VmafxStatus cuda_create(GpuDevice *device, GpuObject kind, size_t bytes, void **object,
                               VmafxError *error)
{
    CUdeviceptr memory = 0;
    CUstream stream = NULL;
    CUevent event = NULL;
    switch (kind) {
    case GPU_MEMORY:
        VX_TRY(CALL(cuMemAlloc_v2, &memory, bytes));
        *object = (void *)memory;
        return VMAFX_OK;
    case GPU_PINNED:
        return CALL(cuMemHostAlloc, object, bytes, 0);
    case GPU_STREAM:
        VX_TRY(CALL(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING));
        *object = stream;
        return VMAFX_OK;
    default:
        VX_TRY(CALL(cuEventCreate, &event,
                    CU_EVENT_DISABLE_TIMING |
                        (kind == GPU_SLEEPING_EVENT ? CU_EVENT_BLOCKING_SYNC : 0)));
        *object = event;
        return VMAFX_OK;
    }
}

static VmafxStatus cuda_pin(GpuDevice *device, void *pages, size_t bytes, VmafxError *error)
{
    return CALL(cuMemHostRegister_v2, pages, bytes, 0);
}

typedef struct Imported {
    void *address;
    size_t bytes;
    CUexternalMemory external; /* memory of another API; or */
    void *allocation;          /* of CUDA's virtual memory API */
    bool mapped;
} Imported;

static void drop_import(GpuDevice *device, Imported *imported)
{
    if (imported->external) {
        if (imported->address)
            IN_CONTEXT(device, cuMemFree_v2, (CUdeviceptr)imported->address);
        IN_CONTEXT(device, cuDestroyExternalMemory, imported->external);
    } else if (imported->allocation) {
        if (imported->mapped)
            IN_CONTEXT(device, cuMemUnmap, imported->address, imported->bytes);
        if (imported->address)
            IN_CONTEXT(device, cuMemAddressFree, imported->address, imported->bytes);
        IN_CONTEXT(device, cuMemRelease, imported->allocation);
    }
    vx_free(imported);
}

static VmafxStatus map_allocation(GpuDevice *device, Imported *imported, VmafxError *error)
{
    const CuAccess access = {CU_LOCATION_DEVICE, device->number, CU_ACCESS_READ_WRITE};
    if (CALL(cuMemAddressReserve, &imported->address, imported->bytes, 0, NULL, 0) != VMAFX_OK ||
        CALL(cuMemMap, imported->address, imported->bytes, 0, imported->allocation, 0) !=
            VMAFX_OK) {
        vx_prefix_error(error, "cannot map %zu bytes, which must be the whole exported size",
                        imported->bytes);
        return VMAFX_ERROR_BACKEND;
    }
    imported->mapped = true;
    return CALL(cuMemSetAccess, imported->address, imported->bytes, &access, 1);
}

static VmafxStatus import_handle(GpuDevice *device, GpuImport import, Imported *imported,
                                 VmafxError *error)
{
    const CUDA_EXTERNAL_MEMORY_HANDLE_DESC handle = {
        CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_WIN32,
        .handle.win32.handle = (void *)(intptr_t)import.fd, .size = import.bytes};
    if (CALL(cuImportExternalMemory, &imported->external, &handle) == VMAFX_OK)
        return VMAFX_OK;
    imported->external = NULL;
    vx_prefix_error(error, "the handle is not memory that was exported on this GPU");
    return VMAFX_ERROR_BACKEND;
}

static VmafxStatus import_descriptor(GpuDevice *device, GpuImport import, Imported *imported,
                                     VmafxError *error)
{
    const bool dma_buf = import.type == VMAFX_HANDLE_DMA_BUF;
    CUDA_EXTERNAL_MEMORY_HANDLE_DESC handle = {dma_buf
                                                   ? (CUexternalMemoryHandleType)CU_EXTERNAL_DMA_BUF
                                                   : CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD,
                                               .size = import.bytes};
    const int cause = vx_file_duplicate(import.fd, &handle.handle.fd);
    if (cause)
        return vx_gpu_fail(error, "cannot copy the descriptor: %s", vx_errno_text(cause).text);
    /* The driver owns the copy once this succeeds. */
    if (CALL(cuImportExternalMemory, &imported->external, &handle) != VMAFX_OK) {
        vx_file_close(handle.handle.fd);
        imported->external = NULL;
        vx_prefix_error(error, "%s",
                        dma_buf ? "NVIDIA's driver imports a dma-buf only on some Tegra systems; "
                                  "export the memory as an opaque descriptor instead"
                                : "the descriptor is not memory that was exported on this GPU");
        return VMAFX_ERROR_BACKEND;
    }
    return VMAFX_OK;
}

static VmafxStatus map_external(GpuDevice *device, GpuImport import, Imported *imported,
                                VmafxError *error)
{
    VX_TRY(import.type == VMAFX_HANDLE_WIN32 ? import_handle(device, import, imported, error)
                                             : import_descriptor(device, import, imported, error));
    const CUDA_EXTERNAL_MEMORY_BUFFER_DESC buffer = {.size = import.bytes};
    CUdeviceptr address = 0;
    VX_TRY(CALL(cuExternalMemoryGetMappedBuffer, &address, imported->external, &buffer));
    imported->address = (void *)address;
    return VMAFX_OK;
}

static VmafxStatus cuda_import(GpuDevice *device, GpuImport import, void **object, void **address,
                               VmafxError *error)
{
    Imported *imported = vx_alloc(sizeof *imported);
    if (!imported)
        return vx_out_of_memory(error);
    imported->bytes = import.bytes;
    const bool cudas_own =
        import.type != VMAFX_HANDLE_DMA_BUF &&
        IN_CONTEXT(device, cuMemImportFromShareableHandle, &imported->allocation,
                   (void *)(intptr_t)import.fd,
                   import.type == VMAFX_HANDLE_WIN32 ? CU_SHAREABLE_WIN32 : CU_SHAREABLE_FD) ==
            CUDA_SUCCESS;
    if (!cudas_own)
        imported->allocation = NULL;
    const VmafxStatus status = cudas_own ? map_allocation(device, imported, error)
                                         : map_external(device, import, imported, error);
    if (status != VMAFX_OK) {
        drop_import(device, imported);
        return status;
    }
    *object = imported;
    *address = imported->address;
    return VMAFX_OK;
}

static void cuda_destroy(GpuDevice *device, GpuObject kind, void *object)
{
    switch (kind) {
    case GPU_MEMORY:
        IN_CONTEXT(device, cuMemFree_v2, (CUdeviceptr)object);
        break;
    case GPU_PINNED:
        IN_CONTEXT(device, cuMemFreeHost, object);
        break;
    case GPU_STREAM:
        IN_CONTEXT(device, cuStreamSynchronize, object);
        IN_CONTEXT(device, cuStreamDestroy_v2, object);
        break;
    case GPU_EVENT:
    case GPU_SLEEPING_EVENT:
        IN_CONTEXT(device, cuEventDestroy_v2, object);
        break;
    case GPU_GRAPH:
        IN_CONTEXT(device, cuGraphExecDestroy, object);
        break;
    case GPU_PAGES:
        IN_CONTEXT(device, cuMemHostUnregister, object);
        break;
    case GPU_IMPORTED:
        drop_import(device, object);
        break;
    }
}

typedef struct LoadedKernel {
    GpuKernel kernel;
    CUfunction function;
} LoadedKernel;

static VmafxStatus load_kernel(GpuDevice *device, size_t image, const GpuKernel *known,
                               const GpuKernel **kernel, VmafxError *error)
{
    if (!device->modules[image])
        VX_TRY(CALL(cuModuleLoadData, &device->modules[image], vx_cuda_images[image].fatbin));
    LoadedKernel *loaded = vx_arena_alloc(&device->kernels, sizeof *loaded);
    if (!loaded)
        return vx_out_of_memory(error);
    loaded->kernel = *known;
    VX_TRY(CALL(cuModuleGetFunction, &loaded->function, device->modules[image], known->name));
    *kernel = &loaded->kernel;
    return VMAFX_OK;
}

static VmafxStatus cuda_find(GpuDevice *device, const char *name, const GpuKernel **kernel,
                             VmafxError *error)
{
    for (size_t i = 0; vx_cuda_images[i].fatbin; i++) {
        for (const GpuKernel *known = vx_cuda_images[i].kernels; known->name; known++) {
            if (strcmp(known->name, name) != 0)
                continue;
            vx_lock(&device->lock);
            const VmafxStatus status = load_kernel(device, i, known, kernel, error);
            vx_unlock(&device->lock);
            return status;
        }
    }
    return VMAFX_OK;
}

static VmafxStatus cuda_copy(GpuDevice *device, void *stream, GpuDirection direction, void *to,
                             const void *from, size_t bytes, VmafxError *error)
{
    if (direction == GPU_TO_DEVICE)
        return CALL(cuMemcpyHtoDAsync_v2, (CUdeviceptr)to, from, bytes, stream);
    return CALL(cuMemcpyDtoHAsync_v2, to, (CUdeviceptr)from, bytes, stream);
}

static VmafxStatus cuda_clear(GpuDevice *device, void *stream, void *memory, size_t bytes,
                              VmafxError *error)
{
    return CALL(cuMemsetD8Async, (CUdeviceptr)memory, 0, bytes, stream);
}

static VmafxStatus cuda_launch(GpuDevice *device, void *stream, const GpuKernel *kernel,
                               GpuGrid grid, const void *arguments, VmafxError *error)
{
    void *parameters[] = {(void *)arguments};
    return CALL(cuLaunchKernel, ((const LoadedKernel *)kernel)->function, grid.x, grid.y, grid.z,
                kernel->threads, 1, 1, 0, stream, parameters, NULL);
}

static VmafxStatus cuda_begin_recording(GpuDevice *device, void *stream, VmafxError *error)
{
    return CALL(cuStreamBeginCapture_v2, stream, CU_CAPTURE_RELAXED);
}

static VmafxStatus cuda_end_recording(GpuDevice *device, void *stream, void **graph,
                                      VmafxError *error)
{
    void *captured = NULL;
    VX_TRY(CALL(cuStreamEndCapture, stream, &captured));
    const VmafxStatus status = CALL(cuGraphInstantiateWithFlags, graph, captured, 0);
    IN_CONTEXT(device, cuGraphDestroy, captured);
    return status;
}

static VmafxStatus cuda_replay(GpuDevice *device, void *stream, void *graph, VmafxError *error)
{
    return CALL(cuGraphLaunch, graph, stream);
}

static VmafxStatus cuda_signal(GpuDevice *device, void *stream, void *event, VmafxError *error)
{
    return CALL(cuEventRecord, event, stream);
}

static VmafxStatus cuda_follow(GpuDevice *device, void *stream, void *event, VmafxError *error)
{
    return CALL(cuStreamWaitEvent, stream, event, 0);
}

static VmafxStatus cuda_wait(GpuDevice *device, void *event, VmafxError *error)
{
    return CALL(cuEventSynchronize, event);
}

static unsigned cuda_count_decoders(GpuDevice *device)
{
    if (device->api.cuCtxPushCurrent_v2(device->context) != CUDA_SUCCESS)
        return 0;
    const unsigned engines = vx_cuda_count_decoders();
    device->api.cuCtxPopCurrent_v2(&(CUcontext){NULL});
    return engines;
}

/* With less, too few groups fit: on an H200 the HDR models are then a quarter slower. */
static VmafxStatus cuda_spare_cache(GpuDevice *device, const GpuKernel *kernel, VmafxError *error)
{
    enum { LOCAL_BYTES = 16 << 10 };
    int most = 0;
    VX_TRY(CALL_BARE(cuDeviceGetAttribute, &most,
                     (CUdevice_attribute)CU_LOCAL_MEMORY_OF_MULTIPROCESSOR, device->number));
    return CALL(cuFuncSetAttribute, ((const LoadedKernel *)kernel)->function,
                CU_LOCAL_MEMORY_PERCENT, 100 * LOCAL_BYTES / VX_MAX(most, LOCAL_BYTES));
}

const GpuDriver vx_cuda_driver = {GPU_OPERATIONS(cuda), cuda_count_decoders, NULL,
                                  cuda_spare_cache};
