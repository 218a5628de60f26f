#include "engine/lane/ring.h"

#include <assert.h>

#include "engine/lane/intake.h"
#include "gpu/backends.h"

static void assert_in_order(const Ring *ring)
{
    assert(ring->retired <= ring->submitted);
    assert(ring->submitted - ring->retired <= (uint64_t)ring->in_flight);
    assert(ring->slot_count >= ring->in_flight + ring->plan->history);
    assert(!ring->gpu || (ring->retired <= ring->collected && ring->collected <= ring->issued &&
                          ring->issued <= ring->submitted));
    (void)ring;
}

bool vx_ring_close_batch(Ring *ring, int frames)
{
    if (ring->submitted - ring->batched <= (uint64_t)frames)
        return false;
    Slot *first = vx_ring_slot(ring, ring->batched);
    first->batch_length = (int)(ring->submitted - ring->batched);
    first->batch_parts_left = ring->plan->batch_parts;
    ring->batched = ring->submitted;
    return true;
}

void vx_ring_submit(Ring *ring)
{
    Slot *slot = vx_ring_slot(ring, ring->submitted);
    slot->batch_length = slot->next_batch_part = 0;
    slot->awaits_batch = ring->batched < ring->submitted || vx_slot_needs_batch(slot, ring->plan);
    ring->submitted++;
    if (slot->awaits_batch)
        vx_ring_close_batch(ring, ring->batch - 1);
    else
        ring->batched = ring->submitted;
}

static bool is_loaded(const Ring *ring, uint64_t sequence)
{
    const uint64_t history = VX_MIN((uint64_t)ring->plan->history, sequence - ring->retired);
    for (uint64_t back = 0; back <= history; back++) {
        if (vx_ring_slot(ring, sequence - back)->loads_left)
            return false;
    }
    return true;
}

static Task batch_task_of(const Ring *ring, uint64_t sequence)
{
    const Slot *slot = vx_ring_slot(ring, sequence);
    const uint64_t end = sequence + (uint64_t)slot->batch_length;
    bool ready = slot->batch_length && slot->next_batch_part < ring->plan->batch_parts &&
                 (!ring->gpu || end <= ring->collected);
    for (uint64_t later = sequence + 1; ready && later < end; later++)
        ready = !vx_ring_slot(ring, later)->loads_left;
    /* A frame that failed has no pictures, and those before it still get their scores. */
    const int sound = (int)(VX_CLAMP(ring->failed_at, sequence, end) - sequence);
    return (Task){ready ? TASK_BATCH : TASK_NONE, sequence, sound, slot->next_batch_part};
}

static Task first_task_of(const Ring *ring, uint64_t sequence)
{
    const Plan *plan = ring->plan;
    const Slot *slot = vx_ring_slot(ring, sequence);
    for (int source = slot->next_load; source <= plan->inputs; source++) {
        if (slot->arrivals[source].has_task)
            return (Task){TASK_LOAD, sequence, source, 0};
    }
    if (!is_loaded(ring, sequence))
        return (Task){0};
    if (ring->gpu && sequence >= ring->collected) {
        const bool issues = sequence == ring->issued && !ring->issuing;
        return (Task){issues ? TASK_ISSUE : TASK_NONE, sequence, 0, 0};
    }
    if (slot->awaits_batch)
        return batch_task_of(ring, sequence);
    for (int i = slot->next_measurement; i < plan->measurement_count; i++) {
        if (vx_slot_runs(slot, &plan->measurements[i]))
            return (Task){TASK_MEASURE, sequence, i, slot->next_part};
    }
    const bool retires = !slot->measurements_left && !slot->parts_at_work &&
                         sequence == ring->retired && !ring->retiring;
    return (Task){retires ? TASK_RETIRE : TASK_NONE, sequence, 0, 0};
}

Task vx_ring_next_task(const Ring *ring, bool may_block)
{
    assert_in_order(ring);
    Task task = {0};
    for (uint64_t sequence = ring->retired; !task.kind && sequence < ring->submitted; sequence++)
        task = first_task_of(ring, sequence);
    if (!task.kind && may_block && ring->collected < ring->issued && !ring->collecting)
        task = (Task){TASK_COLLECT, ring->collected, 0, 0};
    return task;
}

