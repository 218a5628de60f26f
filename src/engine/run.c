/* A context's frames: start, submit, finish. */
#include "engine/run.h"

#include <string.h>

#include "base/text.h"
#include "engine/request/pair.h"
#include "engine/request/suit.h"
#include "engine/state.h"
#include "gpu/backends.h"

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

VmafxStatus vx_run_check_unstarted(const VmafxContext *context, VmafxError *error)
{
    return check_stage(context, STAGE_REQUESTS, error);
}

static VmafxStatus name_sources(VmafxContext *context, const RunSetup *setup, VmafxError *error)
{
    for (int i = 0; i <= setup->inputs; i++) {
        char name[32] = "the reference";
        if (i)
            vx_format(name, sizeof name, "distorted input %d", setup->numbers[i - 1]);
        const char *file = setup->facts[i].file;
        context->names[i] = vx_arena_string(&context->plan.arena, file ? file : name);
        if (!context->names[i])
            return vx_out_of_memory(error);
    }
    return VMAFX_OK;
}

static VmafxStatus begin(VmafxContext *context, const RunSetup *setup, VmafxError *error)
{
    const VmafxConfig *config = &context->config;
    const VmafxFormat format = vx_shown_format(setup->videos[!setup->videos[0]]);
    PlanSetup wanted = {.facts = setup->facts,
                        .spelling = setup->spelling,
                        .inputs = setup->inputs,
                        .numbers = config->inputs > 1 ? setup->numbers : NULL,
                        .scale = setup->scale,
                        .as_given = setup->as_given,
                        .signs = setup->signs,
                        .signs_unselected = setup->signs_unselected,
                        .threads = (int)config->threads,
                        .one_frame = setup->frame_count == 1 && !setup->is_excerpt,
                        .isa = vx_best_isa(config->cpu_mask),
                        .parts_wanted =
                            vx_parts_wanted(&format, (int)config->threads, setup->frame_count)};
    for (int i = 0; i <= wanted.inputs; i++)
        wanted.videos[i] = setup->videos[i];
    for (int i = 0; i < wanted.inputs; i++) {
        wanted.targets[i] = setup->targets[i];
        context->ledger.books[i] = &context->books[setup->numbers[i]];
    }
    for (int i = !wanted.videos[0]; i <= wanted.inputs; i++)
        VX_TRY(vx_video_check(wanted.videos[i], error));
    VX_TRY(vx_requests_suit(&context->suited, &context->requests, &wanted, &setup->screen, error));
    VX_TRY(vx_plan_make(&context->plan, &context->suited, &wanted, &context->warnings, error));
    VX_TRY(name_sources(context, setup, error));
    for (int i = 0; i < wanted.inputs; i++)
        VX_TRY(vx_book_open(context->ledger.books[i], i, &context->plan, &context->suited, error));
    const DeviceWish wish = {config,
                             &context->environment,
                             &context->warnings,
                             setup->frame_count,
                             setup->decoding_seconds,
                             setup->insists_on_gpu};
    VX_TRY(vx_devices_open(&context->devices, &context->plan, &wish, error));
    return vx_crew_open(&context->crew, &context->plan, (int)config->threads, error);
}

static void stop_working(VmafxContext *context)
{
    vx_lane_close(context->lane);
    vx_crew_close(context->crew);
    context->lane = NULL;
    context->crew = NULL;
}

void vx_run_withdraw(VmafxContext *context)
{
    stop_working(context);
    vx_devices_close(&context->devices, NULL);
    vx_plan_free(&context->plan);
    vx_requests_free(&context->suited);
}

/* The context can then be started again, as with another format. */
static VmafxStatus undo_start(VmafxContext *context, VmafxStatus status)
{
    vx_run_withdraw(context);
    context->stage = STAGE_REQUESTS;
    context->began = 0;
    return status;
}

void vx_run_warm_up(VmafxContext *context, bool is_long)
{
    if (context->stage == STAGE_REQUESTS)
        vx_warm_up(&context->warm_up, &context->config, is_long);
}

VmafxStatus vx_run_begin(VmafxContext *context, const RunSetup *setup, Run *run, VmafxError *error)
{
    VX_TRY(vx_record_what_ran(context, error));
    vx_run_withdraw(context);
    context->earlier_rows += atomic_exchange(&context->ledger.rows, 0);
    const VmafxStatus status = begin(context, setup, error);
    vx_end_warm_up(&context->warm_up);
    if (status != VMAFX_OK) {
        vx_run_withdraw(context);
        return status;
    }
    if (context->stage == STAGE_REQUESTS)
        context->began = vx_seconds();
    context->stage = STAGE_FRAMES;
    *run =
        (Run){&context->suited, &context->plan, &context->devices, context->crew, &context->ledger};
    return VMAFX_OK;
}

