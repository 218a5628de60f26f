/* An open device, which owns everything that is created on it. */
#pragma once

#include "gpu/device.h"

typedef struct Gpu {
    const GpuDriver *driver;
    GpuDevice *device;
    GpuFacts facts;
    void *stream; /* for setting up */
    void *event;
    struct GpuOwned *owned;
    bool borrowed; /* the device is another Gpu's */
} Gpu;

/* GPU_CALL(gpu, wait, event, error) calls the driver's operation on the device. */
#define GPU_CALL(gpu, operation, ...) (gpu)->driver->operation((gpu)->device, __VA_ARGS__)

/* `gpu` starts as {0}. Close it even if this fails. */
VmafxStatus vx_gpu_open(Gpu *gpu, const GpuDriver *driver, GpuRequest request, VmafxError *error);

/* The same device for another thread, with objects of its own. Close it before `open`. */
VmafxStatus vx_gpu_share(Gpu *gpu, const Gpu *open, VmafxError *error);
void vx_gpu_close(Gpu *gpu);

/* The card's video decoding engines, or 0. It loads the vendor's video library, so ask only when
 * there is something to decode. */
unsigned vx_gpu_decoder_engines(Gpu *gpu);

/* `object` is the address of a pointer. */
VmafxStatus vx_gpu_create(Gpu *gpu, GpuObject kind, size_t bytes, void *object, VmafxError *error);

/* Takes over an object that the driver made; if that fails, the object is destroyed. Any thread may
 * call it. */
VmafxStatus vx_gpu_adopt(Gpu *gpu, GpuObject kind, void *object, VmafxError *error);

/* Fails unless the kernel exists and takes arguments of that size. */
VmafxStatus vx_gpu_find(Gpu *gpu, const char *name, size_t argument_size, const GpuKernel **kernel,
                        VmafxError *error);

/* These wait, and serve one thread at a time. The copy follows the work on gpu->stream. */
VmafxStatus vx_gpu_drain(Gpu *gpu, void *stream, VmafxError *error);
VmafxStatus vx_gpu_copy_now(Gpu *gpu, GpuDirection direction, void *to, const void *from,
                            size_t bytes, VmafxError *error);
