/* A GPU lane's memory, streams and programs. */
#include <string.h>

#include "engine/lane/gpu_state.h"
#include "gpu/ingest.h"
#include "os/pages.h"
#include "picture/signature.h"

static GpuLayout layout_of_view(const View *view)
{
    return vx_gpu_layout(&view->format, view->inputs, view->planes[0], view->planes[1]);
}

static GpuLayout layout_of_source(const Source *source)
{
    return vx_gpu_layout(&source->stored, 0, source->planes, 0);
}

/* The rendition into which a source can be copied as it is stored, or -1. */
static int verbatim_rendition(const Plan *plan, int number)
{
    const Source *source = &plan->sources[number];
    for (int i = 0; i < plan->rendition_count; i++) {
        const Rendition *rendition = &plan->renditions[i];
        const Format *format = &rendition->view->format;
        bool fits = rendition->source == number && rendition->planes == source->planes &&
                    rendition->conversion.in_place;
        for (int p = 0; p < 3; p++)
            fits &= !(source->planes >> p & 1) || (format->width[p] == source->stored.width[p] &&
                                                   format->height[p] == source->stored.height[p]);
        if (fits)
            return i;
    }
    return -1;
}

static size_t slot_bytes(const Plan *plan)
{
    size_t bytes = 0;
    for (int i = 0; i < plan->view_count; i++)
        bytes += layout_of_view(&plan->views[i]).bytes;
    for (int i = 0; i <= plan->inputs; i++)
        bytes += verbatim_rendition(plan, i) < 0 ? layout_of_source(&plan->sources[i]).bytes : 0;
    return bytes;
}

static size_t buffer_bytes(const Plan *plan)
{
    size_t bytes = 0;
    for (int i = 0; i < plan->measurement_count; i++)
        bytes += plan->measurements[i].pass.device_bytes;
    return bytes;
}

/* One of many lanes has few slots, and needs no streams side by side to fill the device. */
static int streams_for(int in_flight)
{
    return in_flight > GPU_SMALL_LANE ? GPU_STREAMS : 1;
}

size_t vx_gpu_lane_bytes(const Plan *plan, int in_flight)
{
    /* The buffers that no metric announces take about as much as the pictures in flight. */
    return slot_bytes(plan) * (size_t)(2 * in_flight + plan->history) +
           buffer_bytes(plan) * (size_t)streams_for(in_flight);
}

size_t vx_gpu_staging_bytes(const Plan *plan, uint64_t sources, bool downloads)
{
    size_t bytes = 0;
    for (int i = 0; downloads && i < plan->view_count; i++)
        bytes += layout_of_view(&plan->views[i]).bytes;
    for (int i = 0; i <= plan->inputs; i++)
        bytes += sources >> i & 1 ? layout_of_source(&plan->sources[i]).bytes : 0;
    return bytes;
}

/* Enough for the streams, and for the threads that read frames or finish them meanwhile. */
int vx_gpu_frames_wanted(const Plan *plan, const Devices *devices, int threads,
                         uint64_t frame_count)
{
    const size_t staging = vx_gpu_staging_bytes(plan, UINT64_MAX, false);
    const size_t affordable =
        VX_MIN(devices->gpus[0].facts.memory / 8 / VX_MAX(slot_bytes(plan), 1),
               ((size_t)768 << 20) / VX_MAX(staging, 1));
    const bool streams_fit = GPU_STREAMS * buffer_bytes(plan) <= devices->gpus[0].facts.memory / 4;
    const size_t wanted =
        streams_fit ? GPU_STREAMS + 2 + (size_t)VX_MIN(threads, 8) : GPU_SMALL_LANE;
    const size_t frames = VX_CLAMP(affordable, 2, wanted);
    return (int)(frame_count ? VX_MIN(frames, frame_count) : frames);
}

static void lay_out(GpuLane *lane)
{
    const Plan *plan = lane->plan;
    for (int i = 0; i < plan->view_count; i++) {
        lane->views[i] = (GpuView){layout_of_view(&plan->views[i]), lane->picture_bytes};
        lane->picture_bytes += lane->views[i].layout.bytes;
    }
    for (int i = 0; i <= plan->inputs; i++) {
        const int rendition = verbatim_rendition(plan, i);
        const GpuLayout layout = layout_of_source(&plan->sources[i]);
        lane->sources[i].rendition = rendition;
        lane->sources[i].place = rendition < 0 ? place_in(&layout, lane->picture_bytes, 0)
                                               : place_of_rendition(lane, rendition);
        lane->picture_bytes += rendition < 0 ? layout.bytes : 0;
    }
    lane->results_size = VX_ROUND_UP(plan->sums_size + (1 + plan->inputs) * sizeof(uint32_t), 256);
}

static int program_count(const Plan *plan)
{
    return plan->measurement_count + plan->rendition_count + plan->view_count;
}

static int staging_count(const Plan *plan)
{
    return 1 + plan->inputs + plan->rendition_count;
}

