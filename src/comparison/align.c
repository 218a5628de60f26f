#include "comparison/align.h"

#include <math.h>
#include <stdlib.h>

#include "comparison/clock.h"
#include "comparison/kinship.h"
#include "comparison/matcher.h"
#include "comparison/verdict.h"

enum { SHORTEST_RETIMED_FREEZE = 6 }; /* a converted rate repeats frames by itself */

/* It counts distorted frames by the rows that hold them. */
typedef struct Pairing {
    Trail *reference;
    Trail *distorted;
    int64_t base; /* the offset at which the input is read */
    int64_t first;
    int64_t slack;   /* offsets up to this are none */
    int64_t next;    /* the distorted frame to look at */
    int64_t matched; /* those before this one have been, and not those in a standstill */
    Matcher matcher;
    Freezes freezes;
    Kinship kinship;
    Path path;
    Verdict verdict;
} Pairing;

struct Alignment {
    Comparison *comparison;
    int64_t step; /* from one signed distorted frame to the next */
    int64_t reference_limit;
    atomic_bool strayed;
    atomic_bool done;
    Pairing pairings[VMAFX_MAX_INPUTS];
    Trail trails[]; /* of each rendition */
};

/* Another rate for the same time, which a merely wrong tag would not give. */
static bool is_retimed(const Media *reference, const Media *distorted)
{
    const double reference_rate = vx_ratio_value(reference->video.frame_rate);
    const double distorted_rate = vx_ratio_value(distorted->video.frame_rate);
    if (!reference_rate || !reference->frame_count || !distorted_rate)
        return false;
    const double rates = distorted_rate / reference_rate;
    const double counts = (double)distorted->frame_count / (double)reference->frame_count;
    return fabs(rates - 1) > 0.1 && fabs(counts / rates - 1) < 0.05;
}

/* A held frame shows one of the frames that it is scored against, and that is no offset. */
static void pass_over_holding(Path *path, int64_t slack)
{
    for (size_t i = 0; i < path->length; i++) {
        if (llabs(path->segments[i].offset) > slack)
            return;
    }
    path->length = 1;
    path->segments->offset = 0;
}

static VmafxStatus add_marks(Alignment *alignment, const Row *row, uint64_t sources,
                             VmafxError *error)
{
    const Plan *plan = alignment->comparison->run.plan;
    for (int i = 0; i < plan->rendition_count; i++) {
        const Rendition *rendition = &plan->renditions[i];
        const View *view = rendition->view;
        if (!view->signs || !(sources >> rendition->source & 1))
            continue;
        Mark *mark = vx_trail_extend(&alignment->trails[i], row->index);
        if (!mark)
            return vx_out_of_memory(error);
        const Patches *patches = (const Patches *)(row->sums + view->patches_at);
        mark->taken = row->signed_bits >> rendition->source & 1;
        if (mark->taken)
            vx_sign(&mark->signature, &patches[i - view->first_rendition], view->format.depth);
    }
    return VMAFX_OK;
}

static bool match(const Alignment *alignment, Pairing *pairing, int64_t frame)
{
    const Trail *reference = pairing->reference;
    const Signature *signature = vx_trail_at(pairing->distorted, frame);
    Matcher *matcher = &pairing->matcher;
    if (!signature)
        return true;
    const Signature *candidates[MATCH_STATES];
    for (int i = 0; i < MATCH_STATES; i++) {
        const int64_t index = frame + matcher->centre - MATCH_REACH + i;
        candidates[i] = vx_trail_at(reference, VX_CLAMP(index, pairing->first, reference->end - 1));
    }
    if (!vx_matcher_step(matcher, frame, signature, candidates, reference->end))
        return false;
    const Sighting sighting = {frame, alignment->step, signature,
                               vx_trail_at(reference, frame + vx_matcher_offset(matcher)),
                               matcher->nearest_distance};
    vx_kinship_step(&pairing->kinship, &sighting, reference);
    if (alignment->comparison->settings.align == ALIGN_AUTO)
        vx_matcher_follow(matcher);
    return true;
}

static bool look_at_next(const Alignment *alignment, Pairing *pairing)
{
    const int64_t frame = pairing->next++;
    const Signature *signature = vx_trail_at(pairing->distorted, frame);
    Standstill standstill;
    if (!signature || pairing->reference->end <= pairing->first)
        return true;
    if (!vx_freezes_step(&pairing->freezes, frame, signature, pairing->reference, &standstill))
        return false;
    if (standstill == STANDSTILL_OPEN)
        return true;
    if (standstill == STANDSTILL_FROZEN)
        pairing->matched = frame;
    while (pairing->matched <= frame) {
        if (!match(alignment, pairing, pairing->matched++))
            return false;
    }
    vx_freezes_anchor(&pairing->freezes, frame, signature, pairing->reference,
                      vx_matcher_offset(&pairing->matcher));
    return true;
}

