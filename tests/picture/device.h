/* Pictures on a GPU, or on the emulator. Any failure ends the program. */
#pragma once

#include "canvas.h"
#include "gpu/steps.h"

/* `number` varies the emulator's lane width. */
void device_open(Gpu *gpu, const char *backend, unsigned number);
void device_check(VmafxStatus status, const VmafxError *error);

/* Planes with the margins that kernels may read, and noise wherever `canvas`, which may be NULL,
 * has no sample. */
Picture device_upload(Gpu *gpu, const Format *format, const Canvas *canvas);

/* Runs the program, and frees it. */
void device_run(GpuProgram *program);

/* For free. */
void *device_download(Gpu *gpu, const void *from, size_t bytes);
