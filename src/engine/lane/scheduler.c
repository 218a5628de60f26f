/* The working side of the pipeline: which task comes next, and what follows from its end. */
#include "engine/lane/intake.h"
#include "engine/lane/pipeline.h"

typedef struct Task {
    enum { TASK_NONE, TASK_LOAD, TASK_ISSUE, TASK_COLLECT, TASK_MEASURE, TASK_RETIRE } kind;
    uint64_t sequence;
    int item; /* the picture, or the job */
    int part;
} Task;

static bool is_loaded(const Pipeline *pipeline, uint64_t sequence)
{
    const Plan *plan = pipeline->setup.plan;
    const uint64_t history = (uint64_t)VX_MAX(plan->history[0], plan->history[1]);
    for (uint64_t back = 0; back <= VX_MIN(history, sequence - pipeline->retired); back++) {
        if (vx_pipeline_slot(pipeline, sequence - back)->loads_left)
            return false;
    }
    return true;
}

static Task first_task_of(const Pipeline *pipeline, uint64_t sequence)
{
    const Plan *plan = pipeline->setup.plan;
    const Slot *slot = vx_pipeline_slot(pipeline, sequence);
    for (int picture = slot->next_load; picture <= plan->inputs; picture++) {
        if (slot->loading[picture] != LOAD_NOTHING)
            return (Task){TASK_LOAD, sequence, picture, 0};
    }
    if (!is_loaded(pipeline, sequence))
        return (Task){0};
    if (pipeline->setup.gpu && sequence >= pipeline->collected) {
        const bool issues = sequence == pipeline->issued && !pipeline->issuing;
        return (Task){issues ? TASK_ISSUE : TASK_NONE, sequence, 0, 0};
    }
    for (int job = slot->next_job; job < plan->job_count; job++) {
        if (vx_slot_runs(slot, &plan->jobs[job]))
            return (Task){TASK_MEASURE, sequence, job, slot->next_part};
    }
    const bool retires = !slot->jobs_left && sequence == pipeline->retired && !pipeline->retiring;
    return (Task){retires ? TASK_RETIRE : TASK_NONE, sequence, 0, 0};
}

static bool may_collect(const Pipeline *pipeline)
{
    return pipeline->collected < pipeline->issued && !pipeline->collecting &&
           (pipeline->setup.threads || pipeline->failure.status ||
            pipeline->submitted - pipeline->collected > (uint64_t)pipeline->may_linger);
}

static Task first_task(const Pipeline *pipeline)
{
    Task task = {0};
    for (uint64_t sequence = pipeline->retired; !task.kind && sequence < pipeline->submitted;
         sequence++)
        task = first_task_of(pipeline, sequence);
    /* Collecting blocks the thread, so it comes last. */
    if (!task.kind && may_collect(pipeline))
        task = (Task){TASK_COLLECT, pipeline->collected, 0, 0};
    return task;
}

static void claim(Pipeline *pipeline, Task task)
{
    Slot *slot = vx_pipeline_slot(pipeline, task.sequence);
    if (task.kind == TASK_LOAD) {
        slot->next_load = task.item + 1;
    } else if (task.kind == TASK_MEASURE) {
        const bool last = task.part + 1 == vx_job_parts(&pipeline->setup.plan->jobs[task.item]);
        slot->next_job = task.item + last;
        slot->next_part = last ? 0 : task.part + 1;
    } else if (task.kind == TASK_ISSUE) {
        pipeline->issuing = true;
    } else if (task.kind == TASK_COLLECT) {
        pipeline->collecting = true;
    } else {
        pipeline->retiring = true;
    }
}

static VmafxStatus check_range(const PipelineSetup *setup, const Slot *slot, int picture,
                               VmafxError *error)
{
    if (vx_picture_check_range(&slot->pictures[picture], &setup->plan->format, error) == VMAFX_OK)
        return VMAFX_OK;
    vx_prefix_error(error, "%s: frame %u", setup->names[picture], slot->index);
    return error->status;
}

static VmafxStatus load(const Pipeline *pipeline, Slot *slot, int picture, VmafxError *error)
{
    const PipelineSetup *setup = &pipeline->setup;
    if (slot->loading[picture] == LOAD_FETCH)
        VX_TRY(vx_frame_load(&slot->frames[picture], &setup->plan->format, &slot->pictures[picture],
                             error));
    if (setup->gpu)
        vx_slot_release(slot, picture, picture + 1);
    return setup->check_range && !setup->gpu ? check_range(setup, slot, picture, error) : VMAFX_OK;
}

