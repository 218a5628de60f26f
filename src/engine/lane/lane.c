/* The feeder's side of a lane: its set-up, and the way of a frame into a slot. */
#include "engine/lane/lane.h"

#include <assert.h>
#include <string.h>

#include "engine/lane/intake.h"
#include "os/pages.h"

struct Lane {
    LaneSetup setup;
    Ring ring;
    Scratch scratch;
    Scratch *own; /* NULL unless the feeder helps */
    Arena arena;

    /* A ring of buffers for each source and then each rendition, allocated on first use. */
    uint8_t **buffers;
    uint8_t **handovers; /* the same, for the frames in flight */
    uint32_t ages[VMAFX_MAX_INPUTS];
    bool ended[VMAFX_MAX_INPUTS];
    uint64_t next_index;     /* 0 at a span's start */
    uint64_t first_sequence; /* of the span */
};

int vx_parts_wanted(const VmafxFormat *format, int threads, uint64_t frame_count)
{
    const uint64_t by_size = (uint64_t)format->width * format->height / 2000000;
    const uint64_t by_length = frame_count ? VX_CEIL_DIV(4 * (uint64_t)threads, frame_count) : 1;
    return (int)VX_CLAMP(VX_MAX(by_size, by_length), 1, (uint64_t)VX_MAX(threads, 1));
}

static size_t rendition_bytes(const Rendition *rendition)
{
    return vx_buffer_size(&rendition->view->format, rendition->planes);
}

static size_t pictures_bytes(const Plan *plan)
{
    size_t bytes = 1;
    for (int i = 0; i < plan->rendition_count; i++)
        bytes += rendition_bytes(&plan->renditions[i]);
    return bytes;
}

/* What the lanes together may hold for batches and their history, unless the shortest need more. */
#define WINDOW_BYTES 1e9

enum { SHORTEST_BATCH = 6 };

static double affordable_frames(const Plan *plan)
{
    const double pictures = (double)pictures_bytes(plan);
    return (WINDOW_BYTES - plan->history * pictures) / (pictures + (double)plan->handover_size);
}

bool vx_window_is_full(const Plan *plan, const Devices *devices)
{
    return plan->batch > 1 && !devices->count && affordable_frames(plan) < SHORTEST_BATCH;
}

/* With several threads, the next batch gathers while one is measured. */
int vx_frames_for_whole_batches(const Plan *plan, int threads)
{
    return threads > 1 ? 2 * plan->batch : plan->batch;
}

int vx_most_lanes(const Plan *plan, const Devices *devices, int threads)
{
    enum { THREADS_PER_LANE = 16 }; /* its decoders could not keep more of them busy */
    if (!plan->batch || devices->count)
        return INT32_MAX;
    const double window = (double)pictures_bytes(plan) * (plan->history + 2 * plan->batch) +
                          (double)plan->handover_size * 2 * plan->batch;
    const int fitting = (int)VX_MIN(WINDOW_BYTES / window, threads);
    return VX_MAX(fitting, 1 + (threads - 1) / THREADS_PER_LANE);
}

/* A frame for each thread while frames are small; large ones are split into strips instead. */
int vx_frames_wanted(const Plan *plan, const Devices *devices, int threads, uint64_t frame_count)
{
    if (devices->count)
        return vx_gpu_frames_wanted(plan, devices, threads, frame_count);
    if (plan->batch > 1)
        return (int)VX_MIN(VX_MAX(affordable_frames(plan), SHORTEST_BATCH),
                           vx_frames_for_whole_batches(plan, threads));
    const size_t budget = (size_t)256 << 20;
    const int affordable = (int)VX_MIN(budget / pictures_bytes(plan), INT32_MAX);
    return threads ? VX_CLAMP(affordable, 2 + threads / 2, 2 + threads) : 1;
}

size_t vx_lane_bytes(const Plan *plan, const Devices *devices, int in_flight, uint64_t fetched)
{
    const size_t slots = (size_t)in_flight + (size_t)plan->history;
    size_t bytes = slots * (plan->sums_size + plan->value_count * sizeof(double));
    if (devices->count) {
        const bool downloads = devices->measurements_taken < plan->measurement_count;
        return bytes + slots * vx_gpu_staging_bytes(plan, fetched, downloads);
    }
    bytes += (size_t)in_flight * plan->handover_size;
    for (int i = 0; i <= plan->inputs; i++) {
        const Source *source = &plan->sources[i];
        if (fetched >> i & 1)
            bytes += (size_t)(in_flight + source->history) *
                     vx_buffer_size(&source->stored, source->planes);
    }
    for (int i = 0; i < plan->rendition_count; i++) {
        const Rendition *rendition = &plan->renditions[i];
        if (!rendition->conversion.in_place)
            bytes += (size_t)(in_flight + plan->sources[rendition->source].history) *
                     rendition_bytes(rendition);
    }
    return bytes;
}

