/*
 * The stages that turn one size's cones into its map, on the CPU. A step takes in ROWS rows, and
 * each stage then makes the ROWS rows that have become possible: those its lag further up.
 */
#pragma once

#include "metric/butteraugli/blocks.h"

enum {
    CHANNEL_LAG = NEAR_RADIUS,
    LOW_LAG = CHANNEL_LAG + LOW_RADIUS,
    MID_LAG = LOW_LAG + MID_RADIUS,
    HIGH_LAG = MID_LAG + HIGH_RADIUS,
    ACTIVITY_LAG = HIGH_LAG + ACTIVITY_RADIUS,
    REACH = ACTIVITY_LAG + MASK_RADIUS, /* the map's lag, and how far a pixel's effect goes */
};

/* One picture at one size. The reference leaves channel B and all below `activity` unused. */
typedef struct Rings {
    Ring cones[3];
    Ring channels[CHANNELS]; /* B: the reference's less this side's */
    Ring details[CHANNELS];  /* less their low band */
    Ring rests[2];           /* less their mid band too */
    Ring sharp_activity;
    Ring activity;
    Ring low_error;
    Ring detail_error; /* several stages add to it */
    Ring terms[LINE_PLANES];
    Ring map;
} Rings;

/* Blocks that hold nothing from one stage to the next. */
typedef struct Bench {
    Real *blurred[3]; /* down, but not yet across; with margins */
    Real *p[4];       /* the reference's bands of this stage */
    Real *q[4];       /* those of one input */
} Bench;

/* A tile at one size. */
typedef struct Size {
    int length;      /* vectors in a row */
    int top, bottom; /* the rows of the map that are wanted */
    const Axis *rows;
    Real *weights; /* the columns', WEIGHTS for each vector */
    Rings *sides;
    int inputs;
    const Bench *bench;
} Size;

/* Whether a plane with this lag is needed at any of `count` rows from y. */
static inline bool is_needed(const Size *size, int lag, int y, int count)
{
    return y + count > VX_MAX(size->top - (REACH - lag), 0) &&
           y < VX_MIN(size->bottom + (REACH - lag), size->rows->length);
}

/* Column x of row y + i is rows[i][x * ROWS]. */
static void find_rows(const Size *size, const Ring *ring, int y, int count, Real **rows)
{
    for (int i = 0; i < count; i++) {
        const int at = y + i + ring->lag;
        rows[i] =
            is_needed(size, ring->lag, y + i, 1) ? ring_block(ring, at) + at % ROWS : ring->blank;
    }
}

/* The first column of each run of a row. The last run may overlap the one before. */
static inline ptrdiff_t next_run(ptrdiff_t x, int length)
{
    return x + RUN == length ? length : VX_MIN(x + RUN, length - RUN);
}

/* The first half of a blur for the step at y. `centre` gets the ring's own rows there. */
VX_INLINE void blur_down(const Size *size, Blur blur, const Ring *ring, int y, Real *to,
                         Real **centre)
{
    const int radius = blur_radius(blur), top = y - ring->lag - radius, length = size->length;
    Real *rows[ROWS + 2 * LOW_RADIUS];
    find_rows(size, ring, top - radius, ROWS + 2 * radius, rows);
    float weights[ROWS];
    for (int r = 0; r < ROWS; r++) {
        weights[r] = axis_weight(size->rows, blur, top + r);
        centre[r] = rows[radius + r];
    }
    for (ptrdiff_t at = 0; at < length * ROWS; at += ROWS) {
        for (int r = 0; r < ROWS; r += DOWN_RUN) {
            Real sums[DOWN_RUN];
            blur_run(blur, true, rows + r, at, DOWN_RUN, sums);
            VX_UNROLL
            for (int i = 0; i < DOWN_RUN; i++)
                to[at + r + i] = sums[i] * weights[r + i];
        }
    }
    fill_margins(to, length, radius, 0);
}

