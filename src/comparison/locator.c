/*
 * A few pieces of the shorter side are looked for in the longer one. That is cut into stretches at
 * its key frames. Those whose key frames look most like a piece are read first, each only once,
 * until a match leaves no doubt and as many again have been read, since footage may recur.
 */
#include "comparison/locator.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_PIECES = 5, PIECE_FRAMES = 48, REEL_FRAMES = 128, SHORTEST_STRETCH = 64 };
enum { SECOND_LOOKS = 4 }; /* a key frame ranks two stretches, so this is two of them */
enum { LEAST_PAIRS = 8, ENOUGH_PAIRS = 16, MOST_CLIMBS = 24 };

/* bench/matching.py measures the effect of these. */
#define RELATED (0.4 * SIGNATURE_ENERGY) /* a misfit */
#define POSSIBLE 0.6                     /* mismatches */
#define LIKELY 0.3
#define CERTAIN 0.05
#define CERTAIN_MISFIT 0.1 /* of the variation */
#define EXPECTED 2.5 /* how much worse a start may fit at which the sides begin or end together */
#define REGISTERED 0.85 /* a correlation */

typedef struct Candidate {
    Likeness likeness;
    Overlay overlay;
    double cost; /* INFINITY: it is none */
    bool is_cropped;
} Candidate;

typedef struct Stretch {
    int64_t first;
    int64_t end;
    float distance; /* of its key frame, or of the next one, from the nearest frame of a piece */
} Stretch;

typedef struct Locator {
    Sides *sides;
    bool any_overlay;
    int shorter;
    double common_end; /* the start at which both sides end together; or NAN */
    Reel pieces[MOST_PIECES];
    Candidate best[MOST_PIECES];
    int piece_count;
    Reel reel; /* of the longer side */
    Stretch *stretches;
    size_t stretch_count;
    size_t stretch_capacity;
    double opening_misfit; /* of the first frames, as they come */
    const Candidate *certain;
} Locator;

/* A piece and the reel, as the reference and the distorted side. */
typedef struct Trial {
    const Locator *locator;
    Reel *reels[2];
} Trial;

static Trial trial_of(Locator *locator, int piece)
{
    Trial trial = {locator, {&locator->reel, &locator->reel}};
    trial.reels[locator->shorter] = &locator->pieces[piece];
    return trial;
}

static void sketch(const Trial *trial, const Overlay *overlay)
{
    for (int side = 0; side < 2; side++)
        vx_reel_sketch(trial->reels[side], overlay, side);
}

static Candidate assess(const Trial *trial, const Overlay *overlay, double start)
{
    const Locator *locator = trial->locator;
    const Likeness likeness = vx_reels_compare(trial->reels, &locator->sides->gearing, start);
    if (likeness.pairs < LEAST_PAIRS || likeness.mismatch > POSSIBLE || likeness.misfit > RELATED)
        return (Candidate){likeness, *overlay, .cost = INFINITY};
    const bool expected =
        start == 0 || fabs(start - locator->common_end) < locator->sides->gearing.ratio - 0.01;
    const double cost =
        likeness.mismatch * likeness.misfit * (1 + (double)LEAST_PAIRS / likeness.pairs);
    return (Candidate){likeness, *overlay, .cost = expected ? cost / EXPECTED : cost};
}

static void keep_better(Candidate *best, Candidate other)
{
    if (other.cost < best->cost)
        *best = other;
}

/* A video may have been cut before or after its rate was converted, so a start is a whole frame of
 * either side. Skipping cannot reach before the follower's first frame. */
static Candidate try_starts(const Trial *trial, const Overlay *overlay)
{
    const Gearing *gearing = &trial->locator->sides->gearing;
    const Reel *leader = trial->reels[gearing->leader];
    const Reel *follower = trial->reels[!gearing->leader];
    const double ratio = gearing->ratio;
    const bool whole = ratio == round(ratio);
    const double lowest = (double)follower->first - (double)(leader->first + leader->count) * ratio;
    const double highest =
        (double)(follower->first + follower->count) - (double)leader->first * ratio;
    Candidate best = {.cost = INFINITY};
    sketch(trial, overlay);
    for (int64_t i = (int64_t)(lowest / ratio); !whole && (double)i * ratio < highest; i++)
        keep_better(&best, assess(trial, overlay, (double)i * ratio));
    for (int64_t i = (int64_t)(whole ? lowest : fmax(lowest, 0)); (double)i < highest; i++)
        keep_better(&best, assess(trial, overlay, (double)i));
    return best;
}

