/*
 * float_ssim and float_ms_ssim on the CPU, in every form. Rows flow down the pyramid through one
 * small ring for each level.
 */
#include <string.h>

#include "metric/float_ssim/float_ssim.h"
#include "metric/lane_scratch.h"

enum {
    HALO = SSIM_WINDOW - 1,
    BLOCK = 4, /* positions that share the loads of a filter */
    RING = 16, /* at least BLOCK + HALO */
    TILE = 240,
    TILE_PITCH = TILE + 2 * MOST_LANES,
    MARGIN = MOST_LANES, /* left of each row, for the pyramid's edge */
};

typedef struct RowRing {
    float *rows;
    ptrdiff_t pitch;
    int next_row; /* to be filled, */
    int end_row;
    int next_position; /* and the rows of window positions that this part still has to sum */
    int end_position;
} RowRing;

/* BLOCK rows of positions, stored with each square of 4 x 4 transposed. Neighbouring columns are
 * then whole vectors, and the filter across shares its loads just as the filter down does. */
typedef float Tile[BLOCK][TILE_PITCH];

/* Each map is filtered down and then, in place, across. */
typedef struct Tiles {
    Tile mean[2], square[2]; /* of the reference and of an input */
    Tile product;
} Tiles;

typedef struct Work {
    const Pass *pass;
    const SsimPlan *plan;
    SsimSums *sums;
    RowRing rings[SSIM_LEVELS];
    Tiles *tiles;
    float *columns; /* the pyramid kernel's five distinct columns */
    int32_t *column_sums;
} Work;

static size_t lay_out(Work *work, const Pass *pass, void *scratch)
{
    const SsimPlan *plan = pass->plan;
    Carver carver = {scratch, 0};
    work->tiles = vx_carve(&carver, sizeof(Tiles));
    for (int n = 0; n < plan->level_count; n++) {
        RowRing *ring = &work->rings[n];
        ring->pitch = row_pitch(plan->levels[n].width + 2 * MARGIN);
        ring->rows = vx_carve(&carver, sizeof(float) * ring->pitch * RING * (1 + pass->inputs));
    }
    work->columns = vx_carve(&carver, sizeof(float) * work->rings[0].pitch * 5);
    work->column_sums =
        vx_carve(&carver, sizeof(int32_t) * (pass->format.width[0] + 2 * plan->factor));
    return carver.used;
}

#if !LANES_ARE_VECTORS
size_t vx_float_ssim_scratch_size(const Pass *pass)
{
    Work work = {0};
    return lay_out(&work, pass, NULL);
}
#endif

VX_INLINE float *ring_row(const RowRing *ring, int side, int y)
{
    return ring->rows + (side * RING + (y & (RING - 1))) * ring->pitch + MARGIN;
}

VX_INLINE void sum_blocks(float *restrict to, const int32_t *restrict sums, int count, int factor,
                          float weight)
{
    for (int x = 0; x < count; x++) {
        int32_t sum = 0;
        for (int i = 0; i < factor; i++)
            sum += sums[(ptrdiff_t)x * factor + i];
        to[x] = (float)sum * weight;
    }
}

VX_INLINE void add_samples(int32_t *restrict sums, const uint8_t *restrict row, int count,
                           bool deep)
{
    for (int x = 0; x < count; x++)
        sums[x] += vx_sample(row, x, deep);
}

/* Row y of level 0, for a factor above 1. The compiler vectorises these integer loops. */
static void average_blocks(const Work *work, Plane plane, int y, float *to)
{
    const Format *format = &work->pass->format;
    const int factor = work->plan->factor;
    const int width = format->width[0];
    int32_t *sums = work->column_sums + factor / 2;
    memset(sums, 0, sizeof(int32_t) * width);
    for (int i = 0; i < factor; i++) {
        const uint8_t *row =
            vx_row(plane, vx_reflect(y * factor - factor / 2 + i, format->height[0]));
        if (format->depth > 8)
            add_samples(sums, row, width, true);
        else
            add_samples(sums, row, width, false);
    }
    for (int i = 0; i < factor / 2; i++)
        sums[-1 - i] = sums[i];
    for (int i = 0; i < factor; i++)
        sums[width + i] = sums[width - 1 - i];

    const int count = work->plan->levels[0].width;
    const float weight = work->plan->weight;
    if (factor == 2)
        sum_blocks(to, work->column_sums, count, 2, weight);
    else if (factor == 4)
        sum_blocks(to, work->column_sums, count, 4, weight);
    else if (factor == 8)
        sum_blocks(to, work->column_sums, count, 8, weight);
    else
        sum_blocks(to, work->column_sums, count, factor, weight);
}

