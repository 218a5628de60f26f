/* Does a collected frame's work again on the CPU: to check the device, or in its place. */
#include <string.h>

#include "engine/lane/gpu_state.h"
#include "engine/lane/intake.h"
#include "gpu/diagnosis.h"
#include "picture/signature.h"

typedef struct Audit {
    GpuLane *lane;
    const Slot *slot;
    Scratch *scratch;
    Arena arena;
    Picture *pictures; /* what the kernels read: by age, and then by rendition */
    bool out_of_range; /* one of those is, so that the sums need not agree */
    const char *wrong;
} Audit;

static int earlier_number(const GpuLane *lane, const Slot *slot, int age)
{
    return (slot->number + lane->slot_count - age) % lane->slot_count;
}

static VmafxStatus download(Audit *audit, const GpuSlot *own, const GpuPlace *place,
                            Picture *picture, VmafxError *error)
{
    uint8_t *copy = vx_arena_alloc(&audit->arena, place->bytes);
    if (!copy)
        return vx_out_of_memory(error);
    *picture = picture_at(place, copy);
    Gpu *gpu = &audit->lane->auditor;
    if (!gpu->driver)
        VX_TRY(vx_gpu_share(gpu, &audit->lane->gpu, error));
    return vx_gpu_copy_now(gpu, GPU_TO_HOST, copy, own->pictures + place->start, place->bytes,
                           error);
}

/* From the staging if it is there, so that the check covers the upload. */
static VmafxStatus fetch_source(Audit *audit, const GpuSlot *own, int source, Picture *picture,
                                VmafxError *error)
{
    const GpuPlace *place = &audit->lane->sources[source].place;
    if (!(own->uploaded_bits >> source & 1))
        return download(audit, own, place, picture, error);
    *picture = picture_at(place, own->uploads[source].pages);
    return VMAFX_OK;
}

static bool is_in_range(const Picture *picture, const Format *format)
{
    return vx_picture_check_range(picture, format, NULL) == VMAFX_OK;
}

/* Absent inputs and the frames before the first hold anything, and the CPU must see the same. */
static VmafxStatus fetch_rendition(Audit *audit, int number, VmafxError *error)
{
    const GpuLane *lane = audit->lane;
    const Plan *plan = lane->plan;
    const Rendition *rendition = &plan->renditions[number];
    const GpuPlace place = place_of_rendition(lane, number);
    const bool measures = audit->slot->row.purpose == PURPOSE_SCORE;
    const int history = measures ? rendition->view->history[rendition->source > 0] : 0;
    const Picture *black = NULL;
    for (int age = 0; age <= plan->history; age++) {
        const GpuSlot *own = &lane->slots[earlier_number(lane, audit->slot, age)];
        Picture *picture = &audit->pictures[age * plan->rendition_count + number];
        if (age > history || (black && !own->used)) {
            *picture = age > history ? audit->pictures[number] : *black;
            continue;
        }
        VX_TRY(lane->sources[rendition->source].rendition == number
                   ? fetch_source(audit, own, rendition->source, picture, error)
                   : download(audit, own, &place, picture, error));
        audit->out_of_range |= !is_in_range(picture, &rendition->conversion.to);
        black = own->used ? black : picture;
    }
    return VMAFX_OK;
}

static bool same_pictures(const Picture *a, const Picture *b, const Format *format)
{
    for (int p = 0; p < 3; p++) {
        for (int y = 0; a->plane[p].data && y < format->height[p]; y++) {
            if (memcmp(vx_row(a->plane[p], y), vx_row(b->plane[p], y), vx_row_bytes(format, p)) !=
                0)
                return false;
        }
    }
    return true;
}

static VmafxStatus check_conversion(Audit *audit, int number, VmafxError *error)
{
    const GpuLane *lane = audit->lane;
    const Rendition *rendition = &lane->plan->renditions[number];
    const Conversion *conversion = &rendition->conversion;
    const int source = rendition->source;
    if (!audit->slot->wanted[number] || !audit->slot->arrivals[source].route ||
        lane->sources[source].rendition == number)
        return VMAFX_OK;
    Picture stored;
    VX_TRY(fetch_source(audit, &lane->slots[audit->slot->number], source, &stored, error));
    /* Only the source excuses a difference: a result beyond its depth may be the fault itself. */
    if (!is_in_range(&stored, &lane->plan->sources[source].stored))
        return VMAFX_OK;
    Picture right;
    if (!vx_picture_in_arena(&right, &conversion->to, conversion->planes, &audit->arena))
        return vx_out_of_memory(error);
    vx_convert(conversion, &stored, &right, audit->scratch->bytes);
    if (!same_pictures(&right, &audit->pictures[number], &conversion->to))
        audit->wrong = "the converted picture";
    return VMAFX_OK;
}

static void check_signature(Audit *audit, int number)
{
    const Rendition *rendition = &audit->lane->plan->renditions[number];
    const View *view = rendition->view;
    if (!vx_slot_signs(audit->slot, rendition) || audit->out_of_range)
        return;
    const Patches *all = (const Patches *)(audit->slot->sums + view->patches_at);
    Patches right = {0};
    vx_sum_patches(&right, audit->pictures[number].plane[0], &view->format);
    if (memcmp(&right, all + (number - view->first_rendition), sizeof right) != 0)
        audit->wrong = "the picture's signature";
}

