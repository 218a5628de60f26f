/* A context's frames: start, submit, finish. */
#include "engine/state.h"

static VmafxStatus check_stage(const VmafxContext *context, int stage, VmafxError *error)
{
    static const char *const states[] = {"has not started", "has already started", "has finished"};
    if (!context)
        return vx_fail(error, VMAFX_ERROR_USAGE, "the context is NULL");
    if ((int)context->stage != stage)
        return vx_fail(error, VMAFX_ERROR_USAGE, "a call is out of order: scoring %s",
                       states[context->stage]);
    return VMAFX_OK;
}

static VmafxNeeds needs_of(const Plan *plan)
{
    return VMAFX_INIT(VmafxNeeds, .reference_planes = plan->planes[0],
                      .distorted_planes = plan->planes[1],
                      .frames_before = (unsigned)plan->frames_before,
                      .frames_after = (unsigned)plan->frames_after);
}

VmafxStatus vx_context_needs(VmafxContext *context, const VmafxFormat *format, VmafxNeeds *needs,
                             VmafxError *error)
{
    Plan plan;
    Warnings unheard;
    vx_warnings_init(&unheard);
    const VmafxStatus status =
        vx_plan_make(&plan, &context->requests, format, ISA_C, 1, 1, &unheard, error);
    *needs = needs_of(&plan);
    vx_plan_free(&plan);
    vx_warnings_free(&unheard);
    return status;
}

static VmafxStatus start(VmafxContext *context, const VmafxFormat *format, uint64_t frame_count,
                         VmafxError *error)
{
    const VmafxConfig *config = &context->config;
    VX_TRY(vx_plan_make(&context->plan, &context->requests, format, vx_best_isa(config->cpu_mask),
                        (int)config->inputs,
                        vx_parts_wanted(format, (int)config->threads, frame_count),
                        &context->warnings, error));
    for (int i = 0; i < (int)config->inputs; i++)
        VX_TRY(vx_ledger_open(&context->ledgers[i], i, &context->plan, &context->requests, error));
    VX_TRY(vx_gpu_lane_open(&context->gpu, &context->plan, config, &context->environment,
                            frame_count, &context->warnings, error));
    const PipelineSetup setup = {.plan = &context->plan,
                                 .gpu = context->gpu,
                                 .ledgers = context->ledgers,
                                 .ledger_lock = &context->ledger_lock,
                                 .names = context->names,
                                 .threads = (int)config->threads,
                                 .subsample = config->subsample,
                                 .check_range = !config->lenient};
    return vx_pipeline_open(&context->pipeline, &setup, error);
}

VmafxStatus vmafx_start(VmafxContext *context, const VmafxFormat *format, uint64_t frame_count,
                        VmafxNeeds *needs, VmafxError *error)
{
    VX_TRY(check_stage(context, STAGE_REQUESTS, error));
    if (!format)
        return vx_fail(error, VMAFX_ERROR_USAGE, "the format is NULL");
    const VmafxStatus status = start(context, format, frame_count, error);
    if (status != VMAFX_OK) {
        vx_pipeline_close(context->pipeline);
        vx_gpu_lane_close(context->gpu);
        vx_plan_free(&context->plan);
        context->pipeline = NULL;
        context->gpu = NULL;
        return status;
    }
    context->stage = STAGE_FRAMES;
    clock_gettime(CLOCK_MONOTONIC, &context->began);
    VmafxNeeds result = needs_of(&context->plan);
    result.frames_held = (unsigned)context->pipeline->slot_count;
    result.on_device = context->gpu != NULL;
    if (needs)
        vx_give_struct(needs, &result, sizeof result);
    return VMAFX_OK;
}

VmafxStatus vmafx_submit(VmafxContext *context, uint32_t index, const VmafxFrame *reference,
                         const VmafxFrame *const *distorted, VmafxError *error)
{
    VmafxFrame frames[VX_MAX_PICTURES];
    const unsigned count = 1 + (context ? context->config.inputs : 0);
    VmafxStatus status = check_stage(context, STAGE_FRAMES, error);
    for (unsigned i = 0; i < count; i++) {
        const VmafxFrame *given = !i ? reference : distorted ? distorted[i - 1] : NULL;
        frames[i] = (VmafxFrame){0};
        if (given && vx_take_struct(&frames[i], sizeof *frames, given, error) != VMAFX_OK)
            status = VMAFX_ERROR_USAGE;
    }
    bool taken = false;
    if (status == VMAFX_OK) {
        status = vx_pipeline_submit(context->pipeline, index, frames, &taken, error);
        context->frames_read += taken;
    }
    for (unsigned i = 0; i < count && !taken; i++) {
        if (frames[i].release)
            frames[i].release(frames[i].user);
    }
    return status;
}

VmafxStatus vmafx_wait(VmafxContext *context, VmafxError *error)
{
    if (!context)
        return vx_fail(error, VMAFX_ERROR_USAGE, "the context is NULL");
    if (context->pipeline)
        return vx_pipeline_wait(context->pipeline, 0, error);
    if (error && context->outcome.status != VMAFX_OK)
        *error = context->outcome;
    return context->outcome.status;
}

VmafxStatus vmafx_finish(VmafxContext *context, VmafxError *error)
{
    if (!context || context->stage == STAGE_FINISHED)
        return vmafx_wait(context, error);
    if (context->pipeline) {
        VmafxError *outcome = &context->outcome;
        VmafxStatus status = vx_pipeline_wait(context->pipeline, 0, outcome);
        vx_pipeline_close(context->pipeline);
        context->pipeline = NULL;
        for (unsigned i = 0; i < context->config.inputs && status == VMAFX_OK; i++)
            status = vx_ledger_end(&context->ledgers[i], outcome);
        outcome->status = status;
    }
    context->stage = STAGE_FINISHED;
    clock_gettime(CLOCK_MONOTONIC, &context->ended);
    return vmafx_wait(context, error);
}

VmafxStatus vx_context_restart(VmafxContext *context, uint32_t scored, VmafxError *error)
{
    for (unsigned i = 0; i < context->config.inputs; i++) {
        if (scored >> i & 1 && !(context->ran_earlier[i] = vx_context_what_ran(context)))
            return vx_out_of_memory(error);
    }
    vx_gpu_lane_close(context->gpu);
    vx_plan_free(&context->plan);
    context->gpu = NULL;
    context->frames_read = 0;
    context->stage = STAGE_REQUESTS;
    return VMAFX_OK;
}

VmafxStatus vmafx_import_memory(VmafxContext *context, VmafxHandleType type, int fd, size_t bytes,
                                void **device_pointer, VmafxError *error)
{
    VX_TRY(check_stage(context, STAGE_FRAMES, error));
    if (!device_pointer || fd < 0 || !bytes)
        return vx_fail(error, VMAFX_ERROR_USAGE,
                       "an import needs a descriptor, a size and a place for the pointer");
    return vx_gpu_lane_import(context->gpu, type, fd, bytes, device_pointer, error);
}

Format vx_context_format(const VmafxContext *context)
{
    return context->plan.format;
}

double vx_context_speed(const VmafxContext *context)
{
    struct timespec now = context->ended;
    if (context->stage != STAGE_FINISHED)
        clock_gettime(CLOCK_MONOTONIC, &now);
    const double seconds = (double)(now.tv_sec - context->began.tv_sec) +
                           1e-9 * (double)(now.tv_nsec - context->began.tv_nsec);
    return (double)context->frames_read / seconds;
}
