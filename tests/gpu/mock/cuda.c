#include "cuda.h"

#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "emulator.h"

enum { MOST_DEVICES = 8 };

typedef struct CUctx_st {
    GpuDevice *device;
    int holders;
    atomic_size_t used; /* bytes */
} Context;

MockCuda mock_cuda;
static Context contexts[MOST_DEVICES];
static pthread_mutex_t contexts_lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local Context *stack[8];
static _Thread_local int depth, capture_mode;
static _Thread_local void *latest_graph;

static bool fault(const char *name)
{
    const char *chosen = getenv("MOCK_CUDA_FAULT");
    return chosen && strcmp(chosen, name) == 0;
}

static long setting(const char *variable, long otherwise)
{
    const char *number = getenv(variable);
    return number ? strtol(number, NULL, 10) : otherwise;
}

__attribute__((constructor)) static void choose_failing_call(void)
{
    mock_cuda.failing_call = setting("MOCK_CUDA_FAILING_CALL", 0);
}

__attribute__((destructor)) static void tell_of_unreached_call(void)
{
    if (mock_cuda.calls < setting("MOCK_CUDA_FAILING_CALL", 0))
        fputs("mock CUDA: the failing call was never made\n", stderr);
}

const GpuKernel *mock_cuda_kernel(size_t position)
{
    return emulator_kernel(position);
}

static GpuDevice *current(void)
{
    if (depth > 0)
        return stack[depth - 1]->device;
    fputs("mock CUDA: a call with no current context\n", stderr);
    abort();
}

static bool call_fails(void)
{
    return ++mock_cuda.calls == mock_cuda.failing_call;
}

#define EMULATE(operation, ...)                                                                    \
    (call_fails() || emulator_driver.operation(current(), __VA_ARGS__, NULL) != VMAFX_OK           \
         ? CU_LAUNCH_FAILED                                                                        \
         : CUDA_SUCCESS)

static CUresult count_alive(CUresult result, int change)
{
    mock_cuda.alive += result == CUDA_SUCCESS ? change : 0;
    return result;
}

CUresult cuThreadExchangeStreamCaptureMode(int *mode)
{
    const int previous = capture_mode;
    capture_mode = *mode;
    *mode = previous;
    return CUDA_SUCCESS;
}

/* Another thread captures in the global mode, which forbids unsafe calls to all that share it. */
static bool disturbs_capture(void)
{
    return fault("foreign_capture") && capture_mode == 0;
}

static CUresult create(GpuObject kind, size_t bytes, void **object)
{
    if (disturbs_capture())
        return CU_NOT_PERMITTED;
    if (fault("out_of_memory") || (mock_cuda.memory_limit && bytes > mock_cuda.memory_limit))
        return CU_OUT_OF_MEMORY;
    return count_alive(EMULATE(create, kind, bytes, object), 1);
}

static CUresult destroy(GpuObject kind, void *object)
{
    emulator_driver.destroy(current(), kind, object);
    return count_alive(CUDA_SUCCESS, -1);
}

CUresult cuMemGetInfo_v2(size_t *unused, size_t *total)
{
    const size_t used = stack[depth - 1]->used;
    *total = setting("MOCK_CUDA_MEMORY", 8L << 30);
    *unused = *total - VX_MIN(used, *total);
    return CUDA_SUCCESS;
}

typedef struct Allocation {
    struct Allocation *next;
    CUdeviceptr start, end;
    Context *context;
} Allocation;

static Allocation *allocations; /* under contexts_lock */

static Allocation **link_to(CUdeviceptr address)
{
    Allocation **link = &allocations;
    while (*link && (address < (*link)->start || address >= (*link)->end))
        link = &(*link)->next;
    return link;
}

static void remember(CUdeviceptr address, size_t bytes)
{
    Allocation *allocation = malloc(sizeof *allocation);
    if (!allocation)
        abort();
    pthread_mutex_lock(&contexts_lock);
    *allocation = (Allocation){allocations, address, address + bytes, stack[depth - 1]};
    allocations = allocation;
    pthread_mutex_unlock(&contexts_lock);
}

static void forget(CUdeviceptr address)
{
    pthread_mutex_lock(&contexts_lock);
    Allocation **link = link_to(address), *allocation = *link;
    if (allocation)
        *link = allocation->next;
    pthread_mutex_unlock(&contexts_lock);
    free(allocation);
}

