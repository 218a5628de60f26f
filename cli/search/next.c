/* The logarithm of a score's distance from a perfect one is nearly linear in a CRF, so a line
 * through the nearest probes finds the target in few steps. */
#include "next.h"

#include <math.h>
#include <stdlib.h>

/* A finely divided option is set well enough this near the target, in parts of its range (0.3 of
 * x264's CRF) and of the score's scale. */
#define NEAR_SETTING 0.006
#define NEAR_SCORE 0.003

enum { TRIES_BEFORE_HALVING = 5 };

/* A probe as the search sees it: `place` rises as encodes get cheaper, and `miss` with it, through
 * 0 at the target. */
typedef struct Point {
    double place;
    double miss;
} Point;

bool reaches(const Goal *goal, const Probe *probe)
{
    return goal->lower_is_better ? probe->score <= goal->target : probe->score >= goal->target;
}

/* Scales end at 1, 10 or 100. Decibels have no end, but are straight enough so far below one. */
static double scale_of(const Goal *goal)
{
    double end = 1;
    while (end < fabs(goal->target))
        end *= 10;
    return end;
}

static double loss_of(const Goal *goal, double score)
{
    const double scale = scale_of(goal);
    const double distance = goal->lower_is_better ? score : scale - score;
    return log(fmax(distance, 0) + 0.01 * scale);
}

static int direction_of(const Dial *dial, Probes probes)
{
    const Probe *lowest = probes.list;
    const Probe *highest = probes.list;
    for (const Probe *probe = probes.list; probe < probes.list + probes.count; probe++) {
        lowest = probe->setting < lowest->setting ? probe : lowest;
        highest = probe->setting > highest->setting ? probe : highest;
    }
    return !dial->known && highest->bit_rate > lowest->bit_rate ? -1 : 1;
}

const Probe *best_probe(const Dial *dial, const Goal *goal, Probes probes)
{
    const int direction = direction_of(dial, probes);
    const int better = goal->lower_is_better ? -1 : 1;
    const Probe *best = probes.list;
    for (const Probe *probe = best; probe < probes.list + probes.count; probe++) {
        const bool cheaper = direction * probe->setting > direction * best->setting;
        if (reaches(goal, best) ? reaches(goal, probe) && cheaper
                                : better * probe->score > better * best->score)
            best = probe;
    }
    return best;
}

/* Up to three points, the nearest to the target first. */
static size_t nearest_points(const Goal *goal, Probes probes, int direction, Point nearest[3])
{
    size_t count = 0;
    for (size_t i = 0; i < probes.count; i++) {
        Point point = {direction * probes.list[i].setting,
                       loss_of(goal, probes.list[i].score) - loss_of(goal, goal->target)};
        for (size_t k = 0; k < count; k++) {
            if (fabs(point.miss) < fabs(nearest[k].miss)) {
                const Point further = nearest[k];
                nearest[k] = point;
                point = further;
            }
        }
        if (count < 3)
            nearest[count++] = point;
    }
    return count;
}

static double run_per_rise(Point a, Point b)
{
    return (b.place - a.place) / (b.miss - a.miss);
}

static bool rises(Point a, Point b)
{
    return (b.place - a.place) * (b.miss - a.miss) > 0;
}

/* Where the target is expected; NaN where the scores do not fall with the bit rate. */
static double estimate(const Dial *dial, const Point *points, size_t count)
{
    const Point a = points[0];
    if (a.miss == 0) /* as where scores are clipped to the target */
        return NAN;
    if (count == 1)
        return a.place - a.miss / dial->usual_slope * dial->steps_per_unit;
    const Point b = points[1];
    if (!rises(a, b))
        return NAN;
    const double line = a.place - a.miss * run_per_rise(a, b);
    if (count == 2 || !rises(a, points[2]) || !rises(b, points[2]))
        return line;
    const double bend =
        (run_per_rise(b, points[2]) - run_per_rise(a, b)) / (points[2].miss - a.miss);
    const double correction = a.miss * b.miss * bend;
    return fabs(correction) < fabs(line - a.place) ? line + correction : line;
}

