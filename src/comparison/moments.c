#include "comparison/moments.h"

#include <math.h>

#include "comparison/checks.h"
#include "comparison/clock.h"
#include "comparison/timing.h"

static Book *book_of(const Comparison *comparison, const Input *input)
{
    return comparison->run.ledger->books[input->place];
}

VmafxStatus vx_open_chronicles(Comparison *comparison, VmafxError *error)
{
    const Settings *settings = &comparison->settings;
    if (settings->segments.kind == SEGMENTS_TIMED)
        VX_TRY(vx_need_clock(settings, comparison->inputs, "segments", error));
    for (const Input *input = comparison->distorted; input < comparison->end; input++) {
        const Media *media = &input->media;
        if (settings->segments.kind == SEGMENTS_KEYFRAMES &&
            (!vx_is_coded(input) || media->source || media->stream->is_sequence))
            return vx_fail(error, VMAFX_ERROR_USAGE,
                           "\"%s\" has no key frames%s: use %s, or a length such as 2s",
                           media->name, media->source ? " once it is filtered" : "",
                           vx_spell(settings, "segments", "shots").text);
        book_of(comparison, input)->table.chronicle.base = comparison->files.first_frame;
    }
    return VMAFX_OK;
}

VmafxStatus vx_note_moments(Comparison *comparison, const Track *tracks, uint64_t index,
                            VmafxError *error)
{
    bool room = true;
    vx_lock(&comparison->run.ledger->lock);
    for (const Input *input = comparison->distorted; room && input < comparison->end; input++) {
        const Track *track = &tracks[input - comparison->inputs];
        if (!track->coding.type)
            continue;
        Moment *moment = vx_chronicle_reach(&book_of(comparison, input)->table.chronicle, index);
        if ((room = moment != NULL))
            *moment = (Moment){.bytes = track->coding.bytes, track->coding.type, moment->cut};
    }
    vx_unlock(&comparison->run.ledger->lock);
    return room ? VMAFX_OK : vx_out_of_memory(error);
}

/* The index past the reference's last frame, or past the range; 0 if it is unknown. */
static uint64_t end_of_selection(const Comparison *comparison, const Input *input, uint64_t reached)
{
    const VmafxFiles *files = &comparison->files;
    const Input *leader = comparison->reference ? comparison->reference : input;
    const Findings findings = vx_findings_in_pair(comparison, leader, input);
    const uint64_t limit = VX_MIN(files->frame_limit ? files->frame_limit : UINT32_MAX,
                                  files->end_frame ? files->end_frame : UINT32_MAX);
    if (reached >= limit)
        return limit;
    if (findings.ended)
        return VX_MIN(vx_paced_index(leader, findings.frames), limit);
    /* It went on when the other side ended, so its stated length has to do. */
    const uint64_t stated = vx_frames_in(leader);
    return stated ? VX_CLAMP(vx_paced_index(leader, stated), reached + 1, limit) : 0;
}

static uint64_t frames_selected(const Comparison *comparison, const Input *input, uint64_t reached)
{
    const uint64_t step = vx_context_config(comparison->context)->subsample;
    const uint64_t first = comparison->files.first_frame;
    const uint64_t end = end_of_selection(comparison, input, reached);
    const uint64_t before_excerpt = first ? 0 : input->recipe->reference.found_skip;
    return end > first ? VX_CEIL_DIV(end, step) - VX_CEIL_DIV(first, step) + before_excerpt / step
                       : 0;
}

static bool begins_segment(const Segmenting *segments, const Moment *moment, double origin)
{
    if (segments->kind != SEGMENTS_TIMED)
        return segments->kind == SEGMENTS_SHOTS ? moment->cut : moment->type == 'K';
    const double rounding = 1e-6;
    const double length = (double)segments->length.nanoseconds / VX_NANOSECONDS;
    return floor((moment->start - origin + rounding) / length) !=
           floor((moment[-1].start - origin + rounding) / length);
}

static bool close_chronicle(const Comparison *comparison, const Input *input)
{
    const Segmenting *segments = &comparison->settings.segments;
    const Input *leader = comparison->reference ? comparison->reference : input;
    const uint32_t range_end = comparison->files.end_frame;
    Book *book = book_of(comparison, input);
    Chronicle *chronicle = &book->table.chronicle;
    const uint64_t first = VX_MAX(chronicle->base, vx_path_first(&input->treatment->path));
    const uint64_t end = VX_MIN(book->last_frame + 1ULL, range_end ? range_end : UINT32_MAX);
    if (!book->table.frames_scored || end <= first)
        return true;
    if (!vx_chronicle_reach(chronicle, end))
        return false;
    chronicle->first_frame = (uint32_t)first;
    chronicle->end_frame = end;
    chronicle->frames_selected = frames_selected(comparison, input, end);
    const bool uncoded = !vx_is_coded(input) && vx_has_clock(input);
    const double plain_bytes =
        uncoded ? input->media.bit_rate / 8 / vx_ratio_value(vx_video_of(input)->frame_rate) : 0;
    const double origin = vx_time_of_index(leader, 0);
    for (uint64_t frame = first; frame <= end; frame++) {
        Moment *moment = &chronicle->moments[frame - chronicle->base];
        moment->start = vx_time_of_index(leader, frame);
        moment->bytes = uncoded ? (uint32_t)llround(plain_bytes) : moment->bytes;
        if (segments->kind && frame < end &&
            (frame == first || begins_segment(segments, moment, origin)) &&
            !vx_chronicle_add_segment(chronicle, (uint32_t)frame))
            return false;
    }
    return true;
}

VmafxStatus vx_close_chronicles(Comparison *comparison, VmafxError *error)
{
    for (const Input *input = comparison->distorted; input < comparison->end; input++) {
        if (!close_chronicle(comparison, input))
            return vx_out_of_memory(error);
    }
    return VMAFX_OK;
}
