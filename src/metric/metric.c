#include "metric/metric.h"

#include <string.h>

#include "picture/excess.h"

VmafxStatus vx_require_size(const Pass *pass, int width, int height, VmafxError *error)
{
    if (pass->format.width[0] >= width && pass->format.height[0] >= height)
        return VMAFX_OK;
    return vx_fail(error, VMAFX_ERROR_FRAME,
                   "%dx%d is too small for %s, which needs at least %dx%d; scale the videos up or "
                   "choose another model or metric",
                   pass->format.width[0], pass->format.height[0], pass->metric->name, width,
                   height);
}

VmafxStatus vx_require_plane_size(const Pass *pass, bool chroma, int least, VmafxError *error)
{
    const VmafxChroma layout = pass->format.chroma;
    if (chroma && layout == VMAFX_CHROMA_400)
        return vx_fail(error, VMAFX_ERROR_FRAME,
                       "%s needs chroma, which 4:0:0 video lacks; convert the videos to 4:2:0 or "
                       "choose another model or metric",
                       pass->metric->name);
    return vx_require_size(pass, least << (chroma && layout != VMAFX_CHROMA_444),
                           least << (chroma && layout == VMAFX_CHROMA_420), error);
}

bool vx_wanted_with_chroma(const void *options, const Format *format)
{
    (void)options;
    return vx_has_chroma(format);
}

bool vx_always_shares(const void *options, const void *other_options)
{
    (void)options, (void)other_options;
    return true;
}

VmafxStatus vx_pass_plan(Pass *pass, VmafxError *error)
{
    pass->plan = vx_arena_alloc(&pass->arena, pass->metric->plan_size);
    if (!pass->plan)
        return vx_out_of_memory(error);
    pass->parts = 1;
    pass->cost = 1;
    VX_TRY(pass->metric->plan(pass, error));
    pass->sums_size = VX_ROUND_UP(pass->sums_size, sizeof(uint64_t));
    const int history = VX_MAX(pass->reference_history, pass->distorted_history);
    pass->frames_before = VX_MAX(pass->frames_before, history);
    return VMAFX_OK;
}

VmafxStatus vx_pass_measure(const Pass *pass, const Frames *frames, void *sums, VmafxError *error)
{
    Arena arena = {0};
    Frames own = *frames;
    own.handovers = vx_arena_alloc(&arena, pass->handover_at + pass->handover_size);
    void *scratch = vx_arena_alloc(&arena, pass->scratch_size);
    uint64_t *part_sums = vx_arena_alloc(&arena, pass->sums_size);
    const bool good = own.handovers && scratch && part_sums;
    for (int part = 0; good && part < pass->batch_parts; part++)
        pass->measure_batch(pass, &(FrameBatch){1, {&own}}, part, scratch);
    for (int part = 0; good && pass->measure && part < pass->parts; part++) {
        memset(part_sums, 0, pass->sums_size);
        pass->measure(pass, &own, part, scratch, part_sums);
        for (size_t i = 0; i < pass->sums_size / sizeof *part_sums; i++)
            ((uint64_t *)sums)[i] += part_sums[i];
    }
    vx_arena_free(&arena);
    return good ? VMAFX_OK : vx_out_of_memory(error);
}

void vx_pass_close(Pass *pass)
{
    if (pass->plan && pass->metric->close)
        pass->metric->close(pass);
    vx_arena_free(&pass->arena);
    pass->plan = NULL;
}

void vx_watch_row(const Frames *frames, const uint8_t *row, const Format *format)
{
    if (frames->excess && vx_rows_exceed((Plane){row, 0}, 0, 1, format->width[0], format->depth))
        __atomic_store_n(frames->excess, true, __ATOMIC_RELAXED);
}
