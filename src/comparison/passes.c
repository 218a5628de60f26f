/*
 * Most pairs keep the offset with which they begin, so they are scored on that guess while the
 * matcher watches. If it objects, the rest is only signed, and the scores are made anew.
 */
#include "comparison/passes.h"

#include "comparison/align.h"
#include "comparison/clock.h"
#include "comparison/schedule.h"
#include "comparison/survey.h"

typedef struct Attempt {
    Alignment *alignment;
    bool scored; /* all that is wanted */
} Attempt;

/* The reference's first frame that any input shows. */
static uint64_t first_shown(const Comparison *comparison)
{
    uint64_t first = UINT32_MAX;
    for (const Input *input = comparison->distorted; input < comparison->end; input++)
        first = VX_MIN(first, vx_path_first(&input->treatment->path));
    return first;
}

uint64_t vx_expected_frames(Comparison *comparison)
{
    const VmafxFiles *files = &comparison->files;
    /* Of the reference, and of the longest distorted input. */
    uint64_t counts[2] = {comparison->reference ? 0 : UINT64_MAX};
    for (Input *input = comparison->inputs; input < comparison->end; input++) {
        const uint64_t count = vx_frames_in(input);
        const Path *path = &input->treatment->path;
        const int64_t offset = path->followed ? path->segments[path->length - 1].offset : 0;
        const uint64_t left =
            count ? (uint64_t)VX_MAX((int64_t)vx_paced_index(input, count) + offset, 0)
                  : UINT64_MAX;
        const bool distorted = input != comparison->reference;
        counts[distorted] = VX_MAX(counts[distorted], left);
    }
    uint64_t end = VX_MIN(counts[0], counts[1]);
    if (files->frame_limit)
        end = VX_MIN(end, files->frame_limit);
    if (files->end_frame)
        end = VX_MIN(end, files->end_frame);
    const uint64_t first = VX_MAX(files->first_frame, first_shown(comparison));
    return end == UINT64_MAX ? 0 : end - VX_MIN(end, first);
}

static void forget_scores(Comparison *comparison)
{
    vx_ledger_clear(comparison->run.ledger);
    comparison->done = 0;
    comparison->total = vx_expected_frames(comparison);
    for (Input *input = comparison->inputs; input < comparison->end; input++)
        input->findings = (Findings){.fallback = input->findings.fallback};
}

/* What is wrong with frames that are not scored is no finding. */
static VmafxStatus sign_from(Comparison *comparison, const Alignment *alignment, uint64_t first,
                             VmafxError *error)
{
    Findings kept[VX_MAX_SOURCES] = {0};
    for (Input *input = comparison->inputs; input < comparison->end; input++)
        kept[input - comparison->inputs] = input->findings;
    VX_TRY(vx_schedule(comparison, PURPOSE_SIGN, first, UINT32_MAX, vx_align_is_done(alignment),
                       error));
    for (Input *input = comparison->inputs; input < comparison->end; input++) {
        kept[input - comparison->inputs].fallback = input->findings.fallback;
        input->findings = kept[input - comparison->inputs];
    }
    return VMAFX_OK;
}

/* Such an input may have stalled for long, and show the rest of the reference after all. */
static bool outlasts_reference(const Comparison *comparison)
{
    for (const Input *input = comparison->distorted; input < comparison->end; input++) {
        if (input->findings.shorter == comparison->reference)
            return true;
    }
    return false;
}

/* A range is paired as in the whole run, so the matcher sees the frames around it too. */
static VmafxStatus make_attempt(Comparison *comparison, uint64_t first, uint64_t end,
                                Attempt *attempt, VmafxError *error)
{
    uint64_t next = first_shown(comparison);
    VX_TRY(vx_align_begin(&attempt->alignment, comparison, next, error));
    attempt->scored = first <= next && next < end;
    if (attempt->scored) {
        const atomic_bool *strayed = vx_align_has_strayed(attempt->alignment);
        comparison->is_watched = true;
        VX_TRY(vx_schedule(comparison, PURPOSE_SCORE, next, end, strayed, error));
        comparison->is_watched = false;
        attempt->scored = !*strayed;
        next = comparison->run.ledger->next_index;
    }
    if (!attempt->scored || end < UINT32_MAX || outlasts_reference(comparison))
        VX_TRY(sign_from(comparison, attempt->alignment, next, error));
    return vx_align_end(attempt->alignment, error);
}

static VmafxStatus find_paths(Comparison *comparison, uint64_t first, uint64_t end,
                              Attempt *attempt, VmafxError *error)
{
    for (;;) {
        VX_TRY(make_attempt(comparison, first, end, attempt, error));
        bool moved = false;
        for (Input *input = comparison->distorted; input < comparison->end; input++) {
            if (vx_align_is_lost(attempt->alignment, input))
                VX_TRY(vx_survey_again(comparison, input, &moved, error));
        }
        if (!moved)
            break;
        vx_align_free(attempt->alignment);
        attempt->alignment = NULL;
        forget_scores(comparison);
    }
    attempt->scored &= !vx_align_announce(attempt->alignment);
    return VMAFX_OK;
}

VmafxStatus vx_score_aligned(Comparison *comparison, uint64_t first, uint64_t end,
                             VmafxError *error)
{
    static const atomic_bool never = false;
    Ledger *ledger = comparison->run.ledger;
    Attempt attempt = {0};
    vx_ledger_hold(ledger);
    const VmafxStatus status = find_paths(comparison, first, end, &attempt, error);
    vx_align_free(attempt.alignment);
    if (!attempt.scored)
        forget_scores(comparison);
    const VmafxStatus told = vx_ledger_release(ledger, status == VMAFX_OK ? error : NULL);
    VX_TRY(status);
    VX_TRY(told);
    first = VX_MAX(first, first_shown(comparison));
    if (!attempt.scored && first < end)
        VX_TRY(vx_schedule(comparison, PURPOSE_SCORE, first, end, &never, error));
    /* That an excerpt ends early has been said. */
    for (Input *input = comparison->distorted; input < comparison->end; input++) {
        if (input->findings.shorter == input && vx_begins_late(input->recipe))
            input->findings.shorter = NULL;
    }
    return VMAFX_OK;
}