static VmafxStatus collect(const Pipeline *pipeline, Slot *slot, VmafxError *error)
{
    const PipelineSetup *setup = &pipeline->setup;
    const Plan *plan = setup->plan;
    const VmafxStatus status = vx_gpu_lane_collect(setup->gpu, slot, error);
    vx_slot_release(slot, 0, 1 + plan->inputs);
    VX_TRY(status);
    for (int picture = 0; picture <= plan->inputs; picture++) {
        const unsigned sample = vx_gpu_lane_excess(setup->gpu, slot, picture);
        if (!sample)
            continue;
        /* The staging still has the picture, so the host can say where. */
        if (slot->routes[picture] == ROUTE_HOST)
            VX_TRY(check_range(setup, slot, picture, error));
        return vx_fail(error, VMAFX_ERROR_FRAME,
                       "%s: frame %u: a sample is %u, but %d bits reach only %d; check the bit "
                       "depth, and set `semiplanar` for P010",
                       setup->names[picture], slot->index, sample, plan->format.depth,
                       (1 << plan->format.depth) - 1);
    }
    return VMAFX_OK;
}

/* The thread that ends a job's last part also scores it. */
static VmafxStatus measure(const Pipeline *pipeline, Slot *slot, Task task, Workspace *workspace,
                           bool dropped, bool *job_done, VmafxError *error)
{
    const Job *job = &pipeline->setup.plan->jobs[task.item];
    if (!dropped)
        vx_slot_measure(slot, job, task.part, workspace);
    *job_done = __atomic_sub_fetch(&slot->parts_left[task.item], 1, __ATOMIC_ACQ_REL) == 0;
    return *job_done && !dropped ? vx_slot_score(slot, job, workspace, error) : VMAFX_OK;
}

static VmafxStatus retire(const Pipeline *pipeline, uint64_t sequence, bool dropped,
                          VmafxError *error)
{
    const PipelineSetup *setup = &pipeline->setup;
    const Plan *plan = setup->plan;
    const Slot *slot = vx_pipeline_slot(pipeline, sequence);
    VmafxStatus status = VMAFX_OK;
    pthread_mutex_lock(setup->ledger_lock);
    for (int i = 0; i < plan->inputs && !dropped && status == VMAFX_OK; i++)
        status = vx_ledger_enter(&setup->ledgers[i], slot->index, slot->presence[i], slot->sums,
                                 slot->values, error);
    pthread_mutex_unlock(setup->ledger_lock);

    /* This was the last frame to read the oldest pictures of its history. */
    for (int side = 0; side < 2; side++) {
        if (sequence >= (uint64_t)plan->history[side])
            vx_slot_release(vx_pipeline_slot(pipeline, sequence - plan->history[side]), side,
                            side ? 1 + plan->inputs : 1);
    }
    return status;
}

/* Called with the lock, which it drops while it works. */
static void run(Pipeline *pipeline, Task task, Workspace *workspace)
{
    Slot *slot = vx_pipeline_slot(pipeline, task.sequence);
    const bool dropped = task.sequence >= pipeline->failed_at;
    bool job_done = false;
    VmafxError error;
    VmafxStatus status = VMAFX_OK;

    pthread_mutex_unlock(&pipeline->lock);
    if (task.kind == TASK_MEASURE)
        status = measure(pipeline, slot, task, workspace, dropped, &job_done, &error);
    else if (task.kind == TASK_RETIRE)
        status = retire(pipeline, task.sequence, dropped, &error);
    else if (task.kind == TASK_COLLECT)
        status = collect(pipeline, slot, &error);
    else if (!dropped && task.kind == TASK_ISSUE)
        status = vx_gpu_lane_issue(pipeline->setup.gpu, slot, &error);
    else if (!dropped)
        status = load(pipeline, slot, task.item, &error);
    pthread_mutex_lock(&pipeline->lock);

    if (status != VMAFX_OK && task.sequence < pipeline->failed_at) {
        pipeline->failed_at = task.sequence;
        pipeline->failure = error;
        pipeline->failure.status = status;
    }
    slot->loads_left -= task.kind == TASK_LOAD;
    slot->jobs_left -= job_done;
    if (task.kind == TASK_ISSUE) {
        pipeline->issuing = false;
        pipeline->issued++;
    } else if (task.kind == TASK_COLLECT) {
        pipeline->collecting = false;
        pipeline->collected++;
    } else if (task.kind == TASK_RETIRE) {
        pipeline->retiring = false;
        pipeline->retired++;
        pthread_cond_signal(&pipeline->frame_retired);
    }
}

void *vx_pipeline_work(void *argument)
{
    Worker *worker = argument;
    Pipeline *pipeline = worker->pipeline;
    pthread_mutex_lock(&pipeline->lock);
    while (!pipeline->stopping) {
        const Task task = first_task(pipeline);
        if (task.kind != TASK_NONE) {
            claim(pipeline, task);
            /* Each thread that finds work wakes one more while there is some for it. */
            if (first_task(pipeline).kind != TASK_NONE)
                pthread_cond_signal(&pipeline->task_ready);
            run(pipeline, task, &worker->workspace);
        } else if (pipeline->setup.threads) {
            pthread_cond_wait(&pipeline->task_ready, &pipeline->lock);
        } else {
            break;
        }
    }
    pthread_mutex_unlock(&pipeline->lock);
    return NULL;
}