/* False if the reels lack one of the two. */
static bool take_pair(const Trial *trial, double start, int64_t leading_frame, Grey pictures[2])
{
    const Gearing *gearing = &trial->locator->sides->gearing;
    for (int side = 0; side < 2; side++) {
        const Reel *reel = trial->reels[side];
        const int64_t frame = side == gearing->leader
                                  ? leading_frame
                                  : vx_following_frame(gearing, start, leading_frame);
        if (frame < reel->first || frame >= reel->first + reel->count)
            return false;
        pictures[side] = vx_reel_frame(reel, frame);
    }
    return true;
}

/* The mean of the overlays that some pairs give at another start. */
static Overlay register_at(const Trial *trial, const Candidate *near, double start)
{
    enum { PAIRS = 3 };
    Overlay mean = near->overlay;
    for (int i = 0, count = 0; i < PAIRS; i++) {
        const int64_t frame = near->likeness.first + (near->likeness.last - near->likeness.first) *
                                                         (2 * i + 1) / (2 * PAIRS);
        Grey pictures[2];
        if (!take_pair(trial, start, frame, pictures))
            continue;
        const Registration found = vx_overlay_refine(pictures, near->overlay, THUMBNAIL_SAMPLES);
        count += found.correlation > REGISTERED;
        for (int k = 0; k < 4 && found.correlation > REGISTERED; k++)
            mean.edge[k / 2][k % 2] +=
                (found.overlay.edge[k / 2][k % 2] - mean.edge[k / 2][k % 2]) / count;
    }
    return mean;
}

/* While the camera pans, a wrong start and a shifted overlay make up for each other, so both have
 * to move at once. */
static Candidate climb(const Trial *trial, Candidate best)
{
    const double step = fmin(trial->locator->sides->gearing.ratio, 1);
    for (int round = 0; round < MOST_CLIMBS && isfinite(best.cost); round++) {
        const Candidate from = best;
        for (int move = -2; move <= 2; move++) {
            const Overlay overlay = register_at(trial, &from, from.likeness.start + move * step);
            keep_better(&best, try_starts(trial, &overlay));
        }
        if (best.likeness.start == from.likeness.start)
            break;
    }
    return best;
}

/* The two frames that look most alike in any common overlay. */
static float nearest_frames(const Trial *trial, Grey nearest[2])
{
    Reel *const *reels = trial->reels;
    Overlay guesses[OVERLAY_GUESSES] = {OVERLAY_WHOLE};
    float least = INFINITY;
    for (int side = 0; side < 2; side++)
        nearest[side] = vx_reel_frame(reels[side], reels[side]->first + reels[side]->count / 2);
    if (trial->locator->any_overlay)
        vx_overlay_guess(nearest, trial->locator->sides->shape, guesses);
    for (int guess = 0; guess < (trial->locator->any_overlay ? OVERLAY_GUESSES : 1); guess++) {
        sketch(trial, &guesses[guess]);
        for (int i = 0; i < reels[0]->count; i++) {
            for (int j = 0; j < reels[1]->count && !vx_is_flat(&reels[0]->sketches[i]); j++) {
                const float distance =
                    vx_distance(&reels[0]->sketches[i], &reels[1]->sketches[j], least);
                if (distance >= least || vx_is_flat(&reels[1]->sketches[j]))
                    continue;
                least = distance;
                nearest[0] = vx_reel_frame(reels[0], reels[0]->first + i);
                nearest[1] = vx_reel_frame(reels[1], reels[1]->first + j);
            }
        }
    }
    return least;
}

static bool is_likely(const Candidate *candidate)
{
    return isfinite(candidate->cost) && candidate->likeness.mismatch < LIKELY &&
           candidate->likeness.pairs >= ENOUGH_PAIRS;
}

/* The first piece that has a likely match; else the one with the best. */
static const Candidate *favourite(const Locator *locator)
{
    const Candidate *chosen = locator->best;
    for (const Candidate *at = locator->best; at < locator->best + locator->piece_count; at++) {
        if (is_likely(at))
            return at;
        chosen = at->cost < chosen->cost ? at : chosen;
    }
    return chosen;
}

static Candidate try_overlay_of(const Trial *trial, const Grey pictures[2])
{
    const Registration found = vx_overlay_find(pictures, trial->locator->sides->shape);
    return found.correlation > REGISTERED ? try_starts(trial, &found.overlay)
                                          : (Candidate){.cost = INFINITY};
}

static Candidate search_reel(Locator *locator, int piece)
{
    const Trial trial = trial_of(locator, piece);
    Candidate best = try_starts(&trial, &OVERLAY_WHOLE);
    if (!locator->any_overlay)
        return best;
    const Candidate *known = favourite(locator);
    Grey nearest[2];
    Candidate other = {.cost = INFINITY};
    if (isfinite(known->cost))
        other = try_starts(&trial, &known->overlay);
    if (nearest_frames(&trial, nearest) < SIGNATURE_ENERGY)
        keep_better(&other, try_overlay_of(&trial, nearest));
    /* A moving camera makes other frames look nearer than those of the same time. */
    const Reel *leader = trial.reels[locator->sides->gearing.leader];
    if (take_pair(&trial, 0, leader->first + VX_MIN(leader->count, PIECE_FRAMES) / 2, nearest))
        keep_better(&other, try_overlay_of(&trial, nearest));
    keep_better(&other, best);
    other = climb(&trial, other);
    /* More unknowns always fit a little better. */
    other.cost *= EXPECTED;
    other.is_cropped = true;
    return other.cost < best.cost ? other : best;
}

