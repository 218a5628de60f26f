/* The submitting side of the pipeline: its set-up, and the way of a frame into a slot. */
#include "engine/lane/pipeline.h"

#include <string.h>

#include "engine/lane/intake.h"
#include "os/thread.h"

int vx_parts_wanted(const VmafxFormat *format, int threads, uint64_t frame_count)
{
    const uint64_t by_size = (uint64_t)format->width * format->height / 2000000;
    const uint64_t by_length = frame_count ? VX_CEIL_DIV(4 * (uint64_t)threads, frame_count) : 1;
    return (int)VX_CLAMP(VX_MAX(by_size, by_length), 1, (uint64_t)VX_MAX(threads, 1));
}

/* A frame for each thread while frames are small; large ones are split into strips instead. */
static int frames_in_flight(const Plan *plan, int threads)
{
    const size_t budget = (size_t)256 << 20;
    const size_t bytes = vx_buffer_size(&plan->format, plan->planes[0]) +
                         vx_buffer_size(&plan->format, plan->planes[1]) * plan->inputs;
    const int affordable = (int)(budget / VX_MAX(bytes, 1));
    return threads ? VX_CLAMP(affordable, 2 + threads / 2, 2 + threads) : 1;
}

static bool allocate(Pipeline *pipeline)
{
    const Plan *plan = pipeline->setup.plan;
    Arena *arena = &pipeline->arena;
    const int workers = VX_MAX(pipeline->setup.threads, 1);
    pipeline->slots = vx_arena_alloc(arena, pipeline->slot_count * sizeof(Slot));
    pipeline->workers = vx_arena_alloc(arena, workers * sizeof(Worker));
    bool good = pipeline->slots && pipeline->workers;
    for (int i = 0; good && i < pipeline->slot_count; i++) {
        Slot *slot = &pipeline->slots[i];
        slot->number = i;
        slot->sums = vx_arena_alloc(arena, plan->sums_size);
        slot->values = vx_arena_alloc(arena, plan->value_count * sizeof(double));
        slot->parts_left = vx_arena_alloc(arena, plan->job_count * sizeof(int));
        good = slot->sums && slot->values && slot->parts_left;
    }
    for (int i = 0; good && i < workers; i++) {
        const Workspace workspace = {vx_arena_alloc(arena, plan->scratch_size),
                                     vx_arena_alloc(arena, plan->largest_split_sums)};
        pipeline->workers[i] = (Worker){.pipeline = pipeline, .workspace = workspace};
        good = workspace.scratch && workspace.part_sums;
    }
    for (int i = 0; good && i <= plan->inputs; i++) {
        pipeline->buffers[i] = vx_arena_alloc(arena, pipeline->slot_count * sizeof(uint8_t *));
        good = pipeline->buffers[i] != NULL;
    }
    return good;
}

static VmafxStatus start_threads(Pipeline *pipeline, VmafxError *error)
{
    int result = 0;
    while (!result && pipeline->threads_running < pipeline->setup.threads) {
        Worker *worker = &pipeline->workers[pipeline->threads_running];
        result = vx_thread_start(&worker->thread, vx_pipeline_work, worker);
        pipeline->threads_running += !result;
    }
    if (result)
        return vx_fail(error, VMAFX_ERROR_MEMORY, "cannot start thread %d of %d: %s; ask for fewer",
                       pipeline->threads_running + 1, pipeline->setup.threads,
                       vx_errno_text(result).text);
    return VMAFX_OK;
}

VmafxStatus vx_pipeline_open(Pipeline **result, const PipelineSetup *setup, VmafxError *error)
{
    Pipeline *pipeline = *result = vx_alloc(sizeof *pipeline);
    if (!pipeline)
        return vx_out_of_memory(error);
    *pipeline = (Pipeline){.setup = *setup,
                           .in_flight = setup->gpu ? vx_gpu_lane_in_flight(setup->gpu)
                                                   : frames_in_flight(setup->plan, setup->threads),
                           .lock = PTHREAD_MUTEX_INITIALIZER,
                           .task_ready = PTHREAD_COND_INITIALIZER,
                           .frame_retired = PTHREAD_COND_INITIALIZER,
                           .failed_at = UINT64_MAX};
    pipeline->slot_count =
        pipeline->in_flight + VX_MAX(setup->plan->history[0], setup->plan->history[1]);
    if (!allocate(pipeline))
        return vx_out_of_memory(error);
    return start_threads(pipeline, error);
}

void vx_pipeline_close(Pipeline *pipeline)
{
    if (!pipeline)
        return;
    pthread_mutex_lock(&pipeline->lock);
    pipeline->stopping = true;
    pthread_cond_broadcast(&pipeline->task_ready);
    pthread_mutex_unlock(&pipeline->lock);
    for (int i = 0; i < pipeline->threads_running; i++)
        pthread_join(pipeline->workers[i].thread, NULL);
    if (pipeline->setup.gpu)
        vx_gpu_lane_settle(pipeline->setup.gpu);
    for (int i = 0; pipeline->slots && i < pipeline->slot_count; i++)
        vx_slot_release(&pipeline->slots[i], 0, VX_MAX_PICTURES);
    pthread_cond_destroy(&pipeline->task_ready);
    pthread_cond_destroy(&pipeline->frame_retired);
    pthread_mutex_destroy(&pipeline->lock);
    vx_arena_free(&pipeline->arena);
    vx_free(pipeline);
}