static bool allocate_slot(Slot *slot, const Plan *plan, Arena *arena)
{
    const size_t renditions = (size_t)plan->rendition_count;
    slot->arrivals = vx_arena_alloc(arena, (size_t)(1 + plan->inputs) * sizeof(Arrival));
    slot->pictures = vx_arena_alloc(arena, renditions * sizeof(Picture));
    slot->wanted = vx_arena_alloc(arena, renditions * sizeof(bool));
    slot->views = vx_arena_alloc(arena, (size_t)plan->view_count * sizeof(Frames));
    slot->row.sums = slot->sums = vx_arena_alloc(arena, plan->sums_size);
    slot->row.values = slot->values = vx_arena_alloc(arena, plan->value_count * sizeof(double));
    slot->parts_left = vx_arena_alloc(arena, (size_t)plan->measurement_count * sizeof(int));
    return slot->arrivals && slot->pictures && slot->wanted && slot->views && slot->sums &&
           slot->values && slot->parts_left;
}

static bool allocate(Lane *lane)
{
    const Plan *plan = lane->setup.plan;
    const size_t count = (size_t)lane->ring.slot_count;
    const size_t rings = 1 + (size_t)plan->inputs + (size_t)plan->rendition_count;
    Slot *slots = vx_arena_alloc(&lane->arena, count * sizeof(Slot));
    lane->buffers = vx_arena_alloc(&lane->arena, rings * count * sizeof(uint8_t *));
    lane->handovers = vx_arena_alloc(&lane->arena, count * sizeof(uint8_t *));
    bool good = slots && lane->buffers && lane->handovers &&
                (!lane->own || vx_scratch_make(lane->own, plan, &lane->arena));
    for (size_t i = 0; good && i < count; i++) {
        slots[i].number = (int)i;
        good = allocate_slot(&slots[i], plan, &lane->arena);
    }
    lane->ring.slots = good ? slots : NULL;
    return good;
}

/* Some frames are left over for the workers to load meanwhile, and the decoders to fill. Of a few,
 * none can be spared: each batch converts its whole history again. */
static int batch_length(const LaneSetup *setup)
{
    const int in_flight = setup->shape.in_flight;
    const bool side_by_side = setup->threads > 1 && in_flight > SHORTEST_BATCH;
    return VX_MIN(setup->plan->batch, side_by_side ? in_flight - in_flight / 4 : in_flight);
}

VmafxStatus vx_lane_open(Lane **result, const LaneSetup *setup, VmafxError *error)
{
    const LaneShape *shape = &setup->shape;
    assert(shape->in_flight > 0 && (shape->helps || !shape->alone));
    Lane *lane = *result = vx_alloc(sizeof *lane);
    if (!lane)
        return vx_out_of_memory(error);
    *lane = (Lane){.setup = *setup,
                   .ring = {.plan = setup->plan,
                            .names = setup->names,
                            .check_range = setup->check_range,
                            .in_flight = shape->in_flight,
                            .slot_count = shape->in_flight + setup->plan->history,
                            .batch = batch_length(setup),
                            .changed = VX_CONDITION,
                            .wakes_feeder = shape->helps,
                            .failed_at = UINT64_MAX},
                   .own = shape->helps ? &lane->scratch : NULL};
    if (!allocate(lane))
        return vx_out_of_memory(error);
    if (setup->devices->count) {
        const GpuLaneSetup gpu = {setup->plan, setup->devices, shape->device, lane->ring.slot_count,
                                  setup->check_range};
        VX_TRY(vx_gpu_lane_open(&lane->ring.gpu, &gpu, error));
    }
    if (!shape->alone)
        vx_crew_join(setup->crew, &lane->ring);
    return VMAFX_OK;
}

static void release_all(Lane *lane)
{
    for (int i = 0; lane->ring.slots && i < lane->ring.slot_count; i++)
        vx_slot_release(&lane->ring.slots[i], 0, 1 + lane->setup.plan->inputs);
}