static bool is_within_reach(const Pairing *pairing, bool reference_ended)
{
    const int64_t reach = reference_ended ? -MATCH_REACH : MATCH_REACH;
    return (reference_ended && pairing->freezes.standing) ||
           pairing->next + pairing->matcher.centre + reach <= pairing->reference->end;
}

/* Matches an input's frames as far as the reference's allow. */
static VmafxStatus catch_up(const Alignment *alignment, Pairing *pairing, bool reference_ended,
                            VmafxError *error)
{
    while (pairing->next < pairing->distorted->end && is_within_reach(pairing, reference_ended)) {
        if (!look_at_next(alignment, pairing))
            return vx_out_of_memory(error);
    }
    pairing->distorted->needed_from =
        VX_MAX(pairing->matched, pairing->next - LONGEST_STANDSTILL - 1);
    return VMAFX_OK;
}

static VmafxStatus take_row(void *user, const Row *row, VmafxError *error)
{
    Alignment *alignment = user;
    const int inputs = alignment->comparison->run.plan->inputs;
    const bool reference_ended =
        !(row->source_bits & 1) || row->index >= alignment->reference_limit;
    VX_TRY(add_marks(alignment, row, row->source_bits & ~(uint64_t)reference_ended, error));
    for (int i = 0; i < inputs; i++)
        alignment->pairings[i].reference->needed_from = INT64_MAX;
    bool done = true;
    for (int i = 0; i < inputs; i++) {
        Pairing *pairing = &alignment->pairings[i];
        VX_TRY(catch_up(alignment, pairing, reference_ended, error));
        if (llabs(vx_matcher_offset(&pairing->matcher)) > pairing->slack)
            alignment->strayed = true;
        const bool ended = pairing->distorted->end <= row->index;
        if ((ended && pairing->next == pairing->distorted->end) ||
            (reference_ended && !is_within_reach(pairing, true)))
            continue;
        done = false;
        const int64_t earliest =
            pairing->distorted->needed_from + pairing->matcher.centre - MATCH_STATES;
        pairing->reference->needed_from = VX_MIN(pairing->reference->needed_from, earliest);
    }
    if (done && alignment->comparison->settings.align == ALIGN_AUTO)
        alignment->done = true;
    return VMAFX_OK;
}

static void begin_pairing(Alignment *alignment, const Input *input, int64_t first)
{
    const Comparison *comparison = alignment->comparison;
    const Plan *plan = comparison->run.plan;
    const View *view = plan->first_view[input->place];
    const Rendition *own = vx_rendition_of(plan, view, vx_source_of(input));
    const Path *path = &input->treatment->path;
    Pairing *pairing = &alignment->pairings[input->place];
    first = VX_MAX(first, (int64_t)vx_path_first(path));
    *pairing = (Pairing){&alignment->trails[view->first_rendition],
                         &alignment->trails[own - plan->renditions],
                         .base = path->followed ? path->segments->offset : 0,
                         .first = first,
                         .slack = VX_MAX(vx_held_frames(input), 1) - 1,
                         .next = first,
                         .matched = first};
    *pairing->distorted = (Trail){.first = first, .end = first};
    const bool retimed =
        !vx_is_paced(input->recipe) && is_retimed(&comparison->reference->media, &input->media);
    vx_matcher_init(&pairing->matcher, first, retimed);
    pairing->freezes.shortest = retimed ? SHORTEST_RETIMED_FREEZE : 1 + vx_held_frames(input);
}

VmafxStatus vx_align_begin(Alignment **result, Comparison *comparison, uint64_t first_frame,
                           VmafxError *error)
{
    const Plan *plan = comparison->run.plan;
    Alignment *alignment = *result =
        vx_alloc(sizeof *alignment + (size_t)plan->rendition_count * sizeof(Trail));
    if (!alignment)
        return vx_out_of_memory(error);
    const uint32_t limit = comparison->files.frame_limit;
    alignment->comparison = comparison;
    alignment->step =
        plan->signs_unselected ? 1 : vx_context_config(comparison->context)->subsample;
    alignment->reference_limit = limit ? (int64_t)limit + MATCH_REACH : INT64_MAX;
    for (const Input *input = comparison->distorted; input < comparison->end; input++)
        begin_pairing(alignment, input, (int64_t)first_frame);
    comparison->run.ledger->on_row = take_row;
    comparison->run.ledger->user = alignment;
    return VMAFX_OK;
}

const atomic_bool *vx_align_has_strayed(const Alignment *alignment)
{
    return &alignment->strayed;
}

const atomic_bool *vx_align_is_done(const Alignment *alignment)
{
    return &alignment->done;
}

static int64_t count_inserted(const Path *path)
{
    int64_t count = VX_MAX(-path->segments->offset, 0);
    for (size_t i = 1; i < path->length; i++)
        count += VX_MAX(path->segments[i - 1].offset - path->segments[i].offset, 0);
    return count;
}

