/*
 * ColorVideoVDP on the CPU, in every form.
 *
 * The filters in time read many frames, and to keep those converted would take gigabytes. So a
 * narrow tile goes down all frames of a batch at once: each of its rows is converted once for the
 * batch, and each frame has its own short rings for the two finest bands. The level below them, a
 * sixteenth of the pixels, is handed over to `measure`, which does the other bands.
 */
#include "metric/cvvdp/rows_band.h"
#include "metric/cvvdp/rows_light.h"

enum {
    TILE_WIDTH = 384,
    TILE_STEP = MOST_LANES << CVVDP_TILE_BANDS, /* so that all levels of a tile begin on a vector */
    FILTERED_FRAMES = 4,                        /* at a time */
    LEAST_TILE_HEIGHT = 128,
    STRIP_ROWS = 16, /* that one frame takes before the next frame has its turn */
};

static int tile_bands(const CvvdpPlan *plan)
{
    return VX_MIN(plan->bands, CVVDP_TILE_BANDS);
}

/* ---- The handover ---- */

typedef struct Handover {
    Rows level; /* for each input, a layer of the reference and one of its own */
    uint64_t (*sums)[CVVDP_TILE_BANDS][CHANNELS]; /* of each input, in part after part */
} Handover;

static Handover carve_handover(Carver *carver, const Pass *pass)
{
    const CvvdpPlan *plan = pass->plan;
    const CvvdpLevel *level = &plan->levels[tile_bands(plan)];
    Handover handover = {
        .level = carve_rows(carver, (Range){0, level->width}, level->height, 2 * pass->inputs)};
    handover.sums =
        vx_carve(carver, (size_t)(pass->batch_parts * pass->inputs) * sizeof *handover.sums);
    return handover;
}

static Handover handover_of(const Pass *pass, const Frames *frames)
{
    const Handover handover = carve_handover(&(Carver){vx_handover(pass, frames), 0}, pass);
    if (!handover.sums)
        __builtin_unreachable(); /* only planning carves without memory */
    return handover;
}

/* ---- The first step: a tile of a batch ---- */

/* Inputs that began with the same frame, and so see the same reference. Frames are numbered from
 * the batch's first. */
typedef struct Cohort {
    int start; /* stands in for all earlier frames */
    int count;
    int inputs[VMAFX_MAX_INPUTS];
} Cohort;

typedef struct Tile {
    const Pass *pass;
    const FrameBatch *batch;
    const Cohort *cohort;
    int part;
    Range columns, rows;
    Band (*bands)[CVVDP_TILE_BANDS]; /* of each frame */
    Bench bench;
    Range converted; /* columns */
    Triple **window; /* one row in each frame, from as far before the batch as the filters reach */
} Tile;

static Tile place_tile(const Pass *pass, int part)
{
    const CvvdpPlan *plan = pass->plan;
    const int step = 1 << CVVDP_TILE_BANDS;
    const int height = pass->format.height[0], steps = VX_CEIL_DIV(height, step);
    const int strip = part / plan->tile_columns, strips = pass->batch_parts / plan->tile_columns;
    const int left = part % plan->tile_columns * plan->tile_width;
    return (Tile){.pass = pass,
                  .part = part,
                  .columns = {left, VX_MIN(left + plan->tile_width, pass->format.width[0])},
                  .rows = {step * vx_part_start(steps, strip, strips),
                           VX_MIN(step * vx_part_start(steps, strip + 1, strips), height)}};
}

static void carve_tile(Tile *tile, Carver *carver, int frames, int inputs)
{
    const CvvdpPlan *plan = tile->pass->plan;
    const int count = tile_bands(plan);
    Band bands[CVVDP_TILE_BANDS] = {0};
    tile->bands = vx_carve(carver, (size_t)frames * sizeof bands);
    for (int k = 0; k < frames; k++) {
        Band *last = &bands[count - 1];
        carve_bands(bands, carver, plan, 0, count, tile->columns, tile->rows, inputs);
        bands[0].fine =
            carve_rows(carver, bands[0].x.fine, STRIP_ROWS + PYRAMID_ROWS - 1, 1 + inputs);
        last->coarse = carve_rows(carver, last->x.coarse, PYRAMID_ROWS, 1 + inputs);
        if (tile->bands)
            memcpy(tile->bands[k], bands, sizeof bands);
    }
    tile->converted = (Range){rounded_down(bands[0].x.fine.begin, EVEN), bands[0].x.fine.end};
    const int width = VX_ROUND_UP(tile->converted.end - tile->converted.begin, PAIR);
    tile->bench = carve_bench(carver, plan, inputs, width);
    const int positions = 2 * plan->radius + frames;
    tile->window = vx_carve(carver, (size_t)positions * sizeof(Triple *));
    for (int i = 0; i < positions; i++) {
        Triple *row = vx_carve(carver, (size_t)(width / LANES | 1) * sizeof(Triple));
        if (tile->window)
            tile->window[i] = row;
    }
}

static bool is_measured(const Tile *tile, int k)
{
    return tile->batch->frames[k] && k >= tile->cohort->start;
}

