#include "comparison/verdict.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/text.h"

enum { LISTED = 4 };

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
        vx_format(text + length, sizeof text - length, ", and %zu times more",
                  verdict->freeze_count - LISTED);
    if (length)
        vx_warn(vx_context_warnings(comparison->context), input->number, "frozen",
                "\"%s\" stands still while the reference moves on: %s. These frames are scored as "
                "shown. If the encode should not freeze, check the step that made it",
                input->media.name, text);
}

static void warn_of_strangers(const Comparison *comparison, const Input *input,
                              const Verdict *verdict)
{
    Warnings *warnings = vx_context_warnings(comparison->context);
    if (verdict->unrelated)
        vx_warn(warnings, input->number, "unrelated",
                "\"%s\" does not show the reference's pictures, so the score means nothing. Check "
                "that it was made from this reference, and is not turned, mirrored or cropped",
                input->media.name);
    else if (verdict->gap_frames)
        vx_warn(warnings, input->number, "unrelated",
                "from frame %" PRId64 " on, %" PRId64 " frames of \"%s\" do not show the "
                "reference's pictures, and are scored all the same. Check whether it was edited",
                verdict->gap_first, verdict->gap_frames, input->media.name);
}

void vx_announce_verdict(const Comparison *comparison, Input *input, const Verdict *verdict)
{
    if (verdict->far_offset)
        vx_warn(vx_context_warnings(comparison->context), input->number, "misaligned",
                "\"%s\" is out of step with the reference: it has an offset of about %+" PRId64
                ". The score is too low: skip that many frames of %s",
                input->media.name, verdict->far_offset,
                verdict->far_offset > 0 ? "the reference" : "it");
    warn_of_path(comparison, input);
    warn_of_freezes(comparison, input, verdict);
    warn_of_strangers(comparison, input, verdict);
}