static bool is_certain(const Candidate *candidate)
{
    const Likeness *likeness = &candidate->likeness;
    if (isinf(candidate->cost) || likeness->pairs < ENOUGH_PAIRS)
        return false;
    return likeness->mismatch < CERTAIN &&
           (likeness->start == 0 || likeness->misfit < CERTAIN_MISFIT * likeness->variation);
}

/* Once a piece is certain, only a better place for that one is of interest. */
static void search_pieces(Locator *locator)
{
    for (int i = 0; i < locator->piece_count; i++) {
        Candidate *best = &locator->best[i];
        if (locator->certain && locator->certain != best)
            continue;
        keep_better(best, search_reel(locator, i));
        locator->certain = is_certain(best) ? best : locator->certain;
    }
}

static VmafxStatus search_stretch(Locator *locator, const Stretch *stretch, VmafxError *error)
{
    Eye *eye = &locator->sides->eyes[!locator->shorter];
    const bool was_certain = locator->certain;
    for (int64_t first = stretch->first;
         first < stretch->end && !(locator->certain && !was_certain);) {
        /* No reel is left too short to tell anything. */
        const int64_t left = stretch->end - first;
        const int count = (int)(left <= REEL_FRAMES ? left : VX_MIN(left / 2, REEL_FRAMES));
        VX_TRY(vx_reel_load(&locator->reel, eye, first, count, error));
        if (locator->reel.count)
            search_pieces(locator);
        first = locator->reel.count < count ? stretch->end : first + count;
    }
    return VMAFX_OK;
}

/* The longer side's frames for each of the shorter's. */
static double stride_of(const Locator *locator)
{
    const Gearing *gearing = &locator->sides->gearing;
    return gearing->leader == locator->shorter ? gearing->ratio : 1 / gearing->ratio;
}

static VmafxStatus load_pieces(Locator *locator, int most, VmafxError *error)
{
    Eye *eye = &locator->sides->eyes[locator->shorter];
    const int64_t frames = vx_eye_frames(eye);
    const int wanted =
        frames ? (int)VX_MIN(VX_CEIL_DIV(frames, PIECE_FRAMES), MOST_PIECES) : MOST_PIECES;
    const int64_t room = frames ? frames - PIECE_FRAMES : (int64_t)MOST_PIECES * REEL_FRAMES;
    while (locator->piece_count < VX_MIN(wanted, most)) {
        const int i = locator->piece_count;
        VX_TRY(vx_reel_load(&locator->pieces[i], eye, i ? room * i / (wanted - 1) : 0, PIECE_FRAMES,
                            error));
        if (!locator->pieces[i].count)
            break;
        locator->best[locator->piece_count++].cost = INFINITY;
    }
    return VMAFX_OK;
}

static int by_distance(const void *first, const void *second)
{
    const Stretch *a = first;
    const Stretch *b = second;
    if (a->distance != b->distance)
        return a->distance < b->distance ? -1 : 1;
    return a->first < b->first ? -1 : 1;
}

static VmafxStatus add_stretch(Locator *locator, int64_t first, VmafxError *error)
{
    float distance = INFINITY;
    for (int i = 0; i < locator->piece_count; i++) {
        const Trial trial = trial_of(locator, i);
        distance = fminf(distance, nearest_frames(&trial, (Grey[2]){0}));
    }
    if (!vx_reserve(&locator->stretches, &locator->stretch_capacity, locator->stretch_count,
                    sizeof(Stretch)))
        return vx_out_of_memory(error);
    Stretch *stretch = &locator->stretches[locator->stretch_count++];
    *stretch = (Stretch){first, INT64_MAX, distance};
    if (stretch > locator->stretches) {
        stretch[-1].end = first;
        stretch[-1].distance = fminf(stretch[-1].distance, distance);
    }
    return VMAFX_OK;
}

/* From frame `first` on, where the reader stands. */
static VmafxStatus rank_stretches(Locator *locator, int64_t first, VmafxError *error)
{
    Eye *eye = &locator->sides->eyes[!locator->shorter];
    for (int64_t entry = first; entry >= 0;
         entry = vx_eye_entry_from(eye, entry + SHORTEST_STRETCH)) {
        VX_TRY(vx_reel_load(&locator->reel, eye, entry, 1, error));
        if (!locator->reel.count)
            break;
        VX_TRY(add_stretch(locator, entry, error));
    }
    if (locator->stretch_count)
        qsort(locator->stretches, locator->stretch_count, sizeof(Stretch), by_distance);
    return VMAFX_OK;
}

