/*
 * Gauss-Newton on six unknowns: the four edges, a gain and an offset. Samples that fit badly, as
 * under a logo, weigh less. The errors are weighed by the distorted picture's slopes, not by the
 * reference's: interpolation smooths the reference's grain, which would draw it between samples.
 */
#include "comparison/overlay.h"

#include <math.h>

enum { GAIN = 4, OFFSET, UNKNOWNS };
enum { MOST_STEPS = 12, LEAST_POINTS = 64, SURVEY_COLUMNS = 16, SURVEY_ROWS = 12 };

#define MARGIN 2.0         /* samples: nearer an edge, one side has mixed in what lies beyond it */
#define SETTLED 0.01       /* samples */
#define LONGEST_STEP 1.5   /* samples */
#define OUTLIER 3.0        /* times the usual error */
#define LEAST_ERROR 0.3    /* in 8-bit steps: that of rounding */
#define LEAST_CONTRAST 2.0 /* the same */
#define BAR_CONTRAST 3.0F  /* the same */
#define BRIGHTEST_BAR 24.0F
#define LEAST_ZOOM 0.5
#define ZOOM_STEP 1.06
#define ZOOMS 25
#define SHIFT_STEP (1.0 / 32)

/* The sums for a correlation. */
typedef struct Moments {
    double count, sum[2], squares[2], product;
} Moments;

typedef struct Equations {
    double matrix[UNKNOWNS][UNKNOWNS];
    double vector[UNKNOWNS];
    double spread[UNKNOWNS][UNKNOWNS]; /* the vector's covariance, for errors of 1 */
    double errors;                     /* squared */
    Moments moments;
} Equations;

/* The distorted sample is gain times the reference's, plus offset. */
typedef struct Tone {
    double gain, offset;
    double usual_error;
} Tone;

/* Of the distorted picture. Its slopes are for each of the reference's samples. */
typedef struct Sample {
    double along[2]; /* from 0 to 1 */
    double value;
    double slope[2];
} Sample;

static void add_moments(Moments *moments, double weight, double ours, double theirs)
{
    moments->count += weight;
    moments->sum[0] += weight * ours;
    moments->sum[1] += weight * theirs;
    moments->squares[0] += weight * ours * ours;
    moments->squares[1] += weight * theirs * theirs;
    moments->product += weight * ours * theirs;
}

static double variance(const Moments *moments, int side)
{
    const double mean = moments->sum[side] / moments->count;
    return moments->squares[side] / moments->count - mean * mean;
}

static double correlation(const Moments *moments)
{
    if (moments->count < LEAST_POINTS ||
        fmin(variance(moments, 0), variance(moments, 1)) < LEAST_CONTRAST * LEAST_CONTRAST)
        return 0;
    return (moments->product - moments->sum[0] * moments->sum[1] / moments->count) /
           moments->count / sqrt(variance(moments, 0) * variance(moments, 1));
}

Overlay vx_overlay_shared(const Overlay *overlay, int side)
{
    Overlay shared;
    for (int axis = 0; axis < 2; axis++) {
        for (int end = 0; end < 2; end++) {
            const double place = side == SIDE_REFERENCE ? overlay->edge[axis][end]
                                                        : (end - overlay->edge[axis][0]) /
                                                              vx_overlay_extent(overlay, axis);
            shared.edge[axis][end] = VX_CLAMP(place, 0.0, 1.0);
        }
    }
    return shared;
}

static bool is_bar(const Grey *grey, int axis, int line)
{
    const int step = axis ? 1 : grey->size[0];
    const float *samples = grey->samples + (axis ? line * grey->size[0] : line);
    const float black = fminf(grey->samples[0], grey->samples[grey->size[0] * grey->size[1] - 1]);
    for (int i = 0; i < grey->size[!axis]; i++) {
        if (samples[i * step] > fminf(black + BAR_CONTRAST, BRIGHTEST_BAR))
            return false;
    }
    return true;
}

/* The blur of a thumbnail takes about a line from each bar. */
static double bar_length(const Grey *grey, int axis, int end)
{
    const int lines = grey->size[axis];
    int count = 0;
    while (count < 2 * lines / 5 && is_bar(grey, axis, end ? lines - 1 - count : count))
        count++;
    return count ? (count + 0.8) / lines : 0;
}