void vx_ring_claim(Ring *ring, Task task)
{
    Slot *slot = vx_ring_slot(ring, task.sequence);
    if (task.kind == TASK_LOAD) {
        slot->next_load = task.item + 1;
    } else if (task.kind == TASK_BATCH) {
        slot->next_batch_part++;
    } else if (task.kind == TASK_MEASURE) {
        const bool last =
            task.part + 1 == vx_measurement_parts(&ring->plan->measurements[task.item]);
        slot->parts_at_work++;
        slot->next_measurement = task.item + last;
        slot->next_part = last ? 0 : task.part + 1;
    } else if (task.kind == TASK_ISSUE) {
        ring->issuing = true;
    } else if (task.kind == TASK_COLLECT) {
        ring->collecting = true;
    } else {
        ring->retiring = true;
    }
}

static VmafxStatus check_range(const Ring *ring, const Slot *slot, int source, VmafxError *error)
{
    if (vx_picture_check_range(&slot->arrivals[source].stored, &ring->plan->sources[source].stored,
                               error) == VMAFX_OK)
        return VMAFX_OK;
    vx_prefix_error(error, "%s: frame %u", ring->names[source], slot->row.index);
    return error->status;
}

/* The range is checked here only where neither a conversion nor a measurement does it in passing.
 */
static VmafxStatus render(const Ring *ring, Slot *slot, int source, Scratch *scratch,
                          VmafxError *error)
{
    const Plan *plan = ring->plan;
    Arrival *arrival = &slot->arrivals[source];
    const bool checks = ring->check_range && slot->row.purpose != PURPOSE_SIGN;
    if (checks && !vx_slot_conversion_watches(slot, plan, source)) {
        Picture rest = arrival->stored;
        arrival->watched = vx_slot_measurement_watches(slot, plan, source);
        if (arrival->watched)
            rest.plane[0].data = NULL;
        if (vx_picture_check_range(&rest, &plan->sources[source].stored, NULL) != VMAFX_OK)
            VX_TRY(check_range(ring, slot, source, error));
    }
    const bool excess = vx_slot_render(slot, plan, source, scratch);
    return checks && excess ? check_range(ring, slot, source, error) : VMAFX_OK;
}

static VmafxStatus load(const Ring *ring, Slot *slot, int source, Scratch *scratch,
                        VmafxError *error)
{
    const Arrival *arrival = &slot->arrivals[source];
    if (arrival->fetches)
        VX_TRY(vx_frame_load(&arrival->frame, &ring->plan->sources[source].stored, &arrival->stored,
                             ring->gpu != NULL, error));
    if (!ring->gpu)
        VX_TRY(render(ring, slot, source, scratch, error));
    if (!arrival->in_use)
        vx_slot_release(slot, source, source + 1);
    return VMAFX_OK;
}

static VmafxStatus check_collected_range(const Ring *ring, const Slot *slot, int source,
                                         VmafxError *error)
{
    const unsigned sample = slot->on_host ? 0 : vx_gpu_lane_excess(ring->gpu, slot, source);
    const int depth = ring->plan->sources[source].stored.depth;
    /* The staging still has the picture, so the host can say where. */
    if ((sample || (slot->on_host && ring->check_range)) &&
        slot->arrivals[source].route == ROUTE_HOST)
        VX_TRY(check_range(ring, slot, source, error));
    if (!sample)
        return VMAFX_OK;
    return vx_fail(error, VMAFX_ERROR_FRAME,
                   "%s: frame %u: a sample is %u, but %d bits reach only %d; check the bit "
                   "depth, and set `semiplanar` for P010",
                   ring->names[source], slot->row.index, sample, depth, (1 << depth) - 1);
}

static VmafxStatus collect(const Ring *ring, Slot *slot, Scratch *scratch, bool dropped,
                           VmafxError *error)
{
    const int inputs = ring->plan->inputs;
    const VmafxStatus status = vx_gpu_lane_collect(ring->gpu, slot, error);
    vx_slot_release(slot, 0, 1 + inputs);
    if (status != VMAFX_OK || dropped)
        return status;
    VX_TRY(vx_gpu_lane_audit(ring->gpu, slot, scratch, error));
    for (int source = 0; source <= inputs && slot->row.purpose != PURPOSE_SIGN; source++)
        VX_TRY(check_collected_range(ring, slot, source, error));
    return VMAFX_OK;
}

static void measure_batch(const Ring *ring, Task task, Scratch *scratch)
{
    const Slot *slots[VX_MAX_BATCH];
    for (int i = 0; i < task.item; i++)
        slots[i] = vx_ring_slot(ring, task.sequence + (uint64_t)i);
    vx_slots_measure(slots, task.item, ring->plan, task.part, scratch);
}

static VmafxStatus check_watched(const Ring *ring, const Slot *slot, VmafxError *error)
{
    for (int source = 0; source <= ring->plan->inputs; source++) {
        if (slot->arrivals[source].watched)
            VX_TRY(check_range(ring, slot, source, error));
    }
    return VMAFX_OK;
}

