/* The GPU back ends by name. */
#pragma once

#include "gpu/gpu.h"

/* In the order in which "auto" tries them, ending with NULL. */
extern const char *const vx_gpu_backends[];

/* Whether this installation has the back end's code. */
bool vx_gpu_backend_built(const char *name);

/* Opens a device and proves it with a kernel. Close `gpu` even if this fails. */
VmafxStatus vx_gpu_start(Gpu *gpu, const char *name, GpuRequest request, VmafxError *error);

/* Also sets facts.lacks_graphs if graphs replay wrongly. */
VmafxStatus vx_gpu_self_test(Gpu *gpu, VmafxError *error);
