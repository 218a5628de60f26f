#include "comparison/freezes.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"

/* bench/alignment.py measures the effect of these. */
#define NOISE 0.4F        /* in 8-bit steps */
#define LEAST_MOTION 2.5F /* the same: encoders leave less than this uncoded for long */
#define ALIKE 2.0F        /* times the misfit: an encoder goes on refining a frozen picture */
#define MOVED_ON 6.0F     /* times the misfit */
#define CLEARLY 2.0F
#define RELATED (0.5F * SIGNATURE_ENERGY)

enum { LOOK_AROUND = 32 };

static bool add(Freezes *freezes, size_t place, Freeze freeze)
{
    if (!vx_reserve(&freezes->list, &freezes->capacity, freezes->count, sizeof freeze))
        return false;
    memmove(&freezes->list[place + 1], &freezes->list[place],
            (freezes->count++ - place) * sizeof freeze);
    freezes->list[place] = freeze;
    return true;
}

static float least_distance(const Signature *distorted, const Trail *reference, int64_t first,
                            int64_t end)
{
    float least = INFINITY;
    for (int64_t index = VX_MAX(first, reference->first); index < end; index++) {
        const Signature *candidate = vx_trail_at(reference, index);
        least = candidate ? fminf(least, vx_distance(distorted, candidate, least)) : least;
    }
    return least;
}

/* Whether the first frame that moves again shows what was due when the standstill began. */
static bool resumes(const Freezes *freezes, int64_t frame, const Signature *distorted,
                    const Trail *reference)
{
    const int64_t due = freezes->since + freezes->anchor_offset;
    const int64_t missed = due + frame - freezes->latest;
    if (frame - freezes->since > LONGEST_STANDSTILL)
        return false;
    const float back = least_distance(distorted, reference, due - LOOK_AROUND, missed);
    const float onward =
        least_distance(distorted, reference, missed, frame + freezes->anchor_offset + LOOK_AROUND);
    return back < RELATED && back <= CLEARLY * onward;
}

static bool has_moved_on(const Freezes *freezes, const Signature *distorted, const Signature *due)
{
    const float bound =
        MOVED_ON * freezes->anchor_misfit + vx_distance_of_error(distorted, LEAST_MOTION);
    return due && !vx_is_flat(due) && vx_distance(distorted, due, bound) > bound;
}

bool vx_freezes_step(Freezes *freezes, int64_t frame, const Signature *distorted,
                     const Trail *reference, Standstill *standstill)
{
    const float alike = ALIKE * freezes->anchor_misfit;
    *standstill = STANDSTILL_NONE;
    freezes->anchored =
        freezes->anchored && vx_distance(distorted, &freezes->anchor, alike) <= alike;
    if (freezes->anchored && !freezes->standing) {
        freezes->since = frame;
        freezes->standing = has_moved_on(freezes, distorted,
                                         vx_trail_at(reference, frame + freezes->anchor_offset));
    }
    if (freezes->standing && freezes->anchored)
        *standstill = STANDSTILL_OPEN;
    else if (freezes->standing && frame - freezes->since >= freezes->shortest &&
             !resumes(freezes, frame, distorted, reference))
        *standstill = STANDSTILL_FROZEN;
    freezes->standing = *standstill == STANDSTILL_OPEN;
    freezes->latest = frame;
    return *standstill != STANDSTILL_FROZEN ||
           add(freezes, freezes->count, (Freeze){freezes->anchor_frame, freezes->since, frame});
}

void vx_freezes_anchor(Freezes *freezes, int64_t frame, const Signature *distorted,
                       const Trail *reference, int64_t offset)
{
    const Signature *shown = vx_trail_at(reference, frame + offset);
    if (freezes->anchored || !shown || vx_is_flat(distorted))
        return;
    freezes->anchor_misfit =
        vx_distance(distorted, shown, INFINITY) + vx_distance_of_error(distorted, NOISE);
    freezes->anchored = freezes->anchor_misfit < RELATED / MOVED_ON;
    freezes->anchor = *distorted;
    freezes->anchor_frame = frame;
    freezes->anchor_offset = offset;
}

/* The matcher places a change up to `slack` frames late. */
static void take_out(Path *path, const Freeze *freeze, int64_t slack)
{
    Segment *segments = path->segments;
    size_t from = 1;
    while (from < path->length && segments[from].start <= freeze->held)
        from++;
    /* Under subsampling, the freeze may have begun a little before the first frame that shows it.
     */
    if (from > 1 && segments[from - 1].start == freeze->held) {
        const int64_t repeats = segments[from - 2].offset - segments[from - 1].offset;
        from -= repeats > 0 && repeats < slack;
    }
    size_t to = from;
    while (to < path->length && segments[to].start - slack <= freeze->end)
        to++;
    if (to > from && freeze->end != INT64_MAX &&
        segments[to - 1].offset != segments[from - 1].offset) {
        to--;
        segments[to].start = VX_MIN(segments[to].start, freeze->end);
    }
    memmove(&segments[from], &segments[to], (path->length - to) * sizeof *segments);
    path->length -= to - from;
}

/* The end of the repeats that begin with segment `from`, if a drop then makes up for them; or 0. */
static size_t end_of_detour(const Path *path, size_t from, int64_t step)
{
    const Segment *segments = path->segments;
    size_t to = from;
    while (to < path->length && segments[to].offset < segments[to - 1].offset)
        to++;
    if (to == from || to == path->length || segments[to].offset != segments[from - 1].offset)
        return 0;
    const int64_t length = segments[to].start - segments[from].start;
    const int64_t repeats = segments[from - 1].offset - segments[to - 1].offset;
    return length - repeats < step + length / 4 ? to : 0;
}

bool vx_freezes_settle(Freezes *freezes, Path *path, int64_t step)
{
    if (freezes->standing && freezes->latest + 1 - freezes->since >= freezes->shortest &&
        !add(freezes, freezes->count, (Freeze){freezes->anchor_frame, freezes->since, INT64_MAX}))
        return false;
    for (size_t i = 0; i < freezes->count; i++)
        take_out(path, &freezes->list[i], step);
    size_t place = 0;
    for (size_t from = 1; from < path->length && freezes->shortest == 1;) {
        const size_t to = end_of_detour(path, from, step);
        if (!to) {
            from++;
            continue;
        }
        const int64_t first = path->segments[from].start;
        const Freeze freeze = {first - 1, first, path->segments[to].start};
        while (place < freezes->count && freezes->list[place].first < first)
            place++;
        if (!add(freezes, place, freeze))
            return false;
        take_out(path, &freeze, 0);
    }
    return true;
}