static int stream_count(const GpuLane *lane)
{
    return streams_for(lane->slot_count - lane->plan->history);
}

static VmafxStatus create_streams(GpuLane *lane, VmafxError *error)
{
    Gpu *gpu = &lane->gpu;
    const int count = stream_count(lane);
    lane->ingest_stream = lane->upload_stream = gpu->stream;
    if (count > 1)
        VX_TRY(vx_gpu_create(gpu, GPU_STREAM, 0, &lane->upload_stream, error));
    for (int i = 0; i < lane->slot_count; i++) {
        GpuSlot *slot = &lane->slots[i];
        slot->stream = count > 1 ? lane->slots[i % count].stream : gpu->stream;
        if (!slot->stream)
            VX_TRY(vx_gpu_create(gpu, GPU_STREAM, 0, &slot->stream, error));
        VX_TRY(vx_gpu_create(gpu, GPU_EVENT, 0, &slot->ingested, error));
        VX_TRY(vx_gpu_create(gpu, GPU_SLEEPING_EVENT, 0, &slot->done, error));
    }
    VX_TRY(vx_gpu_create(gpu, GPU_EVENT, 0, &lane->caller_ready, error));
    return vx_gpu_create(gpu, GPU_EVENT, 0, &lane->uploaded, error);
}

static size_t reach_bytes(const Plan *plan)
{
    return VX_ROUND_UP((size_t)plan->view_count * sizeof(Reaches), 256);
}

static size_t slot_step(const GpuLane *lane)
{
    return lane->picture_bytes + lane->results_size + reach_bytes(lane->plan);
}

/* In two blocks, since each allocation is slow, and holds up the other lanes. */
static VmafxStatus allocate_slots(GpuLane *lane, VmafxError *error)
{
    Gpu *gpu = &lane->gpu;
    const Plan *plan = lane->plan;
    const size_t count = (size_t)lane->slot_count;
    const size_t step = slot_step(lane);
    const size_t pinned_step = lane->results_size + reach_bytes(plan);
    uint8_t *memory;
    uint8_t *read_back;
    VX_TRY(vx_gpu_create(gpu, GPU_MEMORY, count * step, &memory, error));
    VX_TRY(vx_gpu_create(gpu, GPU_PINNED, count * pinned_step, &read_back, error));
    for (size_t i = 0; i < count; i++) {
        GpuSlot *slot = &lane->slots[i];
        slot->pictures = memory + i * step;
        slot->results = slot->pictures + lane->picture_bytes;
        slot->reach = (Reaches *)(slot->results + lane->results_size);
        slot->read_back = read_back + i * pinned_step;
        slot->sent_reach = memset(slot->read_back + lane->results_size, 0, reach_bytes(plan));
        slot->uploads = vx_arena_alloc(&lane->arena, staging_count(plan) * sizeof(Staging));
        slot->measurements = vx_arena_alloc(&lane->arena, program_count(plan) * sizeof(GpuProgram));
        if (!slot->uploads || !slot->measurements)
            return vx_out_of_memory(error);
        slot->downloads = slot->uploads + 1 + plan->inputs;
        slot->conversions = slot->measurements + plan->measurement_count;
        slot->signatures = slot->conversions + plan->rendition_count;
    }
    /* Black stands in for absent inputs and for the frames before the first. */
    return GPU_CALL(gpu, clear, gpu->stream, memory, count * step, error);
}

/* Programs that run on one stream share their buffers, and all share their tables. */
static void begin_program(GpuLane *lane, int number, GpuProgram *program, int streams)
{
    const ptrdiff_t position = program - lane->slots[number].measurements;
    *program = (GpuProgram){.gpu = &lane->gpu, .shares_buffers = number >= streams};
    if (number > 0)
        program->twin = &lane->slots[VX_MAX(number - streams, 0)].measurements[position];
}

static VmafxStatus plan_measurement(GpuLane *lane, int number, int which, VmafxError *error)
{
    const Measurement *measurement = &lane->plan->measurements[which];
    const GpuView *view = &lane->views[measurement->view - lane->plan->views];
    const GpuSlot *slot = &lane->slots[number];
    GpuProgram *program = &slot->measurements[which];
    begin_program(lane, number, program, stream_count(lane));
    program->layout = &view->layout;
    program->sums = slot->results + measurement->sums_at;
    if (!measurement->dispatch || !measurement->pass.measure)
        return VMAFX_OK;
    program->pictures = lane->slots[0].pictures + view->start;
    program->ring = (GpuRing){slot_step(lane), lane->slot_count, number};
    program->reach = slot->reach[measurement->view - lane->plan->views];
    VX_TRY(measurement->pass.metric->plan_gpu(&measurement->pass, program, error));
    VX_TRY(vx_gpu_program_check(program, error));
    const bool records = strcmp(measurement->dispatch, "graph") == 0;
    return records ? vx_gpu_program_record(program, slot->stream, error) : VMAFX_OK;
}