void vx_overlay_guess(const Grey sides[2], double shape, Overlay guesses[OVERLAY_GUESSES])
{
    /* A wider picture has lost rows or gained columns; the bars tell which. */
    const bool has_bars[] = {bar_length(&sides[SIDE_DISTORTED], 0, 0) > 0,
                             bar_length(&sides[SIDE_DISTORTED], 1, 0) > 0};
    const int uneven = shape > 1 ? !has_bars[0] : has_bars[1];
    const double extent = uneven ? 1 / shape : shape;
    guesses[0] = guesses[1] = OVERLAY_WHOLE;
    guesses[1].edge[uneven][0] = (1 - extent) / 2;
    guesses[1].edge[uneven][1] = (1 + extent) / 2;
    for (int axis = 0; axis < 2; axis++) {
        double bars[2][2];
        for (int i = 0; i < 4; i++)
            bars[i / 2][i % 2] = bar_length(&sides[i / 2], axis, i % 2);
        const double zoom = (1 - bars[0][0] - bars[0][1]) / (1 - bars[1][0] - bars[1][1]);
        guesses[2].edge[axis][0] = bars[0][0] - zoom * bars[1][0];
        guesses[2].edge[axis][1] = guesses[2].edge[axis][0] + zoom;
    }
}

/* Distorted samples for each of the reference's. */
static double density_of(const Grey sides[2], const Overlay *overlay, int axis)
{
    return sides[SIDE_DISTORTED].size[axis] /
           (vx_overlay_extent(overlay, axis) * sides[SIDE_REFERENCE].size[axis]);
}

/* The distorted picture's samples, along one axis, that are clear of both sides' edges. */
static void find_range(const Grey sides[2], const Overlay *overlay, int axis, int *first, int *end)
{
    const Overlay shared = vx_overlay_shared(overlay, SIDE_DISTORTED);
    const int size = sides[SIDE_DISTORTED].size[axis];
    const double margin = MARGIN * fmax(density_of(sides, overlay, axis), 1);
    *first = (int)fmin(shared.edge[axis][0] * size + margin, size);
    *end = (int)fmax(shared.edge[axis][1] * size - margin + 0.5, 0);
}

/* Edges count in the reference's samples. */
static void add_sample(Equations *equations, const Grey *reference, const Overlay *overlay,
                       const Tone *tone, const Sample *sample)
{
    const double *along = sample->along;
    const double theirs = sample->value;
    float at[2];
    for (int axis = 0; axis < 2; axis++)
        at[axis] =
            (float)((overlay->edge[axis][0] + along[axis] * vx_overlay_extent(overlay, axis)) *
                        reference->size[axis] -
                    0.5);
    const float around[] = {
        vx_grey_at(reference, at[0] - 0.5F, at[1]), vx_grey_at(reference, at[0] + 0.5F, at[1]),
        vx_grey_at(reference, at[0], at[1] - 0.5F), vx_grey_at(reference, at[0], at[1] + 0.5F)};
    const double ours = (around[0] + around[1] + around[2] + around[3]) / 4;
    const double across = tone->gain * (around[1] - around[0]);
    const double down = tone->gain * (around[3] - around[2]);
    const double slopes[UNKNOWNS] = {across * (1 - along[0]),
                                     across * along[0],
                                     down * (1 - along[1]),
                                     down * along[1],
                                     ours,
                                     1};
    const double weights[UNKNOWNS] = {sample->slope[0] * (1 - along[0]),
                                      sample->slope[0] * along[0],
                                      sample->slope[1] * (1 - along[1]),
                                      sample->slope[1] * along[1],
                                      ours,
                                      1};
    const double error = theirs - tone->gain * ours - tone->offset;
    const double excess = error / (OUTLIER * tone->usual_error);
    const double weight = 1 / (1 + excess * excess);
    for (int i = 0; i < UNKNOWNS; i++) {
        for (int j = 0; j < UNKNOWNS; j++) {
            equations->matrix[i][j] += weight * weights[i] * slopes[j];
            equations->spread[i][j] += weight * weights[i] * weights[j];
        }
        equations->vector[i] += weight * weights[i] * error;
    }
    equations->errors += weight * error * error;
    add_moments(&equations->moments, weight, ours, theirs);
}