/* Row y of one layer, for each frame. */
static void make_channels(const Tile *tile, int layer, int y)
{
    const CvvdpPlan *plan = tile->pass->plan;
    const int side = layer ? 1 + tile->cohort->inputs[layer - 1] : 0;
    const int history = 2 * plan->radius, start = tile->cohort->start;
    const int count = VX_CEIL_DIV(tile->converted.end - tile->converted.begin, LANES);
    Triple *const *window = tile->window + history;
    Moment moments[FILTERED_FRAMES];
    int waiting = 0, next = start;
    for (int k = 0; k < tile->batch->count; k++) {
        if (!is_measured(tile, k))
            continue;
        Quad *channels = row_at(&tile->bands[k][0].fine, layer, tile->converted.begin, y);
        for (next = VX_MAX(next, k - history); next <= k; next++)
            opponent_row(window[next], tile->pass, side,
                         vx_picture_of_side(tile->batch->frames[k], side, k - next),
                         tile->converted, y, tile->bench.lines, channels);
        const int radius = k == start ? 0 : plan->radius;
        moments[waiting++] =
            (Moment){channels, window + k - radius, plan->taps + (k != start), radius};
        if (waiting == FILTERED_FRAMES) {
            filter_in_time(moments, waiting, count);
            waiting = 0;
        }
    }
    filter_in_time(moments, waiting, count);
}

static void hand_over_row(const Tile *tile, const Band *last, const Handover *handover, int y)
{
    const Range columns = {last->x.summed.begin / 2, (last->x.summed.end + 1) / 2};
    if (2 * y < last->y.summed.begin || 2 * y >= last->y.summed.end)
        return;
    for (int n = 0; n < 2 * tile->cohort->count; n++)
        memcpy(row_at(&handover->level, 2 * tile->cohort->inputs[n / 2] + n % 2, columns.begin, y),
               row_at(&last->coarse, n % 2 ? 1 + n / 2 : 0, columns.begin, y),
               (size_t)VX_CEIL_DIV(columns.end - columns.begin, LANES) * sizeof(Quad));
}

static void advance_frame(const Tile *tile, int k, int made)
{
    const int count = tile_bands(tile->pass->plan);
    const Handover handover = handover_of(tile->pass, tile->batch->frames[k]);
    Band *bands = tile->bands[k];
    const Band *last = &bands[count - 1];
    for (int y = last->next_coarse; advance_chain(bands, count, &tile->bench, made);) {
        if (y < last->next_coarse)
            hand_over_row(tile, last, &handover, y++);
    }
    for (int i = 0; made == bands[0].y.fine.end && i < tile->cohort->count; i++) {
        const int place = tile->part * tile->pass->inputs + tile->cohort->inputs[i];
        for (int band = 0; band < count; band++)
            memcpy(handover.sums[place][band], bands[band].sums[i], sizeof bands[band].sums[i]);
    }
}

static void measure_tile(Tile *tile, void *scratch)
{
    const CvvdpPlan *plan = tile->pass->plan;
    const int frames = tile->batch->count, inputs = tile->cohort->count;
    Carver sizer = {0};
    carve_tile(tile, &sizer, frames, inputs);
    memset(scratch, 0, sizer.used);
    carve_tile(tile, &(Carver){scratch, 0}, frames, inputs);
    const int first = 2 * plan->radius + tile->cohort->start;
    for (int i = 0; i < first; i++)
        tile->window[i] = tile->window[first];

    const Range rows = tile->bands[0][0].y.fine;
    for (int top = rows.begin; top < rows.end; top += STRIP_ROWS) {
        const int made = VX_MIN(top + STRIP_ROWS, rows.end);
        for (int layer = 0; layer <= inputs; layer++) {
            for (int y = top; y < made; y++)
                make_channels(tile, layer, y);
        }
        for (int k = 0; k < frames; k++) {
            if (is_measured(tile, k))
                advance_frame(tile, k, made);
        }
    }
}

/* VX_MAX_BATCH for an input that has none of the measured frames. */
static int start_of(const Pass *pass, const FrameBatch *batch, int input)
{
    const int history = pass->reference_history;
    for (int k = 0; k < batch->count; k++) {
        const int reach = batch->frames[k] ? batch->frames[k]->reach[input] : -1;
        if (reach >= 0)
            return reach < history ? k - reach : -history;
    }
    return VX_MAX_BATCH;
}

static void measure_batch(const Pass *pass, const FrameBatch *batch, int part, void *scratch)
{
    for (int start = -pass->reference_history; start < batch->count; start++) {
        Cohort cohort = {.start = start};
        for (int input = 0; input < pass->inputs; input++) {
            if (start_of(pass, batch, input) == start)
                cohort.inputs[cohort.count++] = input;
        }
        Tile tile = place_tile(pass, part);
        tile.batch = batch;
        tile.cohort = &cohort;
        if (cohort.count)
            measure_tile(&tile, scratch);
    }
}

/* ---- The second step: the coarse bands of a frame ---- */

typedef struct Remainder {
    int count;
    Band bands[CVVDP_MOST_BANDS];
    Bench bench;
} Remainder;

