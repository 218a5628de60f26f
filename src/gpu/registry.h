/* The kernels that GPU_KERNEL put into this binary: for the emulator and the modules. */
#pragma once

#include <string.h>

#include "gpu/kernel.h"

VX_SECTION_BOUNDS(const GpuKernel *, vx_kernels)

/* NULL past the last one. */
static inline const GpuKernel *vx_registered_kernel_at(size_t position)
{
    const uintptr_t at = VX_SECTION_START(vx_kernels) + position * sizeof(GpuKernel *);
    return at < VX_SECTION_END(vx_kernels) ? *(const GpuKernel **)at : NULL;
}

static inline const GpuKernel *vx_registered_kernel(const char *name)
{
    for (size_t i = 0;; i++) {
        const GpuKernel *kernel = vx_registered_kernel_at(i);
        if (!kernel || strcmp(kernel->name, name) == 0)
            return kernel;
    }
}
