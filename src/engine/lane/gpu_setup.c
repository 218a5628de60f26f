/* A GPU lane's memory, streams and programs. */
#include <sys/mman.h>

#include "engine/lane/gpu_state.h"
#include "gpu/ingest.h"

static_assert(VX_MAX_HISTORY <= GPU_MAX_AGE, "programs must reach every frame of history");

/* Enough for the streams, and for the threads that read frames or finish them meanwhile. */
static int frames_in_flight(const GpuLane *lane, unsigned threads, uint64_t frame_count)
{
    const size_t budget = VX_MIN(lane->gpu.facts.memory / 8, (size_t)512 << 20);
    const size_t wanted = GPU_STREAMS + 2 + VX_MIN(threads, 8);
    const size_t frames = VX_CLAMP(budget / lane->layout.bytes, 2, wanted);
    return (int)(frame_count ? VX_MIN(frames, frame_count) : frames);
}

static VmafxStatus allocate_slot(GpuLane *lane, int number, VmafxError *error)
{
    Gpu *gpu = &lane->gpu;
    GpuSlot *slot = &lane->slots[number];
    slot->programs = vx_arena_alloc(&lane->arena, lane->plan->job_count * sizeof(GpuProgram));
    if (!slot->programs)
        return vx_out_of_memory(error);
    slot->stream = lane->slots[number % GPU_STREAMS].stream;
    if (!slot->stream)
        VX_TRY(vx_gpu_create(gpu, GPU_STREAM, 0, &slot->stream, error));
    VX_TRY(vx_gpu_create(gpu, GPU_EVENT, 0, &slot->ingested, error));
    VX_TRY(vx_gpu_create(gpu, GPU_SLEEPING_EVENT, 0, &slot->done, error));
    VX_TRY(vx_gpu_create(gpu, GPU_MEMORY, lane->layout.bytes, &slot->pictures, error));
    VX_TRY(vx_gpu_create(gpu, GPU_MEMORY, lane->results_size, &slot->results, error));
    VX_TRY(vx_gpu_create(gpu, GPU_PINNED, lane->results_size, &slot->read_back, error));
    /* Black stands in for absent inputs and for the frames before the first. */
    VX_TRY(GPU_CALL(gpu, clear, gpu->stream, slot->pictures, lane->layout.bytes, error));
    return GPU_CALL(gpu, clear, gpu->stream, slot->results, lane->results_size, error);
}

static VmafxStatus plan_program(GpuLane *lane, int number, int job_number, Dispatch dispatch,
                                VmafxError *error)
{
    const Job *job = &lane->plan->jobs[job_number];
    const GpuSlot *slot = &lane->slots[number];
    GpuProgram *program = &slot->programs[job_number];
    *program = (GpuProgram){
        .gpu = &lane->gpu, .layout = &lane->layout, .sums = slot->results + job->sums_at};
    if (!job->pass.metric->plan_gpu || !job->pass.measure)
        return VMAFX_OK;
    for (int age = 0; age <= GPU_MAX_AGE; age++)
        program->pictures[age] =
            lane->slots[(number + GPU_MAX_AGE * lane->slot_count - age) % lane->slot_count]
                .pictures;
    if (number > 0)
        program->twin = &lane->slots[VX_MAX(number - GPU_STREAMS, 0)].programs[job_number];
    program->shares_buffers = number >= GPU_STREAMS;
    VX_TRY(job->pass.metric->plan_gpu(&job->pass, program, error));
    VX_TRY(vx_gpu_program_check(program, error));
    return dispatch == DISPATCH_GRAPH ? vx_gpu_program_record(program, slot->stream, error)
                                      : VMAFX_OK;
}

VmafxStatus vx_gpu_lane_prepare(GpuLane *lane, const Dispatch *dispatch_of_job, unsigned threads,
                                uint64_t frame_count, VmafxError *error)
{
    Gpu *gpu = &lane->gpu;
    const Plan *plan = lane->plan;
    lane->layout = vx_gpu_layout(&plan->format, plan->inputs, plan->planes[0], plan->planes[1]);
    lane->results_size = plan->sums_size + (1 + plan->inputs) * sizeof(uint32_t);
    lane->in_flight = frames_in_flight(lane, threads, frame_count);
    const int slot_count = lane->in_flight + VX_MAX(plan->history[0], plan->history[1]);
    lane->slots = vx_arena_alloc(&lane->arena, slot_count * sizeof(GpuSlot));
    if (!lane->slots)
        return vx_out_of_memory(error);
    lane->slot_count = slot_count;

    lane->ingest_stream = gpu->stream;
    VX_TRY(vx_gpu_create(gpu, GPU_STREAM, 0, &lane->upload_stream, error));
    VX_TRY(vx_gpu_create(gpu, GPU_EVENT, 0, &lane->caller_ready, error));
    VX_TRY(vx_gpu_create(gpu, GPU_EVENT, 0, &lane->uploaded, error));
    VX_TRY(vx_gpu_find(gpu, "ingest", sizeof(IngestArguments), &lane->ingest, error));
    for (int i = 0; i < slot_count; i++)
        VX_TRY(allocate_slot(lane, i, error));
    for (int i = 0; i < slot_count; i++) {
        for (int job = 0; job < plan->job_count; job++)
            VX_TRY(plan_program(lane, i, job, dispatch_of_job[job], error));
    }
    return vx_gpu_drain(gpu, gpu->stream, error);
}

void vx_gpu_lane_close(GpuLane *lane)
{
    if (!lane)
        return;
    vx_gpu_close(&lane->gpu);
    for (int i = 0; i < lane->slot_count; i++) {
        for (int job = 0; lane->slots[i].programs && job < lane->plan->job_count; job++)
            vx_gpu_program_free(&lane->slots[i].programs[job]);
        if (lane->slots[i].staging)
            munmap(lane->slots[i].staging, staging_size(lane));
    }
    vx_arena_free(&lane->arena);
    vx_free(lane);
}

int vx_gpu_lane_in_flight(const GpuLane *lane)
{
    return lane->in_flight;
}

VmafxStatus vx_gpu_lane_import(GpuLane *lane, VmafxHandleType type, int fd, size_t bytes,
                               void **device_pointer, VmafxError *error)
{
    if (type != VMAFX_HANDLE_OPAQUE_FD && type != VMAFX_HANDLE_DMA_BUF)
        return vx_fail(error, VMAFX_ERROR_USAGE, "unknown kind of handle %d", (int)type);
    if (!lane)
        return vx_fail(error, VMAFX_ERROR_BACKEND, "the CPU back end cannot import device memory");
    void *object;
    VX_TRY(
        GPU_CALL(&lane->gpu, import, (GpuImport){type, fd, bytes}, &object, device_pointer, error));
    return vx_gpu_adopt(&lane->gpu, GPU_IMPORTED, object, error);
}