VmafxStatus vx_pipeline_wait(Pipeline *pipeline, int frames, VmafxError *error)
{
    if (!pipeline->setup.threads) {
        pipeline->may_linger = frames;
        vx_pipeline_work(&pipeline->workers[0]);
    }
    pthread_mutex_lock(&pipeline->lock);
    /* After a failure, older frames still finish, so that the earliest one is always reported. */
    while (pipeline->submitted - pipeline->retired >
           (pipeline->failure.status ? 0 : (uint64_t)frames))
        pthread_cond_wait(&pipeline->frame_retired, &pipeline->lock);
    const VmafxStatus status = pipeline->failure.status;
    if (status != VMAFX_OK && error)
        *error = pipeline->failure;
    pthread_mutex_unlock(&pipeline->lock);
    return status;
}

static VmafxStatus check_frames(const Pipeline *pipeline, uint32_t index, const VmafxFrame *frames,
                                VmafxError *error)
{
    const Plan *plan = pipeline->setup.plan;
    bool goes_on = false;
    for (int i = 0; i < plan->inputs; i++)
        goes_on |= pipeline->ages[i] && frames[1 + i].size;
    const bool temporal = goes_on && (plan->frames_before || plan->frames_after);
    if (pipeline->submitted &&
        (index <= pipeline->last_index || (temporal && index != pipeline->last_index + 1)))
        return vx_fail(error, VMAFX_ERROR_USAGE,
                       "frame %u cannot follow frame %u: indices must rise%s", index,
                       pipeline->last_index, temporal ? " by one" : "");
    if (!frames[0].size && plan->planes[0])
        return vx_fail(error, VMAFX_ERROR_USAGE, "frame %u has no reference, but a metric reads it",
                       index);
    bool any = false;
    for (int i = 0; i <= plan->inputs; i++) {
        if (!frames[i].size)
            continue;
        if (i && pipeline->ended[i - 1])
            return vx_fail(error, VMAFX_ERROR_USAGE,
                           "input %d has ended and cannot go on at frame %u", i - 1, index);
        if (frames[i].on_device && !pipeline->setup.gpu)
            return vx_fail(error, VMAFX_ERROR_BACKEND,
                           "frame %u is on a device, but the back end is the CPU", index);
        VX_TRY(vx_frame_check(&frames[i], &plan->format, plan->planes[i > 0], error));
        any |= i > 0;
    }
    return any ? VMAFX_OK
               : vx_fail(error, VMAFX_ERROR_USAGE, "frame %u has no distorted picture", index);
}

/* Whether a picture is read on this frame or, as history, on a later one. */
static bool is_read(const Pipeline *pipeline, const Slot *slot, int side)
{
    const Plan *plan = pipeline->setup.plan;
    for (const Job *job = plan->jobs; job < plan->jobs + plan->job_count; job++) {
        const Pass *pass = &job->pass;
        if ((side ? pass->distorted_planes : pass->reference_planes) &&
            (vx_slot_runs(slot, job) || (side ? pass->distorted_history : pass->reference_history)))
            return true;
    }
    return false;
}

static VmafxStatus place_picture(Pipeline *pipeline, Slot *slot, int picture,
                                 const VmafxFrame *frame, VmafxError *error)
{
    const PipelineSetup *setup = &pipeline->setup;
    const Format *format = &setup->plan->format;
    const int side = picture > 0;
    const unsigned planes = setup->plan->planes[side];
    const int history = setup->plan->history[side];
    slot->loading[picture] = LOAD_NOTHING;
    if (!is_read(pipeline, slot, side))
        return VMAFX_OK;

    const Loading in_place =
        frame->size && setup->check_range && format->depth % 8 ? LOAD_CHECK : LOAD_NOTHING;
    const bool stays = frame->release || (!setup->threads && !history);
    if (frame->size && stays && !frame->read && !frame->semiplanar) {
        slot->pictures[picture] = vx_frame_picture(frame, planes);
        slot->loading[picture] = in_place;
        return VMAFX_OK;
    }

    /* An absent input gets whatever its buffer holds: kernels run on it, and nobody asks. */
    uint8_t **buffer =
        &pipeline
             ->buffers[picture][pipeline->submitted % (uint64_t)(pipeline->in_flight + history)];
    if (!*buffer)
        *buffer = vx_arena_alloc(&pipeline->arena, vx_buffer_size(format, planes));
    if (!*buffer)
        return vx_out_of_memory(error);
    slot->pictures[picture] = vx_buffer_picture(format, planes, *buffer);
    slot->loading[picture] = frame->release ? LOAD_FETCH : in_place;
    if (frame->release || !frame->size)
        return VMAFX_OK;
    return vx_frame_load(frame, format, &slot->pictures[picture], error);
}

