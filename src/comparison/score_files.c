/* From files to scores, in one round for each group of pairs that share the reference. */
#include <inttypes.h>

#include "comparison/align.h"
#include "comparison/checks.h"
#include "comparison/decoders.h"
#include "comparison/moments.h"
#include "comparison/passes.h"
#include "comparison/prepare.h"
#include "comparison/provenance.h"
#include "comparison/schedule.h"
#include "comparison/staff.h"
#include "comparison/timing.h"

static SourceFacts facts_of(const Comparison *comparison, const Input *input)
{
    const Media *file = input->media.source ? input->media.source : &input->media;
    const Colours *flags = &vx_settings_of(comparison, input)->colour;
    return (SourceFacts){.file = input->media.name,
                         .image = file->image,
                         .still = file->image && file->frame_count <= 1,
                         .floating = input->media.floating,
                         .range_assumed = input->media.range_assumed && !flags->range,
                         .coded = vx_is_coded(input)};
}

static VmafxStatus begin(Comparison *comparison, VmafxError *error)
{
    VX_TRY(vx_choose_range(comparison, error));
    comparison->total = vx_expected_frames(comparison);
    RunSetup setup = {.inputs = vx_group_size(comparison),
                      .spelling = comparison->settings.spelling,
                      .screen = comparison->settings.display.screen,
                      .scale = comparison->settings.scale,
                      .signs = comparison->settings.align != ALIGN_OFF ||
                               comparison->settings.segments.kind == SEGMENTS_SHOTS,
                      .signs_unselected = comparison->settings.align == ALIGN_AUTO,
                      .frame_count = comparison->total,
                      .is_excerpt =
                          (comparison->files.first_frame || comparison->files.end_frame) &&
                          comparison->inputs[0].media.frame_count != 1,
                      .decoding_seconds = vx_hardware_saving(comparison)};
    setup.insists_on_gpu =
        comparison->settings.decoder == DECODER_HARDWARE && setup.decoding_seconds;
    for (const Input *input = comparison->inputs; input < comparison->end; input++) {
        setup.videos[vx_source_of(input)] = vx_video_of(input);
        setup.facts[vx_source_of(input)] = facts_of(comparison, input);
    }
    for (const Input *input = comparison->distorted; input < comparison->end; input++) {
        setup.numbers[input->place] = input->number;
        setup.targets[input->place] = &input->recipe->target;
    }
    const VmafxStatus status = vx_run_begin(comparison->context, &setup, &comparison->run, error);
    if (status == VMAFX_ERROR_FRAME)
        vx_prefix_error(error, "\"%s\"", comparison->inputs[0].media.name);
    return status;
}

static bool exceeds_memory(Comparison *comparison)
{
    Staff staff;
    return vx_context_config(comparison->context)->memory &&
           vx_staff(comparison, 0, UINT32_MAX, true, &staff, NULL) == VMAFX_ERROR_MEMORY;
}

/* With as many of the group's inputs as the memory cap can hold. */
static VmafxStatus begin_within_memory(Comparison *comparison, VmafxError *error)
{
    for (;;) {
        VX_TRY(begin(comparison, error));
        VX_TRY(vx_choose_decoders(comparison, error));
        const int size = vx_group_size(comparison);
        if (size == 1 || !vx_can_read_again(comparison) || !exceeds_memory(comparison))
            return VMAFX_OK;
        vx_run_withdraw(comparison->context);
        vx_shrink_group(comparison, size - VX_CEIL_DIV(size, 4));
        Warnings *warnings = vx_context_warnings(comparison->context);
        vx_warnings_address(warnings, warnings->audience, vx_group_size(comparison));
    }
}

static VmafxStatus refuse_unscored(const Comparison *comparison, const Input *input,
                                   VmafxError *error)
{
    const unsigned subsample = vx_context_config(comparison->context)->subsample;
    const Input *ended = input->findings.ended ? input : comparison->inputs;
    if (vx_frames_compared(comparison, input)) {
        if (comparison->run.ledger->books[input->place]->table.frames_scored)
            return VMAFX_OK;
        return vx_fail(
            error, VMAFX_ERROR_FRAME,
            "a subsampling of %u selects no frame of \"%s\": lower it, or widen the range",
            subsample, input->media.name);
    }
    if (!ended->findings.ended)
        return vx_fail(error, VMAFX_ERROR_FRAME, "the limits leave no frame of \"%s\" to score",
                       input->media.name);
    return vx_fail(error, VMAFX_ERROR_FRAME, "no frame to score: \"%s\" has %" PRIu64 " frames%s",
                   ended->media.name, ended->findings.frames,
                   ended->findings.frames ? ", which all lie before the first one asked for"
                                          : ". Check the step that writes it");
}