static Equations gather(const Grey sides[2], const Overlay *overlay, const Tone *tone, int points)
{
    const Grey *distorted = &sides[SIDE_DISTORTED];
    const int width = distorted->size[0];
    Equations equations = {0};
    int first[2];
    int end[2];
    const double density[] = {density_of(sides, overlay, 0), density_of(sides, overlay, 1)};
    for (int axis = 0; axis < 2; axis++)
        find_range(sides, overlay, axis, &first[axis], &end[axis]);
    const int step =
        1 + (int)sqrt(fmax((double)(end[0] - first[0]) * (end[1] - first[1]), 0) / points);
    for (int y = first[1], row = 0; y < end[1]; y += step, row++) {
        for (int x = first[0] + row % step; x < end[0]; x += step) {
            /* As smooth as the mean of the four points around the reference's sample. */
            const float *at = distorted->samples + (ptrdiff_t)y * width + x;
            const Sample sample = {
                {(x + 0.5) / width, (y + 0.5) / distorted->size[1]},
                (4 * at[0] + at[-1] + at[1] + at[-width] + at[width]) / 8,
                {(at[1] - at[-1]) / 2 * density[0], (at[width] - at[-width]) / 2 * density[1]}};
            add_sample(&equations, &sides[SIDE_REFERENCE], overlay, tone, &sample);
        }
    }
    return equations;
}

/* Gauss-Jordan. A little is added to the diagonal, so that an edge that nothing fixes stays. */
static void invert(double matrix[UNKNOWNS][UNKNOWNS])
{
    for (int i = 0; i < UNKNOWNS; i++)
        matrix[i][i] = fabs(matrix[i][i]) + 1;
    for (int pivot = 0; pivot < UNKNOWNS; pivot++) {
        const double scale = 1 / matrix[pivot][pivot];
        matrix[pivot][pivot] = 1;
        for (int j = 0; j < UNKNOWNS; j++)
            matrix[pivot][j] *= scale;
        for (int i = 0; i < UNKNOWNS; i++) {
            const double factor = i == pivot ? 0 : matrix[i][pivot];
            matrix[i][pivot] -= factor;
            for (int j = 0; j < UNKNOWNS; j++)
                matrix[i][j] -= factor * matrix[pivot][j];
        }
    }
}

/* An unknown's variance, for errors of 1, once the matrix is inverted. */
static double uncertainty(const Equations *equations, int unknown)
{
    const double *row = equations->matrix[unknown];
    double sum = 0;
    for (int i = 0; i < UNKNOWNS; i++) {
        for (int j = 0; j < UNKNOWNS; j++)
            sum += row[i] * equations->spread[i][j] * row[j];
    }
    return fmax(sum, fabs(row[unknown]));
}

/* Returns the longest move of an edge, in samples. */
static double take_step(Equations *equations, const Grey *reference, Registration *found,
                        Tone *tone)
{
    double moves[UNKNOWNS] = {0};
    double longest = 0;
    double explained = 0;
    invert(equations->matrix);
    for (int i = 0; i < UNKNOWNS; i++) {
        for (int j = 0; j < UNKNOWNS; j++)
            moves[i] += equations->matrix[i][j] * equations->vector[j];
        explained += moves[i] * equations->vector[i];
    }
    const double left = fmax(equations->errors - explained, 0) / equations->moments.count;
    *tone = (Tone){tone->gain + moves[GAIN], tone->offset + moves[OFFSET],
                   fmax(sqrt(left), LEAST_ERROR)};
    for (int i = 0; i < GAIN; i++) {
        const int size = reference->size[i / 2];
        found->overlay.edge[i / 2][i % 2] += VX_CLAMP(moves[i], -LONGEST_STEP, LONGEST_STEP) / size;
        found->doubt[i / 2][i % 2] = tone->usual_error * sqrt(uncertainty(equations, i)) / size;
        longest = fmax(longest, fabs(moves[i]));
    }
    return longest;
}