/* Host frames go through the lane's staging, which lent ones reach on the workers. */
static VmafxStatus place_on_gpu(Pipeline *pipeline, Slot *slot, const VmafxFrame *frames,
                                VmafxError *error)
{
    const PipelineSetup *setup = &pipeline->setup;
    const Plan *plan = setup->plan;
    for (int i = 0; i <= plan->inputs; i++) {
        const bool read = frames[i].size && is_read(pipeline, slot, i > 0);
        slot->routes[i] = !read ? ROUTE_NONE : frames[i].on_device ? ROUTE_DEVICE : ROUTE_HOST;
    }
    VmafxStatus status = vx_gpu_lane_admit(setup->gpu, slot, frames, error);
    for (int i = 0; i <= plan->inputs && status == VMAFX_OK; i++) {
        const bool staged = slot->routes[i] == ROUTE_HOST;
        slot->loading[i] = staged && frames[i].release ? LOAD_FETCH : LOAD_NOTHING;
        if (staged && !frames[i].release)
            status = vx_frame_load(&frames[i], &plan->format, &slot->pictures[i], error);
    }
    if (status != VMAFX_OK)
        vx_gpu_lane_settle(setup->gpu);
    return status;
}

static VmafxStatus fill_slot(Pipeline *pipeline, Slot *slot, uint32_t index,
                             const VmafxFrame *frames, VmafxError *error)
{
    const Plan *plan = pipeline->setup.plan;
    slot->index = index;
    slot->since_selected = index % pipeline->setup.subsample;
    slot->until_selected = pipeline->setup.subsample - slot->since_selected;
    slot->any_scored = false;
    for (int i = 0; i < plan->inputs; i++) {
        const VmafxFrame *frame = &frames[1 + i];
        if (!frame->size || frame->unscored)
            slot->presence[i] = frame->size ? INPUT_NEIGHBOUR : INPUT_ABSENT;
        else
            slot->presence[i] = slot->since_selected ? INPUT_UNSELECTED : INPUT_SCORED;
        slot->any_scored |= slot->presence[i] == INPUT_SCORED;
        slot->age[i] = pipeline->ages[i];
    }
    slot->next_load = slot->loads_left = 0;
    if (pipeline->setup.gpu)
        VX_TRY(place_on_gpu(pipeline, slot, frames, error));
    for (int i = 0; i <= plan->inputs; i++) {
        if (!pipeline->setup.gpu)
            VX_TRY(place_picture(pipeline, slot, i, &frames[i], error));
        slot->loads_left += slot->loading[i] != LOAD_NOTHING;
    }
    for (int back = 0; back <= VX_MAX_HISTORY; back++) {
        const uint64_t sequence = pipeline->submitted - VX_MIN((uint64_t)back, pipeline->submitted);
        const Slot *earlier = vx_pipeline_slot(pipeline, sequence);
        slot->view.reference[back] = (back <= plan->history[0] ? earlier : slot)->pictures;
        slot->view.distorted[back] = (back <= plan->history[1] ? earlier : slot)->pictures + 1;
    }
    slot->view.index = slot->index;
    slot->next_job = slot->next_part = slot->jobs_left = 0;
    for (int i = 0; i < plan->job_count; i++) {
        slot->parts_left[i] = vx_job_parts(&plan->jobs[i]);
        slot->jobs_left += vx_slot_runs(slot, &plan->jobs[i]);
    }
    memset(slot->sums, 0, plan->sums_size);
    memcpy(slot->frames, frames, (1 + plan->inputs) * sizeof *frames);
    return VMAFX_OK;
}

VmafxStatus vx_pipeline_submit(Pipeline *pipeline, uint32_t index, const VmafxFrame *frames,
                               bool *taken, VmafxError *error)
{
    *taken = false;
    VX_TRY(check_frames(pipeline, index, frames, error));
    VX_TRY(vx_pipeline_wait(pipeline, pipeline->in_flight - 1, error));
    VX_TRY(
        fill_slot(pipeline, vx_pipeline_slot(pipeline, pipeline->submitted), index, frames, error));
    *taken = true;
    pipeline->last_index = index;
    for (int i = 0; i < pipeline->setup.plan->inputs; i++) {
        pipeline->ended[i] = pipeline->ages[i] && !frames[1 + i].size;
        pipeline->ages[i] += frames[1 + i].size != 0;
    }

    pthread_mutex_lock(&pipeline->lock);
    pipeline->submitted++;
    pthread_cond_signal(&pipeline->task_ready);
    pthread_mutex_unlock(&pipeline->lock);
    return pipeline->setup.threads ? VMAFX_OK
                                   : vx_pipeline_wait(pipeline, pipeline->in_flight - 1, error);
}
