#include "comparison/align.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "comparison/matcher.h"

typedef struct Mark {
    Signature signature;
    bool taken; /* subsampling leaves some frames unread */
} Mark;

/* The marks of one rendition's frames from `first` until before `end`. */
typedef struct Trail {
    Mark *marks;
    size_t capacity;
    int64_t first;
    int64_t end;
    int64_t needed_from;
} Trail;

typedef struct Pairing {
    Trail *reference;
    Trail *distorted;
    int64_t next; /* the distorted frame to match */
    Matcher matcher;
} Pairing;

struct Alignment {
    Comparison *comparison;
    int64_t first;
    int64_t reference_limit;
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

static Mark *extend(Trail *trail)
{
    const int64_t spent = VX_MIN(trail->needed_from, trail->end) - trail->first;
    if (spent > MATCH_STATES && 2 * spent > trail->end - trail->first) {
        trail->first += spent;
        memmove(trail->marks, trail->marks + spent,
                (size_t)(trail->end - trail->first) * sizeof(Mark));
    }
    const size_t count = (size_t)(trail->end - trail->first);
    if (!vx_reserve(&trail->marks, &trail->capacity, count, sizeof(Mark)))
        return NULL;
    trail->end++;
    return &trail->marks[count];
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
        Mark *mark = extend(&alignment->trails[i]);
        if (!mark)
            return vx_out_of_memory(error);
        const Patches *patches = (const Patches *)(row->sums + view->patches_at);
        mark->taken = row->signed_bits >> rendition->source & 1;
        if (mark->taken)
            vx_sign(&mark->signature, &patches[i - view->first_rendition], view->format.depth);
    }
    return VMAFX_OK;
}

static const Signature *signature_at(const Trail *trail, int64_t index)
{
    if (index < trail->first || index >= trail->end || !trail->marks[index - trail->first].taken)
        return NULL;
    return &trail->marks[index - trail->first].signature;
}

static bool match_next(const Alignment *alignment, Pairing *pairing)
{
    const Trail *reference = pairing->reference;
    const int64_t frame = pairing->next++;
    const Signature *signature = signature_at(pairing->distorted, frame);
    if (!signature || reference->end == alignment->first)
        return true;
    const Signature *candidates[MATCH_STATES];
    for (int i = 0; i < MATCH_STATES; i++) {
        const int64_t index = frame + pairing->matcher.centre - MATCH_REACH + i;
        candidates[i] =
            signature_at(reference, VX_CLAMP(index, alignment->first, reference->end - 1));
    }
    return vx_matcher_step(&pairing->matcher, frame, signature, candidates, reference->end);
}

static bool is_within_reach(const Pairing *pairing, bool reference_ended)
{
    const int64_t reach = reference_ended ? -MATCH_REACH : MATCH_REACH;
    return pairing->next + pairing->matcher.centre + reach <= pairing->reference->end;
}

/* Matches an input's frames as far as the reference's allow. */
static VmafxStatus catch_up(const Alignment *alignment, Pairing *pairing, bool reference_ended,
                            VmafxError *error)
{
    while (pairing->next < pairing->distorted->end && is_within_reach(pairing, reference_ended)) {
        if (!match_next(alignment, pairing))
            return vx_out_of_memory(error);
        if (alignment->comparison->settings.align == ALIGN_AUTO)
            vx_matcher_follow(&pairing->matcher);
    }
    pairing->distorted->needed_from = pairing->next;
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
        const bool ended = pairing->distorted->end <= row->index;
        if ((ended && pairing->next == pairing->distorted->end) ||
            (reference_ended && !is_within_reach(pairing, true)))
            continue;
        done = false;
        const int64_t earliest = pairing->next + pairing->matcher.centre - MATCH_STATES;
        pairing->reference->needed_from = VX_MIN(pairing->reference->needed_from, earliest);
    }
    if (done && alignment->comparison->settings.align == ALIGN_AUTO)
        alignment->done = true;
    return VMAFX_OK;
}

