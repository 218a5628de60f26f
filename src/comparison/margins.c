/* Several pairs are registered from coarse to fine. Their edges have to agree. */
#include "comparison/margins.h"

#include <math.h>
#include <stdlib.h>

#include "base/exact_math.h"

enum { PAIRS = 12, COARSE_POINTS = 4000, FINE_POINTS = 25000, GLANCE_POINTS = 3000 };
enum { LAST_GLANCE = 128, GLANCE_SIDE = 320, FINEST_SIDE = 960, FRAMES_APART = 4 };

/* bench/matching.py measures the effect of these. Lengths are in pixels. */
#define REGISTERED 0.9    /* a correlation */
#define DEPENDENCE 3.0    /* coding errors come in blocks, so they average out that much less */
#define LEAST_MARGIN 0.7  /* of the reference's pixels, */
#define SCALERS_SHIFT 0.5 /* and of the coarser side's: scalers differ by that much */
#define MOST_DOUBT 0.5
#define WORTHWHILE 0.9    /* of the error that is left without a crop */
#define SCALING_DOUBT 0.1 /* for each further pixel that one of the other side's covers */
#define EVEN_PULL 0.75
#define SIGNIFICANT 2.0

/* The pixels of one side across the whole reference. */
static double density(const Sides *sides, const Overlay *overlay, int side, int axis)
{
    return sides->eyes[side].size[axis] / (side ? vx_overlay_extent(overlay, axis) : 1);
}

static double common_density(const Sides *sides, const Overlay *overlay, int axis)
{
    return fmin(density(sides, overlay, 0, axis), density(sides, overlay, 1, axis));
}

/* The factor by which the coarser side shrinks so that the reference is `length` long. */
static double shrinking_to(const Sides *sides, const Overlay *overlay, double length)
{
    return fmin(length / fmax(common_density(sides, overlay, 0), common_density(sides, overlay, 1)),
                1);
}

static int longer_side(const Sides *sides)
{
    return VX_MAX(sides->eyes[0].size[0], sides->eyes[0].size[1]);
}

static VmafxStatus turn_to(Sides *sides, double start, int64_t frame, bool *found,
                           VmafxError *error)
{
    const Gearing *gearing = &sides->gearing;
    VX_TRY(vx_eye_turn_to(&sides->eyes[gearing->leader], frame, found, error));
    return *found ? vx_eye_turn_to(&sides->eyes[!gearing->leader],
                                   vx_following_frame(gearing, start, frame), found, error)
                  : VMAFX_OK;
}

static VmafxStatus see_both(Sides *sides, Grey pictures[2], Arena *arena, VmafxError *error)
{
    for (int side = 0; side < 2; side++) {
        Grey *picture = &pictures[side];
        picture->samples = vx_arena_alloc(arena, (size_t)picture->size[0] *
                                                     (size_t)picture->size[1] * sizeof(float));
        if (!picture->samples)
            return vx_out_of_memory(error);
        VX_TRY(vx_eye_see(&sides->eyes[side], picture, error));
    }
    return VMAFX_OK;
}

/* Both sides are brought to the same fineness, as far as `rough` tells it. */
static VmafxStatus refine(Sides *sides, const Overlay *rough, double factor, int points,
                          Registration *found, VmafxError *error)
{
    Grey pictures[2];
    for (int i = 0; i < 4; i++) {
        const int side = i / 2;
        const int axis = i % 2;
        const double share = common_density(sides, rough, axis) / density(sides, rough, side, axis);
        pictures[side].size[axis] =
            (int)fmax(round(sides->eyes[side].size[axis] * share * factor), 2);
    }
    Arena arena = {0};
    const VmafxStatus status = see_both(sides, pictures, &arena, error);
    if (status == VMAFX_OK)
        *found = vx_overlay_refine(pictures, found->overlay, points);
    /* Where little fixes the edges, they wander off without making the pictures agree any better.
     */
    if (status == VMAFX_OK && points == FINE_POINTS &&
        1 - vx_overlay_correlation(pictures, found->overlay, COARSE_POINTS) >=
            WORTHWHILE * (1 - vx_overlay_correlation(pictures, OVERLAY_WHOLE, COARSE_POINTS)))
        found->overlay = OVERLAY_WHOLE;
    vx_arena_free(&arena);
    return status;
}

/* Beyond this, in the reference's pixels, an edge has moved. */
static double least_margin(const Sides *sides, const Overlay *overlay, int axis)
{
    return fmax(LEAST_MARGIN,
                SCALERS_SHIFT * sides->eyes[0].size[axis] / common_density(sides, overlay, axis));
}

/* How far an edge lies from the reference's own, in its pixels. FFmpeg's `fast_bilinear` misplaces
 * the right one by twice the difference between the two sides' pixels, which does not count. */