void vx_lane_close(Lane *lane)
{
    if (!lane)
        return;
    vx_crew_leave(lane->setup.crew, &lane->ring, lane->own);
    vx_gpu_lane_close(lane->ring.gpu);
    release_all(lane);
    vx_condition_free(&lane->ring.changed);
    vx_arena_free(&lane->arena);
    vx_free(lane);
}

void vx_lane_begin(Lane *lane, Span *span)
{
    lane->ring.span = span;
    lane->next_index = 0;
    lane->first_sequence = lane->ring.submitted;
    memset(lane->ages, 0, sizeof lane->ages);
    memset(lane->ended, 0, sizeof lane->ended);
}

VmafxStatus vx_lane_wait(Lane *lane, VmafxError *error)
{
    return vx_crew_wait(lane->setup.crew, &lane->ring, 0, lane->own, error);
}

VmafxStatus vx_lane_end(Lane *lane, VmafxError *error)
{
    const VmafxStatus status = vx_lane_wait(lane, error);
    release_all(lane);
    return status;
}

static VmafxStatus check_frames(const Lane *lane, uint32_t index, const VmafxFrame *frames,
                                Purpose purpose, VmafxError *error)
{
    const Plan *plan = lane->setup.plan;
    bool goes_on = false;
    for (int i = 0; i < plan->inputs; i++)
        goes_on |= lane->ages[i] && frames[1 + i].size;
    const bool temporal = goes_on && (plan->frames_before || plan->frames_after);
    const bool falls = index < lane->next_index && !lane->ring.span->ledger->any_order;
    if (falls || (temporal && index != lane->next_index))
        return vx_fail(error, VMAFX_ERROR_USAGE,
                       "frame %u cannot follow frame %u: indices must rise%s", index,
                       (uint32_t)(lane->next_index - 1), temporal ? " by one" : "");
    if (!frames[0].size && plan->sources[0].planes && purpose != PURPOSE_SIGN)
        return vx_fail(error, VMAFX_ERROR_USAGE, "frame %u has no reference, but a metric reads it",
                       index);
    bool any = false;
    for (int i = 0; i <= plan->inputs; i++) {
        if (!frames[i].size)
            continue;
        if (i && lane->ended[i - 1])
            return vx_fail(error, VMAFX_ERROR_USAGE,
                           "input %d has ended and cannot go on at frame %u", i - 1, index);
        if (frames[i].on_device && !lane->ring.gpu)
            return vx_fail(error, VMAFX_ERROR_BACKEND,
                           "frame %u is on a device, but the back end is the CPU", index);
        if (frames[i].on_device && lane->setup.devices->gpus[0].facts.is_private)
            return vx_fail(error, VMAFX_ERROR_BACKEND,
                           "frame %u is on a device, but the back end %s takes only host memory",
                           index, lane->setup.devices->backend);
        VX_TRY(
            vx_frame_check(&frames[i], &plan->sources[i].stored, plan->sources[i].planes, error));
        any |= i > 0;
    }
    return any || purpose == PURPOSE_SIGN
               ? VMAFX_OK
               : vx_fail(error, VMAFX_ERROR_USAGE, "frame %u has no distorted picture", index);
}

/* The present frame's buffer in one of the lane's rings of buffers. */
static bool take_buffer(Lane *lane, int which, int source, const Format *format, unsigned planes,
                        Picture *picture)
{
    const Ring *ring = &lane->ring;
    const int count = ring->in_flight + ring->plan->sources[source].history;
    uint8_t **buffer = &lane->buffers[which * ring->slot_count + ring->submitted % (uint64_t)count];
    if (!*buffer) {
        const size_t bytes = vx_buffer_size(format, planes);
        *buffer = vx_arena_alloc(&lane->arena, bytes);
        if (*buffer)
            vx_pages_prefer_huge(*buffer, bytes);
    }
    *picture = vx_buffer_picture(format, planes, *buffer);
    return *buffer != NULL;
}

static bool place_stored(Lane *lane, Slot *slot, int number)
{
    const Source *source = &lane->setup.plan->sources[number];
    Arrival *arrival = &slot->arrivals[number];
    const VmafxFrame *frame = &arrival->frame;
    const bool at_once = lane->own && lane->ring.in_flight == 1 && !source->history;
    const bool stays = frame->release || at_once;
    arrival->fetches = !stays || frame->read || frame->semiplanar || frame->high_bits;
    arrival->has_task = arrival->fetches || (lane->ring.check_range && source->stored.depth % 8);
    arrival->stored = vx_frame_picture(frame, source->planes);
    return !arrival->fetches ||
           take_buffer(lane, number, number, &source->stored, source->planes, &arrival->stored);
}