CUresult cuPointerGetAttribute(void *value, int attribute, CUdeviceptr address)
{
    enum { CONTEXT = 1, DEVICE_ORDINAL = 9 };
    pthread_mutex_lock(&contexts_lock);
    const Allocation *allocation = *link_to(address);
    Context *context = allocation ? allocation->context : NULL;
    pthread_mutex_unlock(&contexts_lock);
    if (context && attribute == CONTEXT)
        *(void **)value = context;
    else if (context && attribute == DEVICE_ORDINAL)
        *(int *)value = (int)(context - contexts);
    else
        return CU_INVALID_VALUE;
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t bytes)
{
    size_t unused, total;
    void *memory = NULL;
    cuMemGetInfo_v2(&unused, &total);
    const CUresult result = bytes > unused ? CU_OUT_OF_MEMORY : create(GPU_MEMORY, bytes, &memory);
    stack[depth - 1]->used += malloc_usable_size(memory);
    *address = (CUdeviceptr)memory;
    if (memory)
        remember(*address, bytes);
    return result;
}

CUresult cuMemFree_v2(CUdeviceptr address)
{
    forget(address);
    stack[depth - 1]->used -= malloc_usable_size((void *)address);
    return destroy(GPU_MEMORY, (void *)address);
}

CUresult cuInit(unsigned flags)
{
    return fault("no_device")       ? CU_NO_DEVICE
           : fault("mismatch")      ? CU_SYSTEM_DRIVER_MISMATCH
           : fault("no_permission") ? CU_NOT_PERMITTED
           : fault("unknown")       ? CUDA_ERROR_UNKNOWN
           : fault("stub")          ? CU_STUB_LIBRARY
                                    : CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, int device)
{
    if (call_fails())
        return CU_LAUNCH_FAILED;
    pthread_mutex_lock(&contexts_lock);
    if (contexts[device].holders++ == 0)
        emulator_driver.open(&contexts[device].device, (GpuRequest){0}, &(GpuFacts){0}, NULL);
    pthread_mutex_unlock(&contexts_lock);
    *context = &contexts[device];
    return count_alive(CUDA_SUCCESS, 1);
}

CUresult cuDevicePrimaryCtxRelease_v2(int device)
{
    pthread_mutex_lock(&contexts_lock);
    if (--contexts[device].holders == 0)
        emulator_driver.close(contexts[device].device);
    pthread_mutex_unlock(&contexts_lock);
    return count_alive(CUDA_SUCCESS, -1);
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name)
{
    return EMULATE(find, name, (const GpuKernel **)function) || !*function ? CU_NOT_FOUND
                                                                           : CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned x, unsigned y, unsigned z, unsigned threads_x,
                        unsigned threads_y, unsigned threads_z, unsigned shared_bytes,
                        CUstream stream, void **parameters, void **extra)
{
    if ((int)threads_x != ((const GpuKernel *)function)->threads)
        return CU_INVALID_VALUE;
    mock_cuda.launches++;
    const GpuGrid grid = {(int)x - fault("wrong_answer"), (int)y, (int)z};
    return EMULATE(launch, stream, (const GpuKernel *)function, grid, parameters[0]);
}

CUresult cuStreamSynchronize(CUstream stream)
{
    void *event;
    emulator_driver.create(current(), GPU_EVENT, 0, &event, NULL);
    emulator_driver.signal(current(), stream, event, NULL);
    emulator_driver.wait(current(), event, NULL);
    emulator_driver.destroy(current(), GPU_EVENT, event);
    return CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream stream, void **graph)
{
    emulator_driver.end_recording(current(), stream, graph, NULL);
    return count_alive(CUDA_SUCCESS, 1);
}

/* An exported allocation is a file in memory, and its handle the descriptor plus one. */
static int descriptor_of(void *allocation)
{
    return (int)(intptr_t)allocation - 1;
}

static CUresult allocation_of(int fd, void **allocation)
{
    *allocation = (void *)(intptr_t)(fd + 1);
    return count_alive(fd < 0 ? CU_INVALID_VALUE : CUDA_SUCCESS, 1);
}

CUresult cuMemCreate(void **allocation, size_t bytes, const void *properties,
                     unsigned long long flags)
{
    const int fd = memfd_create("mock", MFD_CLOEXEC);
    return ftruncate(fd, (off_t)bytes) ? CU_OUT_OF_MEMORY : allocation_of(fd, allocation);
}

