/* The kernels that GPU_KERNEL put into this binary: for the emulator and the modules. */
#pragma once

#include <string.h>

#include "gpu/kernel.h"

extern const GpuKernel *__start_vx_kernels[] __attribute__((visibility("hidden")));
extern const GpuKernel *__stop_vx_kernels[] __attribute__((visibility("hidden")));

/* NULL past the last one. */
static inline const GpuKernel *vx_registered_kernel_at(size_t position)
{
    const size_t bytes = (uintptr_t)__stop_vx_kernels - (uintptr_t)__start_vx_kernels;
    return position < bytes / sizeof(GpuKernel *) ? __start_vx_kernels[position] : NULL;
}

static inline const GpuKernel *vx_registered_kernel(const char *name)
{
    for (size_t i = 0;; i++) {
        const GpuKernel *kernel = vx_registered_kernel_at(i);
        if (!kernel || strcmp(kernel->name, name) == 0)
            return kernel;
    }
}