static VmafxStatus check_measurement(Audit *audit, const Measurement *measurement,
                                     VmafxError *error)
{
    const Plan *plan = audit->lane->plan;
    const Pass *pass = &measurement->pass;
    Frames frames = audit->slot->views[measurement->view - plan->views];
    for (int age = 0; age <= plan->history; age++) {
        frames.reference[age] =
            &audit->pictures[age * plan->rendition_count + measurement->view->first_rendition];
        frames.distorted[age] = frames.reference[age] + 1;
    }
    void *right = vx_arena_alloc(&audit->arena, pass->sums_size);
    if (!right)
        return vx_out_of_memory(error);
    VX_TRY(vx_pass_measure(pass, &frames, right, error));
    if (memcmp(right, audit->slot->sums + measurement->sums_at, pass->sums_size) != 0)
        audit->wrong = pass->metric->name;
    return VMAFX_OK;
}

static VmafxStatus compare(Audit *audit, VmafxError *error)
{
    const Plan *plan = audit->lane->plan;
    const size_t count = (size_t)(1 + plan->history) * (size_t)plan->rendition_count;
    audit->pictures = vx_arena_alloc(&audit->arena, count * sizeof(Picture));
    if (!audit->pictures)
        return vx_out_of_memory(error);
    for (int i = 0; i < plan->rendition_count && !audit->wrong; i++) {
        if (!plan->renditions[i].planes)
            continue;
        VX_TRY(fetch_rendition(audit, i, error));
        check_signature(audit, i);
        VX_TRY(check_conversion(audit, i, error));
    }
    for (int i = 0; i < plan->measurement_count && !audit->wrong; i++) {
        const Measurement *measurement = &plan->measurements[i];
        if (measurement->dispatch && vx_slot_runs(audit->slot, measurement) && !audit->out_of_range)
            VX_TRY(check_measurement(audit, measurement, error));
    }
    return VMAFX_OK;
}

/* The frame and its history. */
static bool is_on_host(const GpuLane *lane, const Slot *slot)
{
    for (int age = 0; age <= lane->plan->history; age++) {
        const Slot *earlier = slot - slot->number + earlier_number(lane, slot, age);
        for (int source = 0; source <= lane->plan->inputs; source++) {
            if (earlier->arrivals[source].route == ROUTE_DEVICE)
                return false;
        }
    }
    return true;
}

static VmafxStatus check(GpuLane *lane, const Slot *slot, Check check, Scratch *scratch,
                         VmafxError *error)
{
    Audit audit = {.lane = lane, .slot = slot, .scratch = scratch};
    const VmafxStatus status = compare(&audit, error);
    /* After a failure, a copy may still be under way. */
    if (status != VMAFX_OK)
        vx_gpu_close(&lane->auditor);
    vx_arena_free(&audit.arena);
    VX_TRY(status);
    check.wrong = audit.wrong;
    return vx_trust_report(lane->trust, &check, error);
}

/* The sources are still in the staging. */
static VmafxStatus render(GpuLane *lane, Slot *slot, Scratch *scratch, VmafxError *error)
{
    const Plan *plan = lane->plan;
    GpuSlot *own = &lane->slots[slot->number];
    for (int i = 0; i < plan->rendition_count; i++) {
        const Rendition *rendition = &plan->renditions[i];
        const Arrival *arrival = &slot->arrivals[rendition->source];
        const GpuPlace place = place_of_rendition(lane, i);
        const bool arrived = slot->wanted[i] && arrival->route == ROUTE_HOST;
        if (arrived && rendition->conversion.in_place)
            slot->pictures[i] = vx_converted_in_place(&rendition->conversion, &arrival->stored);
        else
            VX_TRY(vx_gpu_stage(lane, &own->downloads[i], &place, &slot->pictures[i], error));
        if (arrived && !rendition->conversion.in_place)
            vx_convert(&rendition->conversion, &arrival->stored, &slot->pictures[i],
                       scratch->bytes);
    }
    own->has_pictures = true;
    return VMAFX_OK;
}

static VmafxStatus take_over(GpuLane *lane, Slot *slot, Scratch *scratch, VmafxError *error)
{
    const Plan *plan = lane->plan;
    if (!is_on_host(lane, slot))
        return vx_gpu_fail(
            error, GPU_WRONG_ANSWER "%s is not trusted, and frame %u needs pictures in its memory",
            lane->gpu.facts.name, slot->row.index);
    for (int age = 1; age <= plan->history; age++) {
        const int number = earlier_number(lane, slot, age);
        if (lane->slots[number].used && !lane->slots[number].has_pictures)
            VX_TRY(render(lane, slot - slot->number + number, scratch, error));
    }
    VX_TRY(render(lane, slot, scratch, error));
    memset(slot->sums, 0, plan->sums_size);
    for (int i = 0; i < plan->rendition_count; i++)
        vx_slot_sign(slot, plan, i);
    slot->on_host = true;
    return VMAFX_OK;
}

VmafxStatus vx_gpu_lane_audit(GpuLane *lane, Slot *slot, Scratch *scratch, VmafxError *error)
{
    const FrameWork work = slot->row.purpose == PURPOSE_SIGN ? WORK_SIGN : WORK_MEASURE;
    const Scrutiny scrutiny = vx_trust_judge(lane->trust, work);
    if (scrutiny == SCRUTINY_NONE)
        return VMAFX_OK;
    const bool scored = slot->row.purpose == PURPOSE_SCORE && slot->scored_bits;
    const Check wanted = {work,
                          scrutiny,
                          slot->row.index,
                          .counts = scored || work == WORK_SIGN,
                          .can_redo = is_on_host(lane, slot),
                          .began = vx_seconds()};
    if (scrutiny != SCRUTINY_LOST)
        VX_TRY(check(lane, slot, wanted, scratch, error));
    return vx_trust_is_lost(lane->trust) ? take_over(lane, slot, scratch, error) : VMAFX_OK;
}
