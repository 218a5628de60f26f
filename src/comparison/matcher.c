/*
 * The cheapest path through the offsets, frame by frame (Viterbi). An offset pays by how much
 * worse it fits than the best one, as a ratio: in a still scene or a very poor encode all fit
 * about alike, and nothing outweighs the price of a change.
 */
#include "comparison/matcher.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"

/* bench/alignment.py measures the effect of these. */
#define NOISE 0.4F        /* in 8-bit steps: differences below it say nothing */
#define FROZEN_NOISE 2.5F /* times as much, in squares, for a frame that fits twice */
#define CHANGE_PRICE 4.0F
#define RETIMED_PRICE 0.01F
#define HIGHEST_RATIO 14.0F /* enough for one wrong frame to pay for two changes */
#define PRESENT_TOLERANCE 1.35F
#define OTHER_TOLERANCE 1.05F
#define MOST_GAIN 1.25F /* between two forms of one frame; another range makes 1.16 */
#define LAG_DOUBT 0.5F  /* for each 8-bit step of coding error */
#define JITTER_DOUBT 1.5F
#define MOST_DOUBT 3.0F
#define UNRELATED (0.5F * SIGNATURE_ENERGY) /* a correlation of 0.75 */

/* How one distorted frame fits at each offset. */
typedef struct Fit {
    float distances[MATCH_STATES];
    float noise;
    int nearest;
} Fit;

/* In a fade, a frame of quite another brightness is not the one, however alike its pattern. */
static bool similar_contrast(const Signature *a, const Signature *b)
{
    return a->level < MOST_GAIN * b->level && b->level < MOST_GAIN * a->level;
}

static float change_price(const Matcher *matcher)
{
    return matcher->retimed ? RETIMED_PRICE : CHANGE_PRICE;
}

void vx_matcher_init(Matcher *matcher, int64_t first_frame, bool retimed)
{
    *matcher = (Matcher){.first_frame = first_frame,
                         .retimed = retimed,
                         .best = MATCH_REACH,
                         .usual_distance = INFINITY,
                         .nearest = -1};
    for (int i = 0; i < MATCH_STATES; i++) {
        matcher->cost[i] = i == MATCH_REACH ? 0 : change_price(matcher);
        matcher->last[i] = (Segment){.start = first_frame, .offset = i - MATCH_REACH};
    }
}

void vx_matcher_free(Matcher *matcher)
{
    vx_free(matcher->closed);
    matcher->closed = NULL;
}

/* Every change starts from the best path, so that path's segment is the only one to keep. */
static bool keep_best_segment(Matcher *matcher)
{
    const Segment *best = &matcher->last[matcher->best];
    const size_t count = matcher->closed_count;
    if (count && !memcmp(&matcher->closed[count - 1], best, sizeof *best))
        return true;
    if (!vx_reserve(&matcher->closed, &matcher->closed_capacity, count, sizeof *best))
        return false;
    matcher->closed[matcher->closed_count++] = *best;
    return true;
}

static void advance(Matcher *matcher, int64_t frame, const float *distances, float least)
{
    const int present = matcher->best;
    for (int i = 0; i < MATCH_STATES; i++) {
        if (matcher->cost[i] > change_price(matcher)) {
            matcher->cost[i] = change_price(matcher);
            matcher->last[i].start = frame;
            matcher->last[i].previous = matcher->closed_count;
        }
        const float ratio = VX_MIN(distances[i] / least, HIGHEST_RATIO);
        const float excess = ratio - (i == present ? PRESENT_TOLERANCE : OTHER_TOLERANCE);
        matcher->cost[i] += matcher->retimed ? ratio - 1 : VX_MAX(excess, 0);
    }
    for (int i = 0; i < MATCH_STATES; i++) {
        if (matcher->cost[i] < matcher->cost[matcher->best])
            matcher->best = i;
    }
    const float lowest = matcher->cost[matcher->best];
    for (int i = 0; i < MATCH_STATES; i++)
        matcher->cost[i] -= lowest;
}

static void measure(const Matcher *matcher, int64_t frame, const Signature *distorted,
                    const Signature *const *candidates, int64_t reference_end, Fit *fit)
{
    const float present = vx_distance(distorted, candidates[matcher->best], INFINITY);
    fit->noise = vx_distance_of_error(distorted, NOISE);
    fit->nearest = matcher->best;
    fit->distances[matcher->best] = present;
    for (int i = 0; i < MATCH_STATES; i++) {
        const int64_t shown = frame + matcher->last[i].offset;
        const float least = fit->distances[fit->nearest];
        float found = present; /* beyond the reference's ends: neither better nor worse */
        if (i != matcher->best && shown >= matcher->first_frame && shown < reference_end)
            found = candidates[i] ? vx_distance(distorted, candidates[i],
                                                (least + FROZEN_NOISE * fit->noise) * HIGHEST_RATIO)
                                  : INFINITY;
        if (candidates[i] && found < present && !similar_contrast(distorted, candidates[i]))
            found = present;
        fit->distances[i] = found;
        fit->nearest = found < least ? i : fit->nearest;
    }
}

