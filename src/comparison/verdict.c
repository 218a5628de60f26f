#include "comparison/verdict.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/text.h"
#include "comparison/clock.h"
#include "comparison/matcher.h"

enum { LISTED = 4 };

static size_t describe_change(char *text, size_t size, const Segment *segment, int64_t step)
{
    const int64_t change = segment->offset - segment[-1].offset;
    const int64_t count = llabs(change);
    char place[48] = "at frame";
    if (step > 1)
        vx_format(place, sizeof place, "between frames %" PRId64 " and",
                  VX_MAX(segment->start - step + 1, 0));
    return vx_format(text, size, "%s %" PRId64 ", %" PRId64 " %s %s (offset %+" PRId64 "); ", place,
                     segment->start, count, count == 1 ? "frame is" : "frames are",
                     change > 0 ? "dropped" : "repeated or inserted", segment->offset);
}

/* As the file counts, after the frames that the caller skips. */
static int64_t frame_of(Input *side, const Treatment *treatment, int64_t index)
{
    return (int64_t)vx_paced_frame(side, (uint64_t)index) -
           (treatment->skip - treatment->found_skip);
}

/* A path that is only an offset, and was followed. */
static void tell_of_offset(const Comparison *comparison, Input *input)
{
    const Segment *path = input->treatment->path.segments;
    const int64_t first = (int64_t)vx_path_first(&input->treatment->path);
    const int64_t theirs = frame_of(comparison->reference, &input->recipe->reference, first);
    const int64_t ours = frame_of(input, input->treatment, first - path->offset);
    Warnings *warnings = vx_context_warnings(comparison->context);
    if (comparison->settings.match)
        vx_note(warnings, input->number, "offset",
                "frame %" PRId64 " of \"%s\" shows the reference's frame %" PRId64
                ", so the frames that both have are scored from there",
                ours, input->media.name, theirs);
    else
        vx_warn(warnings, input->number, "misaligned",
                "\"%s\" is out of step with the reference: its frame %" PRId64
                " shows the reference's frame %" PRId64 " (offset %+" PRId64
                "). This was corrected: only the frames that both have are scored",
                input->media.name, ours, theirs, theirs - ours);
}

static void warn_of_path(const Comparison *comparison, const Input *input, int64_t step)
{
    const Segment *path = input->treatment->path.segments;
    char text[600] = "";
    size_t length = 0;
    const int64_t seen = path->start - (step > 1 ? 0 : VX_MIN(path->offset, 0));
    if (path->offset)
        length = vx_format(text, sizeof text,
                           "from frame %" PRId64 " on it has the offset %+" PRId64
                           " (its frame %" PRId64 " shows the reference's frame %" PRId64 "); ",
                           path->start, path->offset, seen, seen + path->offset);
    for (size_t i = 1; i < VX_MIN(input->treatment->path.length, LISTED); i++)
        length += describe_change(text + length, sizeof text - length, &path[i], step);
    if (input->treatment->path.length > LISTED)
        length += vx_format(text + length, sizeof text - length, "more changes follow; ");
    const bool followed = input->treatment->path.followed;
    if (length)
        vx_warn(vx_context_warnings(comparison->context), input->number, "misaligned",
                "\"%s\" is out of step with the reference: %.*s. %s%s", input->media.name,
                (int)length - 2, text,
                followed ? "This was corrected: only the frames that both have are scored"
                         : "The score is too low: use ",
                followed ? "" : vx_spell(&comparison->settings, "align", "auto").text);
}

static void warn_of_freezes(const Comparison *comparison, const Input *input,
                            const Verdict *verdict)
{
    char text[400] = "";
    size_t length = 0;
    for (size_t i = 0; i < VX_MIN(verdict->freeze_count, LISTED); i++) {
        const Freeze *freeze = &verdict->freezes[i];
        const int64_t frames = freeze->end - freeze->first;
        char extent[48] = "until its end";
        if (freeze->end != INT64_MAX)
            vx_format(extent, sizeof extent, "for %" PRId64 " frame%s", frames,
                      frames == 1 ? "" : "s");
        length += vx_format(text + length, sizeof text - length, "%sat frame %" PRId64 " %s",
                            i ? ", " : "", freeze->first, extent);
    }
    if (verdict->freeze_count > LISTED)
        length += vx_format(text + length, sizeof text - length, ", and %zu times more",
                            verdict->freeze_count - LISTED);
    if (length && verdict->step > 1)
        vx_format(text + length, sizeof text - length,
                  " (to within the subsampling of %" PRId64 " frames)", verdict->step);
    if (length)
        vx_warn(vx_context_warnings(comparison->context), input->number, "frozen",
                "\"%s\" stands still while the reference moves on: %s. These frames are scored as "
                "shown. If the encode should not freeze, check the step that made it",
                input->media.name, text);
}

/* Only then may the one lie in a part of the other that the check has not read. */
static bool lengths_differ_much(const Comparison *comparison, const Input *input)
{
    const int64_t ours = (int64_t)input->media.frame_count;
    const int64_t theirs = (int64_t)comparison->reference->media.frame_count;
    return !ours || !theirs || llabs(ours - theirs) >= MATCH_REACH;
}

static void warn_of_strangers(const Comparison *comparison, const Input *input,
                              const Verdict *verdict)
{
    Warnings *warnings = vx_context_warnings(comparison->context);
    char advice[160] = "";
    if (!input->treatment->path.followed && lengths_differ_much(comparison, input))
        vx_format(advice, sizeof advice, ". If it is an excerpt or begins with a slate, use %s",
                  vx_spell(&comparison->settings, "align", "auto").text);
    if (verdict->unrelated)
        vx_warn(warnings, input->number, "unrelated",
                "\"%s\" does not show the reference's pictures, so the score means nothing. Check "
                "that it was made from this reference, and is not turned, mirrored or cropped%s",
                input->media.name, advice);
    else if (verdict->gap_frames)
        vx_warn(warnings, input->number, "unrelated",
                "from frame %" PRId64 " on, %" PRId64 " frames of \"%s\" do not show the "
                "reference's pictures, and are scored all the same. Check whether it was edited",
                verdict->gap_first, verdict->gap_frames, input->media.name);
}

static void warn_of_far_offset(const Comparison *comparison, const Input *input, int64_t offset)
{
    const Settings *settings = &comparison->settings;
    const char *skip = offset > 0 ? "frame_skip_ref" : "frame_skip_dist";
    vx_warn(vx_context_warnings(comparison->context), input->number, "misaligned",
            "\"%s\" is out of step with the reference: it has an offset of about %+" PRId64
            ". The score is too low: use %s",
            input->media.name, offset,
            input->treatment->path.followed ? vx_spell(settings, skip, NULL).text
                                            : vx_spell(settings, "align", "auto").text);
}

void vx_announce_verdict(const Comparison *comparison, Input *input, const Verdict *verdict)
{
    const Recipe *recipe = input->recipe;
    const Path *path = &input->treatment->path;
    if (verdict->far_offset)
        warn_of_far_offset(comparison, input, verdict->far_offset);
    else if (!path->followed || path->length > 1)
        warn_of_path(comparison, input, verdict->step);
    else if (path->segments->offset || recipe->reference.found_skip || recipe->distorted.found_skip)
        tell_of_offset(comparison, input);
    warn_of_freezes(comparison, input, verdict);
    warn_of_strangers(comparison, input, verdict);
}
