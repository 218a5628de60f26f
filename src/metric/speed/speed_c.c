/* Shrinking a plane, which filters only the rows and columns that are kept; and the covariance. */
#include "metric/speed/forms.h"

typedef struct Rows {
    float *source;
    float *scaled[VX_MAX_TAPS];
    float *filtered;
} Rows;

static Rows carve_rows(Carver *carver, const SpeedPlan *plan)
{
    const int width = plan->resampler.taps ? plan->resampler.x.count : plan->scaled.width;
    Rows rows = {0};
    rows.source = vx_carve_row(carver, plan->resampler.taps * vx_padded_floats(plan->source.width));
    rows.filtered = vx_carve_row(carver, VX_MAX(width, plan->scaled.width));
    for (int k = 0; k < plan->anti_alias.count; k++)
        rows.scaled[k] = vx_carve_row(carver, width);
    return rows;
}

size_t vx_speed_measure_scratch_size(const SpeedPlan *plan)
{
    Carver carver = {0};
    carve_rows(&carver, plan);
    return carver.used;
}

static void filter_columns(const SpeedPlan *plan, const FloatSource *source, int y,
                           const Rows *rows)
{
    const Gaussian *filter = &plan->anti_alias;
    for (int k = 0; k < filter->count; k++) {
        const int row = vx_mirror(y + k - filter->count / 2, plan->scaled.height);
        vx_prescaled_row(plan->rows, &plan->resampler, source, row, rows->source, rows->scaled[k]);
    }
    plan->rows->combine((const float *const *)rows->scaled, filter->taps, filter->count,
                        plan->resampler.taps ? plan->resampler.x.count : plan->scaled.width,
                        rows->filtered);
}

static void shrink_row(const SpeedPlan *plan, const FloatSource *source, int y, const Rows *rows,
                       float *out)
{
    const bool fused = plan->form->filter_columns && (!plan->resampler.taps || plan->halved);
    if (fused)
        plan->form->filter_columns(plan, source, y * SPEED_SHRINK, rows->filtered);
    else
        filter_columns(plan, source, y * SPEED_SHRINK, rows);

    const bool all_columns = fused || !plan->resampler.taps;
    const int width = plan->small.width;
    for (int x = 0; x < width; x++) {
        float sum = 0;
        for (int k = 0, at = x; k < plan->anti_alias.count; k++, at += width)
            sum += plan->anti_alias.taps[k] * rows->filtered[all_columns ? plan->columns[at] : at];
        out[x] = sum;
    }
}

static FloatSource source_of(const Pass *pass, const Frames *frames, int side, int pair)
{
    const SpeedPlan *plan = pass->plan;
    const Picture *now = vx_picture_of_side(frames, side, 0);
    FloatSource source = {.width = plan->source.width, .depth = pass->format.depth};
    if (!plan->temporal) {
        source.plane = now->plane[1 + pair];
        return source;
    }
    const SpeedOptions *options = pass->options[0];
    source.plane = vx_picture_of_side(frames, side, 1)->plane[0];
    source.minus = (options->against_reference ? frames->reference[0] : now)->plane[0];
    return source;
}

void vx_speed_measure(const Pass *pass, const Frames *frames, int part, void *scratch, void *sums)
{
    const SpeedPlan *plan = pass->plan;
    const Rows rows = carve_rows(&(Carver){scratch, 0}, plan);
    const int end = vx_part_start(plan->small.height, part + 1, pass->parts);
    for (int side = 0; side <= pass->inputs; side++) {
        for (int pair = 0; pair < plan->pairs; pair++) {
            const FloatSource source = source_of(pass, frames, side, pair);
            float *small = (float *)sums + vx_speed_plane_at(plan, side, pair);
            for (int y = vx_part_start(plan->small.height, part, pass->parts); y < end; y++)
                shrink_row(plan, &source, y, &rows, small + y * plan->small_pitch);
        }
    }
}

static void add_products(const SpeedViews *views, SpeedMoments *moments)
{
    for (int y = 0; y < views->size.height; y++) {
        for (int x = 0; x < views->size.width; x++) {
            const float *patch = views->samples + y * views->pitch + x;
            double deviation[SPEED_ORDER];
            for (int i = 0; i < SPEED_ORDER; i++) {
                deviation[i] = (double)patch[i / SPEED_BLOCK * views->pitch + i % SPEED_BLOCK] -
                               views->mean[i];
                for (int j = 0; j <= i; j++)
                    moments->products[i][j] += deviation[i] * deviation[j];
            }
        }
    }
}

const SpeedForm vx_speed_form_c = {NULL, add_products};