VmafxStatus vx_run_open_lane(VmafxContext *context, LaneShape shape, Lane **lane, VmafxError *error)
{
    const LaneSetup setup = {.plan = &context->plan,
                             .crew = context->crew,
                             .devices = &context->devices,
                             .names = context->names,
                             .threads = (int)context->config.threads,
                             .subsample = context->config.subsample,
                             .check_range = !context->config.lenient,
                             .shape = shape};
    const VmafxStatus status = vx_lane_open(lane, &setup, error);
    /* The speed in logs leaves the start-up out. The first lane is opened before any other. */
    if (!context->had_lane) {
        context->had_lane = true;
        context->began = vx_seconds();
    }
    return status;
}

VmafxStatus vx_run_give_up_gpu(VmafxContext *context, const VmafxError *cause, VmafxError *error)
{
    if (!context->devices.automatic) {
        VmafxError failure = *cause;
        const VmafxStatus status = vx_gpu_final_status(cause->status, &failure);
        return vx_fail(error, status, "%s", failure.message);
    }
    vx_warn(&context->warnings, VX_WHOLE_RUN, "gpu_unusable", "%s", cause->message);
    vx_devices_close(&context->devices, &context->plan);
    return VMAFX_OK;
}

/* The lane for the caller's frames, of which as many are in flight as the memory cap allows. */
static VmafxStatus open_own_lane(VmafxContext *context, uint64_t frame_count, int *in_flight,
                                 VmafxError *error)
{
    const VmafxConfig *config = &context->config;
    const Plan *plan = &context->plan;
    for (;;) {
        LaneShape shape = {
            vx_frames_wanted(plan, &context->devices, (int)config->threads, frame_count),
            .helps = !config->threads};
        while (config->memory && shape.in_flight > 1 &&
               vx_lane_bytes(plan, &context->devices, shape.in_flight, UINT64_MAX) > config->memory)
            shape.in_flight--;
        *in_flight = shape.in_flight;
        VmafxError cause;
        if (vx_run_open_lane(context, shape, &context->lane, &cause) == VMAFX_OK)
            break;
        vx_lane_close(context->lane);
        context->lane = NULL;
        VX_TRY(vx_run_give_up_gpu(context, &cause, error));
    }
    context->ledger.any_order =
        config->lenient && !plan->history && !plan->frames_before && !plan->frames_after;
    context->span = (Span){.ledger = &context->ledger, .open = true};
    vx_lane_begin(context->lane, &context->span);
    return VMAFX_OK;
}

/* For submitted frames, all inputs run together. */
static VmafxStatus take_all_inputs(const VmafxContext *context, RunSetup *setup, VmafxError *error)
{
    VX_TRY(check_stage(context, STAGE_REQUESTS, error));
    setup->spelling = VMAFX_SPELL_KEYWORD;
    setup->inputs = (int)context->config.inputs;
    if (setup->inputs > VMAFX_MAX_INPUTS)
        return vx_fail(error, VMAFX_ERROR_USAGE,
                       "%d distorted inputs are too many unless they are files; the most is %d",
                       setup->inputs, VMAFX_MAX_INPUTS);
    for (int i = 0; i < setup->inputs; i++)
        setup->numbers[i] = i;
    return VMAFX_OK;
}

static VmafxStatus start(VmafxContext *context, const RunSetup *setup, VmafxNeeds *needs,
                         VmafxError *error)
{
    Run run;
    int in_flight;
    VX_TRY(vx_run_begin(context, setup, &run, error));
    const VmafxStatus status = open_own_lane(context, setup->frame_count, &in_flight, error);
    if (status != VMAFX_OK)
        return undo_start(context, status);
    const Plan *plan = run.plan;
    VmafxNeeds result = VMAFX_INIT(VmafxNeeds, .reference_planes = plan->sources[0].planes,
                                   .frames_before = (unsigned)plan->frames_before,
                                   .frames_after = (unsigned)plan->frames_after,
                                   .frames_held = (unsigned)(in_flight + plan->history),
                                   .on_device = run.devices->count > 0);
    for (int i = 1; i <= plan->inputs; i++)
        result.distorted_planes |= plan->sources[i].planes;
    if (needs)
        vx_give_struct(needs, &result, sizeof result);
    return VMAFX_OK;
}

VmafxStatus vmafx_start(VmafxContext *context, const VmafxFormat *format, uint64_t frame_count,
                        VmafxNeeds *needs, VmafxError *error)
{
    RunSetup setup = {.as_given = true, .frame_count = frame_count};
    VX_TRY(take_all_inputs(context, &setup, error));
    if (!format)
        return vx_fail(error, VMAFX_ERROR_USAGE, "the format is NULL");
    if (format->chroma == VMAFX_CHROMA_411)
        return vx_fail(error, VMAFX_ERROR_USAGE, "4:1:1 video needs vmafx_start_videos");
    const Format measured =
        vx_format_of((int)format->width, (int)format->height, (int)format->depth, format->chroma);
    const VmafxVideo video = {.format = *format,
                              .chroma_width = (unsigned)measured.width[1],
                              .chroma_height = (unsigned)measured.height[1]};
    for (unsigned i = 0; i <= context->config.inputs; i++)
        setup.videos[i] = &video;
    return start(context, &setup, needs, error);
}

