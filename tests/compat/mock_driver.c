/* Stands in for libcuda.so.1 in the tests of device pictures, with host memory. It fails calls
 * that are made without a context. */
#include <stdlib.h>
#include <string.h>

#define EXPORT(name, ...)                                                                          \
    int name(__VA_ARGS__);                                                                         \
    int name(__VA_ARGS__)

static _Thread_local int depth;
int mock_devices = 1;
_Atomic int mock_objects; /* allocations and holds on the primary context */

EXPORT(cuInit, unsigned flags)
{
    return flags || !mock_devices;
}

EXPORT(cuDevicePrimaryCtxRetain, void **context, int device)
{
    *context = &mock_devices;
    mock_objects++;
    return device;
}

EXPORT(cuDevicePrimaryCtxRelease_v2, int device)
{
    mock_objects--;
    return device;
}

EXPORT(cuCtxPushCurrent_v2, void *context)
{
    depth++;
    return !context;
}

EXPORT(cuCtxPopCurrent_v2, void **context)
{
    *context = NULL;
    return depth-- != 1;
}

EXPORT(cuMemAlloc_v2, void **memory, size_t bytes)
{
    *memory = malloc(bytes);
    mock_objects++;
    return depth != 1;
}

EXPORT(cuMemFree_v2, void *memory)
{
    free(memory);
    mock_objects -= depth;
    return depth != 1;
}

EXPORT(cuMemsetD8_v2, void *memory, unsigned char value, size_t bytes)
{
    memset(memory, value, bytes);
    return depth != 1;
}

EXPORT(cuMemcpyDtoH_v2, void *to, const void *from, size_t bytes)
{
    memcpy(to, from, bytes);
    return depth != 1;
}
