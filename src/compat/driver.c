#include "driver.h"

#include <ffnvcodec/dynlink_cuda.h>
#include <string.h>

#include "os/library.h"
#include "os/thread.h"

static struct {
    const char *failure;
    tcuInit *initialise;
    tcuDevicePrimaryCtxRetain *retain_primary;
    tcuDevicePrimaryCtxRelease *release_primary;
    tcuCtxPushCurrent_v2 *push;
    tcuCtxPopCurrent_v2 *pop;
    tcuMemAlloc_v2 *allocate;
    tcuMemFree_v2 *free;
    tcuMemsetD8Async *fill;
    tcuMemcpyDtoH_v2 *download;
} driver;

static bool find(Library *library, const char *name, void *function)
{
    void *address = vx_library_find(library, name);
    memcpy(function, &address, sizeof address);
    return address != NULL;
}

static void load_driver(void)
{
    Library *library = vx_library_open(VX_CUDA_DRIVER);
    if (!library)
        driver.failure = "NVIDIA's driver library, " VX_CUDA_DRIVER ", cannot be loaded";
    else if (!find(library, "cuInit", &driver.initialise) ||
             !find(library, "cuDevicePrimaryCtxRetain", &driver.retain_primary) ||
             !find(library, "cuDevicePrimaryCtxRelease_v2", &driver.release_primary) ||
             !find(library, "cuCtxPushCurrent_v2", &driver.push) ||
             !find(library, "cuCtxPopCurrent_v2", &driver.pop) ||
             !find(library, "cuMemAlloc_v2", &driver.allocate) ||
             !find(library, "cuMemFree_v2", &driver.free) ||
             !find(library, "cuMemsetD8Async", &driver.fill) ||
             !find(library, "cuMemcpyDtoH_v2", &driver.download))
        driver.failure = "NVIDIA's driver is too old";
}

static bool retain_primary(VmafCudaState *cuda)
{
    CUcontext context = NULL;
    const bool retained = driver.retain_primary(&context, 0) == CUDA_SUCCESS;
    cuda->context = context;
    return retained;
}

const char *vx_driver_open(VmafCudaState *cuda, void *borrowed_context)
{
    static Once once = VX_ONCE;
    vx_once(&once, load_driver);
    *cuda = (VmafCudaState){.context = borrowed_context};
    if (driver.failure)
        return driver.failure;
    if (driver.initialise(0) != 0)
        return "NVIDIA's driver finds no usable device";
    cuda->retained = !borrowed_context;
    if (cuda->retained && !retain_primary(cuda))
        return "device 0 cannot be opened";
    return NULL;
}

bool vx_driver_share(VmafCudaState *copy, const VmafCudaState *cuda)
{
    *copy = *cuda;
    return !cuda->retained || retain_primary(copy);
}

void vx_driver_close(const VmafCudaState *cuda)
{
    if (cuda->retained)
        driver.release_primary(0);
}

static void leave(void)
{
    CUcontext popped;
    driver.pop(&popped);
}

void *vx_driver_allocate(const VmafCudaState *cuda, size_t bytes)
{
    if (driver.push(cuda->context) != 0)
        return NULL;
    CUdeviceptr memory;
    if (driver.allocate(&memory, bytes) != 0) {
        memory = 0;
    } else if (driver.fill(memory, 0, bytes, NULL) != 0 ||
               driver.download(&(char){0}, memory, 1) != 0) {
        /* The copy of one byte waits for the fill, which must not overtake the caller's writes. */
        driver.free(memory);
        memory = 0;
    }
    leave();
    return (void *)memory;
}

void vx_driver_free(const VmafCudaState *cuda, void *memory)
{
    if (driver.push(cuda->context) != 0)
        return;
    driver.free((CUdeviceptr)memory);
    leave();
}

bool vx_driver_download(const VmafCudaState *cuda, void *to, const void *from, size_t bytes)
{
    if (driver.push(cuda->context) != 0)
        return false;
    const bool copied = driver.download(to, (CUdeviceptr)from, bytes) == 0;
    leave();
    return copied;
}
