/* Streams a strip through all four scales. Each keeps a ring of rows as tall as its filter. */
#include "metric/float_vif/float_vif.h"

typedef struct Level {
    float *ring; /* [side][slot][pitch] */
    int pitch;
    int made; /* the next row to make, up to `make_end` */
    int make_end;
    int measured; /* the next row to measure, up to `measure_end` */
    int measure_end;
} Level;

typedef struct Pyramid {
    const Pass *pass;
    const FloatVifPlan *plan;
    int64_t *sums;
    Level levels[FLOAT_VIF_SCALES];
    float *source_rows;
    float *columns[MEAN_COUNT];
    float *means[MEAN_COUNT];
} Pyramid;

static Pyramid carve_pyramid(Carver *carver, const Pass *pass)
{
    const FloatVifPlan *plan = pass->plan;
    Pyramid pyramid = {.pass = pass, .plan = plan};
    for (int s = 0; s < FLOAT_VIF_SCALES; s++) {
        Level *level = &pyramid.levels[s];
        level->pitch = vx_row_pitch(plan->size[s].width, sizeof(float));
        level->ring = vx_carve(carver, sizeof(float) * level->pitch * plan->filter[s].count *
                                           (1 + pass->inputs));
    }
    pyramid.source_rows =
        vx_carve_row(carver, plan->resampler.taps * vx_padded_floats(pass->format.width[0]));
    for (int i = 0; i < MEAN_COUNT; i++) {
        pyramid.columns[i] = vx_carve_row(carver, plan->size[0].width + FLOAT_MARGIN);
        pyramid.means[i] = vx_carve_row(carver, plan->size[0].width);
    }
    return pyramid;
}

size_t vx_float_vif_scratch_size(const Pass *pass)
{
    Carver carver = {0};
    carve_pyramid(&carver, pass);
    return carver.used;
}

static float *ring_row(const Pyramid *pyramid, int scale, int side, int y)
{
    const Level *level = &pyramid->levels[scale];
    const int slots = pyramid->plan->filter[scale].count;
    return level->ring + (size_t)(side * slots + y % slots) * level->pitch;
}

static void find_window(const Pyramid *pyramid, int scale, int side, int y, int taps,
                        const float **rows)
{
    for (int k = 0; k < taps; k++)
        rows[k] = ring_row(pyramid, scale, side,
                           vx_mirror(y + k - taps / 2, pyramid->plan->size[scale].height));
}

static void measure_row(const Pyramid *pyramid, int scale, int row)
{
    const FloatVifPlan *plan = pyramid->plan;
    const FloatVifForm *form = plan->form;
    const Gaussian *filter = &plan->filter[scale];
    const int width = plan->size[scale].width, variants = pyramid->pass->variant_count;
    const float *x[VX_MAX_TAPS], *y[VX_MAX_TAPS];
    for (int side = 0; side <= pyramid->pass->inputs; side++) {
        find_window(pyramid, scale, side, row, filter->count, side ? y : x);
        if (side)
            form->distorted_columns(filter, x, y, width, pyramid->columns);
        else
            form->reference_columns(filter, x, width, pyramid->columns);
        for (int i = side ? MEAN_Y : MEAN_X; i < (side ? MEAN_COUNT : MEAN_Y); i++)
            vx_filter_row(plan->rows, pyramid->columns[i], width, filter->taps, filter->count,
                          pyramid->means[i]);
        for (int v = 0; v < variants; v++)
            pyramid->sums[float_vif_sum_at(side, scale, v, variants)] +=
                (side ? form->sum_numerators : form->sum_denominators)(plan->variants[v],
                                                                       pyramid->means, width);
    }
}

static void decimate_row(const Pyramid *pyramid, int scale, int row)
{
    const FloatVifPlan *plan = pyramid->plan;
    const Gaussian *filter = &plan->filter[scale];
    const int width = plan->size[scale - 1].width;
    for (int side = 0; side <= pyramid->pass->inputs; side++) {
        const float *rows[VX_MAX_TAPS];
        find_window(pyramid, scale - 1, side, 2 * row, filter->count, rows);
        plan->rows->combine(rows, filter->taps, filter->count, width, pyramid->columns[0]);
        VX_FILL_MARGINS(pyramid->columns[0], width, filter->count / 2, vx_mirror);
        plan->form->decimate(filter, pyramid->columns[0], plan->size[scale].width,
                             ring_row(pyramid, scale, side, row));
    }
}

/* Whether a scale's ring has all that a filter reads around row y. */
static bool window_ready(const Pyramid *pyramid, int scale, int y, const Gaussian *filter)
{
    const int lowest = VX_MIN(y + filter->count / 2, pyramid->plan->size[scale].height - 1);
    return lowest < pyramid->levels[scale].made;
}

/* After a row has joined a scale's ring: does all that needs it, before the next overwrites one. */
static void use_new_row(Pyramid *pyramid, int scale)
{
    const Gaussian *filters = pyramid->plan->filter;
    Level *level = &pyramid->levels[scale];
    level->made++;
    while (level->measured < level->measure_end &&
           window_ready(pyramid, scale, level->measured, &filters[scale]))
        measure_row(pyramid, scale, level->measured++);
    if (scale + 1 == FLOAT_VIF_SCALES)
        return;
    const Level *next = level + 1;
    while (next->made < next->make_end &&
           window_ready(pyramid, scale, 2 * next->made, &filters[scale + 1])) {
        decimate_row(pyramid, scale + 1, next->made);
        use_new_row(pyramid, scale + 1);
    }
}

/* Each scale makes the rows that its own part reads, and those that the next scale's come from. */
static void assign_rows(Pyramid *pyramid, int part)
{
    const FloatVifPlan *plan = pyramid->plan;
    for (int s = FLOAT_VIF_SCALES - 1; s >= 0; s--) {
        Level *level = &pyramid->levels[s];
        const int height = plan->size[s].height, radius = plan->filter[s].count / 2;
        int first = height, end = 0;
        if (s >= plan->first_scale) {
            level->measured = vx_part_start(height, part, pyramid->pass->parts);
            level->measure_end = vx_part_start(height, part + 1, pyramid->pass->parts);
            first = level->measured - radius;
            end = level->measure_end + radius;
        }
        if (s + 1 < FLOAT_VIF_SCALES) {
            const int reach = plan->filter[s + 1].count / 2;
            first = VX_MIN(first, 2 * level[1].made - reach);
            end = VX_MAX(end, 2 * level[1].make_end - 1 + reach);
        }
        level->made = VX_MAX(first, 0);
        level->make_end = VX_MIN(end, height);
    }
}

void vx_float_vif_measure(const Pass *pass, const Frames *frames, int part, void *scratch,
                          void *sums)
{
    Pyramid pyramid = carve_pyramid(&(Carver){scratch, 0}, pass);
    pyramid.sums = sums;
    assign_rows(&pyramid, part);
    const Level *top = &pyramid.levels[0];
    while (top->made < top->make_end) {
        for (int side = 0; side <= pass->inputs; side++) {
            const FloatSource source = {
                vx_luma_of_side(frames, side), {0}, pass->format.width[0], pass->format.depth};
            vx_prescaled_row(pyramid.plan->rows, &pyramid.plan->resampler, &source, top->made,
                             pyramid.source_rows, ring_row(&pyramid, 0, side, top->made));
        }
        use_new_row(&pyramid, 0);
    }
}