/* The second half, for a run of row r. It gives 0 outside the picture. */
VX_INLINE void blur_across(Blur blur, Real *block, const Real *weights, ptrdiff_t x, int r,
                           Real blurred[RUN])
{
    blur_run(blur, false, &block, (x - blur_radius(blur)) * ROWS + r, RUN, blurred);
    VX_UNROLL
    for (int i = 0; i < RUN; i++)
        blurred[i] = blurred[i] * weights[(x + i) * WEIGHTS + blur];
}

VX_INLINE Mask is_inside(const Real *weights, ptrdiff_t x)
{
    return real_greater(weights[x * WEIGHTS], real(0));
}

/* ---- Cones to channels ---- */

static void near_down(const Size *size, const Ring *cone, int y, Real *to, Real **centre)
{
    const int top = y - CHANNEL_LAG, length = size->length;
    Real *rows[ROWS + 2 * NEAR_RADIUS];
    find_rows(size, cone, top - NEAR_RADIUS, VX_COUNT(rows), rows);
    Real taps[ROWS][NEAR_TAPS];
    for (int r = 0; r < ROWS; r++) {
        centre[r] = rows[NEAR_RADIUS + r];
        for (int k = 0; k < NEAR_TAPS; k++)
            taps[r][k] = real(axis_weight(size->rows, WEIGHT_NEAR + k, top + r));
    }
    for (ptrdiff_t at = 0; at < length * ROWS; at += ROWS) {
        Real line[VX_COUNT(rows)];
        VX_UNROLL
        for (size_t i = 0; i < VX_COUNT(rows); i++)
            line[i] = rows[i][at];
        VX_UNROLL
        for (int r = 0; r < ROWS; r++)
            to[at + r] = near_blur(line + r, taps[r]);
    }
    fill_margins(to, length, NEAR_RADIUS, 0);
}

static void find_channels(const Size *size, int side, int y)
{
    const Rings *own = &size->sides[side];
    const Bench bench = *size->bench;
    Real *centre[3][ROWS];
    for (int c = 0; c < 3; c++)
        near_down(size, &own->cones[c], y, bench.blurred[c], centre[c]);

    Real *to_x = ring_block(&own->channels[CHANNEL_X], y);
    Real *to_y = ring_block(&own->channels[CHANNEL_Y], y);
    Real *to_b = side ? ring_block(&own->channels[CHANNEL_B], y) : bench.p[0];
    const Real *weights = size->weights;
    for (ptrdiff_t x = 0, length = size->length; x < length; x++) {
        const Mask inside = is_inside(weights, x);
        for (int r = 0; r < ROWS; r++) {
            const ptrdiff_t at = x * ROWS + r;
            Real cones[3];
            VX_UNROLL
            for (int c = 0; c < 3; c++) {
                Real line[NEAR_TAPS];
                VX_UNROLL
                for (int k = 0; k < NEAR_TAPS; k++)
                    line[k] = bench.blurred[c][at + (k - NEAR_RADIUS) * ROWS];
                cones[c] = adapted_cone(c, centre[c][r][x * ROWS],
                                        near_blur(line, weights + x * WEIGHTS + WEIGHT_NEAR));
            }
            to_x[at] = real_keep(inside, cones[0] - cones[1]);
            to_y[at] = real_keep(inside, cones[0] + cones[1]);
            to_b[at] = real_keep(inside, side ? bench.p[0][at] - cones[2] : cones[2]);
        }
    }
}

/* ---- Bands ---- */

/* Blurs a ring for the step at y. Unless it is NULL, `remainder` gets the ring less the blur. */
VX_INLINE void split(const Size *size, Blur blur, const Ring *ring, int y, Real *band,
                     Real *remainder)
{
    Real *centre[ROWS], *block = size->bench->blurred[0];
    const Real *weights = size->weights;
    blur_down(size, blur, ring, y, block, centre);
    for (ptrdiff_t x = 0, length = size->length; x < length; x = next_run(x, length)) {
        for (int r = 0; r < ROWS; r++) {
            Real blurred[RUN];
            blur_across(blur, block, weights, x, r, blurred);
            const Real *whole = centre[r];
            VX_UNROLL
            for (int i = 0; i < RUN; i++) {
                band[(x + i) * ROWS + r] = blurred[i];
                if (remainder)
                    remainder[(x + i) * ROWS + r] = whole[(x + i) * ROWS] - blurred[i];
            }
        }
    }
}

