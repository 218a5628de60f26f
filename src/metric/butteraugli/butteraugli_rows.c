/* Butteraugli on the CPU, in every form: both sizes stream down a tile of columns together. */
#include <string.h>

#include "metric/butteraugli/stages.h"

enum {
    /* A tile reads this far beyond the pixels that it counts: the halved size's reach. */
    OVERLAP = 2 * REACH,
    /* Both maps are complete this far above a pair of steps. */
    POOL_LAG = VX_ROUND_UP(OVERLAP, ROWS),
};

_Static_assert((int)POOL_ROWS == (int)ROWS && BAND_ROWS % (2 * ROWS) == 0,
               "strips hold whole steps");

typedef struct Tile {
    const Pass *pass;
    const Frames *frames;
    int left;       /* the first column that it reads; even */
    int first, end; /* the columns that it counts */
    Size sizes[2];
    Spares spares[2];
    Forecast forecast;
    float *light[3];                       /* a row of each cone */
    Real *zeros, *no_activity, *discarded; /* the rings' blanks */
} Tile;

/* ---- Memory ---- */

/* Each tile repeats 2 OVERLAP columns, and takes 4 KiB of cache for each column. Together, the
 * threads' tiles should stay within the last level: from memory, the work takes twice as long. */
static int widest_tile(const Pass *pass)
{
    enum { WIDEST_TILE = 2048 };
    return VX_MIN(VX_MAX(4608 / VX_MAX(pass->threads, 1), 640), WIDEST_TILE);
}

/* The vectors in a row of `width` samples, enough for a run at the halved size. */
static int length_for(int width)
{
    return VX_MAX(VX_ROUND_UP(VX_CEIL_DIV(width, LANES), 4), 2 * RUN);
}

static int tile_length(const Pass *pass)
{
    const int width = pass->format.width[0];
    const int tiles = VX_MAX(VX_CEIL_DIV(width - 2 * OVERLAP, widest_tile(pass) - 2 * OVERLAP), 1);
    return length_for(VX_CEIL_DIV(width + (tiles - 1) * 2 * OVERLAP, tiles));
}

static Real *carve_blocks(Carver *carver, int length, int margin, int count)
{
    Real *blocks = vx_carve(carver, sizeof(Real) * block_stride(length, margin) * count);
    return blocks ? blocks + margin * ROWS : NULL;
}

typedef struct RingMaker {
    Carver *carver;
    int *blocks; /* counts those of all rings */
    Real *blank;
} RingMaker;

/* `oldest` is the lag of the first row that is still read when a block has been written. */
static Ring carve_ring(RingMaker maker, int lag, int oldest)
{
    const int count = 1 + VX_CEIL_DIV(oldest - lag, ROWS);
    const Ring ring = {vx_carve(maker.carver, sizeof(Real *) * count), count, lag, maker.blank};
    for (int i = 0; ring.blocks && i < count; i++)
        ring.blocks[i] = NULL;
    *maker.blocks += count;
    return ring;
}

static Rings carve_side(const Tile *tile, RingMaker plain, bool distorted, int map_oldest)
{
    Rings side = {0};
    for (int c = 0; c < 3; c++)
        side.cones[c] = carve_ring(plain, 0, 2 * NEAR_RADIUS);
    for (int c = 0; c < (distorted ? CHANNELS : CHANNEL_B); c++) {
        side.channels[c] = carve_ring(plain, CHANNEL_LAG, LOW_LAG + LOW_RADIUS);
        side.details[c] = carve_ring(plain, LOW_LAG, MID_LAG + MID_RADIUS);
    }
    for (int c = 0; c < 2; c++)
        side.rests[c] = carve_ring(plain, MID_LAG, HIGH_LAG + HIGH_RADIUS);
    side.sharp_activity = carve_ring(plain, HIGH_LAG, ACTIVITY_LAG + ACTIVITY_RADIUS);
    const int waiting = !distorted && tile->pass->inputs > 1 ? TURN_STEPS * ROWS : 0;
    side.activity = carve_ring(plain, ACTIVITY_LAG, REACH + MASK_RADIUS + waiting);
    side.activity.blank = tile->no_activity;
    if (!distorted)
        return side;
    side.low_error = carve_ring(plain, LOW_LAG, REACH);
    side.detail_error = carve_ring(plain, MID_LAG, REACH);
    side.detail_error.blank = tile->discarded;
    for (int plane = 0; plane < LINE_PLANES; plane++) {
        const int lag = plane < LINES_HIGH ? MID_LAG : HIGH_LAG;
        side.terms[plane] = carve_ring(plain, lag, lag + 2 * LINE_RADIUS);
    }
    side.map = carve_ring(plain, REACH, map_oldest);
    return side;
}

static Spares carve_spares(Carver *carver, int length, int count)
{
    const Spares spares = {vx_carve(carver, sizeof(Real *) * count), count};
    Real *blocks = carve_blocks(carver, length, LINE_RADIUS, count);
    for (int i = 0; spares.blocks && i < count; i++)
        spares.blocks[count - 1 - i] = blocks + i * block_stride(length, LINE_RADIUS);
    return spares;
}

