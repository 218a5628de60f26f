#include "engine/lane/slot.h"

#include <string.h>

void vx_slot_measure(Slot *slot, const Job *job, int part, Workspace *workspace)
{
    const Pass *pass = &job->pass;
    uint64_t *sums = (uint64_t *)(slot->sums + job->sums_at);
    if (!pass->measure || job->dispatch)
        return;
    if (pass->parts == 1) {
        pass->measure(pass, &slot->view, 0, workspace->scratch, sums);
        return;
    }
    memset(workspace->part_sums, 0, pass->sums_size);
    pass->measure(pass, &slot->view, part, workspace->scratch, workspace->part_sums);
    for (size_t i = 0; i < pass->sums_size / sizeof *sums; i++) {
        if (workspace->part_sums[i])
            __atomic_fetch_add(&sums[i], workspace->part_sums[i], __ATOMIC_RELAXED);
    }
}

VmafxStatus vx_slot_score(Slot *slot, const Job *job, Workspace *workspace, VmafxError *error)
{
    const Pass *pass = &job->pass;
    void *sums = slot->sums + job->sums_at;
    if (pass->metric->digest)
        VX_TRY(pass->metric->digest(pass, slot->index, sums, workspace->scratch, error));
    for (int input = 0; input < pass->inputs && pass->metric->score; input++) {
        const Presence presence = slot->presence[input];
        if (presence == INPUT_ABSENT || (presence != INPUT_SCORED && !pass->every_frame))
            continue;
        for (int variant = 0; variant < pass->variant_count; variant++)
            pass->metric->score(pass, sums, (Subject){input, variant, slot->age[input]},
                                slot->values + vx_values_at(job, input, variant));
    }
    return VMAFX_OK;
}

void vx_slot_release(Slot *slot, int first_picture, int end_picture)
{
    for (int i = first_picture; i < end_picture; i++) {
        VmafxFrame *frame = &slot->frames[i];
        if (frame->release)
            frame->release(frame->user);
        frame->release = NULL;
    }
}
