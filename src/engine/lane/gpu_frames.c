/* A frame's way through a GPU lane. */
#include <string.h>

#include "engine/lane/gpu_state.h"
#include "gpu/ingest.h"
#include "os/pages.h"
#include "picture/signature.h"

static uint32_t *excess_in(const GpuLane *lane, uint8_t *results, int source)
{
    return (uint32_t *)(results + lane->plan->sums_size) + source;
}

static bool checks_range(const GpuLane *lane, int source)
{
    return lane->check_range && lane->plan->sources[source].stored.depth % 8;
}

VmafxStatus vx_gpu_stage(GpuLane *lane, Staging *staging, const GpuPlace *place, Picture *picture,
                         VmafxError *error)
{
    if (!staging->pages && lane->gpu.facts.lacks_pinning) {
        VX_TRY(vx_gpu_create(&lane->gpu, GPU_PINNED, place->bytes, &staging->pages, error));
        memset(staging->pages, 0, place->bytes);
        staging->pinning_tried = true;
    }
    if (!staging->pages) {
        /* Whole huge pages, unless frames are small. */
        const size_t page = place->bytes > 1 << 20 ? 2 << 20 : 64 << 10;
        staging->bytes = VX_ROUND_UP(VX_MAX(place->bytes, 1), page);
        staging->pages = vx_pages_map(staging->bytes);
    }
    if (!staging->pages)
        return vx_out_of_memory(error);
    *picture = picture_at(place, staging->pages);
    return VMAFX_OK;
}

/* The planes that one launch will copy. */
typedef struct Batch {
    IngestArguments arguments;
    int count;
    int height;
    void *stream;
} Batch;

static VmafxStatus flush(GpuLane *lane, Batch *batch, VmafxError *error)
{
    const GpuGrid grid = {VX_CEIL_DIV(batch->height, INGEST_ROWS), batch->count, 1};
    batch->count = batch->height = 0;
    if (grid.y == 0)
        return VMAFX_OK;
    return GPU_CALL(&lane->gpu, launch, batch->stream, lane->ingest, grid, &batch->arguments,
                    error);
}

static IngestPlane ingest_plane(const GpuLane *lane, const GpuSlot *own, const VmafxFrame *frame,
                                int source, int p)
{
    const GpuPlace *place = &lane->sources[source].place;
    const Format *format = &lane->plan->sources[source].stored;
    const bool woven = frame->semiplanar && p > 0;
    const bool high = (frame->semiplanar || frame->high_bits) && format->depth > 8;
    return (IngestPlane){.from = frame->data[woven ? 1 : p],
                         .from_stride = frame->stride[woven ? 1 : p],
                         .to = own->pictures + place->start + place->offset[p],
                         .excess = excess_in(lane, own->results, source),
                         .to_stride = place->stride[p],
                         .row_bytes = (int)vx_row_bytes(format, p),
                         .height = format->height[p],
                         .depth = format->depth,
                         .components = 1 + woven,
                         .component = woven && p == 2,
                         .shift = high ? 16 - format->depth : 0};
}

