/*
 * The frames of one lane that are in flight, and which task comes next.
 *
 * A frame is loaded source by source, measured part by part, and retired into its span in order.
 * With a GPU it is issued and collected, also in order, before the host measures the rest. There is
 * no queue: a free thread takes the first task of the oldest frame that has one.
 *
 * For passes with measure_batch, frames gather in a batch until it is full or the feeder waits for
 * them. Its parts come between the loading and the measuring of its frames.
 */
#pragma once

#include "engine/lane/gpu_lane.h"

typedef struct Task {
    enum {
        TASK_NONE,
        TASK_LOAD,
        TASK_ISSUE,
        TASK_COLLECT,
        TASK_BATCH,
        TASK_MEASURE,
        TASK_RETIRE
    } kind;
    uint64_t sequence;
    int item; /* the source, the frames of the batch, or the measurement */
    int part;
} Task;

typedef struct Ring {
    const Plan *plan;
    GpuLane *gpu;             /* or NULL */
    const char *const *names; /* of each source, for messages */
    bool check_range;
    int in_flight;  /* the most frames between submission and retirement */
    int slot_count; /* those, and their history */
    int batch;      /* the frames of a full one */
    Slot *slots;
    Span *span;

    /* Under the crew's lock, like the slots' counters. */
    struct Ring *next;
    Condition changed;
    bool wakes_feeder; /* after every task, since the feeder takes tasks too */
    uint64_t submitted;
    uint64_t batched; /* the open batch has the frames from here to `submitted` */
    uint64_t issued;
    uint64_t collected;
    uint64_t retired;
    bool issuing;
    bool collecting;
    bool retiring;
    uint64_t failed_at; /* the earliest frame that failed, or UINT64_MAX; later ones are dropped */
    Task failed_task;
    VmafxError failure;
} Ring;

static inline Slot *vx_ring_slot(const Ring *ring, uint64_t sequence)
{
    return &ring->slots[sequence % (uint64_t)ring->slot_count];
}

/* These need the lock. The slot after the last submitted one has been filled. */
void vx_ring_submit(Ring *ring);

/* Closes the open batch if it has more than `frames`, and says whether it did. */
bool vx_ring_close_batch(Ring *ring, int frames);

/* Only a thread that `may_block` is given the wait for a GPU. */
Task vx_ring_next_task(const Ring *ring, bool may_block);
void vx_ring_claim(Ring *ring, Task task);

/* Does a claimed task, and drops the lock meanwhile. */
void vx_ring_work(Ring *ring, Task task, Scratch *scratch, Mutex *lock);
