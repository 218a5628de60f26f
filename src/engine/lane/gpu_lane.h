/*
 * The engine's way to a GPU. It has a slot for each of the pipeline's, and a frame goes
 *
 *     ingest, or fill the staging -> issue -> collect -> its sums
 *
 * The submitting thread ingests and asks for staging. Frames are issued in order, by one thread at
 * a time, and collected likewise.
 */
#pragma once

#include <jansson.h>

#include "base/environment.h"
#include "engine/lane/slot.h"

typedef struct GpuLane GpuLane;

/* Chooses the back end that `config` (with its `backend` resolved) asks for, and takes over the
 * jobs that it has kernels for by setting their `backend` and `dispatch`. NULL is the CPU. */
VmafxStatus vx_gpu_lane_open(GpuLane **lane, Plan *plan, const VmafxConfig *config,
                             const Environment *environment, uint64_t frame_count,
                             Warnings *warnings, VmafxError *error);
void vx_gpu_lane_close(GpuLane *lane);

/* These three accept NULL. */
const char *vx_gpu_lane_backend(const GpuLane *lane);
const char *vx_gpu_lane_device(const GpuLane *lane);
VmafxStatus vx_gpu_lane_import(GpuLane *lane, VmafxHandleType type, int fd, size_t bytes,
                               void **device_pointer, VmafxError *error);

/* There are as many slots as this, and one more for each frame of history. */
int vx_gpu_lane_in_flight(const GpuLane *lane);

/* Sets slot->pictures to staging memory where the host needs them, and starts to copy the frames
 * that are on the device; it waits for those that are not lent. slot->routes says which. */
VmafxStatus vx_gpu_lane_admit(GpuLane *lane, Slot *slot, const VmafxFrame *frames,
                              VmafxError *error);

/* Queues the uploads, the jobs' kernels and the read-back. */
VmafxStatus vx_gpu_lane_issue(GpuLane *lane, const Slot *slot, VmafxError *error);

/* Waits until the device has done with the slot, issued or not, and fills in the jobs' sums. */
VmafxStatus vx_gpu_lane_collect(GpuLane *lane, Slot *slot, VmafxError *error);

/* After collecting: a sample that exceeds the depth, unless those are allowed; or 0. */
unsigned vx_gpu_lane_excess(const GpuLane *lane, const Slot *slot, int picture);

/* Waits until the device reads no caller's frame, if it still answers. */
void vx_gpu_lane_settle(GpuLane *lane);

/* {"backends": [...]}; NULL if out of memory. */
json_t *vx_backends_describe(void);