static VmafxStatus plan_conversion(GpuLane *lane, int number, int which, VmafxError *error)
{
    const Rendition *rendition = &lane->plan->renditions[which];
    const GpuArrival *source = &lane->sources[rendition->source];
    const GpuSlot *slot = &lane->slots[number];
    GpuProgram *program = &slot->conversions[which];
    begin_program(lane, number, program, 1);
    if (!rendition->planes || source->rendition == which)
        return VMAFX_OK;
    const GpuPlace place = place_of_rendition(lane, which);
    const Picture from = picture_at(&source->place, slot->pictures + source->place.start);
    const Picture to = picture_at(&place, slot->pictures + place.start);
    vx_convert_on_gpu(&rendition->conversion, &from, &to, program);
    return vx_gpu_program_check(program, error);
}

static VmafxStatus plan_signatures(GpuLane *lane, int number, int which, VmafxError *error)
{
    const View *view = &lane->plan->views[which];
    const GpuSlot *slot = &lane->slots[number];
    GpuProgram *program = &slot->signatures[which];
    begin_program(lane, number, program, stream_count(lane));
    if (!view->signs)
        return VMAFX_OK;
    Patches *patches = (Patches *)(slot->results + view->patches_at);
    const GpuPlace reference = place_of_rendition(lane, view->first_rendition);
    const GpuPlace distorted = place_of_rendition(lane, view->first_rendition + 1);
    const bool evenly = reference.bytes == distorted.bytes;
    vx_sum_patches_on_gpu(patches, (Plane){slot->pictures + reference.start, reference.stride[0]},
                          reference.bytes, evenly ? 1 + view->inputs : 1, &view->format, program);
    if (!evenly)
        vx_sum_patches_on_gpu(patches + 1,
                              (Plane){slot->pictures + distorted.start, distorted.stride[0]},
                              distorted.bytes, view->inputs, &view->format, program);
    return vx_gpu_program_check(program, error);
}

static VmafxStatus plan_slot(GpuLane *lane, int number, VmafxError *error)
{
    const Plan *plan = lane->plan;
    for (int i = 0; i < plan->measurement_count; i++)
        VX_TRY(plan_measurement(lane, number, i, error));
    for (int i = 0; i < plan->rendition_count; i++)
        VX_TRY(plan_conversion(lane, number, i, error));
    for (int i = 0; i < plan->view_count; i++)
        VX_TRY(plan_signatures(lane, number, i, error));
    return VMAFX_OK;
}

static VmafxStatus prepare(GpuLane *lane, const GpuLaneSetup *setup, VmafxError *error)
{
    const Plan *plan = lane->plan;
    Gpu *gpu = &lane->gpu;
    lane->views = vx_arena_alloc(&lane->arena, (size_t)plan->view_count * sizeof(GpuView));
    lane->slots = vx_arena_alloc(&lane->arena, (size_t)setup->slot_count * sizeof(GpuSlot));
    if (!lane->views || !lane->slots)
        return vx_out_of_memory(error);
    lane->slot_count = setup->slot_count;
    lay_out(lane);
    VX_TRY(vx_gpu_share(gpu, &setup->devices->gpus[setup->device], error));
    VX_TRY(vx_gpu_find(gpu, "ingest", sizeof(IngestArguments), &lane->ingest, error));
    VX_TRY(create_streams(lane, error));
    VX_TRY(allocate_slots(lane, error));
    for (int i = 0; i < lane->slot_count; i++)
        VX_TRY(plan_slot(lane, i, error));
    return vx_gpu_drain(gpu, gpu->stream, error);
}

VmafxStatus vx_gpu_lane_open(GpuLane **result, const GpuLaneSetup *setup, VmafxError *error)
{
    GpuLane *lane = *result = vx_alloc(sizeof *lane);
    if (!lane)
        return vx_out_of_memory(error);
    lane->plan = setup->plan;
    lane->trust = &setup->devices->trusts[setup->device];
    lane->check_range = setup->check_range;
    lane->host_measures = setup->devices->measurements_taken < setup->plan->measurement_count;
    const VmafxStatus status = prepare(lane, setup, error);
    if (status != VMAFX_OK)
        vx_prefix_error(error, "back end %s", setup->devices->backend);
    return status;
}

void vx_gpu_lane_close(GpuLane *lane)
{
    if (!lane)
        return;
    vx_gpu_close(&lane->auditor);
    vx_gpu_close(&lane->gpu);
    for (const GpuSlot *slot = lane->slots; slot < lane->slots + lane->slot_count; slot++) {
        for (int i = 0; slot->measurements && i < program_count(lane->plan); i++)
            vx_gpu_program_free(&slot->measurements[i]);
        for (int i = 0; slot->uploads && i < staging_count(lane->plan); i++) {
            if (slot->uploads[i].pages && slot->uploads[i].bytes)
                vx_pages_unmap(slot->uploads[i].pages, slot->uploads[i].bytes);
        }
    }
    vx_arena_free(&lane->arena);
    vx_free(lane);
}
