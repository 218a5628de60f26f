#include "comparison/cuts.h"

#include "comparison/clock.h"
#include "comparison/track.h"

enum {
    SHORTEST = 8,      /* times the overlap */
    LONGEST = 1 << 14, /* frames; further on, a cut is not looked for */
};

#define MOST_WASTE 0.05 /* of a span's work */
#define ENTRY_FRAMES 2  /* an entry is coded whole, so it costs as much as that many frames */

static bool has_ended(const Input *input, uint64_t frame)
{
    return input->media.frame_count && frame >= input->media.frame_count;
}

double vx_waste_at(Comparison *comparison, uint64_t cut)
{
    double seconds = 0;
    for (Input *input = comparison->inputs; input < comparison->end; input++) {
        Media *media = &input->media;
        const uint64_t frame = vx_file_frame(input, cut);
        if (vx_is_coded(input) && !has_ended(input, frame))
            seconds += media->frame_seconds * (double)(frame - vx_media_entry_until(media, frame) +
                                                       (media->predicted ? ENTRY_FRAMES : 1));
    }
    return seconds;
}

/* The input's first entry from `index` on, by the reference's count. Drops and repeats on the way
 * make it inexact, which only wastes some frames. */
static uint64_t entry_from(Input *input, uint64_t index)
{
    const uint64_t frame = vx_file_frame(input, index);
    const uint64_t entry = vx_media_entry_from(&input->media, frame);
    return entry == VX_NO_ENTRY
               ? VX_NO_CUT
               : index + vx_paced_index(input, entry) - vx_paced_index(input, frame);
}

/* Whether an input's last GOP has begun, and is too costly for any cut in it. Knowing that saves
 * indexing the other inputs, which may mean reading them. */
static bool forbids_cuts(const Comparison *comparison, Input *input, uint64_t from,
                         double frame_seconds)
{
    const uint64_t expected = comparison->files.first_frame + comparison->total;
    return input->media.frame_seconds > MOST_WASTE * frame_seconds &&
           !has_ended(input, vx_file_frame(input, VX_MAX(expected, 1) - 1)) &&
           entry_from(input, from + 1) == VX_NO_CUT;
}

uint64_t vx_next_cut(Comparison *comparison, uint64_t from, uint64_t length, uint64_t end)
{
    const Run *run = &comparison->run;
    const uint64_t overlap = vx_overlap(run->plan);
    double frame_seconds = run->devices->count ? 0 : vx_plan_frame_seconds(run->plan, false);
    for (const Input *input = comparison->inputs; input < comparison->end; input++) {
        if (!input->media.stream->seekable)
            return VX_NO_CUT;
        frame_seconds += input->media.frame_seconds;
    }
    if (from + VX_MAX(length, SHORTEST * overlap) >= end)
        return VX_NO_CUT;
    for (Input *input = comparison->inputs; input < comparison->end; input++) {
        if (forbids_cuts(comparison, input, from, frame_seconds))
            return VX_NO_CUT;
    }
    for (length = VX_MAX(length, SHORTEST * overlap); length <= LONGEST; length += length / 4) {
        uint64_t best = VX_NO_CUT;
        for (Input *input = comparison->inputs; input < comparison->end; input++) {
            const uint64_t cut = from + length < end ? entry_from(input, from + length) : VX_NO_CUT;
            if (cut < best && cut + 2 * overlap < end &&
                !has_ended(comparison->inputs, vx_file_frame(comparison->inputs, cut)) &&
                vx_waste_at(comparison, cut) <= MOST_WASTE * frame_seconds * (double)(cut - from))
                best = cut;
        }
        if (best != VX_NO_CUT)
            return best;
    }
    return VX_NO_CUT;
}

int vx_count_spans(Comparison *comparison, uint64_t first, uint64_t end, int most)
{
    enum { SAMPLE = 4 };
    const uint64_t expected = comparison->files.first_frame + comparison->total;
    uint64_t cut = first;
    int count = 1;
    for (; count < most && (cut = vx_next_cut(comparison, cut, 0, end)) != VX_NO_CUT; count++) {
        /* Looking at every entry would hold up the start. */
        if (count == SAMPLE)
            return expected > cut
                       ? (int)VX_MIN(SAMPLE * (expected - first) / (cut - first), (uint64_t)most)
                       : most;
    }
    return count;
}