CUresult cuMemMap(void *address, size_t bytes, size_t offset, void *allocation,
                  unsigned long long flags)
{
    const int fd = descriptor_of(allocation);
    if (lseek(fd, 0, SEEK_END) != (off_t)bytes ||
        mmap(address, bytes, PROT_NONE, MAP_SHARED | MAP_FIXED, fd, 0) == MAP_FAILED)
        return CU_INVALID_VALUE;
    return count_alive(CUDA_SUCCESS, 1);
}

// clang-format off
#define SIMPLE(name, parameters, ...) CUresult name parameters { return __VA_ARGS__; }
SIMPLE(cuDriverGetVersion, (int *version), *version = fault("old_driver") ? 11040 : 99000, CUDA_SUCCESS)
SIMPLE(cuGetErrorString, (CUresult result, const char **text), *text = "mock failure", CUDA_SUCCESS)
SIMPLE(cuDeviceGetCount, (int *count), *count = VX_MIN(setting("MOCK_CUDA_DEVICES", EMULATOR_DEVICES), MOST_DEVICES), CUDA_SUCCESS)
SIMPLE(cuDeviceGet, (int *device, int ordinal), *device = ordinal, CUDA_SUCCESS)
SIMPLE(cuDeviceGetName, (char *name, int size, int device),
       snprintf(name, size, "Mock GPU %d", device), CUDA_SUCCESS)
SIMPLE(cuDeviceGetAttribute, (int *value, CUdevice_attribute attribute, int device),
       *value = (int)attribute == CU_WARP_SIZE ? emulator_lanes[device % EMULATOR_DEVICES] : (int)attribute == CU_LOCAL_MEMORY_OF_MULTIPROCESSOR ? 64 << 10 : 512,
       (int)attribute == CU_WARP_SIZE || (int)attribute == CU_LOCAL_MEMORY_OF_MULTIPROCESSOR || attribute == CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT ? CUDA_SUCCESS : CU_INVALID_VALUE)
SIMPLE(cuFuncSetAttribute, (CUfunction function, int attribute, int value),
       function && attribute == CU_LOCAL_MEMORY_PERCENT && value >= 0 && value <= 100 ? CUDA_SUCCESS : CU_INVALID_VALUE)
SIMPLE(cuCtxPushCurrent_v2, (CUcontext context), stack[depth++] = context, CUDA_SUCCESS)
SIMPLE(cuCtxPopCurrent_v2, (CUcontext *context), *context = stack[--depth], CUDA_SUCCESS)
SIMPLE(cuCtxGetDevice, (int *device), *device = (int)(stack[depth - 1] - contexts), CUDA_SUCCESS)
SIMPLE(cuModuleLoadData, (CUmodule *module, const void *image),
       fault("old_gpu") ? CU_NO_BINARY_FOR_GPU : create(GPU_MEMORY, 1, (void **)module))
SIMPLE(cuModuleUnload, (CUmodule module), destroy(GPU_MEMORY, module))
SIMPLE(cuMemHostAlloc, (void **memory, size_t bytes, unsigned flags), create(GPU_PINNED, bytes, memory))
SIMPLE(cuMemFreeHost, (void *memory), destroy(GPU_PINNED, memory))
SIMPLE(cuMemHostRegister_v2, (void *memory, size_t bytes, unsigned flags),
       fault("no_pinning") ? CU_NOT_SUPPORTED : ((void)mock_cuda.pins++, count_alive(CUDA_SUCCESS, 1)))
SIMPLE(cuMemHostUnregister, (void *memory), destroy(GPU_PAGES, memory))
SIMPLE(cuMemcpyHtoDAsync_v2, (CUdeviceptr to, const void *from, size_t bytes, CUstream stream),
       (void)mock_cuda.uploads++, EMULATE(copy, stream, GPU_TO_DEVICE, (void *)to, from, bytes))
SIMPLE(cuMemcpyDtoHAsync_v2, (void *to, CUdeviceptr from, size_t bytes, CUstream stream),
       (void)mock_cuda.downloads++, EMULATE(copy, stream, GPU_TO_HOST, to, (void *)from, bytes))
SIMPLE(cuMemsetD8Async, (CUdeviceptr memory, unsigned char value, size_t bytes, CUstream stream),
       EMULATE(clear, stream, (void *)memory, bytes))