/*
 * An encoder keeps old content where it can: the grain of a still scene, or anything when it is
 * starved. So the same frame fitting twice counts for less, and an earlier frame has to win by more
 * the worse it fits and if its offset jitters, which a true one does not. Adds the noise, and
 * returns the least distance.
 */
static float allow_for_encoder(Matcher *matcher, int64_t frame, Fit *fit)
{
    const int64_t nearest = frame + matcher->last[fit->nearest].offset;
    const float noise = nearest == matcher->nearest ? FROZEN_NOISE * fit->noise : fit->noise;
    const float coding_error = NOISE * sqrtf(fit->distances[fit->nearest] / fit->noise);
    const bool steady = nearest == matcher->nearest + frame - matcher->latest;
    const float doubt =
        VX_MIN(1 + LAG_DOUBT * coding_error, MOST_DOUBT) * (steady ? 1 : JITTER_DOUBT);
    const float present = fit->distances[matcher->best] + noise;
    float least = present;
    matcher->nearest = nearest;
    matcher->latest = frame;
    for (int i = 0; i < MATCH_STATES; i++) {
        float found = fit->distances[i] + noise;
        if (i < matcher->best && found < present && !matcher->retimed)
            found = VX_MIN(found * doubt, present);
        fit->distances[i] = found;
        least = VX_MIN(least, found);
    }
    return least;
}

bool vx_matcher_step(Matcher *matcher, int64_t frame, const Signature *distorted,
                     const Signature *const candidates[MATCH_STATES], int64_t reference_end)
{
    const Signature *present = candidates[matcher->best];
    /* An encoder flattens the dim end of a fade, which then fits any black frame best. */
    if (!present || vx_is_flat(distorted)) {
        matcher->nearest_distance = present ? vx_distance(distorted, present, INFINITY) : 0;
        return true;
    }
    Fit fit;
    measure(matcher, frame, distorted, candidates, reference_end, &fit);
    matcher->nearest_distance = fit.distances[fit.nearest];
    const float least = allow_for_encoder(matcher, frame, &fit);
    /* A frame that the reference lacks still has a nearest one, which is no evidence. */
    const bool beyond = frame + matcher->last[matcher->best].offset >= reference_end;
    if (least > UNRELATED || (beyond && least > 2 * matcher->usual_distance))
        return true;
    matcher->usual_distance =
        isinf(matcher->usual_distance) ? least : 0.75F * matcher->usual_distance + 0.25F * least;
    if (!keep_best_segment(matcher))
        return false;
    advance(matcher, frame, fit.distances, least);
    return true;
}

void vx_matcher_follow(Matcher *matcher)
{
    const int shift = matcher->best - MATCH_REACH;
    if (!shift)
        return;
    const Matcher before = *matcher;
    matcher->centre += shift;
    matcher->best = MATCH_REACH;
    for (int i = 0; i < MATCH_STATES; i++) {
        const bool known = i + shift >= 0 && i + shift < MATCH_STATES;
        matcher->cost[i] = known ? before.cost[i + shift] : INFINITY;
        matcher->last[i] =
            known ? before.last[i + shift] : (Segment){.offset = matcher->centre + i - MATCH_REACH};
    }
}

/* Whatever comes before the reference's first frame belongs to the first segment. */
static const Segment *before(const Matcher *matcher, const Segment *segment)
{
    const bool first =
        segment->start + segment->offset <= matcher->first_frame && segment->offset < 0;
    return segment->previous && !first ? &matcher->closed[segment->previous - 1] : NULL;
}

Segment *vx_matcher_path(const Matcher *matcher, size_t *count)
{
    const Segment *last = &matcher->last[matcher->best];
    size_t length = 1;
    for (const Segment *at = last; (at = before(matcher, at));)
        length++;
    Segment *path = vx_alloc(length * sizeof *path);
    if (!path)
        return NULL;
    *count = length;
    for (const Segment *at = last; at; at = before(matcher, at))
        path[--length] = *at;
    path[0].start = matcher->first_frame;
    return path;
}
