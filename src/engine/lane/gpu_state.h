/* The inside of a GPU lane, for the engine's gpu_ files. */
#pragma once

#include "gpu/steps.h"

#include "engine/lane/gpu_lane.h"

/* Frames that compute at once. With the two streams for copies, they fill CUDA's eight queues. */
enum { GPU_STREAMS = 6 };

typedef struct GpuSlot {
    uint8_t *pictures; /* on the device, in the lane's layout */
    uint8_t *staging;  /* the same on the host; mapped on first use, and pinned once it is filled */
    uint8_t *results;  /* on the device: the plan's sums, then each picture's excess */
    uint8_t *read_back;
    GpuProgram *programs; /* of each job */
    void *stream;
    void *ingested, *done; /* events */
    bool pinning_tried, ingesting, issued;
} GpuSlot;

struct GpuLane {
    Gpu gpu;
    const char *backend;
    const Plan *plan;
    int jobs_taken;
    bool check_range;
    GpuLayout layout;
    size_t results_size;
    int in_flight;
    int slot_count;
    GpuSlot *slots;
    const GpuKernel *ingest;
    Arena arena;

    /* Each of these streams is in order, so that waiting for a frame covers its history. */
    void *ingest_stream, *caller_ready;
    void *upload_stream, *uploaded;
};

/* Whole huge pages, unless frames are small. */
static inline size_t staging_size(const GpuLane *lane)
{
    const size_t page = lane->layout.bytes > 1 << 20 ? 2 << 20 : 64 << 10;
    return VX_ROUND_UP(lane->layout.bytes, page);
}

typedef enum Dispatch { DISPATCH_DEFAULT, DISPATCH_DIRECT, DISPATCH_GRAPH } Dispatch;

/* Allocates the slots of a lane whose device is open, and plans each job that has kernels. */
VmafxStatus vx_gpu_lane_prepare(GpuLane *lane, const Dispatch *dispatch_of_job, unsigned threads,
                                uint64_t frame_count, VmafxError *error);