static void find_low_bands(const Size *size, int side, int y)
{
    const Rings *own = &size->sides[side];
    const Bench bench = *size->bench;
    for (int c = 0; c < (side ? CHANNELS : CHANNEL_B); c++)
        split(size, BLUR_LOW, &own->channels[c], y, side ? bench.q[c] : bench.p[c],
              ring_block(&own->details[c], y));
    if (side == 0)
        return;
    Real *error = ring_block(&own->low_error, y);
    for (ptrdiff_t at = 0, end = size->length * ROWS; at < end; at++)
        error[at] =
            low_error(bench.p[CHANNEL_X][at] - bench.q[CHANNEL_X][at],
                      bench.p[CHANNEL_Y][at] - bench.q[CHANNEL_Y][at], bench.q[CHANNEL_B][at]);
}

static void compare_mid_bands(const Size *size, const Rings *own, int y)
{
    const Bench bench = *size->bench;
    Real *error = ring_block(&own->detail_error, y);
    Real *terms[2] = {ring_block(&own->terms[LINES_MID + CHANNEL_X], y),
                      ring_block(&own->terms[LINES_MID + CHANNEL_Y], y)};
    for (ptrdiff_t at = 0, end = size->length * ROWS; at < end; at++) {
        Real difference[2];
        VX_UNROLL
        for (int c = 0; c < 2; c++) {
            const Real p = mid_band(c, bench.p[c][at]), q = mid_band(c, bench.q[c][at]);
            difference[c] = p - q;
            terms[c][at] = line_term(LINES_MID + c, p, q);
        }
        error[at] = mid_error(difference[0], difference[1], bench.q[CHANNEL_B][at]);
    }
}

static void find_mid_bands(const Size *size, int side, int y)
{
    const Rings *own = &size->sides[side];
    const Bench *bench = size->bench;
    Real *rests[CHANNELS] = {ring_block(&own->rests[CHANNEL_X], y),
                             ring_block(&own->rests[CHANNEL_Y], y), NULL};
    for (int c = 0; c < (side ? CHANNELS : CHANNEL_B); c++)
        split(size, BLUR_MID, &own->details[c], y, side ? bench->q[c] : bench->p[c], rests[c]);
    for (ptrdiff_t at = 0, end = size->length * ROWS; at < end; at++)
        rests[CHANNEL_X][at] = unhidden_rest(rests[CHANNEL_X][at], rests[CHANNEL_Y][at]);
    if (side)
        compare_mid_bands(size, own, y);
}

/* Band 2 c of the bench is channel c's high one, and the next is its ultra one. */
static void compare_fine_bands(const Size *size, const Rings *own, int y)
{
    const Bench bench = *size->bench;
    Real *errors[ROWS], *high[2], *ultra[2];
    find_rows(size, &own->detail_error, y - HIGH_LAG, ROWS, errors);
    for (int c = 0; c < 2; c++) {
        high[c] = ring_block(&own->terms[LINES_HIGH + c], y);
        ultra[c] = ring_block(&own->terms[LINES_ULTRA + c], y);
    }
    for (ptrdiff_t column = 0, end = size->length * ROWS; column < end; column += ROWS) {
        for (int r = 0; r < ROWS; r++) {
            const ptrdiff_t at = column + r;
            Real error = errors[r][column];
            VX_UNROLL
            for (int c = 0; c < 2; c++) {
                const Real p = bench.p[2 * c][at], q = bench.q[2 * c][at];
                error = add_high_error(error, c, p, q);
                high[c][at] = line_term(LINES_HIGH + c, p, q);
                ultra[c][at] =
                    line_term(LINES_ULTRA + c, bench.p[2 * c + 1][at], bench.q[2 * c + 1][at]);
            }
            errors[r][column] = error;
        }
    }
}