/* Where the pictures do not correspond, the matcher's path is made of chance and is given up. */
static Verdict judge(const Alignment *alignment, Pairing *pairing)
{
    const Kinship *kinship = &pairing->kinship;
    Path *path = &pairing->path;
    /* An excerpt may have a slate too, which then lies beside the reference's earlier frames. */
    const bool has_slate = pairing->base && kinship->opened && kinship->opening &&
                           (path->length == 1 || kinship->opening < path->segments[1].start);
    const int64_t inserted =
        count_inserted(path) + (has_slate ? kinship->opening - pairing->first : 0);
    /* A check stays where it began, so drops or repeats that add up carry an input out of reach. */
    const bool may_be_lost = !path->followed && (path->length > 1 || pairing->matcher.retimed);
    Verdict verdict = {.step = alignment->step,
                       .far_offset = vx_kinship_far_offset(kinship, alignment->step)};
    verdict.unrelated = !verdict.far_offset && vx_kinship_is_lacking(kinship, inserted);
    if (path->followed)
        path->segments->start = pairing->base;
    if (verdict.far_offset || verdict.unrelated) {
        path->length = 1;
        path->segments->offset = 0;
        return verdict;
    }
    if (has_slate)
        path->segments->start = kinship->opening;
    /* Under subsampling, an offset is known only from the first signed frame with a partner. */
    Segment *opening = path->segments;
    if (alignment->step > 1 && opening->offset)
        opening->start = VX_ROUND_UP(opening->start - VX_MIN(opening->offset, 0), alignment->step);
    verdict.gap_first = kinship->longest_from;
    verdict.gap_frames = may_be_lost ? 0 : vx_kinship_gap(kinship, inserted);
    verdict.freezes = pairing->freezes.list;
    verdict.freeze_count = pairing->freezes.count;
    return verdict;
}

static void count_in_own_frames(Pairing *pairing)
{
    const int64_t base = pairing->base;
    for (size_t i = 0; i < pairing->path.length; i++) {
        pairing->path.segments[i].start -= base;
        pairing->path.segments[i].offset += base;
    }
    for (size_t i = 0; i < pairing->freezes.count; i++) {
        Freeze *freeze = &pairing->freezes.list[i];
        freeze->first -= base;
        freeze->end -= freeze->end == INT64_MAX ? 0 : base;
    }
    pairing->verdict.gap_first -= base;
    pairing->verdict.far_offset += pairing->verdict.far_offset ? base : 0;
}

VmafxStatus vx_align_end(Alignment *alignment, VmafxError *error)
{
    const Comparison *comparison = alignment->comparison;
    for (int i = 0; i < vx_group_size(comparison); i++) {
        Pairing *pairing = &alignment->pairings[i];
        VX_TRY(catch_up(alignment, pairing, true, error));
        Path *path = &pairing->path;
        path->segments = vx_matcher_path(&pairing->matcher, &path->length);
        if (!path->segments || !vx_freezes_settle(&pairing->freezes, path, alignment->step))
            return vx_out_of_memory(error);
        pass_over_holding(path, pairing->slack);
        path->followed = comparison->settings.align == ALIGN_AUTO;
        pairing->verdict = judge(alignment, pairing);
        count_in_own_frames(pairing);
    }
    return VMAFX_OK;
}

bool vx_align_is_lost(const Alignment *alignment, const Input *input)
{
    const Pairing *pairing = &alignment->pairings[input->place];
    return pairing->verdict.unrelated || pairing->verdict.far_offset ||
           llabs(pairing->path.segments->offset - pairing->base) > MATCH_REACH / 2;
}

bool vx_align_announce(Alignment *alignment)
{
    const Comparison *comparison = alignment->comparison;
    bool changed = false;
    for (Input *input = comparison->distorted; input < comparison->end; input++) {
        Pairing *pairing = &alignment->pairings[input->place];
        const Segment *segment = pairing->path.segments;
        changed |= pairing->path.length > 1 || segment->start || segment->offset != pairing->base;
        vx_free(input->treatment->path.segments);
        input->treatment->path = pairing->path;
        pairing->path = (Path){0};
        vx_announce_verdict(comparison, input, &pairing->verdict);
    }
    return changed;
}

void vx_align_free(Alignment *alignment)
{
    if (!alignment)
        return;
    const Run *run = &alignment->comparison->run;
    run->ledger->on_row = NULL;
    for (int i = 0; i < run->plan->inputs; i++) {
        vx_matcher_free(&alignment->pairings[i].matcher);
        vx_free(alignment->pairings[i].freezes.list);
        vx_free(alignment->pairings[i].path.segments);
    }
    for (int i = 0; i < run->plan->rendition_count; i++)
        vx_free(alignment->trails[i].marks);
    vx_free(alignment);
}