/* Callers leave out the chroma that they do not want scored, so none is made up for them. */
static bool is_luma_alone(const RunSetup *setup)
{
    const VmafxFormat *first = NULL;
    for (int i = !setup->videos[0]; i <= setup->inputs; i++) {
        const VmafxVideo *video = setup->videos[i];
        first = first ? first : &video->format;
        if (memcmp(&video->format, first, sizeof *first) != 0 || video->crop.width ||
            video->orientation)
            return false;
    }
    return first && first->chroma == VMAFX_CHROMA_400;
}

VmafxStatus vmafx_start_videos(VmafxContext *context, const VmafxVideo *reference,
                               const VmafxVideo *const *distorted, uint64_t frame_count,
                               VmafxNeeds *needs, VmafxError *error)
{
    VmafxVideo videos[VX_MAX_SOURCES];
    RunSetup setup = {.frame_count = frame_count};
    VX_TRY(take_all_inputs(context, &setup, error));
    unsigned i = !reference;
    do {
        const VmafxVideo *given = !i ? reference : distorted ? distorted[i - 1] : NULL;
        VX_TRY(vx_take_struct(&videos[i], sizeof *videos, given, error));
        setup.videos[i] = &videos[i];
    } while (++i <= context->config.inputs);
    setup.as_given = is_luma_alone(&setup);
    return start(context, &setup, needs, error);
}

/* A refused structure still lends its frame: every version has had these two fields. */
static VmafxStatus take_frame(VmafxFrame *frame, const VmafxFrame *given, VmafxError *error)
{
    if (vx_take_struct(frame, sizeof *frame, given, error) == VMAFX_OK)
        return VMAFX_OK;
    *frame = (VmafxFrame){.release = given->release, .user = given->user};
    return VMAFX_ERROR_USAGE;
}

VmafxStatus vmafx_submit(VmafxContext *context, uint32_t index, const VmafxFrame *reference,
                         const VmafxFrame *const *distorted, VmafxError *error)
{
    VmafxFrame frames[VX_MAX_SOURCES];
    const int count = 1 + (context ? (int)VX_MIN(context->config.inputs, VMAFX_MAX_INPUTS) : 0);
    VmafxStatus status = check_stage(context, STAGE_FRAMES, error);
    if (status == VMAFX_OK && !context->lane)
        status =
            vx_fail(error, VMAFX_ERROR_USAGE, "a call is out of order: files are being scored");
    for (int i = 0; i < count; i++) {
        const VmafxFrame *given = !i ? reference : distorted ? distorted[i - 1] : NULL;
        frames[i] = (VmafxFrame){0};
        if (given && take_frame(&frames[i], given, error) != VMAFX_OK)
            status = VMAFX_ERROR_USAGE;
    }
    if (status == VMAFX_OK)
        return vx_lane_submit(context->lane, index, frames, PURPOSE_SCORE, error);
    vx_frames_release(frames, count);
    return status;
}

VmafxStatus vmafx_wait(VmafxContext *context, VmafxError *error)
{
    if (!context)
        return vx_fail(error, VMAFX_ERROR_USAGE, "the context is NULL");
    if (context->lane)
        return vx_lane_wait(context->lane, error);
    if (error && context->outcome.status != VMAFX_OK)
        *error = context->outcome;
    return context->outcome.status;
}

void vx_run_fail(VmafxContext *context, const VmafxError *cause)
{
    context->outcome = *cause;
}

VmafxStatus vx_run_end(VmafxContext *context, VmafxError *error)
{
    VmafxError *outcome = &context->outcome;
    stop_working(context);
    if (vx_devices_are_lost(&context->devices))
        vx_devices_close(&context->devices, &context->plan);
    if (outcome->status == VMAFX_OK)
        outcome->status = vx_ledger_end(&context->ledger, outcome);
    return vmafx_wait(context, error);
}

VmafxStatus vmafx_finish(VmafxContext *context, VmafxError *error)
{
    if (!context || context->stage == STAGE_FINISHED)
        return vmafx_wait(context, error);
    if (context->lane)
        context->outcome.status = vx_lane_wait(context->lane, &context->outcome);
    vx_run_end(context, NULL);
    context->stage = STAGE_FINISHED;
    return vmafx_wait(context, error);
}

VmafxStatus vmafx_import_memory(VmafxContext *context, VmafxHandleType type, int fd, size_t bytes,
                                void **device_pointer, VmafxError *error)
{
    VX_TRY(check_stage(context, STAGE_FRAMES, error));
    if (!device_pointer || fd < 0 || !bytes)
        return vx_fail(error, VMAFX_ERROR_USAGE,
                       "an import needs a descriptor, a size and a place for the pointer");
    return vx_devices_import(&context->devices, (GpuImport){type, fd, bytes}, device_pointer,
                             error);
}

Format vx_context_format(const VmafxContext *context)
{
    return context->began ? context->books[0].table.format : (Format){0};
}

double vx_context_speed(const VmafxContext *context)
{
    const double rows = (double)(context->earlier_rows + context->ledger.rows);
    return rows ? rows / (context->ledger.latest - context->began) : 0;
}
