/* The kernels as OpenCL C. sources.py writes these tables. */
#pragma once

#include "gpu/kernel.h"

typedef struct OpenclKernel {
    GpuKernel shape;
    int resident;      /* see GPU_KERNEL_RESIDENT */
    const char *types; /* "Arguments, Local" */
    const char *text;  /* of its whole source */
} OpenclKernel;

extern const char vx_opencl_prelude[];

/* One for each source, and then NULL. A row without a name ends a table. */
extern const OpenclKernel *const vx_opencl_tables[];

/* NULL past the last one. */
static inline const OpenclKernel *vx_opencl_kernel_at(size_t position)
{
    for (const OpenclKernel *const *table = vx_opencl_tables; *table; table++) {
        for (const OpenclKernel *kernel = *table; kernel->shape.name; kernel++) {
            if (position-- == 0)
                return kernel;
        }
    }
    return NULL;
}