static bool place_rendition(Lane *lane, Slot *slot, int number)
{
    const Plan *plan = lane->setup.plan;
    const Rendition *rendition = &plan->renditions[number];
    Arrival *arrival = &slot->arrivals[rendition->source];
    const bool in_place = arrival->route && rendition->conversion.in_place;
    arrival->has_task |= arrival->route && (!in_place || vx_slot_signs(slot, rendition));
    if (in_place) {
        slot->pictures[number] = vx_converted_in_place(&rendition->conversion, &arrival->stored);
        arrival->in_use = !arrival->fetches;
        return true;
    }
    /* An absent input gets whatever its buffer holds: kernels run on it, and nobody asks. */
    return take_buffer(lane, 1 + plan->inputs + number, rendition->source, &rendition->view->format,
                       rendition->planes, &slot->pictures[number]);
}

static VmafxStatus place_on_host(Lane *lane, Slot *slot, VmafxError *error)
{
    const Plan *plan = lane->setup.plan;
    bool good = true;
    for (int source = 0; source <= plan->inputs; source++)
        good &= !slot->arrivals[source].route || place_stored(lane, slot, source);
    for (int i = 0; good && i < plan->rendition_count; i++)
        good = !slot->wanted[i] || place_rendition(lane, slot, i);
    return good ? VMAFX_OK : vx_out_of_memory(error);
}

/* Lent frames are fetched by a task. The others are the caller's again when it returns. */
static VmafxStatus fetch_unlent(const Lane *lane, Slot *slot, VmafxError *error)
{
    const Plan *plan = lane->setup.plan;
    for (int i = 0; i <= plan->inputs; i++) {
        Arrival *arrival = &slot->arrivals[i];
        if (!arrival->fetches || arrival->frame.release)
            continue;
        arrival->fetches = false;
        VX_TRY(vx_frame_load(&arrival->frame, &plan->sources[i].stored, &arrival->stored,
                             lane->ring.gpu != NULL, error));
    }
    return VMAFX_OK;
}

static void take_roll(const Lane *lane, Slot *slot, uint32_t index, const VmafxFrame *frames)
{
    const Plan *plan = lane->setup.plan;
    Presence *presence = slot->row.presence;
    slot->row.index = index;
    slot->since_selected = index % lane->setup.subsample;
    slot->until_selected = lane->setup.subsample - slot->since_selected;
    slot->present_bits = slot->scored_bits = 0;
    for (int i = 0; i < plan->inputs; i++) {
        const VmafxFrame *frame = &frames[1 + i];
        if (!frame->size || frame->unscored)
            presence[i] = frame->size ? INPUT_NEIGHBOUR : INPUT_ABSENT;
        else
            presence[i] = slot->since_selected ? INPUT_UNSELECTED : INPUT_SCORED;
        slot->present_bits |= (uint32_t)(presence[i] != INPUT_ABSENT) << i;
        slot->scored_bits |= (uint32_t)(presence[i] == INPUT_SCORED) << i;
        slot->age[i] = lane->ages[i];
    }
    /* Every reference frame is signed, since a selected frame may show any of them. */
    Row *row = &slot->row;
    row->source_bits = (uint64_t)slot->present_bits << 1 | (frames[0].size != 0);
    row->signed_bits = row->purpose == PURPOSE_PRIME ? 0 : row->source_bits;
    if (row->purpose == PURPOSE_SCORE && slot->since_selected && !plan->signs_unselected)
        row->signed_bits &= 1;
    for (int i = 0; i <= plan->inputs; i++) {
        assert(!slot->arrivals[i].frame.release);
        slot->arrivals[i] = (Arrival){.frame = frames[i]};
    }
    for (int i = 0; i < plan->rendition_count; i++) {
        Arrival *arrival = &slot->arrivals[plan->renditions[i].source];
        slot->wanted[i] = vx_slot_reads(slot, plan, &plan->renditions[i]);
        if (slot->wanted[i] && arrival->frame.size)
            arrival->route = arrival->frame.on_device ? ROUTE_DEVICE : ROUTE_HOST;
    }
}

