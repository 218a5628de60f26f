/* The stages that turn one size's cones into its map, on the CPU. Each takes the step at y. */
#pragma once

#include "metric/butteraugli/rings.h"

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

enum { ADAPTED_ROWS = LANES == 8 ? 4 : MOST_ADAPTED };

/* One kind of cone in ADAPTED_ROWS rows of column x. */
VX_INLINE void adapt(int cone, const Real *blurred, Real *const *responses, ptrdiff_t x,
                     const Real *weights, Real *adapted)
{
    Real levels[ADAPTED_ROWS], felt[ADAPTED_ROWS];
    VX_UNROLL
    for (int r = 0; r < ADAPTED_ROWS; r++) {
        Real line[NEAR_TAPS];
        VX_UNROLL
        for (int k = 0; k < NEAR_TAPS; k++)
            line[k] = blurred[(k - NEAR_RADIUS) * ROWS + r];
        levels[r] = at_least_dark(cone, near_blur(line, weights + WEIGHT_NEAR));
    }
    felt_levels(levels, ADAPTED_ROWS, felt);
    VX_UNROLL
    for (int r = 0; r < ADAPTED_ROWS; r++)
        adapted[r] = adapted_to(cone, responses[r][x * ROWS], levels[r], felt[r]);
}

static void find_channels(const Size *size, int side, int y)
{
    const Rings *own = &size->sides[side];
    const Bench bench = size->bench;
    Real *centre[3][ROWS];
    for (int c = 0; c < 3; c++)
        near_down(size, &own->cones[c], y, bench.blurred[c], centre[c]);

    Real *to_x = new_block(size, &own->channels[CHANNEL_X], y);
    Real *to_y = new_block(size, &own->channels[CHANNEL_Y], y);
    Real *to_b = side ? new_block(size, &own->channels[CHANNEL_B], y) : bench.p[0];
    const Ahead ahead = look_ahead(size, 3);
    for (ptrdiff_t x = 0, length = size->length; x < length; x++) {
        const Real *weights = size->weights + x * WEIGHTS;
        const Mask inside = is_inside(weights, 0);
        for (int r = 0; r < ROWS; r += ADAPTED_ROWS) {
            const ptrdiff_t at = x * ROWS + r;
            Real cones[3][ADAPTED_ROWS];
            VX_UNROLL
            for (int c = 0; c < 3; c++) {
                fetch(&(Ahead){{ahead.blocks[c]}, ahead.count / 3}, at, ADAPTED_ROWS);
                adapt(c, anchor(bench.blurred[c], at), centre[c] + r, x, weights, cones[c]);
            }
            VX_UNROLL
            for (int i = 0; i < ADAPTED_ROWS; i++) {
                to_x[at + i] = real_keep(inside, cones[0][i] - cones[1][i]);
                to_y[at + i] = real_keep(inside, cones[0][i] + cones[1][i]);
                to_b[at + i] =
                    real_keep(inside, side ? bench.p[0][at + i] - cones[2][i] : cones[2][i]);
            }
        }
    }
    for (int c = 0; c < 3; c++)
        release_oldest(size, &own->cones[c], y);
}

/* ---- Bands ---- */

/* Blurs a ring into `band`, and leaves the ring less that in `remainder`. */
VX_INLINE void split(const Size *size, Blur blur, const Ring *ring, int y, Real *band,
                     Real *remainder)
{
    Real *centre[ROWS], *block = size->bench.blurred[0];
    blur_down(size, blur, ring, y, block, centre);
    const Ahead ahead = look_ahead(size, blur == BLUR_LOW ? 2 : 1);
    for (ptrdiff_t x = 0, length = size->length; x < length; x = next_run(x, length)) {
        const Real *weights = anchor(size->weights, x * WEIGHTS);
        for (int r = 0; r < ROWS; r++) {
            const ptrdiff_t at = x * ROWS + r;
            Real blurred[RUN];
            fetch(&ahead, x * ROWS + r * RUN, RUN);
            blur_across(blur, anchor(block, at), weights, blurred);
            const Real *whole = anchor(centre[r], x * ROWS);
            Real *to_band = anchor(band, at), *to_remainder = anchor(remainder, at);
            VX_UNROLL
            for (int i = 0; i < RUN; i++) {
                to_band[i * ROWS] = blurred[i];
                to_remainder[i * ROWS] = whole[i * ROWS] - blurred[i];
            }
        }
    }
    release_oldest(size, ring, y);
}

