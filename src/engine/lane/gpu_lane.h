/*
 * A lane's way to a GPU. It has a slot for each of the ring's, and a frame goes
 *
 *     ingest, or fill the staging -> issue -> collect -> audit -> its sums
 *
 * The feeder admits frames. They are issued in order, by one thread at a time, and collected
 * likewise.
 */
#pragma once

#include "engine/lane/devices.h"
#include "engine/lane/slot.h"

/* The most frames in flight in a lane that is one of many. */
enum { GPU_SMALL_LANE = 3 };

typedef struct GpuLane GpuLane;

typedef struct GpuLaneSetup {
    const Plan *plan;
    const Devices *devices;
    unsigned device;
    int slot_count;
    bool check_range;
} GpuLaneSetup;

int vx_gpu_frames_wanted(const Plan *plan, const Devices *devices, int threads,
                         uint64_t frame_count);

/* Of one slot: on the host, for the sources whose bit is set and, if the host measures too, for the
 * `downloads`. */
size_t vx_gpu_staging_bytes(const Plan *plan, uint64_t sources, bool downloads);

/* Of a whole lane, on the device. */
size_t vx_gpu_lane_bytes(const Plan *plan, int in_flight);

/* Close it even if this fails. Several lanes may be opened at the same time. */
VmafxStatus vx_gpu_lane_open(GpuLane **result, const GpuLaneSetup *setup, VmafxError *error);
void vx_gpu_lane_close(GpuLane *lane);

/* Points the slot's pictures at staging memory where the host needs them, and starts to copy the
 * frames that are on the device; it waits for those that are not lent. */
VmafxStatus vx_gpu_lane_admit(GpuLane *lane, Slot *slot, VmafxError *error);

/* Queues the uploads, the conversions, the measurements' kernels and the read-back. */
VmafxStatus vx_gpu_lane_issue(GpuLane *lane, const Slot *slot, VmafxError *error);

/* Waits until the device has done with the slot, issued or not, and fills in its sums. */
VmafxStatus vx_gpu_lane_collect(GpuLane *lane, Slot *slot, VmafxError *error);

/* After collecting, on the same thread: checks the first frames, and some later ones, against the
 * CPU. If the device has lost its trust, the slot is left `on_host`, with its pictures. */
VmafxStatus vx_gpu_lane_audit(GpuLane *lane, Slot *slot, Scratch *scratch, VmafxError *error);

/* After collecting: a sample that exceeds the depth, unless those are allowed; or 0. */
unsigned vx_gpu_lane_excess(const GpuLane *lane, const Slot *slot, int source);

/* Waits until the device reads no caller's frame, if it still answers. */
void vx_gpu_lane_settle(GpuLane *lane);