/* For rows of `length` vectors at the full size. */
static void lay_out(Tile *tile, Carver *carver, int length)
{
    const ButteraugliPlan *plan = tile->pass->plan;
    const int inputs = tile->pass->inputs;
    Bench bench;
    for (int c = 0; c < 3; c++) {
        tile->light[c] = vx_carve(carver, sizeof(float) * VX_ROUND_UP(length * LANES, 16));
        bench.blurred[c] = carve_blocks(carver, length, LOW_RADIUS, 1);
    }
    for (int i = 0; i < 4; i++) {
        bench.p[i] = carve_blocks(carver, length, 0, 1);
        bench.q[i] = carve_blocks(carver, length, 0, 1);
    }
    tile->zeros = carve_blocks(carver, length, LINE_RADIUS, 1);
    tile->no_activity = carve_blocks(carver, length, LINE_RADIUS, 1);
    tile->discarded = carve_blocks(carver, length, LINE_RADIUS, 1);
    for (int s = 0; s < plan->size_count; s++) {
        Size *size = &tile->sizes[s];
        size->length = length >> s;
        size->rows = &plan->rows[s];
        size->bench = bench;
        size->kept =
            inputs > 1 ? carve_blocks(carver, size->length, 0, TURN_STEPS * KEPT_BLOCKS) : NULL;
        size->weights = vx_carve(carver, sizeof(Real) * WEIGHTS * size->length);
        size->sides = vx_carve(carver, sizeof(Rings) * (1 + inputs));
        int blocks = 0;
        for (int i = 0; i <= inputs; i++) {
            const Rings side = carve_side(tile, (RingMaker){carver, &blocks, tile->zeros}, i > 0,
                                          s ? POOL_LAG / 2 : POOL_LAG + ROWS);
            if (size->sides)
                size->sides[i] = side;
        }
        tile->spares[s] = carve_spares(carver, size->length, blocks);
        size->spares = &tile->spares[s];
        size->forecast = &tile->forecast;
    }
}

static size_t scratch_size(const Pass *pass)
{
    Tile tile = {.pass = pass};
    Carver carver = {0};
    lay_out(&tile, &carver, tile_length(pass));
    return carver.used;
}

/* Fills all that is read before a stage has written it. */
static void prepare(const Tile *tile)
{
    const ButteraugliPlan *plan = tile->pass->plan;
    const int length = tile->sizes[0].length;
    for (int c = 0; c < 3; c++)
        memset(tile->light[c], 0, sizeof(Real) * length);
    for (ptrdiff_t at = -LINE_RADIUS * ROWS; at < (length + LINE_RADIUS) * ROWS; at++) {
        tile->zeros[at] = tile->discarded[at] = real(0);
        tile->no_activity[at] = real(NO_ACTIVITY);
    }
    for (int s = 0; s < plan->size_count; s++) {
        const Size *size = &tile->sizes[s];
        const Axis *columns = &plan->columns[s];
        for (int i = 0; i < size->length * LANES; i++) {
            const int column = (tile->left >> s) + i;
            float *to = (float *)&size->weights[i % size->length * WEIGHTS] + i / size->length;
            for (int w = 0; w < WEIGHTS; w++)
                to[w * LANES] = axis_weight(columns, w, column);
        }
    }
}

/* ---- Cones in, sums out ---- */

/* At an odd size, the last column and row come twice, for halving. */
static void load_cones(const Tile *tile, int side, int y)
{
    const ButteraugliPlan *plan = tile->pass->plan;
    const Size *size = &tile->sizes[0];
    const int count = VX_MIN(size->length * LANES, plan->columns[0].length - tile->left);
    for (int r = 0; r < ROWS; r++) {
        if (y + r < plan->rows[0].length)
            vx_light_row(&plan->cones, tile->frames, side, tile->left, y + r, count, tile->light);
        for (int c = 0; c < 3; c++) {
            if (count % 2)
                tile->light[c][count] = tile->light[c][count - 1];
            cut_into_lanes(new_block(size, &size->sides[side].cones[c], y) + r, tile->light[c],
                           size->length);
        }
    }
}

static void halve_cones(const Tile *tile, int side, int y)
{
    for (int c = 0; c < 3; c++) {
        const Real *from = ring_block(&tile->sizes[0].sides[side].cones[c], y);
        Real *to =
            new_block(&tile->sizes[1], &tile->sizes[1].sides[side].cones[c], y / 2) + y / 2 % ROWS;
        for (ptrdiff_t x = 0, length = tile->sizes[1].length; x < length; x++) {
            const Real *left = from + 2 * x * ROWS, *right = left + ROWS;
            VX_UNROLL
            for (int r = 0; r < ROWS; r += 2)
                to[x * ROWS + r / 2] = mean_of_square(left[r], right[r], left[r + 1], right[r + 1]);
        }
    }
}