/* Row y of level n + 1, from level n. */
static void halve(const Work *work, int n, int side, int y)
{
    enum { R = SSIM_PYRAMID_RADIUS };
    const SsimLevel *level = &work->plan->levels[n];
    const int width = level[1].width;
    const float *rows[2 * R + 1];
    for (int i = 0; i <= 2 * R; i++)
        rows[i] = ring_row(&work->rings[n], side, vx_reflect(2 * y - R + i, level->height));
    float *columns[R + 1];
    for (int dx = 0; dx <= R; dx++)
        columns[dx] = work->columns + dx * work->rings[n].pitch + MARGIN;

    /* Even distances from the centre meet even columns only, and odd ones odd columns. */
    for (ptrdiff_t x = -VX_MAX(LANES / 2, R / 2); x < width + R / 2; x += LANES) {
        Real evens[R + 1];
        Real odds[R + 1];
        VX_UNROLL
        for (int dy = 0; dy <= R; dy++) {
            Real a = real_load(rows[R - dy] + 2 * x);
            Real b = real_load(rows[R - dy] + 2 * x + LANES);
            if (dy) {
                a += real_load(rows[R + dy] + 2 * x);
                b += real_load(rows[R + dy] + 2 * x + LANES);
            }
            evens[dy] = real_evens(a, b);
            odds[dy] = real_odds(a, b);
        }
        VX_UNROLL
        for (int dx = 0; dx <= R; dx++)
            real_store(columns[dx] + x, ssim_pyramid_column(dx % 2 ? odds : evens, dx));
    }
    float *to = ring_row(&work->rings[n + 1], side, y);
    for (ptrdiff_t x = 0; x < width; x += LANES) {
        Real parts[2 * R + 1];
        VX_UNROLL
        for (int dx = -R; dx <= R; dx++)
            parts[R + dx] = real_load(columns[dx < 0 ? -dx : dx] + x + (dx >> 1));
        real_store(to + x, ssim_pyramid_sum(parts));
    }
}

VX_INLINE void filter_down(Tile to, ptrdiff_t x, const Real *column)
{
    Real filtered[BLOCK];
    VX_UNROLL
    for (int y = 0; y < BLOCK; y++)
        filtered[y] = ssim_window(column + y);
    real_store_transposed(to[0], TILE_PITCH, x, filtered);
}

static void filter_across(Tile tile, int width)
{
    for (ptrdiff_t x = 0; x < VX_ROUND_UP(width, BLOCK); x += LANES) {
        Real row[BLOCK + HALO];
        VX_UNROLL
        for (int i = 0; i < BLOCK + HALO; i++)
            row[i] = real_load(tile[i % BLOCK] + x + (i - i % BLOCK));
        VX_UNROLL
        for (int i = 0; i < BLOCK; i++)
            real_store(tile[i] + x, ssim_window(row + i));
    }
}

/* Of the image that lies `apart` floats after the reference, whose rows are given. */
static void filter_image(Tile mean, Tile square, const float *const *rows, ptrdiff_t apart,
                         int width)
{
    for (ptrdiff_t x = 0; x < width + HALO; x += LANES) {
        Real column[BLOCK + HALO];
        VX_UNROLL
        for (int y = 0; y < BLOCK + HALO; y++)
            column[y] = real_load(rows[y] + apart + x);
        filter_down(mean, x, column);
        VX_UNROLL
        for (int y = 0; y < BLOCK + HALO; y++)
            column[y] *= column[y];
        filter_down(square, x, column);
    }
    filter_across(mean, width);
    filter_across(square, width);
}

static void filter_product(Tile product, const float *const *rows, ptrdiff_t apart, int width)
{
    for (ptrdiff_t x = 0; x < width + HALO; x += LANES) {
        Real column[BLOCK + HALO];
        VX_UNROLL
        for (int y = 0; y < BLOCK + HALO; y++)
            column[y] = real_load(rows[y] + x) * real_load(rows[y] + apart + x);
        filter_down(product, x, column);
    }
    filter_across(product, width);
}

VX_INLINE Moments moments_at(const Tiles *tiles, int side, int i, ptrdiff_t x)
{
    return ssim_moments(real_load(tiles->mean[side][i] + x), real_load(tiles->square[side][i] + x));
}

VX_INLINE void sum_terms(const Tiles *tiles, int width, int height, unsigned wanted, int64_t *sums)
{
    Tally tallies[TERM_COUNT] = {0};
    for (ptrdiff_t x = 0; x < VX_ROUND_UP(width, BLOCK); x += LANES) {
        const Whole at = lanes_from((int)x);
        const Real columns_left =
            real_keep(real_greater(real((float)height), real_from_whole(at & (BLOCK - 1))),
                      real_from_whole(width - (at & -BLOCK)));
        VX_UNROLL
        for (int i = 0; i < BLOCK; i++) {
            Real terms[TERM_COUNT] = {0};
            ssim_terms(moments_at(tiles, 0, i, x), moments_at(tiles, 1, i, x),
                       real_load(tiles->product[i] + x), wanted, terms);
            const Mask inside = real_greater(columns_left, real((float)i));
            VX_UNROLL
            for (int term = 0; term < TERM_COUNT; term++) {
                if (wanted >> term & 1)
                    tally_add(&tallies[term], ssim_fixed(real_keep(inside, terms[term])));
            }
        }
    }
    VX_UNROLL
    for (int term = 0; term < TERM_COUNT; term++)
        sums[term] += tally_total(tallies[term]);
}

