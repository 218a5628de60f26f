/* Streams a strip through all four scales. Each keeps a ring of the rows that its filters read. */
#include <string.h>

#include "metric/float_vif/float_vif.h"

typedef struct Level {
    float *ring; /* [side][slot][pitch] */
    int slots;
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
    FloatVifWindow *windows; /* [side] */
    void *form_scratch;
} Pyramid;

static Pyramid carve_pyramid(Carver *carver, const Pass *pass)
{
    const FloatVifPlan *plan = pass->plan;
    const int sides = 1 + pass->inputs;
    Pyramid pyramid = {.pass = pass, .plan = plan};
    for (int s = 0; s < FLOAT_VIF_SCALES; s++) {
        Level *level = &pyramid.levels[s];
        const int starts = VX_MAX(plan->form->band_rows, 2 * FLOAT_VIF_BATCH - 1);
        const int early = s ? FLOAT_VIF_BATCH - 1 : 0; /* the rest of the newest row's batch */
        level->slots = starts + plan->filter[s].count - 1 + early;
        level->pitch = vx_row_pitch(plan->size[s].width + 2 * FLOAT_VIF_MARGIN, sizeof(float));
        level->ring = vx_carve(carver, sizeof(float) * level->pitch * level->slots * sides);
    }
    pyramid.source_rows =
        vx_carve_row(carver, plan->resampler.taps * vx_padded_floats(pass->format.width[0]));
    pyramid.windows = vx_carve(carver, sizeof(FloatVifWindow) * sides);
    pyramid.form_scratch = vx_carve(carver, plan->form->scratch_size(pass));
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
    return level->ring + (size_t)(side * level->slots + y % level->slots) * level->pitch +
           FLOAT_VIF_MARGIN;
}

/* What lies beyond the mirrored samples never counts, but stale bits could be slow denormals. */
static void fill_margins(const Pyramid *pyramid, int scale, float *row)
{
    const int width = pyramid->plan->size[scale].width;
    memset(row - FLOAT_VIF_MARGIN, 0, sizeof(float) * FLOAT_VIF_MARGIN);
    memset(row + width, 0, sizeof(float) * FLOAT_VIF_MARGIN);
    VX_FILL_MARGINS(row, width, pyramid->plan->filter[scale].count / 2, vx_mirror);
}

/* For a filter that is centred on the rows from `first` to `last`. */
static void find_window(const Pyramid *pyramid, int scale, int side, int first, int last, int taps)
{
    const int height = pyramid->plan->size[scale].height, radius = taps / 2;
    const float **window = pyramid->windows[side];
    int i = 0;
    for (; i < last - first + taps; i++)
        window[i] = ring_row(pyramid, scale, side, vx_mirror(first + i - radius, height));
    for (; i < FLOAT_VIF_BAND + taps - 1; i++)
        window[i] = window[i - 1];
}

/* Whether a scale's ring has all that a filter reads around row y. */
static bool window_ready(const Pyramid *pyramid, int scale, int y, int taps)
{
    const int lowest = VX_MIN(y + taps / 2, pyramid->plan->size[scale].height - 1);
    return lowest < pyramid->levels[scale].made;
}

/* Returns whether there was a band to measure. */
static bool measure_band(Pyramid *pyramid, int scale)
{
    const FloatVifForm *form = pyramid->plan->form;
    Level *level = &pyramid->levels[scale];
    const int taps = pyramid->plan->filter[scale].count, first = level->measured;
    const int height = VX_MIN(form->band_rows, level->measure_end - first);
    if (height == 0 || !window_ready(pyramid, scale, first + height - 1, taps))
        return false;
    for (int side = 0; side <= pyramid->pass->inputs; side++)
        find_window(pyramid, scale, side, first, first + height - 1, taps);
    form->measure(pyramid->pass, scale, (const FloatVifWindow *)pyramid->windows, height,
                  pyramid->form_scratch, pyramid->sums);
    level->measured += height;
    return true;
}

/* Fills a scale's next rows if the scale before allows it, and returns how many. */
static int decimate_batch(const Pyramid *pyramid, int scale)
{
    const Level *level = &pyramid->levels[scale];
    const int taps = pyramid->plan->filter[scale].count, first = level->made;
    const int height = VX_MIN(FLOAT_VIF_BATCH, level->make_end - first), last = first + height - 1;
    if (height <= 0 || !window_ready(pyramid, scale - 1, 2 * last, taps))
        return 0;
    for (int side = 0; side <= pyramid->pass->inputs; side++) {
        float *rows[FLOAT_VIF_BATCH];
        for (int y = 0; y < height; y++)
            rows[y] = ring_row(pyramid, scale, side, first + y);
        find_window(pyramid, scale - 1, side, 2 * first, 2 * last, taps);
        pyramid->plan->form->decimate(pyramid->pass, scale, pyramid->windows[side], height,
                                      pyramid->form_scratch, rows);
    }
    return height;
}

/* After rows have joined a scale's ring: does all that needs them, before more overwrite any. */
static void use_new_rows(Pyramid *pyramid, int scale, int count)
{
    Level *level = &pyramid->levels[scale];
    for (const int end = level->made + count; level->made < end; level->made++) {
        for (int side = 0; side <= pyramid->pass->inputs; side++)
            fill_margins(pyramid, scale, ring_row(pyramid, scale, side, level->made));
    }
    while (measure_band(pyramid, scale))
        continue;
    while (scale + 1 < FLOAT_VIF_SCALES && (count = decimate_batch(pyramid, scale + 1)) > 0)
        use_new_rows(pyramid, scale + 1, count);
}

/* Parts meet between two bands of scale 0, since a short band costs as much as a whole one. */
static int part_start(const Pyramid *pyramid, int scale, int part)
{
    const int height = pyramid->plan->size[0].height;
    const int band = vx_part_start(VX_CEIL_DIV(height, FLOAT_VIF_BAND), part, pyramid->pass->parts);
    return VX_MIN(band * FLOAT_VIF_BAND, height) >> scale;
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
            level->measured = part_start(pyramid, s, part);
            level->measure_end = part_start(pyramid, s, part + 1);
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
    memset(pyramid.form_scratch, 0, pyramid.plan->form->scratch_size(pass));
    assign_rows(&pyramid, part);
    const Level *top = &pyramid.levels[0];
    while (top->made < top->make_end) {
        for (int side = 0; side <= pass->inputs; side++) {
            const FloatSource source = {
                vx_luma_of_side(frames, side), {0}, pass->format.width[0], pass->format.depth};
            vx_prescaled_row(pyramid.plan->rows, &pyramid.plan->resampler, &source, top->made,
                             pyramid.source_rows, ring_row(&pyramid, 0, side, top->made));
        }
        use_new_rows(&pyramid, 0, 1);
    }
}