static void carve_remainder(Remainder *remainder, Carver *carver, const CvvdpPlan *plan)
{
    const int first = tile_bands(plan);
    const CvvdpLevel *base = &plan->levels[plan->bands];
    remainder->count = plan->bands - first;
    carve_bands(remainder->bands, carver, plan, first, plan->bands,
                (Range){0, plan->levels[0].width}, (Range){0, plan->levels[0].height}, 1);
    if (remainder->count)
        remainder->bands[remainder->count - 1].coarse =
            carve_rows(carver, (Range){0, base->width}, base->height, 2);
    remainder->bench = carve_bench(carver, plan, 1, plan->levels[first].width);
}

/* Returns the base level. */
static Rows finish_bands(const CvvdpPlan *plan, Rows level, void *scratch, uint64_t *sums)
{
    Remainder remainder;
    Carver carver = {scratch, 0};
    carve_remainder(&remainder, &carver, plan);
    if (!remainder.count)
        return level;
    memset(scratch, 0, carver.used);
    remainder.bands[0].fine = level;
    while (advance_chain(remainder.bands, remainder.count, &remainder.bench, level.count))
        ;
    for (int i = 0; i < remainder.count; i++)
        memcpy(sums + (tile_bands(plan) + i) * CHANNELS, remainder.bands[i].sums,
               sizeof *remainder.bands[i].sums);
    return remainder.bands[remainder.count - 1].coarse;
}

static void store_base(uint8_t *to, const Rows *rows, const CvvdpLevel *base)
{
    for (int n = 0; n < 2 * base->height; n++) {
        const Quad *row = row_at(rows, n / base->height, 0, n % base->height);
        for (int i = 0; i < base->width * CHANNELS; i++, to += sizeof(float)) {
            const int x = i / CHANNELS;
            memcpy(to, (const float *)&row[x / LANES].c[i % CHANNELS] + x % LANES, sizeof(float));
        }
    }
}

static void measure(const Pass *pass, const Frames *frames, int part, void *scratch, void *sums)
{
    (void)part;
    const CvvdpPlan *plan = pass->plan;
    const Handover handover = handover_of(pass, frames);
    for (int input = 0; input < pass->inputs; input++) {
        if (frames->reach[input] < 0)
            continue;
        uint8_t *own = (uint8_t *)sums + vx_cvvdp_sums_at(plan, input);
        uint64_t *words = (uint64_t *)own;
        for (int tile = 0; tile < pass->batch_parts; tile++) {
            for (int i = 0; i < tile_bands(plan) * CHANNELS; i++)
                words[i] += handover.sums[tile * pass->inputs + input][i / CHANNELS][i % CHANNELS];
        }
        Rows level = handover.level;
        level.data = row_at(&level, 2 * input, 0, 0);
        const Rows base = finish_bands(plan, level, scratch, words);
        store_base(own + vx_cvvdp_base_at(plan, 0), &base, &plan->levels[plan->bands]);
    }
}

/* Where memory is short, no other batch keeps busy the threads that have no part in the last round.
 */
static int best_strip_count(const Pass *pass, int columns)
{
    enum { REPEATED_ROWS = 48 }; /* about; those that a strip shares with its neighbours */
    const int height = pass->format.height[0], threads = VX_MAX(pass->threads, 1);
    int best = 1, least_rows = INT32_MAX;
    for (int strips = 1; strips <= VX_MIN(height / LEAST_TILE_HEIGHT, threads); strips++) {
        const int rows = VX_CEIL_DIV(columns * strips, threads) * (height / strips + REPEATED_ROWS);
        if (rows < least_rows - least_rows / 8) {
            best = strips;
            least_rows = rows;
        }
    }
    return best;
}

void LANE_FORM(vx_cvvdp_plan_rows)(Pass *pass)
{
    CvvdpPlan *plan = pass->plan;
    const int width = pass->format.width[0];
    plan->tile_columns = VX_CEIL_DIV(width, TILE_WIDTH);
    plan->tile_width = VX_ROUND_UP(VX_CEIL_DIV(width, plan->tile_columns), TILE_STEP);
    plan->tile_columns = VX_CEIL_DIV(width, plan->tile_width);
    pass->measure = measure;
    pass->measure_batch = measure_batch;
    pass->batch_parts = plan->tile_columns * best_strip_count(pass, plan->tile_columns);
    /* A longer batch converts less again, but its rings take more of the caches. */
    const bool is_long = plan->radius > VX_MAX_BATCH / 4 && pass->inputs <= 3;
    pass->batch = !plan->radius || pass->one_frame ? 1 : VX_MAX_BATCH >> !is_long;

    Carver carver = {0};
    carve_handover(&carver, pass);
    pass->handover_size = carver.used;
    carver.used = 0;
    carve_remainder(&(Remainder){0}, &carver, plan);
    pass->scratch_size = carver.used;
    for (int part = 0; part < plan->tile_columns; part++) {
        Tile tile = place_tile(pass, part);
        carver.used = 0;
        carve_tile(&tile, &carver, pass->batch, pass->inputs);
        pass->scratch_size = VX_MAX(pass->scratch_size, carver.used);
    }
}
