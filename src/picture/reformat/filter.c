#include "picture/reformat/filter.h"

#include <math.h>
#include <string.h>

/* sinc(x) sinc(x / 3) for x below 3, from one series: sin 3a is 3 sin a - 4 sin³ a. */
static double lanczos(double x)
{
    const double angle = 3.14159265358979323846 / 3 * x;
    double window = 1;
    for (int k = 28; k > 0; k -= 2)
        window = 1 - window * (angle * angle / (k * (k + 1)));
    const double sine = angle * window;
    return window * window * (1 - sine * sine * 4 / 3);
}

static int radius_of(ScaleMethod method)
{
    return method == SCALE_BILINEAR ? 1 : method == SCALE_BICUBIC ? 2 : 3;
}

static double kernel_at(ScaleMethod method, double x)
{
    x = fabs(x);
    if (x >= radius_of(method))
        return 0;
    if (method == SCALE_BILINEAR)
        return 1 - x;
    if (method == SCALE_LANCZOS)
        return lanczos(x);
    return x < 1 ? 1 - 2.5 * x * x + 1.5 * x * x * x : 2 - 4 * x + 2.5 * x * x - 0.5 * x * x * x;
}

typedef struct Design {
    ScaleMethod method;
    double ratio;
    double stretch;
    double shift;
    int span; /* taps before they are folded into the line */
    double *weights;
} Design;

/* Fills the design's weights for one output, and returns where its taps would begin. */
static int weigh(const Design *design, const Filter *filter, int output)
{
    const double centre = (output + 0.5) / design->ratio + design->shift;
    const int start = (int)floor(centre - design->span / 2.0 + 0.5);
    const int first = VX_CLAMP(start, 0, filter->inputs - filter->count);
    double *raw = design->weights + filter->count;
    double total = 0;
    for (int k = 0; k < design->span; k++)
        total += raw[k] = kernel_at(design->method, (start + k + 0.5 - centre) * design->stretch);
    memset(design->weights, 0, (size_t)filter->count * sizeof(double));
    for (int k = 0; k < design->span; k++) {
        const int tap = vx_reflect(start + k, filter->inputs) - first;
        design->weights[VX_CLAMP(tap, 0, filter->count - 1)] += raw[k] / total;
    }
    return start;
}

/* Each weight makes up for the rounding of the one before. */
static void round_weights(const double *exact, const Filter *filter, bool floats, uint32_t *words)
{
    double error = 0;
    for (int k = 0; k < filter->count; k++) {
        const double wanted = exact[k] * (floats ? 1 : 1 << FILTER_BITS) - error;
        const float near = floats ? (float)wanted : (float)nearbyint(wanted);
        error = near - wanted;
        if (floats)
            memcpy(&words[k * filter->outputs], &near, sizeof near);
        else
            words[k / 2 * filter->outputs] |= (uint32_t)(uint16_t)(int)near << 16 * (k % 2);
    }
}

static Gait gait_of(Line from, Line to, ScaleMethod method, bool floats)
{
    if (to.extent == 2 * from.extent)
        return floats && method == SCALE_BILINEAR && from.offset && !to.offset ? GAIT_DOUBLING
                                                                               : GAIT_ANY;
    return from.extent == 2 * to.extent          ? GAIT_HALVING
           : from.extent == to.extent && !floats ? GAIT_SAME
                                                 : GAIT_ANY;
}

bool vx_filter_make(Filter *filter, Line from, Line to, ScaleMethod method, bool floats,
                    Arena *arena)
{
    Design design = {method, .ratio = to.extent / from.extent};
    design.stretch = fmin(design.ratio, 1);
    design.shift = from.offset - to.offset / design.ratio;
    design.span = 2 * (int)ceil(radius_of(method) / design.stretch);
    const int count = VX_MIN(design.span, from.samples);
    *filter = (Filter){.inputs = from.samples,
                       .outputs = to.samples,
                       .count = count,
                       .words = floats ? count : VX_CEIL_DIV(count, 2),
                       .gait = gait_of(from, to, method, floats)};
    int32_t *first = vx_arena_alloc(arena, (size_t)to.samples * sizeof *first);
    uint32_t *words = vx_arena_alloc(arena, (size_t)to.samples * filter->words * sizeof *words);
    design.weights = vx_arena_alloc(arena, (size_t)(count + design.span) * sizeof(double));
    if (!first || !words || !design.weights)
        return false;
    for (int i = 0; i < to.samples; i++) {
        const int start = weigh(&design, filter, i);
        first[i] = VX_CLAMP(start, 0, from.samples - count);
        round_weights(design.weights, filter, floats, words + i);
        filter->inner_begin += start < 0;
        filter->inner_end += start + design.span <= from.samples;
    }
    filter->first = first;
    filter->weights = words;
    return true;
}
