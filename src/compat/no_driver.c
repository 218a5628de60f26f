/* In place of driver.c, in a build without nv-codec-headers. No state ever opens. */
#include "driver.h"

const char *vx_driver_open(VmafCudaState *cuda, void *borrowed_context)
{
    (void)borrowed_context;
    *cuda = (VmafCudaState){0};
    return "this library was built without nv-codec-headers";
}

bool vx_driver_share(VmafCudaState *copy, const VmafCudaState *cuda)
{
    *copy = *cuda;
    return true;
}

void vx_driver_close(const VmafCudaState *cuda)
{
    (void)cuda;
}

void *vx_driver_allocate(const VmafCudaState *cuda, size_t bytes)
{
    (void)cuda, (void)bytes;
    return NULL;
}

void vx_driver_free(const VmafCudaState *cuda, void *memory)
{
    (void)cuda, (void)memory;
}

bool vx_driver_download(const VmafCudaState *cuda, void *to, const void *from, size_t bytes)
{
    (void)cuda, (void)to, (void)from, (void)bytes;
    return false;
}