static bool is_plausible(const Overlay *overlay)
{
    const Overlay shared = vx_overlay_shared(overlay, SIDE_REFERENCE);
    return isfinite(vx_overlay_extent(overlay, 0) + vx_overlay_extent(overlay, 1)) &&
           vx_overlay_extent(&shared, 0) > 0.2 && vx_overlay_extent(&shared, 1) > 0.2;
}

Registration vx_overlay_refine(const Grey sides[2], Overlay start, int points)
{
    Registration found = {.overlay = start};
    Tone tone = {.gain = 1, .usual_error = INFINITY};
    for (int step = 0; step < MOST_STEPS && is_plausible(&found.overlay); step++) {
        Equations equations = gather(sides, &found.overlay, &tone, points);
        found.correlation = correlation(&equations.moments);
        if (found.correlation <= 0)
            break;
        if (take_step(&equations, &sides[SIDE_REFERENCE], &found, &tone) < SETTLED)
            break;
    }
    return found.correlation > 0 && is_plausible(&found.overlay) ? found
                                                                 : (Registration){.overlay = start};
}

double vx_overlay_correlation(const Grey sides[2], Overlay overlay, int points)
{
    const Tone tone = {.gain = 1, .usual_error = INFINITY};
    const Equations equations = gather(sides, &overlay, &tone, points);
    return correlation(&equations.moments);
}

/* At a few points of what both show. */
static double rough_correlation(const Grey sides[2], const Overlay *overlay)
{
    const Overlay shared[] = {vx_overlay_shared(overlay, 0), vx_overlay_shared(overlay, 1)};
    Moments moments = {0};
    for (int row = 0; row < SURVEY_ROWS; row++) {
        for (int column = 0; column < SURVEY_COLUMNS; column++) {
            const double along[] = {(column + 0.5) / SURVEY_COLUMNS, (row + 0.5) / SURVEY_ROWS};
            float values[2];
            for (int side = 0; side < 2; side++) {
                float at[2];
                for (int axis = 0; axis < 2; axis++)
                    at[axis] = (float)((shared[side].edge[axis][0] +
                                        along[axis] * vx_overlay_extent(&shared[side], axis)) *
                                           sides[side].size[axis] -
                                       0.5);
                values[side] = vx_grey_at(&sides[side], at[0], at[1]);
            }
            add_moments(&moments, 1, values[0], values[1]);
        }
    }
    return correlation(&moments);
}

/* Tries every place at which, along each axis, the one picture lies within the other. */
static void try_places(const Grey sides[2], const double extents[2], Registration *best)
{
    int steps[2];
    for (int axis = 0; axis < 2; axis++)
        steps[axis] = 1 + (int)(fabs(1 - extents[axis]) / (SHIFT_STEP * fmax(extents[axis], 1)));
    for (int place = 0; place < (steps[0] + 1) * (steps[1] + 1); place++) {
        const int counts[] = {place % (steps[0] + 1), place / (steps[0] + 1)};
        Overlay overlay;
        for (int axis = 0; axis < 2; axis++) {
            overlay.edge[axis][0] = (1 - extents[axis]) * counts[axis] / steps[axis];
            overlay.edge[axis][1] = overlay.edge[axis][0] + extents[axis];
        }
        const double found = rough_correlation(sides, &overlay);
        if (found > best->correlation)
            *best = (Registration){overlay, .correlation = found};
    }
}

Registration vx_overlay_find(const Grey sides[2], double shape)
{
    Overlay starts[OVERLAY_GUESSES + 1];
    Registration rough = {.overlay = OVERLAY_WHOLE};
    double zoom = LEAST_ZOOM;
    for (int i = 0; i < ZOOMS; i++, zoom *= ZOOM_STEP)
        try_places(sides, (double[]){zoom * fmin(shape, 1), zoom / fmax(shape, 1)}, &rough);
    vx_overlay_guess(sides, shape, starts);
    starts[OVERLAY_GUESSES] = rough.overlay;
    Registration best = {.overlay = OVERLAY_WHOLE};
    for (int i = 0; i <= OVERLAY_GUESSES; i++) {
        const Registration found = vx_overlay_refine(sides, starts[i], THUMBNAIL_SAMPLES);
        /* A later, less common start has to do clearly better. */
        if (1 - found.correlation < 0.8 * (1 - best.correlation))
            best = found;
    }
    return best;
}