static void add_run(const RunPowers *run, uint64_t *words)
{
    int32_t octaves[LANES], sums[POWERS][LANES];
    memcpy(octaves, &run->octave, sizeof octaves);
    memcpy(sums, run->sum, sizeof sums);
    for (int lane = 0; lane < LANES; lane++) {
        VX_UNROLL
        for (int i = 0; i < POWERS; i++)
            words[octaves[lane] * POWERS + i] += (uint32_t)sums[i][lane];
    }
}

static void raise_largest(void *largest, Real candidates)
{
    float values[LANES], most;
    memcpy(&most, largest, sizeof most);
    real_store(values, candidates);
    for (int lane = 0; lane < LANES; lane++)
        most = VX_MAX(most, values[lane]);
    memcpy(largest, &most, sizeof most);
}

static void pool(const Tile *tile, int side, int y, uint64_t *words)
{
    const Size *full = &tile->sizes[0], *halved = &tile->sizes[1];
    const bool has_halved = ((const ButteraugliPlan *)tile->pass->plan)->size_count > 1;
    Real *rows[ROWS], *halved_rows[ROWS];
    find_rows(full, &full->sides[side].map, y, ROWS, rows);
    for (int r = 0; r < ROWS; r++) {
        halved_rows[r] = tile->zeros;
        if (has_halved && y + r < full->bottom)
            find_rows(halved, &halved->sides[side].map, (y + r) / 2, 1, &halved_rows[r]);
    }
    Real largest = real(0), column = real_from_whole(lanes_from(0) * full->length + tile->left);
    for (ptrdiff_t x = 0; x < full->length; x++, column = column + 1.0f) {
        const Mask counted = real_at_least(column, real((float)tile->first)) &
                             real_greater(real((float)tile->end), column);
        Real map[ROWS];
        VX_UNROLL
        for (int r = 0; r < ROWS; r++) {
            const Real own = rows[r][x * ROWS];
            map[r] = real_keep(counted,
                               has_halved ? both_sizes(own, halved_rows[r][x / 2 * ROWS]) : own);
        }
        const RunPowers run = powers_of_run(map);
        largest = real_max(largest, run.largest);
        add_run(&run, words);
    }
    raise_largest((float *)(words + MAP_OCTAVES * POWERS) + y / BAND_ROWS, largest);
}

/* Two steps at the full size, and one at the halved size. */
static void advance(Tile *tile, Turn turn, int y, uint64_t *sums)
{
    Size *full = &tile->sizes[0];
    const bool has_halved = ((const ButteraugliPlan *)tile->pass->plan)->size_count > 1;
    const int height = full->rows->length, last_read = VX_MIN(full->bottom + OVERLAP, height);
    for (int step = y; step < y + 2 * ROWS; step += ROWS) {
        for (int side = turn.first; side <= turn.last && step < last_read; side++) {
            load_cones(tile, side, step);
            if (has_halved)
                halve_cones(tile, side, step);
        }
        run_step(full, turn, step);
    }
    if (has_halved)
        run_step(&tile->sizes[1], turn, y / 2);
    for (int top = y - POOL_LAG; top < y - POOL_LAG + 2 * ROWS; top += ROWS) {
        if (is_needed(full, REACH, top, ROWS))
            pool(tile, turn.last, top, sums + (turn.last - 1) * sum_words(height));
    }
}

static void measure_tile(Tile *tile, uint64_t *sums)
{
    const int end = tile->sizes[0].bottom + POOL_LAG;
    for (int top = VX_MAX(tile->sizes[0].top - POOL_LAG, 0); top < end; top += TURN_STEPS * ROWS) {
        for (int side = 1; side <= tile->pass->inputs; side++) {
            for (int y = top; y < VX_MIN(top + TURN_STEPS * ROWS, end); y += 2 * ROWS)
                advance(tile, (Turn){side == 1 ? 0 : side, side}, y, sums);
        }
    }
}

static void measure(const Pass *pass, const Frames *frames, int part, void *scratch, void *sums)
{
    const int width = pass->format.width[0], height = pass->format.height[0];
    const int bands = VX_CEIL_DIV(height, BAND_ROWS);
    const int top = vx_part_start(bands, part, pass->parts) * BAND_ROWS;
    const int bottom = VX_MIN(vx_part_start(bands, part + 1, pass->parts) * BAND_ROWS, height);
    Tile tile = {.pass = pass,
                 .frames = frames,
                 .sizes = {{.top = top, .bottom = bottom},
                           {.top = top / 2, .bottom = VX_CEIL_DIV(bottom, 2)}}};
    for (; tile.first < width; tile.first = tile.end) {
        tile.left = VX_MAX(tile.first - OVERLAP, 0);
        const int length = VX_MIN(tile_length(pass), length_for(width - tile.left));
        const int right = tile.left + length * LANES;
        tile.end = right >= width ? width : right - OVERLAP;
        lay_out(&tile, &(Carver){scratch, 0}, length);
        prepare(&tile);
        measure_tile(&tile, sums);
    }
}

const ButteraugliForm LANE_FORM(vx_butteraugli_form) = {scratch_size, measure};