VmafxStatus vx_align_begin(Alignment **result, Comparison *comparison, uint64_t first_frame,
                           VmafxError *error)
{
    const Plan *plan = comparison->run.plan;
    Alignment *alignment = *result =
        vx_alloc(sizeof *alignment + (size_t)plan->rendition_count * sizeof(Trail));
    if (!alignment)
        return vx_out_of_memory(error);
    const int64_t first = alignment->first = (int64_t)first_frame;
    const uint32_t limit = comparison->files.frame_limit;
    alignment->comparison = comparison;
    alignment->reference_limit = limit ? (int64_t)limit + MATCH_REACH : INT64_MAX;
    for (int i = 0; i < plan->rendition_count; i++)
        alignment->trails[i] = (Trail){.first = first, .end = first};
    for (const Input *input = comparison->distorted; input < comparison->end; input++) {
        const View *view = plan->first_view[input->place];
        const Rendition *own = vx_rendition_of(plan, view, vx_source_of(input));
        Pairing *pairing = &alignment->pairings[input->place];
        *pairing = (Pairing){&alignment->trails[view->first_rendition],
                             &alignment->trails[own - plan->renditions], .next = first};
        vx_matcher_init(&pairing->matcher, first,
                        is_retimed(&comparison->reference->media, &input->media));
    }
    comparison->run.ledger->on_row = take_row;
    comparison->run.ledger->user = alignment;
    return VMAFX_OK;
}

const atomic_bool *vx_align_is_done(const Alignment *alignment)
{
    return &alignment->done;
}

static size_t describe_change(char *text, size_t size, const Segment *segment, int64_t before)
{
    const int64_t change = segment->offset - before;
    const int64_t count = llabs(change);
    return vx_format(text, size, "at frame %" PRId64 ", %" PRId64 " %s %s (offset %+" PRId64 "); ",
                     segment->start, count, count == 1 ? "frame is" : "frames are",
                     change > 0 ? "dropped" : "repeated or inserted", segment->offset);
}

static void warn_of_path(const Comparison *comparison, const Input *input)
{
    enum { LISTED = 4 };
    const Segment *path = input->treatment->path.segments;
    char text[600] = "";
    size_t length = 0;
    if (path->offset)
        length = vx_format(text, sizeof text,
                           "from frame %" PRId64 " on it has the offset %+" PRId64
                           " (its frame %" PRId64 " shows the reference's frame %" PRId64 "); ",
                           path->start, path->offset, path->start + VX_MAX(-path->offset, 0),
                           path->start + VX_MAX(path->offset, 0));
    for (size_t i = 1; i < VX_MIN(input->treatment->path.length, LISTED); i++)
        length +=
            describe_change(text + length, sizeof text - length, &path[i], path[i - 1].offset);
    if (input->treatment->path.length > LISTED)
        length += vx_format(text + length, sizeof text - length, "more changes follow; ");
    if (length)
        vx_warn(vx_context_warnings(comparison->context), input->number, "misaligned",
                "\"%s\" is out of step with the reference: %.*s. %s", input->media.name,
                (int)length - 2, text,
                comparison->settings.align == ALIGN_AUTO
                    ? "This was corrected: only the frames that both have are scored"
                    : "The score is too low: use --align auto");
}

VmafxStatus vx_align_end(Alignment *alignment, VmafxError *error)
{
    Comparison *comparison = alignment->comparison;
    for (Input *input = comparison->distorted; input < comparison->end; input++) {
        Pairing *pairing = &alignment->pairings[input->place];
        VX_TRY(catch_up(alignment, pairing, true, error));
        Path *path = &input->treatment->path;
        path->segments = vx_matcher_path(&pairing->matcher, &path->length);
        if (!path->segments)
            return vx_out_of_memory(error);
        path->followed = comparison->settings.align == ALIGN_AUTO;
        warn_of_path(comparison, input);
    }
    return VMAFX_OK;
}

void vx_align_free(Alignment *alignment)
{
    if (!alignment)
        return;
    const Run *run = &alignment->comparison->run;
    run->ledger->on_row = NULL;
    for (int i = 0; i < run->plan->inputs; i++)
        vx_matcher_free(&alignment->pairings[i].matcher);
    for (int i = 0; i < run->plan->rendition_count; i++)
        vx_free(alignment->trails[i].marks);
    vx_free(alignment);
}
