/*
 * The ring of frames in flight and the threads that work on it.
 *
 * A frame is loaded picture by picture, measured part by part, and retired into the ledgers in
 * order. With a GPU it is issued and collected, also in order, before the host measures the rest.
 * There is no queue: a free thread takes the first task of the oldest frame that has one.
 */
#pragma once

#include <pthread.h>

#include "engine/lane/gpu_lane.h"
#include "engine/lane/slot.h"

typedef struct PipelineSetup {
    const Plan *plan;
    GpuLane *gpu; /* or NULL */
    Ledger *ledgers;
    pthread_mutex_t *ledger_lock;
    const char *const *names; /* of each picture's source, for messages */
    int threads;
    uint32_t subsample;
    bool check_range;
} PipelineSetup;

typedef struct Worker {
    struct Pipeline *pipeline;
    pthread_t thread;
    Workspace workspace;
} Worker;

typedef struct Pipeline {
    PipelineSetup setup;
    int in_flight; /* the most frames between submission and retirement */
    int slot_count;
    Slot *slots;
    Worker *workers; /* without threads, the first is the caller's */
    int threads_running;
    Arena arena;

    /* The submitting thread's. */
    uint8_t **buffers[VX_MAX_PICTURES]; /* a ring for each picture, allocated on first use */
    uint32_t ages[VMAFX_MAX_INPUTS];
    bool ended[VMAFX_MAX_INPUTS];
    uint32_t last_index;

    pthread_mutex_t lock; /* for all below, and for the slots' counters */
    pthread_cond_t task_ready;
    pthread_cond_t frame_retired;
    uint64_t submitted;
    uint64_t retired;
    uint64_t issued;
    uint64_t collected;
    int may_linger; /* without threads: the frames that the caller leaves on the GPU */
    bool issuing;
    bool collecting;
    bool retiring;
    bool stopping;
    uint64_t failed_at; /* the earliest frame that failed, or UINT64_MAX; later ones are dropped */
    VmafxError failure;
} Pipeline;

/* How many strips keep the threads busy, at little cost in overlap. */
int vx_parts_wanted(const VmafxFormat *format, int threads, uint64_t frame_count);

/* Close it even if this fails. */
VmafxStatus vx_pipeline_open(Pipeline **result, const PipelineSetup *setup, VmafxError *error);

/* `frames` has the reference and each input; `size` is 0 for an absent one. They are released by
 * the pipeline if `taken` comes back true, and are still the caller's otherwise. */
VmafxStatus vx_pipeline_submit(Pipeline *pipeline, uint32_t index, const VmafxFrame *frames,
                               bool *taken, VmafxError *error);

/* Until at most `frames` are unretired. Returns the first failure. */
VmafxStatus vx_pipeline_wait(Pipeline *pipeline, int frames, VmafxError *error);

/* Drops unfinished work and releases every frame. */
void vx_pipeline_close(Pipeline *pipeline);

/* Between pipeline.c and scheduler.c. */
static inline Slot *vx_pipeline_slot(const Pipeline *pipeline, uint64_t sequence)
{
    return &pipeline->slots[sequence % (uint64_t)pipeline->slot_count];
}

/* Does the tasks of a Worker: on its thread until the pipeline stops, on the caller until none is
 * left. */
void *vx_pipeline_work(void *argument);