static double displacement(const Sides *sides, const Overlay *overlay, int axis, int end)
{
    const int size = sides->eyes[SIDE_REFERENCE].size[axis];
    const double outward = (overlay->edge[axis][end] - end) * size;
    const double excused = !axis && end ? 2.0 * size / sides->eyes[SIDE_DISTORTED].size[0] - 2 : 0;
    return fabs(outward - VX_CLAMP(outward, fmin(excused, 0), fmax(excused, 0)));
}

static Margins judge_glance(const Sides *sides, const Registration *found)
{
    Margins margins = found->correlation ? MARGINS_NONE : MARGINS_UNKNOWN;
    for (int i = 0; i < 4 && found->correlation; i++) {
        const int size = sides->eyes[0].size[i / 2];
        const double moved = displacement(sides, &found->overlay, i / 2, i % 2);
        const double doubt = found->doubt[i / 2][i % 2] * size * DEPENDENCE;
        const double least = least_margin(sides, &OVERLAY_WHOLE, i / 2);
        if (found->correlation < REGISTERED || moved > least + doubt)
            return MARGINS_UNSURE;
        margins = moved > least || doubt > 2 * least ? MARGINS_UNKNOWN : margins;
    }
    return margins;
}

static VmafxStatus shows_something(Sides *sides, bool *shows, VmafxError *error)
{
    float samples[THUMBNAIL_SAMPLES];
    const Grey thumbnail = vx_thumbnail(samples);
    *shows = false;
    for (int side = 0; side < 2 && !*shows; side++) {
        VX_TRY(vx_eye_see(&sides->eyes[side], &thumbnail, error));
        *shows =
            vx_overlay_refine((Grey[]){thumbnail, thumbnail}, OVERLAY_WHOLE, COARSE_POINTS / 16)
                .correlation > 0;
    }
    return VMAFX_OK;
}

VmafxStatus vx_margins_rule_out(Sides *sides, bool *ruled_out, Meeting *meeting, VmafxError *error)
{
    const double factor =
        shrinking_to(sides, &OVERLAY_WHOLE, fmax(GLANCE_SIDE, longer_side(sides) / 3.0));
    Margins margins = MARGINS_UNKNOWN;
    for (int64_t frame = 0; frame <= LAST_GLANCE && margins == MARGINS_UNKNOWN;
         frame = VX_MAX(2 * frame, 4)) {
        bool found;
        VX_TRY(turn_to(sides, 0, frame, &found, error));
        if (!found)
            break;
        Registration glance = {.overlay = OVERLAY_WHOLE};
        VX_TRY(refine(sides, &OVERLAY_WHOLE, factor, GLANCE_POINTS, &glance, error));
        margins = judge_glance(sides, &glance);
        bool shows = false;
        if (!glance.correlation)
            VX_TRY(shows_something(sides, &shows, error));
        /* One side may leave black a little before the other. */
        margins = shows && frame >= 16 ? MARGINS_UNSURE : margins;
        if (glance.correlation || shows)
            *meeting = (Meeting){0, frame, frame + (PAIRS - 1) * FRAMES_APART, OVERLAY_WHOLE};
    }
    *ruled_out = margins == MARGINS_NONE;
    return VMAFX_OK;
}

/* The rough overlay is `rough` unless another one fits this pair clearly better. */
static VmafxStatus register_thumbnails(Sides *sides, const Overlay *rough, bool trusted,
                                       Registration *found, VmafxError *error)
{
    Grey pictures[] = {vx_thumbnail(NULL), vx_thumbnail(NULL)};
    Arena arena = {0};
    const VmafxStatus status = see_both(sides, pictures, &arena, error);
    if (status == VMAFX_OK) {
        *found = vx_overlay_refine(pictures, *rough, THUMBNAIL_SAMPLES);
        const Registration other = trusted ? *found : vx_overlay_find(pictures, sides->shape);
        *found = 1 - other.correlation < 0.8 * (1 - found->correlation) ? other : *found;
    }
    vx_arena_free(&arena);
    return status;
}

