/* The Bjontegaard-delta rate: the mean difference of two curves of log rate against score. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/exact_math.h"
#include "base/memory.h"

enum { TERMS = 4 }; /* of a cubic */

/* By rising score, with the rates' logarithms. */
typedef struct Curve {
    VmafxPoint *points;
    size_t count;
} Curve;

static int by_rate(const void *first, const void *second)
{
    const VmafxPoint *a = first;
    const VmafxPoint *b = second;
    if (a->rate != b->rate)
        return a->rate < b->rate ? -1 : 1;
    return (a->score > b->score) - (a->score < b->score);
}

static VmafxStatus make_curve(Curve *curve, const char *name, const VmafxPoint *given,
                              size_t fewest, Arena *arena, VmafxError *error)
{
    const size_t count = curve->count;
    if (!given || count < fewest)
        return vx_fail(error, VMAFX_ERROR_USAGE,
                       "the %s ladder needs as many rates as scores, and at least %zu", name,
                       fewest);
    VmafxPoint *points = curve->points = vx_arena_alloc(arena, count * sizeof *points);
    if (!points)
        return vx_out_of_memory(error);
    for (size_t i = 0; i < count; i++) {
        points[i] = given[i];
        if (!isfinite(given[i].score) || !isfinite(given[i].rate) || given[i].rate <= 0)
            return vx_fail(error, VMAFX_ERROR_USAGE,
                           "the %s ladder needs finite scores and positive rates", name);
    }
    qsort(points, count, sizeof *points, by_rate);
    for (const VmafxPoint *at = points; at + 1 < points + count; at++) {
        if (at[1].score <= at->score)
            return vx_fail(error, VMAFX_ERROR_USAGE,
                           "the %s ladder's score must rise with its rate, but it goes from %g at "
                           "%g to %g at %g: leave one of the two out",
                           name, at->score, at->rate, at[1].score, at[1].rate);
    }
    for (size_t i = 0; i < count; i++)
        points[i].rate = vx_log(points[i].rate);
    return VMAFX_OK;
}

/* Of a cubic, from 0 to x. */
static double integral(const double terms[TERMS], double x)
{
    return x * (terms[0] + x * (terms[1] / 2 + x * (terms[2] / 3 + x * terms[3] / 4)));
}

static double width_of(const Curve *curve, size_t piece)
{
    return curve->points[piece + 1].score - curve->points[piece].score;
}

static double slope_of(const Curve *curve, size_t piece)
{
    return (curve->points[piece + 1].rate - curve->points[piece].rate) / width_of(curve, piece);
}

/* Fritsch and Butland's, for points that never fall; at the ends from three points. */
static double tangent_at(const Curve *curve, size_t point)
{
    if (curve->count == 2)
        return slope_of(curve, 0);
    const bool last = point == curve->count - 1;
    const size_t own = last ? point - 1 : point;
    const size_t other = point ? own - 1 : 1;
    const double widths[] = {width_of(curve, own), width_of(curve, other)};
    const double slopes[] = {slope_of(curve, own), slope_of(curve, other)};
    const double both = widths[0] + widths[1];
    if (!point || last)
        return fmax(((both + widths[0]) * slopes[0] - widths[0] * slopes[1]) / both, 0);
    if (slopes[0] == 0 || slopes[1] == 0)
        return 0;
    return 3 * both / ((both + widths[1]) / slopes[0] + (both + widths[0]) / slopes[1]);
}

static double pchip_area(const Curve *curve, double low, double high)
{
    double area = 0;
    for (size_t i = 0; i + 1 < curve->count; i++) {
        const double start = curve->points[i].score;
        const double width = width_of(curve, i);
        const double slope = slope_of(curve, i);
        const double tangents[] = {tangent_at(curve, i), tangent_at(curve, i + 1)};
        const double terms[TERMS] = {curve->points[i].rate, tangents[0],
                                     (3 * slope - 2 * tangents[0] - tangents[1]) / width,
                                     (tangents[0] + tangents[1] - 2 * slope) / (width * width)};
        area += integral(terms, VX_CLAMP(high - start, 0, width)) -
                integral(terms, VX_CLAMP(low - start, 0, width));
    }
    return area;
}

/* Least squares by Givens rotations, on scores brought to -1..1 so that no digits are lost. */
static double cubic_area(const Curve *curve, double low, double high)
{
    const double half = (curve->points[curve->count - 1].score - curve->points->score) / 2;
    const double middle = curve->points->score + half;
    double triangle[TERMS][TERMS + 1] = {{0}};
    for (const VmafxPoint *at = curve->points; at < curve->points + curve->count; at++) {
        const double x = (at->score - middle) / half;
        double row[TERMS + 1] = {1, x, x * x, x * x * x, at->rate};
        for (int i = 0; i < TERMS; i++) {
            const double length = sqrt(triangle[i][i] * triangle[i][i] + row[i] * row[i]);
            const double cosine = length ? triangle[i][i] / length : 1;
            const double sine = length ? row[i] / length : 0;
            for (int k = i; k <= TERMS; k++) {
                const double upper = triangle[i][k];
                triangle[i][k] = cosine * upper + sine * row[k];
                row[k] = cosine * row[k] - sine * upper;
            }
        }
    }
    double terms[TERMS];
    for (int i = TERMS - 1; i >= 0; i--) {
        terms[i] = triangle[i][TERMS];
        for (int k = i + 1; k < TERMS; k++)
            terms[i] -= triangle[i][k] * terms[k];
        terms[i] /= triangle[i][i];
    }
    return half *
           (integral(terms, (high - middle) / half) - integral(terms, (low - middle) / half));
}

static VmafxStatus compare(const Curve *anchor, const Curve *test, bool cubic, double *percent,
                           VmafxError *error)
{
    const double low = fmax(anchor->points->score, test->points->score);
    const double high =
        fmin(anchor->points[anchor->count - 1].score, test->points[test->count - 1].score);
    if (low >= high)
        return vx_fail(error, VMAFX_ERROR_USAGE,
                       "the two ladders have no range of scores in common");
    double (*const area)(const Curve *, double, double) = cubic ? cubic_area : pchip_area;
    *percent = 100 * (vx_exp((area(test, low, high) - area(anchor, low, high)) / (high - low)) - 1);
    return VMAFX_OK;
}

VmafxStatus vmafx_bd_rate(const VmafxPoint *anchor, size_t anchor_count, const VmafxPoint *test,
                          size_t test_count, const char *method, double *percent, VmafxError *error)
{
    const bool cubic = method && strcmp(method, "cubic") == 0;
    if (method && !cubic && strcmp(method, "pchip") != 0)
        return vx_fail(error, VMAFX_ERROR_NAME, "unknown method '%s'; there are pchip and cubic",
                       method);
    if (!percent)
        return vx_fail(error, VMAFX_ERROR_USAGE, "the place for the BD-rate is NULL");
    const size_t fewest = cubic ? TERMS : 2;
    Arena arena = {0};
    Curve curves[] = {{.count = anchor_count}, {.count = test_count}};
    VmafxStatus status = make_curve(&curves[0], "anchor", anchor, fewest, &arena, error);
    if (status == VMAFX_OK)
        status = make_curve(&curves[1], "test", test, fewest, &arena, error);
    if (status == VMAFX_OK)
        status = compare(&curves[0], &curves[1], cubic, percent, error);
    vx_arena_free(&arena);
    return status;
}