SIMPLE(cuMemsetD8_v2, (CUdeviceptr memory, unsigned char value, size_t bytes),
       cuStreamSynchronize(NULL), memset((void *)memory, value, bytes), CUDA_SUCCESS)
SIMPLE(cuMemcpyDtoH_v2, (void *to, CUdeviceptr from, size_t bytes),
       cuStreamSynchronize(NULL), memcpy(to, (void *)from, bytes), CUDA_SUCCESS)
SIMPLE(cuMemcpyHtoD_v2, (CUdeviceptr to, const void *from, size_t bytes),
       cuMemcpyDtoH_v2((void *)to, (CUdeviceptr)from, bytes))
SIMPLE(cuStreamCreate, (CUstream *stream, unsigned flags), create(GPU_STREAM, 0, (void **)stream))
SIMPLE(cuStreamDestroy_v2, (CUstream stream), destroy(GPU_STREAM, stream))
SIMPLE(cuStreamWaitEvent, (CUstream stream, CUevent event, unsigned flags), EMULATE(follow, stream, event))
SIMPLE(cuStreamBeginCapture_v2, (CUstream stream, int mode), EMULATE(begin_recording, stream))
SIMPLE(cuEventCreate, (CUevent *event, unsigned flags), create(GPU_EVENT, 0, (void **)event))
SIMPLE(cuEventDestroy_v2, (CUevent event), destroy(GPU_EVENT, event))
SIMPLE(cuEventRecord, (CUevent event, CUstream stream), EMULATE(signal, stream, event))
SIMPLE(cuEventSynchronize, (CUevent event), disturbs_capture() ? CU_NOT_PERMITTED : EMULATE(wait, event))
SIMPLE(cuGraphInstantiateWithFlags, (void **executable, void *graph, unsigned long long flags),
       *executable = latest_graph = graph, count_alive(CUDA_SUCCESS, 1))
SIMPLE(cuGraphDestroy, (void *graph), count_alive(CUDA_SUCCESS, -1))
SIMPLE(cuGraphExecDestroy, (void *executable), destroy(GPU_GRAPH, executable))
SIMPLE(cuGraphLaunch, (void *executable, CUstream stream),
       (void)mock_cuda.replays++, fault("failing_graphs") ? CU_LAUNCH_FAILED : EMULATE(replay, stream, fault("mixed_graphs") ? latest_graph : executable))
SIMPLE(cuMemExportToShareableHandle, (int *fd, void *allocation, int type, unsigned long long flags),
       *fd = dup(descriptor_of(allocation)), CUDA_SUCCESS)
SIMPLE(cuMemImportFromShareableHandle, (void **allocation, void *handle, int type),
       allocation_of(fcntl((int)(intptr_t)handle, F_GET_SEALS) < 0 ? -1 : dup((int)(intptr_t)handle), allocation))
SIMPLE(cuMemRelease, (void *allocation), close(descriptor_of(allocation)), count_alive(CUDA_SUCCESS, -1))
SIMPLE(cuMemAddressReserve,
       (void **address, size_t bytes, size_t alignment, void *wanted, unsigned long long flags),
       *address = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), count_alive(CUDA_SUCCESS, 1))
SIMPLE(cuMemAddressFree, (void *address, size_t bytes), munmap(address, bytes), count_alive(CUDA_SUCCESS, -1))
SIMPLE(cuMemUnmap, (void *address, size_t bytes), mprotect(address, bytes, PROT_NONE), count_alive(CUDA_SUCCESS, -1))
SIMPLE(cuMemSetAccess, (void *address, size_t bytes, const CuAccess *access, size_t count),
       mprotect(address, bytes, PROT_READ | PROT_WRITE) ? CU_INVALID_VALUE : CUDA_SUCCESS)
SIMPLE(cuImportExternalMemory, (CUexternalMemory *external, const CUDA_EXTERNAL_MEMORY_HANDLE_DESC *handle),
       CU_NOT_SUPPORTED)
SIMPLE(cuExternalMemoryGetMappedBuffer,
       (CUdeviceptr *address, CUexternalMemory external, const CUDA_EXTERNAL_MEMORY_BUFFER_DESC *buffer),
       CU_NOT_SUPPORTED)
SIMPLE(cuDestroyExternalMemory, (CUexternalMemory external), CU_NOT_SUPPORTED)
// clang-format on
