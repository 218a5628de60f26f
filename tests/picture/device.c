#include "device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "emulator.h"
#include "gpu/backends.h"

static VmafxError failure;

void device_check(VmafxStatus status, const VmafxError *error)
{
    if (status == VMAFX_OK)
        return;
    fprintf(stderr, "%s\n", error->message);
    exit(1);
}

void device_open(Gpu *gpu, const char *backend, unsigned number)
{
    *gpu = (Gpu){0};
    if (strcmp(backend, "emulator") == 0) {
        const GpuRequest request = {.index = number % EMULATOR_DEVICES};
        device_check(vx_gpu_open(gpu, &emulator_driver, request, &failure), &failure);
        return;
    }
    /* One stays open, since starting a real device for every trial would take long. */
    static Gpu kept;
    if (!kept.driver)
        device_check(vx_gpu_start(&kept, backend, (GpuRequest){0}, &failure), &failure);
    device_check(vx_gpu_open(gpu, kept.driver, (GpuRequest){0}, &failure), &failure);
}

Picture device_upload(Gpu *gpu, const Format *format, const Canvas *canvas)
{
    Picture picture;
    for (int plane = 0; plane < 3; plane++) {
        const size_t row_bytes = vx_row_bytes(format, plane);
        const size_t stride = VX_ROUND_UP(row_bytes, GPU_ROW_ALIGNMENT);
        const size_t bytes = stride * format->height[plane] + 2 * GPU_PLANE_MARGIN;
        uint8_t *staging = malloc(bytes), *block;
        if (!staging)
            abort();
        for (size_t i = 0; i < bytes; i++)
            staging[i] = (uint8_t)(i * 2654435761U >> 13);
        for (int y = 0; canvas && y < format->height[plane]; y++)
            memcpy(staging + GPU_PLANE_MARGIN + y * stride, vx_row(canvas->picture.plane[plane], y),
                   row_bytes);
        device_check(vx_gpu_create(gpu, GPU_MEMORY, bytes, &block, &failure), &failure);
        device_check(vx_gpu_copy_now(gpu, GPU_TO_DEVICE, block, staging, bytes, &failure),
                     &failure);
        free(staging);
        picture.plane[plane] = (Plane){block + GPU_PLANE_MARGIN, (ptrdiff_t)stride};
    }
    return picture;
}

void device_run(GpuProgram *program)
{
    device_check(vx_gpu_program_check(program, &failure), &failure);
    device_check(vx_gpu_program_run(program, program->gpu->stream, &failure), &failure);
    device_check(vx_gpu_drain(program->gpu, program->gpu->stream, &failure), &failure);
    vx_gpu_program_free(program);
}

void *device_download(Gpu *gpu, const void *from, size_t bytes)
{
    void *copy = malloc(bytes);
    if (!copy)
        abort();
    device_check(vx_gpu_copy_now(gpu, GPU_TO_HOST, copy, from, bytes, &failure), &failure);
    return copy;
}