static void measure_opening(Locator *locator)
{
    const Trial trial = trial_of(locator, 0);
    Reel openings[] = {*trial.reels[0], *trial.reels[1]};
    sketch(&trial, isfinite(locator->best[0].cost) ? &locator->best[0].overlay : &OVERLAY_WHOLE);
    Reel *leader = &openings[locator->sides->gearing.leader];
    leader->count = 1;
    locator->opening_misfit =
        vx_reels_compare((Reel *[]){&openings[0], &openings[1]}, &locator->sides->gearing, 0)
            .misfit;
}

/* The later part of a zoom looks like a crop of its beginning. */
static bool is_in_step(const Locator *locator)
{
    const Candidate *certain = locator->certain;
    return certain && certain->likeness.start == 0 &&
           (!certain->is_cropped || isnan(locator->common_end));
}

/* Most pairs meet at their beginnings, and then nothing else is read. */
static VmafxStatus search(Locator *locator, VmafxError *error)
{
    const int opening = (int)fmin(SHORTEST_STRETCH * fmax(stride_of(locator), 1), 4 * REEL_FRAMES);
    VX_TRY(load_pieces(locator, 1, error));
    VX_TRY(
        vx_reel_load(&locator->reel, &locator->sides->eyes[!locator->shorter], 0, opening, error));
    if (!locator->piece_count || !locator->reel.count)
        return VMAFX_OK;
    search_pieces(locator);
    measure_opening(locator);
    if (!locator->certain) {
        VX_TRY(load_pieces(locator, MOST_PIECES, error));
        search_pieces(locator);
    }
    const bool has_room = fabs(locator->common_end) > opening;
    if (is_in_step(locator) || (locator->certain && !has_room) || locator->reel.count < opening)
        return VMAFX_OK;
    VX_TRY(rank_stretches(locator, opening, error));
    for (size_t i = 0, end = SECOND_LOOKS;
         i < VX_MIN(end, locator->stretch_count) && !is_in_step(locator); i++) {
        end = locator->certain ? end : 2 * i + SECOND_LOOKS;
        VX_TRY(search_stretch(locator, &locator->stretches[i], error));
    }
    return VMAFX_OK;
}

/* If the sides open alike, a start that fits only loosely or later on comes from drops or repeats
 * on the way, or from pictures that recur. */
static bool conclude(const Locator *locator, Meeting *meeting)
{
    const Candidate *chosen = locator->certain ? locator->certain : favourite(locator);
    if (!locator->piece_count || isinf(chosen->cost))
        return false;
    const Likeness *likeness = &chosen->likeness;
    if ((chosen == locator->best && is_likely(chosen)) || likeness->start == 0 ||
        locator->opening_misfit > likeness->misfit)
        *meeting = (Meeting){likeness->start, likeness->first, likeness->last, chosen->overlay};
    return true;
}

/* A lagging encoder makes an earlier frame fit, so a side that is a little longer says nothing. */
static double common_end_of(const Sides *sides)
{
    const Gearing *gearing = &sides->gearing;
    const double leading = (double)vx_eye_frames(&sides->eyes[gearing->leader]);
    const double following = (double)vx_eye_frames(&sides->eyes[!gearing->leader]);
    const double start = following - leading * gearing->ratio;
    return leading && following && fabs(start) > 2 * fmax(gearing->ratio, 1) ? start : NAN;
}

static VmafxStatus locate_in(Sides *sides, int longer, bool any_overlay, Meeting *meeting,
                             bool *found, VmafxError *error)
{
    Locator locator = {sides, any_overlay, !longer, .common_end = common_end_of(sides)};
    const VmafxStatus status = search(&locator, error);
    *found = status == VMAFX_OK && conclude(&locator, meeting);
    for (int i = 0; i < MOST_PIECES; i++)
        vx_reel_free(&locator.pieces[i]);
    vx_reel_free(&locator.reel);
    vx_free(locator.stretches);
    return status;
}

VmafxStatus vx_locate(Sides *sides, bool any_overlay, Meeting *meeting, VmafxError *error)
{
    double lengths[2];
    for (int side = 0; side < 2; side++)
        lengths[side] = (double)vx_eye_frames(&sides->eyes[side]) *
                        (side == sides->gearing.leader ? sides->gearing.ratio : 1);
    const bool known = lengths[0] && lengths[1];
    const int longer = known && lengths[SIDE_DISTORTED] > lengths[SIDE_REFERENCE];
    bool found;
    VX_TRY(locate_in(sides, longer, any_overlay, meeting, &found, error));
    return found || known ? VMAFX_OK
                          : locate_in(sides, !longer, any_overlay, meeting, &found, error);
}
