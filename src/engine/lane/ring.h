/*
 * The frames of one lane that are in flight, and which task comes next.
 *
 * A frame is loaded source by source, measured part by part, and retired into its span in order.
 * With a GPU it is issued and collected, also in order, before the host measures the rest. There is
 * no queue: a free thread takes the first task of the oldest frame that has one.
 */
#pragma once

#include "engine/lane/gpu_lane.h"

typedef struct Task {
    enum { TASK_NONE, TASK_LOAD, TASK_ISSUE, TASK_COLLECT, TASK_MEASURE, TASK_RETIRE } kind;
    uint64_t sequence;
    int item; /* the source, or the measurement */
    int part;
} Task;

typedef struct Ring {
    const Plan *plan;
    GpuLane *gpu;             /* or NULL */
    const char *const *names; /* of each source, for messages */
    bool check_range;
    int in_flight;  /* the most frames between submission and retirement */
    int slot_count; /* those, and their history */
    Slot *slots;
    Span *span;

    /* Under the crew's lock, like the slots' counters. */
    struct Ring *next;
    Condition changed;
    bool wakes_feeder; /* after every task, since the feeder takes tasks too */
    uint64_t submitted;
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

/* These need the lock. Only a thread that `may_block` is given the wait for a GPU. */
Task vx_ring_next_task(const Ring *ring, bool may_block);
void vx_ring_claim(Ring *ring, Task task);

/* Does a claimed task, and drops the lock meanwhile. */
void vx_ring_work(Ring *ring, Task task, Scratch *scratch, Mutex *lock);