/* The places that are known to pass and to fail, with nothing known between them. */
typedef struct Bracket {
    int passes;
    int fails;
    const Probe *passing; /* NULL while `passes` lies just outside the dial */
    const Probe *failing;
} Bracket;

static Bracket bracket_of(const Dial *dial, const Goal *goal, Probes probes, int direction)
{
    Bracket bracket = {.passes = (direction > 0 ? dial->low : -dial->high) - 1,
                       .fails = (direction > 0 ? dial->high : -dial->low) + 1};
    const Probe *best = best_probe(dial, goal, probes);
    if (reaches(goal, best)) {
        bracket.passing = best;
        bracket.passes = direction * best->setting;
    }
    for (const Probe *probe = probes.list; probe < probes.list + probes.count; probe++) {
        const int place = direction * probe->setting;
        if (place > bracket.passes && place < bracket.fails) {
            bracket.failing = probe;
            bracket.fails = place;
        }
    }
    return bracket;
}

static bool is_fine(const Dial *dial)
{
    return NEAR_SETTING * (dial->high - dial->low) >= 1;
}

static bool is_settled(const Dial *dial, const Goal *goal, Bracket bracket, double expected)
{
    if (bracket.fails - bracket.passes <= 1)
        return true;
    if (bracket.failing && goal->bit_rate_to_beat > 0 &&
        bracket.failing->bit_rate >= goal->bit_rate_to_beat)
        return true;
    return is_fine(dial) && bracket.passing &&
           fmin(expected, bracket.fails) - bracket.passes <=
               NEAR_SETTING * (dial->high - dial->low) &&
           fabs(bracket.passing->score - goal->target) <= NEAR_SCORE * scale_of(goal);
}

/* Until two bit rates show which way an unknown option runs: a step, and then its two ends. */
static bool explore(const Dial *dial, Probes probes, int *setting)
{
    const int first = probes.list->setting;
    const int step = (dial->high - dial->low + 7) / 8;
    const int places[] = {first - step >= dial->low ? first - step : first + step, dial->low,
                          dial->high};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        size_t at = 0;
        while (at < probes.count && probes.list[at].setting != places[i])
            at++;
        *setting = places[i];
        if (at == probes.count)
            return true;
    }
    return false;
}

bool are_alike(Probes probes)
{
    bool alike = true;
    for (size_t i = 1; i < probes.count; i++)
        alike &= probes.list[i].bit_rate == probes.list->bit_rate;
    return alike;
}

bool next_setting(const Dial *dial, const Goal *goal, Probes probes, int tries, int *setting)
{
    *setting = goal->first_setting;
    if (!probes.count)
        return true;
    if (!dial->known && are_alike(probes))
        return explore(dial, probes, setting);
    const int direction = direction_of(dial, probes);
    const Bracket bracket = bracket_of(dial, goal, probes, direction);
    Point nearest[3];
    double expected = estimate(dial, nearest, nearest_points(goal, probes, direction, nearest));
    if (is_settled(dial, goal, bracket, probes.count > 1 ? expected : NAN))
        return false;

    const bool astray = (bracket.passing && expected < bracket.passes) ||
                        (bracket.failing && expected > bracket.fails);
    const bool slow = tries >= TRIES_BEFORE_HALVING && tries % 2;
    if (isnan(expected) && probes.count > 2 && !(bracket.passing && bracket.failing))
        expected = bracket.passing ? bracket.fails : bracket.passes; /* to the plateau's far end */
    else if (isnan(expected) || astray || slow)
        expected = 0.5 * (bracket.passes + bracket.fails);
    else if (is_fine(dial))
        expected -= 0.5; /* a little to the side that passes */
    *setting = direction * (int)fmin(fmax(floor(expected), bracket.passes + 1), bracket.fails - 1);
    return true;
}
