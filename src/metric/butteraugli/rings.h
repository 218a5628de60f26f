/*
 * What Butteraugli's stages on the CPU keep of a tile. A step takes in ROWS rows, and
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

/* Inputs take turns of several steps, so that only one has its rings in the cache at a time. The
 * reference's blocks of those steps are kept for all. */
enum { TURN_STEPS = 8 };
enum {
    KEPT_B = 0,
    KEPT_LOW = 1,
    KEPT_MID = 3,
    KEPT_FINE = 5,
    KEPT_VISIBILITY = 9,
    KEPT_BLOCKS = 11
};

/* The blocks of earlier steps that this one will read, in that order. A tile is larger than the
 * second cache, so the loops that are busy with arithmetic fetch them meanwhile. */
typedef struct Forecast {
    const Real *blocks[64];
    int count, next;
} Forecast;

/* A tile at one size. */
typedef struct Size {
    int length;      /* vectors in a row */
    int top, bottom; /* the rows of the map that are wanted */
    const Axis *rows;
    Real *weights; /* the columns', WEIGHTS for each vector */
    Rings *sides;
    Spares *spares;
    Forecast *forecast;
    Bench bench;
    /* With several inputs, the blocks of bench.p: KEPT_BLOCKS for each step of a turn. Or NULL. */
    Real *kept;
} Size;

/* The block that the step at y writes. */
static inline Real *new_block(const Size *size, const Ring *ring, int y)
{
    Real **slot = ring_slot(ring, y);
    if (!*slot)
        *slot = size->spares->blocks[--size->spares->count];
    return *slot;
}

/* Once the step at y has read a ring for the last time. */
static inline void release_oldest(const Size *size, const Ring *ring, int y)
{
    Real **slot = ring_slot(ring, y + ROWS);
    if (*slot)
        size->spares->blocks[size->spares->count++] = *slot;
    *slot = NULL;
}

/* The blocks that one loop fetches. Each loop takes about one for 25 operations on a vector. */
typedef struct Ahead {
    const Real *blocks[3];
    int count;
} Ahead;

VX_INLINE Ahead look_ahead(const Size *size, int count)
{
    Forecast *forecast = size->forecast;
    Ahead ahead = {.count = LANES_ARE_VECTORS ? count : 0};
    VX_UNROLL
    for (int i = 0; i < ahead.count; i++)
        ahead.blocks[i] = forecast->next < forecast->count ? forecast->blocks[forecast->next++]
                                                           : size->bench.blurred[0];
    return ahead;
}

VX_INLINE void fetch(const Ahead *ahead, ptrdiff_t at, int vectors)
{
    VX_UNROLL
    for (int i = 0; i < ahead->count; i++) {
        VX_UNROLL
        for (size_t byte = 0; byte < vectors * sizeof(Real); byte += 64)
            __builtin_prefetch((const char *)(ahead->blocks[i] + at) + byte, 0, 2);
    }
}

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
    const Ahead ahead = look_ahead(size, blur == BLUR_LOW ? 2 : 0);
    float weights[ROWS];
    for (int r = 0; r < ROWS; r++) {
        weights[r] = axis_weight(size->rows, blur, top + r);
        centre[r] = rows[radius + r];
    }
    for (ptrdiff_t at = 0; at < length * ROWS; at += ROWS) {
        Real *column = anchor(to, at);
        VX_UNROLL
        for (int r = 0; r < ROWS; r += DOWN_RUN) {
            Real sums[DOWN_RUN];
            fetch(&ahead, at + r, DOWN_RUN);
            blur_run(blur, true, rows + r, at, DOWN_RUN, sums);
            VX_UNROLL
            for (int i = 0; i < DOWN_RUN; i++)
                column[r + i] = sums[i] * weights[r + i];
        }
    }
    fill_margins(to, length, radius, 0);
}

/* The second half, for a run from `first`, whose weights those are. It gives 0 outside the picture.
 */
VX_INLINE void blur_across(Blur blur, Real *first, const Real *weights, Real blurred[RUN])
{
    blur_run(blur, false, &first, -blur_radius(blur) * ROWS, RUN, blurred);
    VX_UNROLL
    for (int i = 0; i < RUN; i++)
        blurred[i] = blurred[i] * weights[i * WEIGHTS + blur];
}

VX_INLINE Mask is_inside(const Real *weights, ptrdiff_t x)
{
    return real_greater(weights[x * WEIGHTS], real(0));
}
