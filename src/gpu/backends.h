/* The GPU back ends by name. */
#pragma once

#include "gpu/gpu.h"

/* In the order in which "auto" tries them, ending with NULL. */
extern const char *const vx_gpu_backends[];

/* Whether this installation has the back end's code. */
bool vx_gpu_backend_built(const char *name);

/* Opens a device and proves it with a kernel. Close `gpu` even if this fails. With `only_gpus`, no
 * run time is loaded unless the machine shows a GPU of its vendor. */
VmafxStatus vx_gpu_start(Gpu *gpu, const char *name, GpuRequest request, VmafxError *error);

/* For a failure that reaches the user: a GPU's lack of memory means that the back end cannot run,
 * and becomes VMAFX_ERROR_BACKEND, in `error` too. The host's stays what it is. */
VmafxStatus vx_gpu_final_status(VmafxStatus status, VmafxError *error);

/* Also tests graphs, unless the device avoids them. */
VmafxStatus vx_gpu_self_test(Gpu *gpu, VmafxError *error);

/* Sets facts.lacks_graphs if graphs replay wrongly or, on a device that is not trusted, fail. */
VmafxStatus vx_gpu_test_graphs(Gpu *gpu, VmafxError *error);