static void find_fine_bands(const Size *size, int side, int y)
{
    const Rings *own = &size->sides[side];
    const Bench bench = *size->bench;
    Real *const *bands = side ? bench.q : bench.p;
    Real *centre[2][ROWS], *activity = ring_block(&own->sharp_activity, y);
    for (int c = 0; c < 2; c++)
        blur_down(size, BLUR_HIGH, &own->rests[c], y, bench.blurred[c], centre[c]);
    const Real *weights = size->weights;
    for (ptrdiff_t x = 0, length = size->length; x < length; x = next_run(x, length)) {
        for (int r = 0; r < ROWS; r++) {
            Real blurred[2][RUN];
            VX_UNROLL
            for (int c = 0; c < 2; c++)
                blur_across(BLUR_HIGH, bench.blurred[c], weights, x, r, blurred[c]);
            VX_UNROLL
            for (int i = 0; i < RUN; i++) {
                const ptrdiff_t at = (x + i) * ROWS + r;
                FineBands fine[2];
                VX_UNROLL
                for (int c = 0; c < 2; c++) {
                    fine[c] = fine_bands(c, centre[c][r][at - r], blurred[c][i]);
                    bands[2 * c][at] = fine[c].high;
                    bands[2 * c + 1][at] = fine[c].ultra;
                }
                activity[at] = fine_activity(fine[CHANNEL_X], fine[CHANNEL_Y]);
            }
        }
    }
    if (side)
        compare_fine_bands(size, own, y);
}

/* ---- Lines and masking ---- */

_Static_assert(2 * LINE_RADIUS == ROWS, "a block's lines read two whole blocks");

/* For the rows from the middle of one block of terms to the middle of the next. */
VX_INLINE void add_lines_of(bool dense, const Real *upper, const Real *lower, Real *const *errors,
                            int length)
{
    enum { TOGETHER = 2 }; /* rows that share their loads */
    for (ptrdiff_t at = 0; at < length * ROWS; at += ROWS, upper += ROWS, lower += ROWS) {
        VX_UNROLL
        for (int r = 0; r < ROWS; r += TOGETHER) {
            FORGET(upper);
            FORGET(lower);
            const Real *rows[2 * ROWS];
            VX_UNROLL
            for (int i = 0; i < 2 * ROWS; i++)
                rows[i] = i < ROWS ? upper + i : lower + (i - ROWS);
            Real sums[TOGETHER];
            VX_UNROLL
            for (int i = 0; i < TOGETHER; i++)
                sums[i] = add_lines(errors[r + i][at], dense, (Around){rows + r + i, ROWS});
            VX_UNROLL
            for (int i = 0; i < TOGETHER; i++)
                errors[r + i][at] = sums[i];
        }
    }
}

/* The block of the step at y, or the blank if no stage wrote one. */
static const Real *written_block(const Size *size, const Ring *ring, int y)
{
    return is_needed(size, ring->lag, y - ring->lag, ROWS) ? ring_block(ring, y) : ring->blank;
}

static void add_all_lines(const Size *size, const Rings *own, int y)
{
    for (int plane = 0; plane < LINE_PLANES; plane++) {
        const Ring *terms = &own->terms[plane];
        const int top = y - terms->lag - LINE_RADIUS;
        if (is_needed(size, terms->lag, y - terms->lag, ROWS))
            fill_margins(ring_block(terms, y), size->length, LINE_RADIUS, 0);
        if (!is_needed(size, REACH, top, ROWS))
            continue;
        const Real *upper = written_block(size, terms, y - ROWS);
        const Real *lower = written_block(size, terms, y);
        Real *errors[ROWS];
        find_rows(size, &own->detail_error, top, ROWS, errors);
        if (plane >= LINES_ULTRA)
            add_lines_of(true, upper, lower, errors, size->length);
        else
            add_lines_of(false, upper, lower, errors, size->length);
    }
}