static void find_low_bands(const Size *size, int side, int y)
{
    const Rings *own = &size->sides[side];
    const Bench bench = size->bench;
    for (int c = 0; c < (side ? CHANNELS : CHANNEL_B); c++)
        split(size, BLUR_LOW, &own->channels[c], y, side ? bench.q[c] : bench.p[c],
              new_block(size, &own->details[c], y));
    if (side == 0)
        return;
    Real *error = new_block(size, &own->low_error, y);
    for (ptrdiff_t at = 0, end = size->length * ROWS; at < end; at++)
        error[at] =
            low_error(bench.p[CHANNEL_X][at] - bench.q[CHANNEL_X][at],
                      bench.p[CHANNEL_Y][at] - bench.q[CHANNEL_Y][at], bench.q[CHANNEL_B][at]);
}

static void compare_mid_bands(const Size *size, const Rings *own, int y)
{
    const Bench bench = size->bench;
    Real *error = new_block(size, &own->detail_error, y);
    Real *terms[2] = {new_block(size, &own->terms[LINES_MID + CHANNEL_X], y),
                      new_block(size, &own->terms[LINES_MID + CHANNEL_Y], y)};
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
    const Bench *bench = &size->bench;
    Real *rests[CHANNELS] = {[CHANNEL_B] = bench->q[3] /* unused */};
    for (int c = 0; c < (side ? CHANNELS : CHANNEL_B); c++) {
        if (c != CHANNEL_B)
            rests[c] = new_block(size, &own->rests[c], y);
        split(size, BLUR_MID, &own->details[c], y, side ? bench->q[c] : bench->p[c], rests[c]);
    }
    const Ahead ahead = look_ahead(size, 1);
    for (ptrdiff_t at = 0, end = size->length * ROWS; at < end; at++) {
        fetch(&ahead, at, 1);
        rests[CHANNEL_X][at] = unhidden_rest(rests[CHANNEL_X][at], rests[CHANNEL_Y][at]);
    }
    if (side)
        compare_mid_bands(size, own, y);
}

