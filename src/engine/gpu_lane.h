/* The engine's way to a GPU. */
#pragma once

#include <jansson.h>

#include "base/environment.h"
#include "engine/plan.h"

typedef struct GpuLane GpuLane;

/* Chooses the back end that `config` (with its `backend` resolved) asks for, and takes over the
 * jobs that it has kernels for by setting their `backend` and `dispatch`. NULL is the CPU. */
VmafxStatus vx_gpu_lane_open(GpuLane **lane, Plan *plan, const VmafxConfig *config,
                             const Environment *environment, uint64_t frame_count,
                             Warnings *warnings, VmafxError *error);
void vx_gpu_lane_close(GpuLane *lane);

const char *vx_gpu_lane_backend(const GpuLane *lane);
const char *vx_gpu_lane_device(const GpuLane *lane);

VmafxStatus vx_gpu_lane_import(GpuLane *lane, VmafxHandleType type, int fd, size_t bytes,
                               void **device_pointer, VmafxError *error);

/* {"backends": [...]}; NULL if out of memory. */
json_t *vx_backends_describe(void);