static void find_activity(const Size *size, int side, int y)
{
    const Rings *own = &size->sides[side];
    Real *centre[ROWS], *block = size->bench->blurred[0], *to = ring_block(&own->activity, y);
    const Real *weights = size->weights;
    blur_down(size, BLUR_ACTIVITY, &own->sharp_activity, y, block, centre);
    for (ptrdiff_t x = 0, length = size->length; x < length; x = next_run(x, length)) {
        for (int r = 0; r < ROWS; r++) {
            Real blurred[RUN];
            blur_across(BLUR_ACTIVITY, block, weights, x, r, blurred);
            VX_UNROLL
            for (int i = 0; i < RUN; i++)
                to[(x + i) * ROWS + r] =
                    real_select(is_inside(weights, x + i), blurred[i], real(NO_ACTIVITY));
        }
    }
    if (side == 0)
        fill_margins(to, size->length, MASK_RADIUS, NO_ACTIVITY);
}

/* Leaves the reference's visibility and its activity on the bench. */
static void find_visibility(const Size *size, int y)
{
    const Bench bench = *size->bench;
    Real *rows[ROWS + 2 * MASK_RADIUS];
    find_rows(size, &size->sides[0].activity, y - REACH - MASK_RADIUS, VX_COUNT(rows), rows);
    for (ptrdiff_t column = 0, end = size->length * ROWS; column < end; column += ROWS) {
        for (int r = 0; r < ROWS; r++) {
            Calmest calmest = calmest_of(rows[MASK_RADIUS + r][column]);
            VX_UNROLL
            for (int i = 0; i < 9; i++) {
                if (i != 4)
                    calmest = with_neighbour(
                        calmest,
                        rows[r + i / 3 * MASK_RADIUS][column + (i % 3 - 1) * MASK_RADIUS * ROWS]);
            }
            const Visibility visibility = visibility_at(calmest);
            bench.p[0][column + r] = visibility.low;
            bench.p[1][column + r] = visibility.detail;
        }
    }
}

static void find_map(const Size *size, int side, int y)
{
    if (side == 0) {
        find_visibility(size, y);
        return;
    }
    const Rings *own = &size->sides[side];
    const Bench bench = *size->bench;
    Real *low[ROWS], *detail[ROWS], *p[ROWS], *q[ROWS], *map = ring_block(&own->map, y);
    find_rows(size, &own->low_error, y - REACH, ROWS, low);
    find_rows(size, &own->detail_error, y - REACH, ROWS, detail);
    find_rows(size, &size->sides[0].activity, y - REACH, ROWS, p);
    find_rows(size, &own->activity, y - REACH, ROWS, q);
    for (ptrdiff_t column = 0, end = size->length * ROWS; column < end; column += ROWS) {
        for (int r = 0; r < ROWS; r++) {
            const Visibility visibility = {bench.p[0][column + r], bench.p[1][column + r]};
            map[column + r] = masked_error(visibility, low[r][column], detail[r][column],
                                           p[r][column] - q[r][column]);
        }
    }
}

/* ---- A step ---- */

/* The reference goes first, and leaves on the bench what the inputs compare with. */
static void run_stage(const Size *size, void (*stage)(const Size *, int, int), int lag, int y)
{
    for (int side = 0; side <= size->inputs && is_needed(size, lag, y - lag, ROWS); side++)
        stage(size, side, y);
}

/* After the cones' rows from y on have come in. */
static void run_step(const Size *size, int y)
{
    run_stage(size, find_channels, CHANNEL_LAG, y);
    run_stage(size, find_low_bands, LOW_LAG, y);
    run_stage(size, find_mid_bands, MID_LAG, y);
    run_stage(size, find_fine_bands, HIGH_LAG, y);
    for (int side = 1; side <= size->inputs; side++)
        add_all_lines(size, &size->sides[side], y);
    run_stage(size, find_activity, ACTIVITY_LAG, y);
    run_stage(size, find_map, REACH, y);
}
