#include "driver.h"

#include <string.h>

#include "os/library.h"

static bool find(Library *library, const char *name, void *function)
{
    void *address = vx_library_find(library, name);
    memcpy(function, &address, sizeof address);
    return address != NULL;
}

const char *vx_driver_open(VmafCudaState *cuda, void *borrowed_context)
{
    *cuda = (VmafCudaState){.context = borrowed_context};
    Library *library = vx_library_open("libcuda.so.1");
    if (!library)
        return "NVIDIA's driver library, libcuda.so.1, cannot be loaded";
    int (*initialise)(unsigned flags);
    if (!find(library, "cuInit", &initialise) ||
        !find(library, "cuDevicePrimaryCtxRetain", &cuda->retain_primary) ||
        !find(library, "cuDevicePrimaryCtxRelease_v2", &cuda->release_primary) ||
        !find(library, "cuCtxPushCurrent_v2", &cuda->push) ||
        !find(library, "cuCtxPopCurrent_v2", &cuda->pop) ||
        !find(library, "cuMemAlloc_v2", &cuda->allocate) ||
        !find(library, "cuMemFree_v2", &cuda->free) ||
        !find(library, "cuMemsetD8_v2", &cuda->fill) ||
        !find(library, "cuMemcpyDtoH_v2", &cuda->download))
        return "NVIDIA's driver is too old";
    if (initialise(0) != 0)
        return "NVIDIA's driver finds no usable device";
    cuda->retained = !borrowed_context;
    if (cuda->retained && cuda->retain_primary(&cuda->context, 0) != 0)
        return "device 0 cannot be opened";
    return NULL;
}

bool vx_driver_share(VmafCudaState *copy, const VmafCudaState *cuda)
{
    *copy = *cuda;
    return !cuda->retained || cuda->retain_primary(&copy->context, 0) == 0;
}

void vx_driver_close(const VmafCudaState *cuda)
{
    if (cuda->retained)
        cuda->release_primary(0);
}

static void leave(const VmafCudaState *cuda)
{
    void *popped;
    cuda->pop(&popped);
}

void *vx_driver_allocate(const VmafCudaState *cuda, size_t bytes)
{
    if (cuda->push(cuda->context) != 0)
        return NULL;
    void *memory;
    if (cuda->allocate(&memory, bytes) != 0) {
        memory = NULL;
    } else if (cuda->fill(memory, 0, bytes) != 0 || cuda->download(&(char){0}, memory, 1) != 0) {
        /* The copy of one byte waits for the fill, which must not overtake the caller's writes. */
        cuda->free(memory);
        memory = NULL;
    }
    leave(cuda);
    return memory;
}

void vx_driver_free(const VmafCudaState *cuda, void *memory)
{
    if (cuda->push(cuda->context) != 0)
        return;
    cuda->free(memory);
    leave(cuda);
}

bool vx_driver_download(const VmafCudaState *cuda, void *to, const void *from, size_t bytes)
{
    if (cuda->push(cuda->context) != 0)
        return false;
    const bool copied = cuda->download(to, from, bytes) == 0;
    leave(cuda);
    return copied;
}