/* Before a span's start stands its first frame. */
static void point_at_history(const Lane *lane, Slot *slot, uint64_t earlier_frames)
{
    const Ring *ring = &lane->ring;
    const Plan *plan = ring->plan;
    for (int i = 0; i < plan->view_count; i++) {
        const View *view = &plan->views[i];
        Frames *frames = &slot->views[i];
        frames->index = slot->row.index;
        frames->excess = ring->check_range && !ring->gpu ? &slot->excess : NULL;
        for (int place = 0; place < view->inputs; place++) {
            const int input = view->input_numbers[place];
            const uint32_t reach = VX_MIN(slot->age[input], (uint32_t)plan->history);
            frames->reach[place] = slot->present_bits >> input & 1 ? (int32_t)reach : -1;
        }
        for (int back = 0; back <= plan->history; back++) {
            const Slot *earlier =
                vx_ring_slot(ring, ring->submitted - VX_MIN((uint64_t)back, earlier_frames));
            frames->reference[back] =
                (back <= view->history[0] ? earlier : slot)->pictures + view->first_rendition;
            frames->distorted[back] =
                (back <= view->history[1] ? earlier : slot)->pictures + view->first_rendition + 1;
        }
    }
}

static VmafxStatus place_handovers(Lane *lane, Slot *slot, VmafxError *error)
{
    const Plan *plan = lane->setup.plan;
    uint8_t **block = &lane->handovers[lane->ring.submitted % (uint64_t)lane->ring.in_flight];
    if (!vx_slot_needs_batch(slot, plan))
        return VMAFX_OK;
    if (!*block && !(*block = vx_arena_alloc(&lane->arena, plan->handover_size)))
        return vx_out_of_memory(error);
    for (int i = 0; i < plan->view_count; i++)
        slot->views[i].handovers = *block;
    return VMAFX_OK;
}

static void count_tasks(Slot *slot, const Plan *plan)
{
    slot->on_host = slot->excess = false;
    slot->next_load = slot->loads_left = 0;
    slot->next_measurement = slot->next_part = slot->measurements_left = 0;
    for (int i = 0; i <= plan->inputs; i++)
        slot->loads_left += slot->arrivals[i].has_task;
    for (int i = 0; i < plan->measurement_count; i++) {
        slot->parts_left[i] = vx_measurement_parts(&plan->measurements[i]);
        slot->measurements_left += vx_slot_runs(slot, &plan->measurements[i]);
    }
}

static VmafxStatus fill_slot(Lane *lane, Slot *slot, VmafxError *error)
{
    const Plan *plan = lane->setup.plan;
    GpuLane *gpu = lane->ring.gpu;
    VX_TRY(gpu ? vx_gpu_lane_admit(gpu, slot, error) : place_on_host(lane, slot, error));
    VX_TRY(fetch_unlent(lane, slot, error));
    VX_TRY(place_handovers(lane, slot, error));
    point_at_history(lane, slot, lane->ring.submitted - lane->first_sequence);
    count_tasks(slot, plan);
    memset(slot->sums, 0, plan->sums_size);
    return VMAFX_OK;
}

VmafxStatus vx_lane_submit(Lane *lane, uint32_t index, const VmafxFrame *frames, Purpose purpose,
                           VmafxError *error)
{
    Ring *ring = &lane->ring;
    Crew *crew = lane->setup.crew;
    const int inputs = ring->plan->inputs;
    VmafxStatus status = check_frames(lane, index, frames, purpose, error);
    if (status == VMAFX_OK)
        status = vx_crew_wait(crew, ring, ring->in_flight - 1, lane->own, error);
    if (status != VMAFX_OK) {
        vx_frames_release(frames, 1 + inputs);
        return status;
    }
    Slot *slot = vx_ring_slot(ring, ring->submitted);
    slot->row.purpose = purpose;
    take_roll(lane, slot, index, frames);
    status = fill_slot(lane, slot, error);
    if (status != VMAFX_OK) {
        if (ring->gpu)
            vx_gpu_lane_settle(ring->gpu);
        vx_slot_release(slot, 0, 1 + inputs);
        return status;
    }
    lane->next_index = (uint64_t)index + 1;
    for (int i = 0; i < inputs; i++) {
        lane->ended[i] = lane->ages[i] && !frames[1 + i].size;
        lane->ages[i] += frames[1 + i].size != 0;
    }
    vx_crew_submit(crew, ring);
    return lane->own ? vx_crew_wait(crew, ring, ring->in_flight - 1, lane->own, error) : VMAFX_OK;
}

void vx_frames_release(const VmafxFrame *frames, int count)
{
    for (int i = 0; i < count; i++) {
        if (frames[i].release)
            frames[i].release(frames[i].user);
    }
}
