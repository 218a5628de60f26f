#include "engine/lane/slot.h"

#include <string.h>

#include "os/pages.h"
#include "picture/signature.h"

bool vx_scratch_make(Scratch *scratch, const Plan *plan, Arena *arena)
{
    *scratch = (Scratch){vx_arena_alloc(arena, plan->scratch_size),
                         vx_arena_alloc(arena, plan->largest_split_sums)};
    if (scratch->bytes && plan->batch)
        vx_pages_prefer_huge(scratch->bytes, plan->scratch_size);
    return scratch->bytes && scratch->part_sums;
}

bool vx_slot_reads(const Slot *slot, const Plan *plan, const Rendition *rendition)
{
    const bool distorted = rendition->source > 0;
    for (int i = 0; i < plan->measurement_count && slot->row.purpose != PURPOSE_SIGN; i++) {
        const Measurement *measurement = &plan->measurements[i];
        const Pass *pass = &measurement->pass;
        const int history = distorted ? pass->distorted_history : pass->reference_history;
        if (measurement->view == rendition->view &&
            (distorted ? pass->distorted_planes : pass->reference_planes) &&
            (history || vx_slot_runs(slot, measurement)))
            return rendition->planes != 0;
    }
    return vx_slot_signs(slot, rendition);
}

void vx_slot_sign(Slot *slot, const Plan *plan, int rendition)
{
    const View *view = plan->renditions[rendition].view;
    if (vx_slot_signs(slot, &plan->renditions[rendition]))
        vx_sum_patches((Patches *)(slot->sums + view->patches_at) +
                           (rendition - view->first_rendition),
                       slot->pictures[rendition].plane[0], &view->format);
}

bool vx_slot_conversion_watches(const Slot *slot, const Plan *plan, int source)
{
    for (int i = 0; i < plan->rendition_count; i++) {
        const Rendition *rendition = &plan->renditions[i];
        if (rendition->source == source && slot->wanted[i] && rendition->conversion.watches)
            return true;
    }
    return false;
}

bool vx_slot_measurement_watches(const Slot *slot, const Plan *plan, int source)
{
    const Format *stored = &plan->sources[source].stored;
    for (int i = 0; i < plan->measurement_count; i++) {
        const Measurement *measurement = &plan->measurements[i];
        const Pass *pass = &measurement->pass;
        const View *view = measurement->view;
        const bool watches = source
                                 ? pass->watches_distorted && view->input_bits >> (source - 1) & 1
                                 : pass->watches_reference;
        if (watches && vx_slot_runs(slot, measurement) &&
            vx_rendition_of(plan, view, source)->conversion.in_place &&
            view->format.width[0] == stored->width[0] &&
            view->format.height[0] == stored->height[0])
            return true;
    }
    return false;
}

bool vx_slot_render(Slot *slot, const Plan *plan, int source, Scratch *scratch)
{
    bool excess = false;
    for (int i = 0; i < plan->rendition_count; i++) {
        const Rendition *rendition = &plan->renditions[i];
        if (rendition->source != source || !slot->wanted[i])
            continue;
        if (!rendition->conversion.in_place)
            excess |= vx_convert(&rendition->conversion, &slot->arrivals[source].stored,
                                 &slot->pictures[i], scratch->bytes);
        vx_slot_sign(slot, plan, i);
    }
    return excess;
}

static bool runs_batches(const Measurement *measurement)
{
    return measurement->pass.measure_batch && !measurement->dispatch;
}

bool vx_slot_needs_batch(const Slot *slot, const Plan *plan)
{
    for (int i = 0; i < plan->measurement_count; i++) {
        if (runs_batches(&plan->measurements[i]) && vx_slot_runs(slot, &plan->measurements[i]))
            return true;
    }
    return false;
}

void vx_slots_measure(const Slot *const *slots, int count, const Plan *plan, int part,
                      Scratch *scratch)
{
    const Measurement *measurement = plan->measurements;
    for (; part >= measurement->pass.batch_parts; measurement++)
        part -= measurement->pass.batch_parts;
    FrameBatch batch = {0};
    for (int i = 0; i < count && runs_batches(measurement); i++) {
        if (vx_slot_runs(slots[i], measurement))
            batch.frames[batch.count++] = &slots[i]->views[measurement->view - plan->views];
        else if (batch.count)
            batch.count++;
    }
    if (batch.count)
        measurement->pass.measure_batch(&measurement->pass, &batch, part, scratch->bytes);
}

VmafxStatus vx_slot_measure(Slot *slot, const Plan *plan, const Measurement *measurement, int part,
                            Scratch *scratch, VmafxError *error)
{
    const Pass *pass = &measurement->pass;
    const Frames *frames = &slot->views[measurement->view - plan->views];
    uint64_t *sums = (uint64_t *)(slot->sums + measurement->sums_at);
    if (measurement->dispatch && slot->on_host)
        return vx_pass_measure(pass, frames, sums, error);
    if (!pass->measure || measurement->dispatch)
        return VMAFX_OK;
    if (pass->parts == 1) {
        pass->measure(pass, frames, 0, scratch->bytes, sums);
        return VMAFX_OK;
    }
    memset(scratch->part_sums, 0, pass->sums_size);
    pass->measure(pass, frames, part, scratch->bytes, scratch->part_sums);
    for (size_t i = 0; i < pass->sums_size / sizeof *sums; i++) {
        if (scratch->part_sums[i])
            __atomic_fetch_add(&sums[i], scratch->part_sums[i], __ATOMIC_RELAXED);
    }
    return VMAFX_OK;
}

VmafxStatus vx_slot_score(Slot *slot, const Measurement *measurement, Scratch *scratch,
                          VmafxError *error)
{
    const Pass *pass = &measurement->pass;
    void *sums = slot->sums + measurement->sums_at;
    if (pass->metric->digest)
        VX_TRY(pass->metric->digest(pass, slot->row.index, sums, scratch->bytes, error));
    for (int place = 0; place < pass->inputs && pass->metric->score; place++) {
        const int input = measurement->view->input_numbers[place];
        const Presence presence = slot->row.presence[input];
        if (presence == INPUT_ABSENT || (presence != INPUT_SCORED && !pass->every_frame))
            continue;
        for (int variant = 0; variant < pass->variant_count; variant++)
            pass->metric->score(pass, sums, (Subject){place, variant, slot->age[input]},
                                slot->values + vx_values_at(measurement, place, variant));
    }
    return VMAFX_OK;
}

void vx_slot_release(Slot *slot, int first_source, int end_source)
{
    for (int i = first_source; i < end_source; i++) {
        VmafxFrame *frame = &slot->arrivals[i].frame;
        if (frame->release)
            frame->release(frame->user);
        frame->release = NULL;
    }
}