/* Without a frame, the picture is in place already and only its range is checked. */
static VmafxStatus add_picture(GpuLane *lane, Batch *batch, const GpuSlot *own,
                               const VmafxFrame *frame, int source, VmafxError *error)
{
    for (int p = 0; p < 3; p++) {
        if (!(lane->plan->sources[source].planes >> p & 1))
            continue;
        IngestPlane plane = ingest_plane(lane, own, frame ? frame : &(VmafxFrame){0}, source, p);
        if (!frame) {
            plane.from = plane.to;
            plane.from_stride = plane.to_stride;
        }
        batch->arguments.plane[batch->count++] = plane;
        batch->height = VX_MAX(batch->height, plane.height);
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

static VmafxStatus ingest(GpuLane *lane, const Slot *slot, VmafxError *error)
{
    GpuSlot *own = &lane->slots[slot->number];
    Batch batch = {.stream = lane->ingest_stream};
    const VmafxFrame *previous = NULL;
    bool all_lent = true;
    for (int source = 0; source <= lane->plan->inputs; source++) {
        if (slot->arrivals[source].route != ROUTE_DEVICE)
            continue;
        const VmafxFrame *frame = &slot->arrivals[source].frame;
        VX_TRY(follow_caller(lane, frame, previous, error));
        previous = frame;
        all_lent &= frame->release != NULL;
        VX_TRY(add_picture(lane, &batch, own, frame, source, error));
    }
    if (!previous)
        return VMAFX_OK;
    VX_TRY(flush(lane, &batch, error));
    VX_TRY(GPU_CALL(&lane->gpu, signal, lane->ingest_stream, own->ingested, error));
    own->ingesting = true;
    return all_lent ? VMAFX_OK : GPU_CALL(&lane->gpu, wait, own->ingested, error);
}

VmafxStatus vx_gpu_lane_admit(GpuLane *lane, Slot *slot, VmafxError *error)
{
    GpuSlot *own = &lane->slots[slot->number];
    own->ingesting = own->issued = false;
    own->used = true;
    own->has_pictures = lane->host_measures;
    own->uploaded_bits = 0;
    for (int source = 0; source <= lane->plan->inputs; source++) {
        Arrival *arrival = &slot->arrivals[source];
        arrival->fetches = arrival->route == ROUTE_HOST;
        own->uploaded_bits |= (uint64_t)arrival->fetches << source;
        arrival->has_task = arrival->fetches && arrival->frame.release;
        if (arrival->fetches)
            VX_TRY(vx_gpu_stage(lane, &own->uploads[source], &lane->sources[source].place,
                                &arrival->stored, error));
    }
    for (int i = 0; lane->host_measures && i < lane->plan->rendition_count; i++) {
        const GpuPlace place = place_of_rendition(lane, i);
        VX_TRY(vx_gpu_stage(lane, &own->downloads[i], &place, &slot->pictures[i], error));
    }
    return ingest(lane, slot, error);
}

/* The workers have touched the pages by now, in parallel, which is most of the cost of pinning.
 * Where it is refused, the copies are only slower. */
static VmafxStatus pin(GpuLane *lane, Staging *staging, VmafxError *error)
{
    if (staging->pinning_tried)
        return VMAFX_OK;
    staging->pinning_tried = true;
    if (GPU_CALL(&lane->gpu, pin, staging->pages, staging->bytes, NULL) != VMAFX_OK)
        return VMAFX_OK;
    return vx_gpu_adopt(&lane->gpu, GPU_PAGES, staging->pages, error);
}

static VmafxStatus transfer(GpuLane *lane, const GpuSlot *own, const GpuPlace *place,
                            Staging *staging, GpuDirection direction, VmafxError *error)
{
    uint8_t *device = own->pictures + place->start;
    const bool up = direction == GPU_TO_DEVICE;
    if (!place->bytes)
        return VMAFX_OK;
    VX_TRY(pin(lane, staging, error));
    return GPU_CALL(&lane->gpu, copy, lane->upload_stream, direction, up ? device : staging->pages,
                    up ? staging->pages : device, place->bytes, error);
}

/* Brings each rendition to its place. All on one stream, since later frames read them too. */
static VmafxStatus render(GpuLane *lane, const Slot *slot, VmafxError *error)
{
    const Plan *plan = lane->plan;
    const GpuSlot *own = &lane->slots[slot->number];
    for (int source = 0; source <= plan->inputs; source++) {
        if (slot->arrivals[source].route == ROUTE_HOST)
            VX_TRY(transfer(lane, own, &lane->sources[source].place, &own->uploads[source],
                            GPU_TO_DEVICE, error));
    }
    if (own->ingesting && lane->upload_stream != lane->ingest_stream)
        VX_TRY(GPU_CALL(&lane->gpu, follow, lane->upload_stream, own->ingested, error));
    for (int i = 0; i < plan->rendition_count; i++) {
        if (!slot->wanted[i] || !slot->arrivals[plan->renditions[i].source].route)
            continue;
        const GpuPlace place = place_of_rendition(lane, i);
        VX_TRY(vx_gpu_program_run(&own->conversions[i], lane->upload_stream, error));
        if (lane->host_measures)
            VX_TRY(transfer(lane, own, &place, &own->downloads[i], GPU_TO_HOST, error));
    }
    return VMAFX_OK;
}

/* The device does this in microseconds; the host would read each frame a second time. */
static VmafxStatus check_uploads(GpuLane *lane, const Slot *slot, VmafxError *error)
{
    const GpuSlot *own = &lane->slots[slot->number];
    Batch batch = {.stream = own->stream};
    for (int source = 0; source <= lane->plan->inputs; source++) {
        if (slot->arrivals[source].route == ROUTE_HOST && checks_range(lane, source))
            VX_TRY(add_picture(lane, &batch, own, NULL, source, error));
    }
    return flush(lane, &batch, error);
}

static VmafxStatus measure(GpuLane *lane, const Slot *slot, int which, VmafxError *error)
{
    const GpuSlot *own = &lane->slots[slot->number];
    const GpuProgram *program = &own->measurements[which];
    const ptrdiff_t view = lane->plan->measurements[which].view - lane->plan->views;
    const int32_t *reach = slot->views[view].reach;
    /* It changes only where an input begins or ends. */
    if (program->reads_reach && memcmp(own->sent_reach[view], reach, sizeof(Reaches)) != 0) {
        memcpy(own->sent_reach[view], reach, sizeof(Reaches));
        VX_TRY(GPU_CALL(&lane->gpu, copy, own->stream, GPU_TO_DEVICE, own->reach[view],
                        own->sent_reach[view], sizeof(Reaches), error));
    }
    return vx_gpu_program_run(program, own->stream, error);
}

VmafxStatus vx_gpu_lane_issue(GpuLane *lane, const Slot *slot, VmafxError *error)
{
    Gpu *gpu = &lane->gpu;
    const Plan *plan = lane->plan;
    GpuSlot *own = &lane->slots[slot->number];
    if (lane->trust->policy != CHECK_NONE && vx_trust_is_lost(lane->trust))
        return VMAFX_OK;
    VX_TRY(render(lane, slot, error));
    if (plan->sums_size > 0)
        VX_TRY(GPU_CALL(gpu, clear, own->stream, own->results, plan->sums_size, error));
    if (own->stream != lane->upload_stream) {
        VX_TRY(GPU_CALL(gpu, signal, lane->upload_stream, lane->uploaded, error));
        VX_TRY(GPU_CALL(gpu, follow, own->stream, lane->uploaded, error));
    }
    VX_TRY(check_uploads(lane, slot, error));
    for (int i = 0; i < plan->view_count && slot->row.signed_bits; i++)
        VX_TRY(vx_gpu_program_run(&own->signatures[i], own->stream, error));
    for (int i = 0; i < plan->measurement_count; i++) {
        if (vx_slot_runs(slot, &plan->measurements[i]))
            VX_TRY(measure(lane, slot, i, error));
    }
    VX_TRY(GPU_CALL(gpu, copy, own->stream, GPU_TO_HOST, own->read_back, own->results,
                    lane->results_size, error));
    VX_TRY(GPU_CALL(gpu, signal, own->stream, own->done, error));
    own->issued = true;
    return VMAFX_OK;
}

VmafxStatus vx_gpu_lane_collect(GpuLane *lane, Slot *slot, VmafxError *error)
{
    const Plan *plan = lane->plan;
    const GpuSlot *own = &lane->slots[slot->number];
    if (!own->issued)
        return own->ingesting ? GPU_CALL(&lane->gpu, wait, own->ingested, error) : VMAFX_OK;
    VX_TRY(GPU_CALL(&lane->gpu, wait, own->done, error));
    for (int i = 0; i < plan->measurement_count; i++) {
        const Measurement *measurement = &plan->measurements[i];
        if (measurement->dispatch)
            memcpy(slot->sums + measurement->sums_at, own->read_back + measurement->sums_at,
                   measurement->pass.sums_size);
    }
    for (const View *view = plan->views; view < plan->views + plan->view_count; view++) {
        if (view->signs)
            memcpy(slot->sums + view->patches_at, own->read_back + view->patches_at,
                   (size_t)(1 + view->inputs) * sizeof(Patches));
    }
    return VMAFX_OK;
}

unsigned vx_gpu_lane_excess(const GpuLane *lane, const Slot *slot, int source)
{
    const GpuSlot *own = &lane->slots[slot->number];
    return own->issued && checks_range(lane, source) ? *excess_in(lane, own->read_back, source) : 0;
}

void vx_gpu_lane_settle(GpuLane *lane)
{
    (void)vx_gpu_drain(&lane->gpu, lane->ingest_stream, NULL);
}
