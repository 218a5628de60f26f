/* A lane takes the frames of one span after another from one thread, its feeder, and turns them
 * into rows, on the crew's threads or on one GPU. */
#pragma once

#include "engine/lane/crew.h"

typedef struct LaneShape {
    int in_flight;
    bool helps;      /* the feeder takes tasks too */
    bool alone;      /* and nobody else does */
    unsigned device; /* its place among the open ones */
} LaneShape;

typedef struct LaneSetup {
    const Plan *plan;
    Crew *crew;
    const Devices *devices;
    const char *const *names; /* of each source, for messages */
    int threads;              /* of the crew */
    uint32_t subsample;
    bool check_range;
    LaneShape shape;
} LaneSetup;

typedef struct Lane Lane;

/* How many strips keep the threads busy, at little cost in overlap. */
int vx_parts_wanted(const VmafxFormat *format, int threads, uint64_t frame_count);

/* The frames in flight that keep the threads, or the first device, busy from a single lane. */
int vx_frames_wanted(const Plan *plan, const Devices *devices, int threads, uint64_t frame_count);

/* For a plan with batches: the frames in flight that cost least time, and whether its history
 * leaves no room for even short batches in the memory that it takes by default. */
int vx_frames_for_whole_batches(const Plan *plan, int threads);
bool vx_window_is_full(const Plan *plan, const Devices *devices);

/* Each lane keeps its own history, so threads share few lanes where that is long. */
int vx_most_lanes(const Plan *plan, const Devices *devices, int threads);

/* The memory of a lane on the host. `fetched` has a bit for each source whose frames it copies. */
size_t vx_lane_bytes(const Plan *plan, const Devices *devices, int in_flight, uint64_t fetched);

/* Close it even if this fails. */
VmafxStatus vx_lane_open(Lane **result, const LaneSetup *setup, VmafxError *error);

/* Drops unfinished work and releases every frame. */
void vx_lane_close(Lane *lane);

/* The frames that follow belong to this span, and none came before them. */
void vx_lane_begin(Lane *lane, Span *span);

/* `frames` has each source's; `size` is 0 for an absent one. They are released whether or not this
 * succeeds. */
VmafxStatus vx_lane_submit(Lane *lane, uint32_t index, const VmafxFrame *frames, Purpose purpose,
                           VmafxError *error);

/* Until all rows are in the span. Returns the first failure. */
VmafxStatus vx_lane_wait(Lane *lane, VmafxError *error);

/* The same, and then releases the history. */
VmafxStatus vx_lane_end(Lane *lane, VmafxError *error);

void vx_frames_release(const VmafxFrame *frames, int count);