/* Band 2 c of the bench is channel c's high one, and the next is its ultra one. */
static void compare_fine_bands(const Size *size, const Rings *own, int y)
{
    const Bench bench = size->bench;
    Real *errors[ROWS], *high[2], *ultra[2];
    find_rows(size, &own->detail_error, y - HIGH_LAG, ROWS, errors);
    for (int c = 0; c < 2; c++) {
        high[c] = new_block(size, &own->terms[LINES_HIGH + c], y);
        ultra[c] = new_block(size, &own->terms[LINES_ULTRA + c], y);
    }
    const Ahead ahead = look_ahead(size, 2);
    for (ptrdiff_t column = 0, end = size->length * ROWS; column < end; column += ROWS) {
        for (int r = 0; r < ROWS; r++) {
            const ptrdiff_t at = column + r;
            fetch(&ahead, at, 1);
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
    const Bench *bench = &size->bench;
    Real *const *bands = side ? bench->q : bench->p;
    Real *centre[2][ROWS], *activity = new_block(size, &own->sharp_activity, y);
    for (int c = 0; c < 2; c++)
        blur_down(size, BLUR_HIGH, &own->rests[c], y, bench->blurred[c], centre[c]);
    const Ahead ahead = look_ahead(size, 3);
    for (ptrdiff_t x = 0, length = size->length; x < length; x = next_run(x, length)) {
        const Real *weights = anchor(size->weights, x * WEIGHTS);
        for (int r = 0; r < ROWS; r++) {
            const ptrdiff_t at = x * ROWS + r;
            FineBands fine[2][RUN];
            fetch(&ahead, x * ROWS + r * RUN, RUN);
            VX_UNROLL
            for (int c = 0; c < 2; c++) {
                Real blurred[RUN];
                blur_across(BLUR_HIGH, anchor(bench->blurred[c], at), weights, blurred);
                const Real *rest = anchor(centre[c][r], x * ROWS);
                Real *high = anchor(bands[2 * c], at), *ultra = anchor(bands[2 * c + 1], at);
                VX_UNROLL
                for (int i = 0; i < RUN; i++) {
                    fine[c][i] = fine_bands(c, rest[i * ROWS], blurred[i]);
                    high[i * ROWS] = fine[c][i].high;
                    ultra[i * ROWS] = fine[c][i].ultra;
                }
            }
            Real *to = anchor(activity, at);
            VX_UNROLL
            for (int i = 0; i < RUN; i++)
                to[i * ROWS] = fine_activity(fine[CHANNEL_X][i], fine[CHANNEL_Y][i]);
        }
    }
    for (int c = 0; c < 2; c++)
        release_oldest(size, &own->rests[c], y);
    if (side)
        compare_fine_bands(size, own, y);
}

/* ---- Lines and masking ---- */

_Static_assert(2 * LINE_RADIUS == ROWS, "a block's lines read two whole blocks");

/* For the rows from the middle of one block of terms to the middle of the next. */
VX_INLINE void add_lines_of(bool dense, const Real *upper, const Real *lower, Real *const *errors,
                            int length, Ahead ahead)
{
    enum { TOGETHER = 4 }; /* rows that share their loads */
    for (ptrdiff_t at = 0; at < length * ROWS; at += ROWS, upper += ROWS, lower += ROWS) {
        VX_UNROLL
        for (int r = 0; r < ROWS; r += TOGETHER) {
            fetch(&ahead, at + r, TOGETHER);
            upper = anchor(upper, 0);
            lower = anchor(lower, 0);
            const Real *rows[2 * ROWS];
            VX_UNROLL
            for (int i = 0; i < 2 * ROWS; i++)
                rows[i] = (i < ROWS ? upper : lower) + i % ROWS;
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
        const Ahead ahead = look_ahead(size, 2);
        if (plane >= LINES_ULTRA)
            add_lines_of(true, upper, lower, errors, size->length, ahead);
        else
            add_lines_of(false, upper, lower, errors, size->length, ahead);
        release_oldest(size, terms, y);
    }
}

static void find_activity(const Size *size, int side, int y)
{
    const Rings *own = &size->sides[side];
    Real *centre[ROWS], *block = size->bench.blurred[0];
    blur_down(size, BLUR_ACTIVITY, &own->sharp_activity, y, block, centre);
    release_oldest(size, &own->sharp_activity, y);
    Real *to = new_block(size, &own->activity, y);
    const Ahead ahead = look_ahead(size, 1);
    for (ptrdiff_t x = 0, length = size->length; x < length; x = next_run(x, length)) {
        const Real *weights = anchor(size->weights, x * WEIGHTS);
        for (int r = 0; r < ROWS; r++) {
            Real blurred[RUN], *run = anchor(to, x * ROWS + r);
            fetch(&ahead, x * ROWS + r * RUN, RUN);
            blur_across(BLUR_ACTIVITY, anchor(block, x * ROWS + r), weights, blurred);
            VX_UNROLL
            for (int i = 0; i < RUN; i++)
                run[i * ROWS] = real_select(is_inside(weights, i), blurred[i], real(NO_ACTIVITY));
        }
    }
    if (side == 0)
        fill_margins(to, size->length, MASK_RADIUS, NO_ACTIVITY);
}

/* Leaves the reference's visibility on the bench. */
static void find_visibility(const Size *size, int y)
{
    const Bench bench = size->bench;
    Real *rows[ROWS + 2 * MASK_RADIUS];
    find_rows(size, &size->sides[0].activity, y - REACH - MASK_RADIUS, VX_COUNT(rows), rows);
    for (ptrdiff_t column = 0, end = size->length * ROWS; column < end; column += ROWS) {
        for (int r = 0; r < ROWS; r++) {
            const Real *around[3] = {anchor(rows[r], column), anchor(rows[r + MASK_RADIUS], column),
                                     anchor(rows[r + 2 * MASK_RADIUS], column)};
            Calmest calmest = calmest_of(around[1][0]);
            VX_UNROLL
            for (int i = 0; i < 9; i++) {
                if (i != 4)
                    calmest =
                        with_neighbour(calmest, around[i / 3][(i % 3 - 1) * MASK_RADIUS * ROWS]);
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
    const Bench bench = size->bench;
    Real *low[ROWS], *detail[ROWS], *p[ROWS], *q[ROWS], *map = new_block(size, &own->map, y);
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
    release_oldest(size, &own->low_error, y);
    release_oldest(size, &own->detail_error, y);
    release_oldest(size, &own->activity, y);
}

/* ---- A step ---- */

/* The sides that work together, stage by stage. The first input goes with the reference, which
 * leaves on the bench what the input compares with. Other inputs follow alone. */
typedef struct Turn {
    int first, last;
} Turn;

typedef void Stage(const Size *size, int side, int y);

static void run_stage(Size *size, Turn turn, int y, Stage *stage, int lag, int first_kept)
{
    if (!is_needed(size, lag, y - lag, ROWS))
        return;
    const int first = y / ROWS % TURN_STEPS * KEPT_BLOCKS + first_kept;
    for (int i = 0; size->kept && i < VX_MIN(4, KEPT_BLOCKS - first_kept); i++)
        size->bench.p[i] = size->kept + (first + i) * block_stride(size->length, 0);
    for (int side = turn.first; side <= turn.last; side++)
        stage(size, side, y);
}

/* The `most` oldest blocks that the step at y finds in a ring. */
static void foresee(Forecast *forecast, const Ring *ring, int y, int most)
{
    for (int i = 1; i <= VX_MIN(ring->count - 1, most); i++) {
        const Real *block = ring_block(ring, y + i * ROWS);
        if (block && forecast->count < (int)VX_COUNT(forecast->blocks))
            forecast->blocks[forecast->count++] = block;
    }
}

/* `count` rings from `offset` on, in each side of the turn that has them. */
static void foresee_rings(const Size *size, Turn turn, int y, size_t offset, int count, int most)
{
    for (int side = turn.first; side <= turn.last; side++) {
        const Ring *rings = (const Ring *)((const char *)&size->sides[side] + offset);
        for (int i = 0; i < count; i++)
            foresee(size->forecast, &rings[i], y, most);
    }
}

static void make_forecast(const Size *size, Turn turn, int y)
{
    enum { ALL = INT32_MAX };
    size->forecast->count = size->forecast->next = 0;
    foresee_rings(size, turn, y, offsetof(Rings, channels), CHANNELS, ALL);
    foresee_rings(size, turn, y, offsetof(Rings, details), CHANNELS, ALL);
    foresee_rings(size, turn, y, offsetof(Rings, rests), 2, ALL);
    foresee_rings(size, turn, y, offsetof(Rings, detail_error), 1, ALL);
    foresee_rings(size, turn, y, offsetof(Rings, terms), LINE_PLANES, ALL);
    foresee_rings(size, turn, y, offsetof(Rings, sharp_activity), 1, ALL);
    foresee_rings(size, turn, y, offsetof(Rings, activity), 1, 1);
    foresee_rings(size, turn, y, offsetof(Rings, low_error), 1, 2);
    foresee_rings(size, turn, y + ROWS, offsetof(Rings, cones), 3, ALL);
}

/* After the cones' rows from y on have come in. */
static void run_step(Size *size, Turn turn, int y)
{
    make_forecast(size, turn, y);
    run_stage(size, turn, y, find_channels, CHANNEL_LAG, KEPT_B);
    run_stage(size, turn, y, find_low_bands, LOW_LAG, KEPT_LOW);
    run_stage(size, turn, y, find_mid_bands, MID_LAG, KEPT_MID);
    run_stage(size, turn, y, find_fine_bands, HIGH_LAG, KEPT_FINE);
    add_all_lines(size, &size->sides[turn.last], y);
    run_stage(size, turn, y, find_activity, ACTIVITY_LAG, KEPT_BLOCKS);
    run_stage(size, turn, y, find_map, REACH, KEPT_VISIBILITY);
}
