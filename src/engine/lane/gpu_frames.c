/* A frame's way through a GPU lane. */
#include <string.h>
#include <sys/mman.h>

#include "engine/lane/gpu_state.h"
#include "gpu/ingest.h"

static bool host_measures(const GpuLane *lane)
{
    return lane->jobs_taken < lane->plan->job_count;
}

static uint32_t *excess_in(const GpuLane *lane, uint8_t *results, int picture)
{
    return (uint32_t *)(results + lane->plan->sums_size) + picture;
}

static VmafxStatus stage(GpuLane *lane, Slot *slot, int picture, VmafxError *error)
{
    const GpuLayout *layout = &lane->layout;
    GpuSlot *own = &lane->slots[slot->number];
    if (!own->staging) {
        void *pages = mmap(NULL, staging_size(lane), PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (pages == MAP_FAILED)
            return vx_out_of_memory(error);
        (void)madvise(pages, staging_size(lane), MADV_HUGEPAGE);
        own->staging = pages;
    }
    for (int p = 0; p < 3; p++) {
        if (layout->planes[picture > 0] >> p & 1) {
            slot->pictures[picture].plane[p] =
                (Plane){own->staging + vx_gpu_plane_offset(layout, picture, p), layout->stride[p]};
        }
    }
    return VMAFX_OK;
}

/* The planes that one launch will copy. */
typedef struct Batch {
    IngestArguments arguments;
    int count;
    void *stream;
} Batch;

static VmafxStatus flush(GpuLane *lane, Batch *batch, VmafxError *error)
{
    const GpuGrid grid = {VX_CEIL_DIV(lane->layout.format.height[0], INGEST_ROWS), batch->count, 1};
    batch->count = 0;
    if (grid.y == 0)
        return VMAFX_OK;
    return GPU_CALL(&lane->gpu, launch, batch->stream, lane->ingest, grid, &batch->arguments,
                    error);
}

static IngestPlane ingest_plane(const GpuLane *lane, const GpuSlot *own, const VmafxFrame *frame,
                                int picture, int p)
{
    const GpuLayout *layout = &lane->layout;
    const int depth = layout->format.depth;
    const bool woven = frame->semiplanar && p > 0;
    return (IngestPlane){.from = frame->data[woven ? 1 : p],
                         .from_stride = frame->stride[woven ? 1 : p],
                         .to = own->pictures + vx_gpu_plane_offset(layout, picture, p),
                         .excess = excess_in(lane, own->results, picture),
                         .to_stride = layout->stride[p],
                         .row_bytes = (int)vx_row_bytes(&layout->format, p),
                         .height = layout->format.height[p],
                         .components = 1 + woven,
                         .component = woven && p == 2,
                         .shift = frame->semiplanar && depth > 8 ? 16 - depth : 0};
}

/* Without a frame, the picture is in place already and only its range is checked. */
static VmafxStatus add_picture(GpuLane *lane, Batch *batch, const GpuSlot *own,
                               const VmafxFrame *frame, int picture, VmafxError *error)
{
    for (int p = 0; p < 3; p++) {
        if (!(lane->layout.planes[picture > 0] >> p & 1))
            continue;
        IngestPlane plane = ingest_plane(lane, own, frame ? frame : &(VmafxFrame){0}, picture, p);
        if (!frame) {
            plane.from = plane.to;
            plane.from_stride = plane.to_stride;
        }
        batch->arguments.plane[batch->count++] = plane;
        if (batch->count == INGEST_PLANES)
            VX_TRY(flush(lane, batch, error));
    }
    return VMAFX_OK;
}

static VmafxStatus follow_caller(GpuLane *lane, const VmafxFrame *frame, const VmafxFrame *previous,
                                 VmafxError *error)
{
    Gpu *gpu = &lane->gpu;
    if (previous && previous->event == frame->event && previous->stream == frame->stream)
        return VMAFX_OK;
    if (!frame->event)
        VX_TRY(GPU_CALL(gpu, signal, frame->stream, lane->caller_ready, error));
    return GPU_CALL(gpu, follow, lane->ingest_stream,
                    frame->event ? frame->event : lane->caller_ready, error);
}

static VmafxStatus ingest(GpuLane *lane, const Slot *slot, const VmafxFrame *frames,
                          VmafxError *error)
{
    GpuSlot *own = &lane->slots[slot->number];
    Batch batch = {.arguments.depth = lane->layout.format.depth, .stream = lane->ingest_stream};
    const VmafxFrame *previous = NULL;
    bool all_lent = true;
    for (int picture = 0; picture <= lane->plan->inputs; picture++) {
        if (slot->routes[picture] != ROUTE_DEVICE)
            continue;
        const VmafxFrame *frame = &frames[picture];
        VX_TRY(follow_caller(lane, frame, previous, error));
        previous = frame;
        all_lent &= frame->release != NULL;
        VX_TRY(add_picture(lane, &batch, own, frame, picture, error));
    }
    if (!previous)
        return VMAFX_OK;
    VX_TRY(flush(lane, &batch, error));
    VX_TRY(GPU_CALL(&lane->gpu, signal, lane->ingest_stream, own->ingested, error));
    own->ingesting = true;
    return all_lent ? VMAFX_OK : GPU_CALL(&lane->gpu, wait, own->ingested, error);
}

VmafxStatus vx_gpu_lane_admit(GpuLane *lane, Slot *slot, const VmafxFrame *frames,
                              VmafxError *error)
{
    GpuSlot *own = &lane->slots[slot->number];
    own->ingesting = own->issued = false;
    for (int picture = 0; picture <= lane->plan->inputs; picture++) {
        if (slot->routes[picture] == ROUTE_HOST || host_measures(lane))
            VX_TRY(stage(lane, slot, picture, error));
    }
    return ingest(lane, slot, frames, error);
}

/* Neighbouring pictures that go the same way share one copy. */
static VmafxStatus transfer(GpuLane *lane, const Slot *slot, Route route, VmafxError *error)
{
    const GpuSlot *own = &lane->slots[slot->number];
    for (int first = 0, end; first <= lane->plan->inputs; first = end + 1) {
        for (end = first; end <= lane->plan->inputs && slot->routes[end] == route;)
            end++;
        const size_t start = vx_gpu_plane_offset(&lane->layout, first, 0);
        const size_t bytes = vx_gpu_plane_offset(&lane->layout, end, 0) - start;
        if (bytes == 0)
            continue;
        uint8_t *host = own->staging + start, *device = own->pictures + start;
        const bool up = route == ROUTE_HOST;
        VX_TRY(GPU_CALL(&lane->gpu, copy, lane->upload_stream, up ? GPU_TO_DEVICE : GPU_TO_HOST,
                        up ? device : host, up ? host : device, bytes, error));
    }
    return VMAFX_OK;
}

/* The workers have touched the pages by now, in parallel, which is most of the cost of pinning.
 * Where it is refused, the copies are only slower. */
static VmafxStatus pin_staging(GpuLane *lane, GpuSlot *own, VmafxError *error)
{
    if (!own->staging || own->pinning_tried)
        return VMAFX_OK;
    own->pinning_tried = true;
    if (GPU_CALL(&lane->gpu, pin, own->staging, staging_size(lane), NULL) != VMAFX_OK)
        return VMAFX_OK;
    return vx_gpu_adopt(&lane->gpu, GPU_PAGES, own->staging, error);
}

/* The device does this in microseconds; the host would read each frame a second time. */
static VmafxStatus check_uploads(GpuLane *lane, const Slot *slot, VmafxError *error)
{
    const GpuSlot *own = &lane->slots[slot->number];
    Batch batch = {.arguments.depth = lane->layout.format.depth, .stream = own->stream};
    for (int picture = 0; picture <= lane->plan->inputs && lane->check_range; picture++) {
        if (slot->routes[picture] == ROUTE_HOST)
            VX_TRY(add_picture(lane, &batch, own, NULL, picture, error));
    }
    return flush(lane, &batch, error);
}

VmafxStatus vx_gpu_lane_issue(GpuLane *lane, const Slot *slot, VmafxError *error)
{
    Gpu *gpu = &lane->gpu;
    const Plan *plan = lane->plan;
    GpuSlot *own = &lane->slots[slot->number];
    VX_TRY(pin_staging(lane, own, error));
    VX_TRY(transfer(lane, slot, ROUTE_HOST, error));
    if (own->ingesting)
        VX_TRY(GPU_CALL(gpu, follow, lane->upload_stream, own->ingested, error));
    if (host_measures(lane))
        VX_TRY(transfer(lane, slot, ROUTE_DEVICE, error));
    VX_TRY(GPU_CALL(gpu, signal, lane->upload_stream, lane->uploaded, error));

    if (plan->sums_size > 0)
        VX_TRY(GPU_CALL(gpu, clear, own->stream, own->results, plan->sums_size, error));
    VX_TRY(GPU_CALL(gpu, follow, own->stream, lane->uploaded, error));
    VX_TRY(check_uploads(lane, slot, error));
    for (int i = 0; i < plan->job_count; i++) {
        if (vx_slot_runs(slot, &plan->jobs[i]))
            VX_TRY(vx_gpu_program_run(&own->programs[i], own->stream, error));
    }
    VX_TRY(GPU_CALL(gpu, copy, own->stream, GPU_TO_HOST, own->read_back, own->results,
                    lane->results_size, error));
    VX_TRY(GPU_CALL(gpu, signal, own->stream, own->done, error));
    own->issued = true;
    return VMAFX_OK;
}

VmafxStatus vx_gpu_lane_collect(GpuLane *lane, Slot *slot, VmafxError *error)
{
    const GpuSlot *own = &lane->slots[slot->number];
    if (!own->issued)
        return own->ingesting ? GPU_CALL(&lane->gpu, wait, own->ingested, error) : VMAFX_OK;
    VX_TRY(GPU_CALL(&lane->gpu, wait, own->done, error));
    for (const Job *job = lane->plan->jobs; job < lane->plan->jobs + lane->plan->job_count; job++) {
        if (job->dispatch)
            memcpy(slot->sums + job->sums_at, own->read_back + job->sums_at, job->pass.sums_size);
    }
    return VMAFX_OK;
}

unsigned vx_gpu_lane_excess(const GpuLane *lane, const Slot *slot, int picture)
{
    const GpuSlot *own = &lane->slots[slot->number];
    return own->issued && lane->check_range ? *excess_in(lane, own->read_back, picture) : 0;
}

void vx_gpu_lane_settle(GpuLane *lane)
{
    (void)vx_gpu_drain(&lane->gpu, lane->ingest_stream, NULL);
}