/* The thread that ends a measurement's last part also scores it. */
static VmafxStatus measure(const Ring *ring, Slot *slot, Task task, Scratch *scratch, bool dropped,
                           bool *complete, VmafxError *error)
{
    const Measurement *measurement = &ring->plan->measurements[task.item];
    VmafxStatus status =
        dropped ? VMAFX_OK
                : vx_slot_measure(slot, ring->plan, measurement, task.part, scratch, error);
    *complete = __atomic_sub_fetch(&slot->parts_left[task.item], 1, __ATOMIC_ACQ_REL) == 0;
    if (__atomic_load_n(&slot->excess, __ATOMIC_RELAXED))
        VX_TRY(check_watched(ring, slot, error));
    if (status == VMAFX_OK && *complete && !dropped)
        status = vx_slot_score(slot, measurement, scratch, error);
    /* Samples out of range, which another measurement has yet to meet, may be the cause. */
    if (status != VMAFX_OK)
        VX_TRY(check_watched(ring, slot, error));
    return status;
}

static VmafxStatus retire(const Ring *ring, uint64_t sequence, bool dropped, VmafxError *error)
{
    const Slot *slot = vx_ring_slot(ring, sequence);
    assert(!slot->loads_left && !slot->measurements_left && !slot->parts_at_work);
    const VmafxStatus status = dropped || slot->row.purpose == PURPOSE_PRIME
                                   ? VMAFX_OK
                                   : vx_span_add(ring->span, &slot->row, error);

    /* This was the last frame to read the oldest pictures of its history. */
    for (int source = 0; source <= ring->plan->inputs; source++) {
        const uint64_t history = (uint64_t)ring->plan->sources[source].history;
        if (sequence >= history)
            vx_slot_release(vx_ring_slot(ring, sequence - history), source, source + 1);
    }
    return status;
}

static void finish(Ring *ring, Task task, bool complete)
{
    Slot *slot = vx_ring_slot(ring, task.sequence);
    slot->loads_left -= task.kind == TASK_LOAD;
    slot->parts_at_work -= task.kind == TASK_MEASURE;
    slot->measurements_left -= complete;
    if (task.kind == TASK_BATCH) {
        slot->batch_parts_left--;
        for (int i = 0; !slot->batch_parts_left && i < slot->batch_length; i++)
            vx_ring_slot(ring, task.sequence + (uint64_t)i)->awaits_batch = false;
    } else if (task.kind == TASK_ISSUE) {
        ring->issuing = false;
        ring->issued++;
    } else if (task.kind == TASK_COLLECT) {
        ring->collecting = false;
        ring->collected++;
    } else if (task.kind == TASK_RETIRE) {
        ring->retiring = false;
        ring->retired++;
    }
    assert_in_order(ring);
    if (task.kind == TASK_RETIRE || ring->wakes_feeder)
        vx_wake_one(&ring->changed);
}

/* In the order in which a single thread would have met them. */
static bool fails_first(const Ring *ring, Task task)
{
    if (task.sequence != ring->failed_at)
        return task.sequence < ring->failed_at;
    return task.kind == ring->failed_task.kind && task.item < ring->failed_task.item;
}

void vx_ring_work(Ring *ring, Task task, Scratch *scratch, Mutex *lock)
{
    Slot *slot = vx_ring_slot(ring, task.sequence);
    const bool dropped = task.sequence >= ring->failed_at;
    bool complete = false;
    VmafxError error;
    VmafxStatus status = VMAFX_OK;

    vx_unlock(lock);
    if (task.kind == TASK_MEASURE)
        status = measure(ring, slot, task, scratch, dropped, &complete, &error);
    else if (task.kind == TASK_BATCH)
        measure_batch(ring, task, scratch);
    else if (task.kind == TASK_RETIRE)
        status = retire(ring, task.sequence, dropped, &error);
    else if (task.kind == TASK_COLLECT)
        status = collect(ring, slot, scratch, dropped, &error);
    else if (!dropped && task.kind == TASK_ISSUE)
        status = vx_gpu_lane_issue(ring->gpu, slot, &error);
    else if (!dropped)
        status = load(ring, slot, task.item, scratch, &error);
    vx_lock(lock);

    if (status != VMAFX_OK && fails_first(ring, task)) {
        ring->failed_task = task;
        ring->failed_at = task.sequence;
        ring->failure = error;
        ring->failure.status = vx_gpu_final_status(status, &ring->failure);
    }
    finish(ring, task, complete);
}