/* Sums the positions of level n from column `left` on, in its next `height` rows. */
static void sum_tile(const Work *work, int n, int left, int width, int height)
{
    const RowRing *ring = &work->rings[n];
    Tiles *tiles = work->tiles;
    const float *rows[BLOCK + HALO];
    for (int y = 0; y < BLOCK + HALO; y++)
        rows[y] = ring_row(ring, 0, ring->next_position + VX_MIN(y, height + HALO - 1)) + left;

    filter_image(tiles->mean[0], tiles->square[0], rows, 0, width);
    const unsigned wanted = work->plan->levels[n].wanted;
    for (int input = 0; input < work->pass->inputs; input++) {
        const ptrdiff_t apart = (ptrdiff_t)(1 + input) * RING * ring->pitch;
        filter_image(tiles->mean[1], tiles->square[1], rows, apart, width);
        filter_product(tiles->product, rows, apart, width);
        int64_t *sums = work->sums[input].terms[n];
        if (wanted == WANT_CS)
            sum_terms(tiles, width, height, WANT_CS, sums);
        else if (wanted == WANT_PRODUCT)
            sum_terms(tiles, width, height, WANT_PRODUCT, sums);
        else
            sum_terms(tiles, width, height, wanted, sums);
    }
}

/* Level n's next row is filled: does all that has waited for it. */
static void take_row(Work *work, int n)
{
    const SsimLevel *level = &work->plan->levels[n];
    RowRing *ring = &work->rings[n];
    const int y = ring->next_row++;
    const int height = VX_MIN(BLOCK, ring->end_position - ring->next_position);
    if (height > 0 && y == ring->next_position + height + HALO - 1) {
        for (int left = 0; left < level->width - HALO; left += TILE)
            sum_tile(work, n, left, VX_MIN(TILE, level->width - HALO - left), height);
        ring->next_position += height;
    }
    if (n + 1 >= VX_MIN(work->plan->level_count, SSIM_LEVELS))
        return;

    for (int side = 0; side <= work->pass->inputs; side++) {
        float *row = ring_row(ring, side, y);
        VX_FILL_MARGINS(row, level->width, SSIM_PYRAMID_RADIUS, vx_reflect);
    }
    const RowRing *below = ring + 1;
    while (below->next_row < below->end_row &&
           VX_MIN(2 * below->next_row + SSIM_PYRAMID_RADIUS, level->height - 1) <= y) {
        for (int side = 0; side <= work->pass->inputs; side++)
            halve(work, n, side, below->next_row);
        take_row(work, n + 1);
    }
}

/* A level needs the rows under its own positions, and those that the level below it needs. */
static void choose_rows(Work *work, int part)
{
    for (int n = work->plan->level_count - 1; n >= 0; n--) {
        const int height = work->plan->levels[n].height;
        RowRing *ring = &work->rings[n];
        ring->next_position = vx_part_start(height - HALO, part, work->pass->parts);
        ring->end_position = vx_part_start(height - HALO, part + 1, work->pass->parts);
        ring->next_row = ring->next_position;
        ring->end_row = ring->end_position + HALO;
        if (n + 1 < work->plan->level_count) {
            const int first = 2 * ring[1].next_row - SSIM_PYRAMID_RADIUS;
            const int end = 2 * ring[1].end_row - 1 + SSIM_PYRAMID_RADIUS;
            ring->next_row = VX_CLAMP(first, 0, ring->next_row);
            ring->end_row = VX_CLAMP(end, ring->end_row, height);
        }
    }
}

void LANE_FORM(vx_float_ssim_measure)(const Pass *pass, const Frames *frames, int part,
                                      void *scratch, void *sums)
{
    const SsimPlan *plan = pass->plan;
    Work work = {.pass = pass, .plan = plan, .sums = sums};
    clear_spare_lanes(scratch, lay_out(&work, pass, scratch));
    choose_rows(&work, part);
    const RowRing *top = &work.rings[0];
    while (top->next_row < top->end_row) {
        for (int side = 0; side <= pass->inputs; side++) {
            const Plane luma = vx_luma_of_side(frames, side);
            float *to = ring_row(top, side, top->next_row);
            if (plan->factor > 1) {
                average_blocks(&work, luma, top->next_row, to);
            } else {
                convert_samples(to, vx_row(luma, top->next_row), 0, plan->levels[0].width,
                                pass->format.depth > 8, 0, plan->weight);
            }
        }
        take_row(&work, 0);
    }
}
