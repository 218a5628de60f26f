#include "gpu/gpu.h"

#include <string.h>

#include "base/memory.h"

typedef struct GpuOwned {
    struct GpuOwned *next;
    GpuObject kind;
    void *object;
} GpuOwned;

static VmafxStatus equip(Gpu *gpu, VmafxError *error)
{
    VX_TRY(vx_gpu_create(gpu, GPU_STREAM, 0, &gpu->stream, error));
    return vx_gpu_create(gpu, GPU_EVENT, 0, &gpu->event, error);
}

VmafxStatus vx_gpu_open(Gpu *gpu, const GpuDriver *driver, GpuRequest request, VmafxError *error)
{
    gpu->driver = driver;
    VX_TRY(driver->open(&gpu->device, request, &gpu->facts, error));
    return equip(gpu, error);
}

VmafxStatus vx_gpu_share(Gpu *gpu, const Gpu *open, VmafxError *error)
{
    *gpu = (Gpu){open->driver, open->device, open->facts, .borrowed = true};
    return equip(gpu, error);
}

void vx_gpu_close(Gpu *gpu)
{
    /* Streams go first: their unfinished work may use anything else. */
    for (const GpuOwned *owned = gpu->owned; owned; owned = owned->next) {
        if (owned->kind == GPU_STREAM)
            GPU_CALL(gpu, destroy, owned->kind, owned->object);
    }
    while (gpu->owned) {
        GpuOwned *owned = gpu->owned;
        gpu->owned = owned->next;
        if (owned->kind != GPU_STREAM)
            GPU_CALL(gpu, destroy, owned->kind, owned->object);
        vx_free(owned);
    }
    if (gpu->device && !gpu->borrowed)
        gpu->driver->close(gpu->device);
    *gpu = (Gpu){0};
}

unsigned vx_gpu_decoder_engines(Gpu *gpu)
{
    return gpu->driver->count_decoders ? gpu->driver->count_decoders(gpu->device) : 0;
}

VmafxStatus vx_gpu_adopt(Gpu *gpu, GpuObject kind, void *object, VmafxError *error)
{
    GpuOwned *owned = vx_alloc(sizeof *owned);
    if (!owned) {
        GPU_CALL(gpu, destroy, kind, object);
        return vx_out_of_memory(error);
    }
    *owned = (GpuOwned){.kind = kind, .object = object};
    owned->next = __atomic_exchange_n(&gpu->owned, owned, __ATOMIC_ACQ_REL);
    return VMAFX_OK;
}

VmafxStatus vx_gpu_create(Gpu *gpu, GpuObject kind, size_t bytes, void *object, VmafxError *error)
{
    void *created = NULL;
    VX_TRY(GPU_CALL(gpu, create, kind, VX_MAX(bytes, 1), &created, error));
    VX_TRY(vx_gpu_adopt(gpu, kind, created, error));
    memcpy(object, &created, sizeof created);
    return VMAFX_OK;
}

VmafxStatus vx_gpu_find(Gpu *gpu, const char *name, size_t argument_size, const GpuKernel **kernel,
                        VmafxError *error)
{
    *kernel = NULL;
    VX_TRY(GPU_CALL(gpu, find, name, kernel, error));
    if (!*kernel || (*kernel)->argument_size != argument_size) {
        return vx_fail(error, VMAFX_ERROR_BACKEND,
                       "there is no kernel %s with %zu bytes of arguments; the back end is from "
                       "another build than the library",
                       name, argument_size);
    }
    return VMAFX_OK;
}

VmafxStatus vx_gpu_drain(Gpu *gpu, void *stream, VmafxError *error)
{
    VX_TRY(GPU_CALL(gpu, signal, stream, gpu->event, error));
    return GPU_CALL(gpu, wait, gpu->event, error);
}

VmafxStatus vx_gpu_copy_now(Gpu *gpu, GpuDirection direction, void *to, const void *from,
                            size_t bytes, VmafxError *error)
{
    VX_TRY(GPU_CALL(gpu, copy, gpu->stream, direction, to, from, bytes, error));
    return vx_gpu_drain(gpu, gpu->stream, error);
}