/* `rough` is settled by the first pair that registers. */
static VmafxStatus register_pair(Sides *sides, Overlay *rough, bool settled, Registration *found,
                                 VmafxError *error)
{
    VX_TRY(register_thumbnails(sides, rough, settled, found, error));
    if (found->correlation < REGISTERED)
        return VMAFX_OK;
    *rough = settled ? *rough : found->overlay;
    const double finest = shrinking_to(sides, rough, fmax(FINEST_SIDE, longer_side(sides) / 2.0));
    const double coarsest = shrinking_to(sides, rough, 1.5 * THUMBNAIL_WIDTH);
    for (int level = (int)vx_log2(finest / coarsest); level >= 0 && found->correlation; level--)
        VX_TRY(refine(sides, rough, ldexp(finest, -level), level ? COARSE_POINTS : FINE_POINTS,
                      found, error));
    return VMAFX_OK;
}

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The median of each edge. Its doubt is the pairs' own, or their spread if that is greater. */
static Registration combine(const Registration *found, int count)
{
    Registration all = {0};
    for (int i = 0; i < 4; i++) {
        double edges[PAIRS];
        double doubts[PAIRS];
        for (int k = 0; k < count; k++) {
            edges[k] = found[k].overlay.edge[i / 2][i % 2];
            doubts[k] = found[k].doubt[i / 2][i % 2];
        }
        qsort(edges, (size_t)count, sizeof *edges, by_value);
        qsort(doubts, (size_t)count, sizeof *doubts, by_value);
        const double spread = (edges[count - 1 - count / 4] - edges[count / 4]) / sqrt(count);
        all.overlay.edge[i / 2][i % 2] = (edges[count / 2] + edges[(count - 1) / 2]) / 2;
        all.doubt[i / 2][i % 2] = fmax(DEPENDENCE * doubts[count / 2] / sqrt(count), spread);
    }
    return all;
}

/* Edges of subsampled video are nearly always even, so an odd one has to be beyond doubt. */
static unsigned whole_pixels(double place, double doubt)
{
    const double even = 2 * round(place / 2);
    return (unsigned)(fabs(place - even) < EVEN_PULL + SIGNIFICANT * doubt ? even : round(place));
}

/* At each edge, the side that reaches further is cut. */
static Margins cut(const Sides *sides, const Registration *all, VmafxArea areas[2])
{
    unsigned bounds[2][2][2]; /* of each side, axis and end */
    bool any = false;
    bool sure = true;
    for (int i = 0; i < 4; i++) {
        const int axis = i / 2;
        const int end = i % 2;
        const double inward = (end ? -1 : 1) * (all->overlay.edge[axis][end] - end);
        const double moved = fabs(inward) * sides->eyes[0].size[axis];
        const double doubt = all->doubt[axis][end] * sides->eyes[0].size[axis];
        const double least = least_margin(sides, &all->overlay, axis);
        const int side = inward > 0 ? SIDE_REFERENCE : SIDE_DISTORTED;
        for (int k = 0; k < 2; k++)
            bounds[k][axis][end] = (unsigned)(end * sides->eyes[k].size[axis]);
        const double own_doubt = all->doubt[axis][end] * density(sides, &all->overlay, side, axis);
        const double coarseness =
            density(sides, &all->overlay, side, axis) / common_density(sides, &all->overlay, axis);
        const double place =
            vx_overlay_shared(&all->overlay, side).edge[axis][end] * sides->eyes[side].size[axis];
        const bool is_cut = moved > fmax(fmin(least, 1), SIGNIFICANT * doubt);
        if (is_cut)
            bounds[side][axis][end] =
                whole_pixels(place, own_doubt + SCALING_DOUBT * (coarseness - 1));
        any |= displacement(sides, &all->overlay, axis, end) >
               fmax(least, SIGNIFICANT * doubt + LEAST_MARGIN);
        sure &= is_cut ? own_doubt < MOST_DOUBT : doubt < 2 * least;
    }
    for (int k = 0; k < 2; k++)
        areas[k] = (VmafxArea){.left = bounds[k][0][0],
                               .top = bounds[k][1][0],
                               .width = bounds[k][0][1] - bounds[k][0][0],
                               .height = bounds[k][1][1] - bounds[k][1][0]};
    return !any ? MARGINS_NONE : sure ? MARGINS_FOUND : MARGINS_UNSURE;
}

VmafxStatus vx_margins_measure(Sides *sides, const Meeting *meeting, Margins *margins,
                               VmafxArea areas[2], VmafxError *error)
{
    Registration found[PAIRS];
    Overlay rough = meeting->overlay;
    const int64_t step = VX_MAX((meeting->last - meeting->first) / (PAIRS - 1), 1);
    int count = 0;
    int failures = 0;
    for (int i = 0; i < PAIRS; i++) {
        bool there;
        VX_TRY(turn_to(sides, meeting->start, meeting->first + i * step, &there, error));
        if (!there)
            break;
        VX_TRY(register_pair(sides, &rough, count > 0, &found[count], error));
        failures += found[count].correlation && found[count].correlation < REGISTERED;
        count += found[count].correlation >= REGISTERED;
    }
    *margins = MARGINS_UNKNOWN;
    if (count > failures) {
        const Registration all = combine(found, count);
        *margins = cut(sides, &all, areas);
    }
    return VMAFX_OK;
}
