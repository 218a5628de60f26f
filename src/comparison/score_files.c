/* From files to scores. */
#include <inttypes.h>

#include "comparison/align.h"
#include "comparison/checks.h"
#include "comparison/decoders.h"
#include "comparison/provenance.h"
#include "comparison/schedule.h"

/* The number of frames that will be scored, as far as the inputs tell; else 0. */
static uint64_t expected_frames(const Comparison *comparison)
{
    const VmafxFiles *files = &comparison->files;
    /* Of the reference, and of the longest distorted input. */
    uint64_t counts[2] = {comparison->reference ? 0 : UINT64_MAX};
    for (const Input *input = comparison->inputs; input < comparison->end; input++) {
        const uint64_t count = input->media.frame_count;
        const uint64_t left = count ? count - VX_MIN(count, input->skip) : UINT64_MAX;
        const bool distorted = input != comparison->reference;
        counts[distorted] = VX_MAX(counts[distorted], left);
    }
    uint64_t end = VX_MIN(counts[0], counts[1]);
    if (files->frame_limit)
        end = VX_MIN(end, files->frame_limit);
    if (files->end_frame)
        end = VX_MIN(end, files->end_frame);
    return end == UINT64_MAX ? 0 : end - VX_MIN(end, files->first_frame);
}

static VmafxStatus begin(Comparison *comparison, VmafxError *error)
{
    comparison->total = expected_frames(comparison);
    RunSetup setup = {.scale = comparison->scale,
                      .signs = comparison->align != ALIGN_OFF,
                      .frame_count = comparison->total,
                      .decoding_seconds = vx_hardware_saving(comparison)};
    setup.insists_on_gpu = comparison->decoder == DECODER_HARDWARE && setup.decoding_seconds;
    for (const Input *input = comparison->inputs; input < comparison->end; input++) {
        setup.videos[vx_source_of(input)] = &input->media.video;
        VX_TRY(
            vx_context_name_source(comparison->context, input->number, input->media.name, error));
    }
    const VmafxStatus status = vx_run_begin(comparison->context, &setup, &comparison->run, error);
    if (status == VMAFX_ERROR_FRAME)
        vx_prefix_error(error, "\"%s\"", comparison->inputs[0].media.name);
    return status;
}

/* A pass of its own, which gives each input its path. */
static VmafxStatus align_ahead(Comparison *comparison, VmafxError *error)
{
    Alignment *alignment;
    VmafxStatus status = vx_align_begin(&alignment, comparison, 0, error);
    if (status == VMAFX_OK)
        status = vx_schedule(comparison, PURPOSE_SIGN, 0, UINT32_MAX, vx_align_is_done(alignment),
                             error);
    if (status == VMAFX_OK)
        status = vx_align_end(alignment, error);
    vx_align_free(alignment);
    for (Input *input = comparison->inputs; input < comparison->end; input++)
        input->findings = (Findings){.fallback = input->findings.fallback};
    return status;
}

static VmafxStatus refuse_unscored(const Comparison *comparison, const Input *input,
                                   VmafxError *error)
{
    const unsigned subsample = vx_context_config(comparison->context)->subsample;
    const Input *ended = input->findings.ended ? input : comparison->inputs;
    if (vx_frames_compared(comparison, input)) {
        if (comparison->run.ledger->books[input->number].table.frames_scored)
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
    VX_TRY(vx_choose_decoders(comparison, error));
    if (comparison->align == ALIGN_AUTO)
        VX_TRY(align_ahead(comparison, error));
    vx_check_descriptions(comparison);
    if (comparison->align == ALIGN_CHECK)
        VX_TRY(vx_align_begin(check, comparison, first, error));
    if (first < end)
        VX_TRY(vx_schedule(comparison, PURPOSE_SCORE, first, end, &never, error));
    return vx_check_decoders(comparison, error);
}

static VmafxStatus run(Comparison *comparison, Alignment **check, VmafxError *error)
{
    VX_TRY(begin(comparison, error));
    VmafxStatus status = score(comparison, check, error);
    /* Ctrl-C also ends the writer of a pipe, in the middle of a frame. */
    if (status != VMAFX_OK && vx_streams_check(&comparison->streams, error) != VMAFX_OK)
        status = VMAFX_ERROR_CANCELLED;
    if (status != VMAFX_OK && status != VMAFX_ERROR_CANCELLED) {
        vmafx_finish(comparison->context, NULL);
        return status;
    }
    VX_TRY(vmafx_finish(comparison->context, error));
    for (Input *input = comparison->distorted; status == VMAFX_OK && input < comparison->end;
         input++)
        VX_TRY(refuse_unscored(comparison, input, error));
    vx_check_findings(comparison);
    if (status == VMAFX_OK && *check)
        VX_TRY(vx_align_end(*check, error));
    VX_TRY(vx_record_provenance(comparison, error));
    return status;
}

VmafxStatus vmafx_score_files(VmafxContext *context, const VmafxFiles *files, VmafxError *error)
{
    Comparison *comparison;
    Alignment *check = NULL;
    VmafxStatus status = vx_comparison_open(&comparison, context, files, UINT32_MAX, error);
    if (status == VMAFX_OK)
        status = run(comparison, &check, error);
    if (status != VMAFX_OK && comparison && comparison->run.plan)
        vx_context_mark_incomplete(context);
    vx_align_free(check);
    vx_comparison_close(comparison);
    return status;
}