static VmafxStatus score(Comparison *comparison, Alignment **check, VmafxError *error)
{
    static const atomic_bool never = false;
    const VmafxFiles *files = &comparison->files;
    const Plan *plan = comparison->run.plan;
    const uint32_t first =
        files->first_frame - VX_MIN(files->first_frame, (uint32_t)plan->frames_before);
    uint64_t end = files->frame_limit ? files->frame_limit : UINT32_MAX;
    if (files->end_frame)
        end = VX_MIN(end, (uint64_t)files->end_frame + (uint64_t)plan->frames_after);
    VX_TRY(vx_open_chronicles(comparison, error));
    vx_check_descriptions(comparison);
    comparison->is_watched = comparison->settings.align == ALIGN_CHECK;
    if (comparison->is_watched)
        VX_TRY(vx_align_begin(check, comparison, first, error));
    if (comparison->settings.align == ALIGN_AUTO)
        VX_TRY(vx_score_aligned(comparison, first, end, error));
    else if (first < end)
        VX_TRY(vx_schedule(comparison, PURPOSE_SCORE, first, end, &never, error));
    return vx_check_decoders(comparison, error);
}

static VmafxStatus conclude(Comparison *comparison, Alignment *check, VmafxStatus status,
                            VmafxError *error)
{
    /* Ctrl-C also ends the writer of a pipe, in the middle of a frame. */
    if (status != VMAFX_OK && vx_streams_check(&comparison->streams, error) != VMAFX_OK)
        status = VMAFX_ERROR_CANCELLED;
    if (status != VMAFX_OK && status != VMAFX_ERROR_CANCELLED)
        return status;
    VX_TRY(vx_run_end(comparison->context, error));
    for (Input *input = comparison->distorted; status == VMAFX_OK && input < comparison->end;
         input++)
        VX_TRY(refuse_unscored(comparison, input, error));
    vx_check_findings(comparison);
    if (status == VMAFX_OK && check) {
        VX_TRY(vx_align_end(check, error));
        vx_align_announce(check);
    }
    VX_TRY(vx_close_chronicles(comparison, error));
    VX_TRY(vx_record_provenance(comparison, error));
    return status;
}

static VmafxStatus play_round(Comparison *comparison, VmafxError *error)
{
    comparison->done_before += comparison->done;
    comparison->done = 0;
    VX_TRY(begin_within_memory(comparison, error));
    comparison->total_after = comparison->total * VX_CEIL_DIV(vx_inputs_waiting(comparison),
                                                              (unsigned)vx_group_size(comparison));
    Alignment *check = NULL;
    VmafxStatus status = score(comparison, &check, error);
    status = conclude(comparison, check, status, error);
    vx_align_free(check);
    return status;
}

static VmafxStatus run(Comparison *comparison, VmafxError *error)
{
    VmafxContext *context = comparison->context;
    VX_TRY(vx_run_check_unstarted(context, error));
    VX_TRY(vx_prepare_pairs(comparison, error));
    const VmafxStatus status = vx_for_each_group(comparison, play_round, error);
    if (!comparison->run.plan)
        return status;
    vmafx_finish(context, NULL);
    if (status != VMAFX_OK)
        vx_context_mark_incomplete(context);
    vx_context_keep(context, comparison->recipes, vx_recipes_free);
    comparison->recipes = NULL;
    return status;
}

VmafxStatus vmafx_score_files(VmafxContext *context, const VmafxFiles *files, VmafxError *error)
{
    Comparison *comparison;
    VmafxStatus status = vx_comparison_open(&comparison, context, files, error);
    if (status == VMAFX_OK)
        status = run(comparison, error);
    vx_comparison_close(comparison);
    return status;
}
